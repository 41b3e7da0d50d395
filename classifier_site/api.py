"""The API's root. Every error has the form {"reason", "message"}."""

from importlib.metadata import version

from django.core.exceptions import RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from ninja import NinjaAPI, Swagger
from ninja.errors import AuthenticationError, HttpError, ValidationError

from classifier_site.metrics import router as metrics
from core.errors import RefusedError, TooOftenError
from documents.api import router as documents
from documents.bundles.api import router as bundles
from documents.fields.api import router as fields
from documents.fields.columns.api import router as views
from documents.fields.customers.api import router as customers
from documents.fields.doctypes.api import router as doctypes
from documents.fields.tables.api import router as tables
from documents.handover.api import router as handover
from documents.retention.api import router as retention
from documents.retention.custody.api import router as holds
from documents.retention.disposal.old_links import epitaph
from documents.retention.dossiers.api import router as dossiers
from documents.retention.protection.api import router as questions
from documents.retention.schedule.api import router as schedule
from documents.taxonomy.api import router as classes

api = NinjaAPI(
    title="Triagem",
    version=version("triagem"),
    urls_namespace="api",
    description="Send `Authorization: Bearer TOKEN`. An administrator or `triagem token` issues tokens.",
    docs=Swagger(settings={"validatorUrl": None}),
)
RETENTION = (questions, retention, dossiers, schedule, holds)
FIELDS = (fields, tables, doctypes, views, customers)
for router in (documents, bundles, *FIELDS, handover, classes, *RETENTION, metrics):
    api.add_router("", router)


def _error(request: HttpRequest, status: int, reason: str, message: str) -> HttpResponse:
    return api.create_response(request, {"reason": reason, "message": message}, status=status)


@api.exception_handler(RefusedError)
def refused(request: HttpRequest, error: RefusedError) -> HttpResponse:
    return _error(request, error.status, error.code, error.message)


@api.exception_handler(TooOftenError)
def too_often(request: HttpRequest, error: TooOftenError) -> HttpResponse:
    response = refused(request, error)
    response["Retry-After"] = str(error.retry_after)
    return response


@api.exception_handler(AuthenticationError)
def unauthorised(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    response = _error(request, 401, "unauthorised", _("Send a valid token as “Authorization: Bearer TOKEN”."))
    response["WWW-Authenticate"] = "Bearer"
    return response


@api.exception_handler(Http404)
def not_found(request: HttpRequest, error: Http404) -> HttpResponse:
    if said := epitaph(request):
        return _error(request, 410, "eliminated", said)
    return _error(request, 404, "not_found", _("Nothing has that id."))


@api.exception_handler(ValidationError)
def invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    faults = "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors)
    return _error(request, 422, "invalid_request", faults)


@api.exception_handler(RequestDataTooBig)
def too_large(request: HttpRequest, error: RequestDataTooBig) -> HttpResponse:
    return _error(request, 413, "request_too_large", _("The request is too large."))


@api.exception_handler(HttpError)
def malformed(request: HttpRequest, error: HttpError) -> HttpResponse:
    return _error(request, error.status_code, "invalid_request", str(error))
