"""The forms for signing in, users, tokens and the audit log. They only validate, and store nothing."""

import uuid
from datetime import date, datetime, time
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm, UserCreationForm
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.audit import LABELS
from core.auditing.verifying import parse_head
from core.auditing.wording import NOBODY, search_entries
from core.errors import RefusedError
from core.models import AuditEntry, Role, Unit, User
from core.tokens import MOST_DAYS

NO_ACTOR = "none"
SHORT_ID_LENGTH = 8  # As much of a document's id as the log shows.
ROLES_HELP = _(
    "Staff review templates. Archivists decide how long documents are kept. "
    "Administrators do both, and manage users."
)


class SignInForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": _("The username or password is wrong, or the account is deactivated."),
    }

    def confirm_login_allowed(self, user: Any) -> None:
        if user.is_from_provider:  # A password would get round the provider's groups.
            raise self.get_invalid_login_error()
        super().confirm_login_allowed(user)


def _email_field() -> forms.EmailField:
    return forms.EmailField(
        label=_("E-mail address"),
        max_length=254,
        required=False,
        help_text=_("Where the link goes if the password is forgotten."),
    )


class _UnitsField(forms.ModelMultipleChoiceField):
    def clean(self, value: Any) -> Any:
        try:
            return super().clean(value)
        except OverflowError:  # SQLite refuses to compare a number of over 64 bits.
            raise forms.ValidationError(self.error_messages["invalid_list"], code="invalid_list") from None


def _units_field() -> forms.ModelMultipleChoiceField:
    return _UnitsField(
        Unit.objects.all(),
        label=_("Units"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=_(
            "The user sees only the documents of the units that you tick. "
            "With none, they see every document. An administrator with units does not "
            "manage the installation."
        ),
    )


class FirstAdminForm(UserCreationForm):
    class Meta(UserCreationForm.Meta):
        model = User

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if settings.SENDS_MAIL:
            self.fields["email"] = _email_field()


class NewUserForm(UserCreationForm):
    class Meta(UserCreationForm.Meta):
        model = User
        fields = ("username", "role")
        help_texts = {"role": ROLES_HELP}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        first, second = self.fields["password1"], self.fields["password2"]
        first.required = second.required = bool(self.data.get("password1") or self.data.get("password2"))
        second.help_text = _("Leave both passwords empty for a program that only uses API tokens.")
        if settings.SENDS_MAIL:
            self.fields["email"] = _email_field()
            self.fields["email"].required = first.required
        if Unit.objects.exists() or "units" in self.data:
            self.fields["units"] = _units_field()
        self.order_fields(["username", "email", "role", "units"])


class AccessForm(forms.Form):
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices, help_text=ROLES_HELP)
    units = _units_field()
    every_unit = forms.BooleanField(label=_("Let this user see every unit"), required=False)
    email = _email_field()
    active = forms.BooleanField(
        label=_("Active"),
        required=False,
        help_text=_(
            "Deactivating ends the user’s sessions and revokes their API tokens for good. "
            "Their decisions are kept."
        ),
    )

    def __init__(self, *args: Any, account: User | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        account = account or User()
        units = list(account.units.all()) if account.pk else []
        stored = {"role": account.role, "units": units, "email": account.email, "active": account.is_active}
        self.initial = stored | dict(self.initial)
        local = not account.is_from_provider
        self.fields["role"].disabled = not local
        shown = {
            "units": local and (Unit.objects.exists() or "units" in self.data),
            "every_unit": local and units,
            "email": local and settings.SENDS_MAIL,
        }
        self.fields = {name: field for name, field in self.fields.items() if shown.get(name, True)}

    def clean(self) -> None:
        """Remove a user's last unit, which opens every unit to them, only if that box is ticked."""
        if "every_unit" not in self.fields or "units" in self.errors:
            return
        if self.cleaned_data.pop("every_unit"):
            self.cleaned_data["units"] = []
        elif not self.cleaned_data["units"]:
            self.add_error("units", _("Tick a unit, or let this user see every unit."))


class TokenForm(forms.Form):
    user = forms.ModelChoiceField(
        User.objects.filter(is_active=True).order_by("username"), label=_("Acts as user")
    )
    label = forms.CharField(
        label=_("Label"), max_length=100, widget=forms.TextInput({"placeholder": _("What will use it")})
    )
    days = forms.IntegerField(
        label=_("Days until it expires"),
        min_value=1,
        max_value=MOST_DAYS,
        required=False,
        widget=forms.NumberInput({"placeholder": _("Never")}),
    )
    form_key = forms.UUIDField(required=False, initial=uuid.uuid4, widget=forms.HiddenInput)


class DayField(forms.DateField):
    widget = forms.DateInput({"type": "date"})
    # Days at the calendar's ends overflow when they are converted to UTC.
    default_validators = [MinValueValidator(date(1900, 1, 1)), MaxValueValidator(date(2999, 12, 31))]


def _actors() -> list[tuple[Any, Any]]:
    users = User.objects.order_by("username").values_list("pk", "username")
    return [("", _("Anyone")), (NO_ACTOR, NOBODY), *users]


def _actions() -> list[tuple[str, Any]]:
    return [("", _("Any action")), *sorted(LABELS.items(), key=lambda item: str(item[1]))]


class NotedHeadForm(forms.Form):
    head = forms.CharField(
        label=_("Head noted earlier (optional)"),
        required=False,
        empty_value=None,
        widget=forms.TextInput({"size": 72, "autocomplete": "off", "spellcheck": "false"}),
        help_text=_(
            "From an earlier verification, or a hash from an export. It shows a log that was rewritten."
        ),
    )

    def clean_head(self) -> str | None:
        head = self.cleaned_data["head"]
        try:
            if head is not None:
                parse_head(head)
        except RefusedError as refusal:
            raise forms.ValidationError(refusal.message) from refusal
        return head


class AuditFilterForm(forms.Form):
    search = forms.CharField(label=_("Search"), max_length=100, required=False, widget=forms.SearchInput)
    actor = forms.ChoiceField(label=_("Who"), choices=_actors, required=False)
    action = forms.ChoiceField(label=_("Action"), choices=_actions, required=False)
    subject = forms.CharField(label=_("Subject’s id"), max_length=64, required=False)
    since = DayField(label=_("From"), required=False)
    until = DayField(label=_("To"), required=False)

    def clean_until(self) -> date | None:
        since, until = self.cleaned_data.get("since"), self.cleaned_data["until"]
        if since and until and until < since:
            raise forms.ValidationError(_("The last day is before the first."))
        return until

    def entries(self) -> QuerySet[AuditEntry]:
        """Find the matching entries. An invalid filter matches none, since ignoring it would mislead."""
        if not self.is_valid():
            return AuditEntry.objects.none()
        chosen = self.cleaned_data
        lookups = {name: chosen[name] for name in ("action", "subject") if chosen[name]}
        if len(chosen["subject"]) == SHORT_ID_LENGTH:
            lookups["subject__startswith"] = lookups.pop("subject")
        if chosen["actor"]:
            lookups["actor"] = None if chosen["actor"] == NO_ACTOR else chosen["actor"]
        if chosen["since"]:
            lookups["at__gte"] = timezone.make_aware(datetime.combine(chosen["since"], time.min))
        if chosen["until"]:
            lookups["at__lte"] = timezone.make_aware(datetime.combine(chosen["until"], time.max))
        return search_entries(AuditEntry.objects.filter(**lookups).select_related("actor"), chosen["search"])
