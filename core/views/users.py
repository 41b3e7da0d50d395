"""Administrators manage users."""

from axes.utils import reset as lift_lockout
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.forms import SetPasswordForm
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from core import accounts
from core.access import ADMINS, Request, allow
from core.errors import RefusedError
from core.forms import AccessForm, NewUserForm
from core.models import User
from core.signin.factors import remove_factor


@allow(ADMINS)
@require_safe
def list_users(request: Request) -> HttpResponse:
    users = User.objects.select_related("second_factor").prefetch_related("units")
    page = Paginator(users.order_by("-is_active", "username"), 100).get_page(request.GET.get("page"))
    return render(request, "core/users.html", {"page": page, "sends_mail": settings.SENDS_MAIL})


@allow(ADMINS)
@require_http_methods(["GET", "HEAD", "POST"])
@sensitive_post_parameters()
def add_user(request: Request) -> HttpResponse:
    form = NewUserForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        data = form.cleaned_data
        try:
            user = accounts.create_user(
                data["username"],
                data["role"],
                data["password1"] or None,
                email=data.get("email", ""),
                units=data.get("units", ()),
                by=request.user,
            )
        except RefusedError as error:
            form.add_error(None, error.message)
        else:
            messages.success(request, _("Created %(user)s.") % {"user": user})
            return redirect("users")
    return render(request, "core/user_new.html", {"form": form})


@allow(ADMINS)
@require_http_methods(["GET", "HEAD", "POST"])
def edit_user(request: Request, pk: int) -> HttpResponse:
    account = get_object_or_404(User, pk=pk)
    form = AccessForm(request.POST if request.method == "POST" else None, account=account)
    if form.is_valid():
        try:
            accounts.change_user(account, **form.cleaned_data, by=request.user)
        except RefusedError as error:
            form.add_error(None, error.message)
        else:
            messages.success(request, _("Saved %(user)s.") % {"user": account})
            stepped_down = account == request.user and not account.is_admin
            return redirect("home" if stepped_down else "users")
    return render(request, "core/user.html", {"form": form, "account": account})


@allow(ADMINS)
@require_http_methods(["GET", "HEAD", "POST"])
@sensitive_post_parameters()
def set_user_password(request: Request, pk: int) -> HttpResponse:
    account = get_object_or_404(User, pk=pk)
    if account == request.user:
        return redirect("password")  # One's own takes the old password.
    if account.is_from_provider:
        messages.error(request, accounts.NO_PASSWORD)
        return redirect("users")
    form = SetPasswordForm(account, request.POST if request.method == "POST" else None)
    if form.is_valid():
        accounts.set_password(account, form.cleaned_data["new_password1"], by=request.user)
        lift_lockout(username=account.username)
        messages.success(request, _("Set a new password for %(user)s.") % {"user": account})
        return redirect("users")
    return render(request, "core/user_password.html", {"form": form, "account": account})


@allow(ADMINS)
@require_POST
def reset_second_factor(request: Request, pk: int) -> HttpResponse:
    account = get_object_or_404(User, pk=pk)
    if account == request.user:
        return redirect("second-factor")  # One's own takes a code.
    remove_factor(account, by=request.user)
    messages.success(request, _("Removed the second factor of %(user)s.") % {"user": account})
    return redirect("users")
