"""What API routes share: token checks by role, and the form of an error."""

from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja import Schema
from ninja.security import HttpBearer

from core.access import admits
from core.errors import ForbiddenError
from core.models import Role, User
from core.rates import doorkeeper


class ApiRequest(HttpRequest):
    auth: User


class Error(Schema):
    reason: str
    message: str


class Token(HttpBearer):
    def __init__(self, roles: tuple[Role, ...]) -> None:
        super().__init__()
        self.allowed_roles = roles

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        user = doorkeeper.admit(token, request.META.get("REMOTE_ADDR", ""))
        if user and not admits(self.allowed_roles, user):
            raise ForbiddenError("forbidden", _("Your role does not allow this."))
        return user
