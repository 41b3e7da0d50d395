"""The forms of the second factor, password resets and group mappings."""

from typing import Any

from django import forms
from django.core.validators import validate_domain_name, validate_email
from django.utils.translation import gettext_lazy as _

from core.models import GroupMapping, Role, SignInPolicy, Unit, User
from core.text import storable

ALL_UNITS = "all"


class CodeForm(forms.Form):
    code = forms.CharField(
        label=_("Code"),
        max_length=40,
        widget=forms.TextInput({"autocomplete": "one-time-code", "autofocus": True, "spellcheck": "false"}),
        help_text=_("The six digits that your app shows, or a recovery code."),
    )


class NewFactorForm(CodeForm):
    """Asks for the app's first code, and for `owner`'s password, so that a passer-by cannot lock them out."""

    def __init__(self, *args: Any, owner: User | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.owner = owner
        self.fields["code"].help_text = _("The six digits that your app shows.")
        if owner and owner.has_usable_password():
            widget = forms.PasswordInput({"autocomplete": "current-password"})
            self.fields["password"] = forms.CharField(
                label=_("Your password"), strip=False, max_length=4096, widget=widget
            )

    def clean_password(self) -> None:
        if not (self.owner and self.owner.check_password(self.cleaned_data["password"])):
            raise forms.ValidationError(_("The password is wrong."))


class ResetForm(forms.Form):
    email = forms.EmailField(
        label=_("E-mail address"),
        max_length=254,
        widget=forms.EmailInput({"autocomplete": "email", "autofocus": True}),
    )


class PolicyForm(forms.Form):
    required = forms.ChoiceField(
        label=_("Required of"),
        choices=SignInPolicy.Required.choices,
        help_text=_("Those who have none are signed out, and set one up when they sign in again."),
    )


def _reaches() -> list[tuple[Any, Any]]:
    return [("", "—"), (ALL_UNITS, _("All units")), *Unit.objects.values_list("pk", "name")]


class MappingForm(forms.Form):
    kind = forms.ChoiceField(label=_("The provider sends"), choices=GroupMapping.Kind.choices)
    name = forms.CharField(label=_("Exact value"), max_length=255)
    role = forms.ChoiceField(label=_("Role"), choices=[("", "—"), *Role.choices], required=False)
    unit = forms.ChoiceField(label=_("Unit"), choices=_reaches, required=False)

    def clean_name(self) -> str:
        name, kind = storable(self.cleaned_data["name"]), self.cleaned_data.get("kind")
        self.fields["name"].validate(name)
        if kind == GroupMapping.Kind.EMAIL:
            validate_email(name)
        elif kind == GroupMapping.Kind.DOMAIN:
            validate_domain_name(name)
        return name

    def clean_unit(self) -> Unit | None:
        chosen = self.cleaned_data["unit"]
        self.cleaned_data["all_units"] = chosen == ALL_UNITS
        return Unit.objects.filter(pk=chosen).first() if chosen.isdigit() else None
