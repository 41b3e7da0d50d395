from django.urls import path

from documents.taxonomy import views

urlpatterns = [
    path("classes/<int:pk>/", views.page, name="class"),
    path("classes/<int:pk>/rename/", views.rename, name="class-rename"),
    path("classes/<int:pk>/move/", views.move, name="class-move"),
    path("classes/<int:pk>/merge/", views.merge, name="class-merge"),
    path("classes/<int:pk>/archive/", views.archive, name="class-archive"),
    path("classes/<int:pk>/divide/", views.propose, name="class-propose"),
    path("classes/<int:pk>/divide/<int:run_id>/", views.divide, name="class-divide"),
]
