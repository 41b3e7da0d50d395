"""The API's root. Every error has the form {"reason", "message"}."""

from importlib.metadata import version

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from ninja import NinjaAPI, Swagger
from ninja.errors import AuthenticationError, HttpError, ValidationError

from core.errors import RefusedError
from documents.api import router as documents
from documents.fields.api import router as fields
from documents.retention.api import router as retention
from documents.retention.disposal.epitaphs import epitaph

api = NinjaAPI(
    title="Triagem",
    version=version("triagem"),
    urls_namespace="api",
    description="Send `Authorization: Bearer TOKEN`. An administrator or `triagem token` issues tokens.",
    docs=Swagger(settings={"validatorUrl": None}),
)
api.add_router("", documents)
api.add_router("", fields)
api.add_router("", retention)


def _error(request: HttpRequest, status: int, reason: str, message: str) -> HttpResponse:
    return api.create_response(request, {"reason": reason, "message": message}, status=status)


@api.exception_handler(RefusedError)
def refused(request: HttpRequest, error: RefusedError) -> HttpResponse:
    return _error(request, error.status, error.code, error.message)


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


@api.exception_handler(HttpError)
def malformed(request: HttpRequest, error: HttpError) -> HttpResponse:
    return _error(request, error.status_code, "invalid_request", str(error))
