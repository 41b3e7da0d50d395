from django.urls import path

from documents.groups import views

urlpatterns = [
    path("documents/<uuid:pk>/group/", views.sheet, name="group"),
    path("documents/<uuid:pk>/group/decide/", views.decide, name="decide-group"),
    path("decisions/<int:pk>/undo-group/", views.undo, name="undo-group"),
]
