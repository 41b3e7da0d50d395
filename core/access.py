"""Who may use which page."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.urls import reverse
from django_htmx.middleware import HtmxDetails

from core.models import Role, User

EVERYONE = (Role.STAFF, Role.ARCHIVIST, Role.ADMIN)
REVIEWERS = (Role.STAFF, Role.ADMIN)
ARCHIVISTS = (Role.ARCHIVIST, Role.ADMIN)
ADMINS = (Role.ADMIN,)

View = Callable[..., HttpResponseBase]


class Request(HttpRequest):
    """A request that has passed `allow`."""

    user: User
    htmx: HtmxDetails


def allow(roles: tuple[Role, ...]) -> Callable[[View], View]:
    """Let only these roles reach a view. A test fails for any route that has no `allowed_roles`."""

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: Request, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                if request.headers.get("HX-Request"):
                    # A fragment must not be replaced by the whole sign-in page.
                    return HttpResponse(status=401, headers={"HX-Redirect": reverse("sign-in")})
                return redirect_to_login(request.get_full_path() if request.method == "GET" else "/")
            if request.user.role not in roles:
                raise PermissionDenied
            return view(request, *args, **kwargs)

        checked.allowed_roles = roles  # type: ignore[attr-defined]
        return checked

    return decorate
