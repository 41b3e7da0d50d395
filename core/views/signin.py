"""The first administrator, signing in and out, and one's own password."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout, update_session_auth_hash
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm
from django.contrib.auth.views import LoginView
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST

from core import accounts
from core.access import EVERYONE, Request, allow
from core.forms import FirstAdminForm, SignInForm
from core.models import Role, SignInPolicy
from core.signin.entering import enter


@require_http_methods(["GET", "HEAD", "POST"])
@sensitive_post_parameters()
@never_cache
@transaction.atomic  # The key is checked in the transaction that spends it.
def setup(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        SignInPolicy.locked()  # Of two requests at once, the second finds the link closed.
    key = accounts.setup_key()
    if key is None:
        return redirect("sign-in")
    given = request.GET.get("key", "")
    if not constant_time_compare(given, key):
        status = 403 if given or request.method == "POST" else 200
        return render(request, "core/setup_link.html", {"wrong_key": bool(given)}, status=status)
    form = FirstAdminForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        username, password = form.cleaned_data["username"], form.cleaned_data["password1"]
        email = form.cleaned_data.get("email", "")
        return enter(request, accounts.create_user(username, Role.ADMIN, password, email=email, by=None))
    return render(request, "core/setup.html", {"form": form})


class _SignIn(LoginView):
    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        return enter(self.request, form.get_user(), self.get_redirect_url())


@require_http_methods(["GET", "HEAD", "POST"])
def sign_in(request: HttpRequest) -> HttpResponseBase:
    return _SignIn.as_view(
        template_name="core/sign_in.html",
        authentication_form=SignInForm,
        redirect_authenticated_user=True,
        extra_context={
            "needs_setup": accounts.setup_key() is not None,
            "provider": settings.OIDC and settings.OIDC.name,
            "sends_mail": settings.SENDS_MAIL,
        },
    )(request)


@allow(EVERYONE)
@require_POST
def sign_out(request: Request) -> HttpResponse:
    logout(request)
    return redirect("sign-in")


@allow(EVERYONE)
@require_http_methods(["GET", "HEAD", "POST"])
@sensitive_post_parameters()
def change_password(request: Request) -> HttpResponse:
    if request.user.is_from_provider:
        messages.info(request, accounts.NO_PASSWORD)
        return redirect("home")
    form = PasswordChangeForm(request.user, request.POST if request.method == "POST" else None)
    if form.is_valid():
        accounts.set_password(request.user, form.cleaned_data["new_password1"], by=request.user)
        update_session_auth_hash(request, request.user)
        messages.success(request, _("Your password is changed, and you are signed out everywhere else."))
        return redirect("home")
    return render(request, "core/password.html", {"form": form})
