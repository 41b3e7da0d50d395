from django.db import DatabaseError, connection
from django.http import HttpRequest, JsonResponse
from django.urls import URLPattern, include, path

from classifier_site.api import api
from documents.apps import PARTS

FIELD_PARTS = ("tables", "doctypes", "desk", "columns", "customers")
FURTHER_PARTS = ("mail", "handover", "supervision", "workplace")


def healthz(request: HttpRequest) -> JsonResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return JsonResponse({"status": "database unavailable"}, status=503)
    return JsonResponse({"status": "ok"})


api_urls = api.urls
# Prometheus looks at /metrics by default. It is the API's route, with its token check and its errors.
metrics = next(url.callback for url in api_urls[0] if isinstance(url, URLPattern) and url.name == "metrics")

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("metrics", metrics, name="metrics"),
    path("api/v1/", api_urls),
    path("", include("core.urls")),
    path("", include("documents.urls")),
    *(path("", include(f"documents.{part}.urls")) for part in PARTS),
    path("", include("documents.fields.urls")),
    *(path("", include(f"documents.fields.{part}.urls")) for part in FIELD_PARTS),
    *(path("", include(f"documents.{part}.urls")) for part in FURTHER_PARTS),
    path("retention/", include("documents.retention.urls")),
]
