"""Who may use which page."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.urls import reverse
from django.utils.translation import gettext as _
from django_htmx.middleware import HtmxDetails

from core.errors import ForbiddenError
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


def admits(roles: tuple[Role, ...], user: User) -> bool:
    """Say whether a route for these roles is open to the user.

    A route for administrators alone spans all units, so it is closed to one who is confined to some.
    """
    return user.is_admin if roles == ADMINS else user.role in roles


def require_every_unit(user: User | None) -> None:
    """Refuse a user who is confined to some units. Call it before an act that reaches all of them."""
    if user and user.is_confined:
        raise ForbiddenError(
            "confined", _("This affects every unit. Ask someone who has access to all of them.")
        )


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
            if not admits(roles, request.user):
                raise PermissionDenied
            return view(request, *args, **kwargs)

        checked.allowed_roles = roles  # type: ignore[attr-defined]
        return checked

    return decorate
