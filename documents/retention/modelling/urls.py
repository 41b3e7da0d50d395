from django.urls import path

from documents.retention.modelling import actions, views

urlpatterns = [
    path("models/", views.models, name="models"),
    path("models/comparison/", views.comparison, name="model-comparison"),
    path("models/<int:pk>/", views.version, name="model"),
    path("models/<int:pk>/progress/", views.progress, name="model-progress"),
    path("models/train/", actions.train, name="model-train"),
    path("models/compare/", actions.compare, name="model-compare"),
    path("models/replay/", actions.replay, name="model-replay"),
    path("models/settings/", actions.change_settings, name="model-settings"),
    path("models/<int:pk>/cancel/", actions.cancel, name="model-cancel"),
    path("models/<int:pk>/promote/", actions.promote, name="model-promote"),
    path("models/<int:pk>/roll-back/", actions.roll_back, name="model-roll-back"),
    path("models/<int:pk>/delete/", actions.delete, name="model-delete"),
]
