from django.db import DatabaseError, connection
from django.http import HttpRequest, JsonResponse
from django.urls import include, path

from classifier_site.api import api
from documents.apps import PARTS


def healthz(request: HttpRequest) -> JsonResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return JsonResponse({"status": "database unavailable"}, status=503)
    return JsonResponse({"status": "ok"})


urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("api/v1/", api.urls),
    path("", include("core.urls")),
    path("", include("documents.urls")),
    *(path("", include(f"documents.{part}.urls")) for part in PARTS),
    path("", include("documents.fields.urls")),
    path("retention/", include("documents.retention.urls")),
]
