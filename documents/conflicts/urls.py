from django.urls import path

from documents.conflicts import views

urlpatterns = [
    path("conflicts/", views.conflicts, name="conflicts"),
    path("conflicts/<int:pk>/", views.conflict, name="conflict"),
    path("conflicts/<int:pk>/settle/", views.settle, name="conflict-settle"),
    path("conflicts/<int:pk>/undo/", views.undo, name="conflict-undo"),
]
