from django.urls import path

from documents.reports.matrices import CROSS_VALIDATION, SNAPSHOT
from documents.reports.views import activity, matrix, research, runs

LIVE, VALIDATED = {"kind": SNAPSHOT}, {"kind": CROSS_VALIDATION}

urlpatterns = [
    path("matrix/", matrix.matrix, LIVE, name="matrix"),
    path("matrix/cell/", matrix.cell, LIVE, name="matrix-cell"),
    path("matrix/start/", matrix.start, LIVE, name="matrix-snapshot"),
    path("matrix/validated/", matrix.matrix, VALIDATED, name="matrix-validated"),
    path("matrix/validated/cell/", matrix.cell, VALIDATED, name="matrix-validated-cell"),
    path("matrix/validated/start/", matrix.start, VALIDATED, name="matrix-validate"),
    path("research/", research.research, name="research"),
    path("activity/", activity.activity, name="activity"),
    path("runs/<int:pk>/progress/", runs.progress, name="run-progress"),
    path("runs/<int:pk>/retry/", runs.retry, name="run-retry"),
    path("runs/<int:pk>/cancel/", runs.cancel, name="run-cancel"),
]
