from django.urls import path

from documents.retention.history import views

urlpatterns = [
    path("history/", views.history, name="history"),
    path("history/<int:pk>/", views.one_import, name="history-import"),
    path("history/<int:pk>/progress/", views.progress, name="history-progress"),
    path("history/<int:pk>/cancel/", views.cancel, name="history-cancel"),
    path("history/<int:pk>/remove/", views.remove, name="history-remove"),
]
