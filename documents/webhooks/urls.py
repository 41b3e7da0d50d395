from django.urls import path

from documents.webhooks import views

urlpatterns = [
    path("webhooks/", views.list_targets, name="webhooks"),
    path("webhooks/<int:pk>/", views.show_target, name="webhook"),
    path("webhooks/<int:pk>/act/", views.act, name="webhook-act"),
    path("webhooks/<int:pk>/retry/", views.retry, name="webhook-retry-all"),
    path("webhooks/<int:pk>/retry/<uuid:delivery>/", views.retry, name="webhook-retry"),
]
