from django.urls import path

from documents.reports.views import runs

urlpatterns = [
    path("runs/<int:pk>/progress/", runs.progress, name="run-progress"),
    path("runs/<int:pk>/retry/", runs.retry, name="run-retry"),
    path("runs/<int:pk>/cancel/", runs.cancel, name="run-cancel"),
]
