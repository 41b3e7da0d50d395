from django.urls import path

from documents.retention.dossiers import changes, views

urlpatterns = [
    path("", views.dossiers, name="dossiers"),
    path("export.<str:format>", views.export, name="dossiers-export"),
    path("<uuid:pk>/", views.dossier, name="dossier"),
    path("<uuid:pk>/move/", changes.move, name="dossier-move"),
    path("<uuid:pk>/join/", changes.join, name="dossier-join"),
    path("<uuid:pk>/settle/", changes.settle, name="dossier-settle"),
]
