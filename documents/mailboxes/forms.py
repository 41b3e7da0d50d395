"""The form for a mailbox. It never sends a secret back to the browser."""

import re
import ssl
from contextlib import suppress
from ipaddress import ip_address
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.errors import RefusedError
from core.forms import DayField
from core.text import storable
from core.units import LONGEST_NAME
from documents.mailboxes.models import Method, Security
from documents.mailboxes.network import trusting
from documents.mailboxes.oauth import SERVERS
from documents.webhooks.addresses import parse_url

LONGEST_AUTHORITY = 50_000
PORTS = {Security.TLS: 993, Security.STARTTLS: 143, Security.NONE: 143}
# The fields that only some methods use.
USED_BY: dict[str, list[Method]] = {
    "client_id": [method for method in Method if method != Method.PASSWORD],
    "tenant": [Method.MICROSOFT, Method.MICROSOFT_APP],
    "authorize_url": [Method.OAUTH],
    "token_url": [Method.OAUTH, Method.OAUTH_APP],
    "scope": [Method.OAUTH, Method.OAUTH_APP],
}
_NAME = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*")
_PEM = re.compile(r"-----BEGIN CERTIFICATE-----([A-Za-z0-9+/=\s]+)-----END CERTIFICATE-----")


def _line(label: Any, longest: int, help_text: Any = "", **attributes: Any) -> forms.CharField:
    widget = forms.TextInput({"autocomplete": "off", "spellcheck": "false", **attributes})
    return forms.CharField(
        label=label, max_length=longest, required=False, help_text=help_text, widget=widget
    )


class MailboxForm(forms.Form):
    method = forms.ChoiceField(label=_("Signs in with"), choices=Method.choices)
    username = _line(_("E-mail address or user name"), 254)
    host = _line(
        _("IMAP server"), 253, _("Microsoft 365 and Google need none."), placeholder="imap.example.com"
    )
    security = forms.ChoiceField(label=_("Encryption"), choices=Security.choices)
    port = forms.IntegerField(
        label=_("Port"),
        min_value=1,
        max_value=65535,
        required=False,
        help_text=_("If empty, 993 with TLS and otherwise 143."),
    )
    tenant = _line(_("Directory (tenant) id"), 255)
    client_id = _line(_("Application (client) id"), 255)
    authorize_url = _line(_("Authorisation address"), 1000)
    token_url = _line(_("Token address"), 1000)
    scope = _line(_("Scopes"), 1000)
    secret = forms.CharField(
        label=_("Password or client secret"),
        max_length=1000,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    authority = forms.CharField(
        label=_("Certificate of your own authority"),
        max_length=LONGEST_AUTHORITY,
        required=False,
        widget=forms.Textarea(
            {"rows": 4, "spellcheck": "false", "placeholder": "-----BEGIN CERTIFICATE-----"}
        ),
        help_text=_(
            "Only for a server whose certificate no public authority issued. Paste it in PEM format."
        ),
    )
    folder = _line(
        _("Folder"), 255, _("If empty, the inbox. Subfolders are not included."), placeholder="INBOX"
    )
    unit = _line(_("Unit"), LONGEST_NAME, _("Its documents go into this unit."), list="mailbox-units")
    since = DayField(
        label=_("Take messages received since"),
        required=False,
        initial=timezone.localdate,
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
        help_text=_("For the mail that is already in the folder, read or not. If empty, all of it is taken."),
    )
    marks_read = forms.BooleanField(
        label=_("Mark each message as read once it is stored"), required=False, initial=True
    )

    def __init__(self, *args: Any, editing: bool = False, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].required = self.fields["unit"].required = True
        if editing:
            self.fields["secret"].required = False
            self.fields["secret"].help_text = _(
                "Leave it empty to keep it, unless the server or the account changes."
            )

    def clean_host(self) -> str:
        host = self.cleaned_data["host"].lower().rstrip(".")
        with suppress(ValueError):
            return str(ip_address(host.strip("[]").partition("%")[0]))
        with suppress(UnicodeError):
            if not host or (_NAME.fullmatch(host := host.encode("idna").decode()) and len(host) <= 253):
                return host
        raise forms.ValidationError(
            _("Give only the server's name, such as imap.example.com, without a port.")
        )

    def clean_folder(self) -> str:
        folder = storable(self.cleaned_data["folder"])
        return "INBOX" if folder.upper() in ("", "INBOX") else folder

    def clean_username(self) -> str:
        if not (username := storable(self.cleaned_data["username"])):
            raise forms.ValidationError(self.fields["username"].error_messages["required"])
        return username

    def clean_since(self) -> Any:
        if (since := self.cleaned_data["since"]) and since > timezone.localdate():
            raise forms.ValidationError(_("Choose today or an earlier day."))
        return since

    def clean_authority(self) -> str:
        """Keep the certificates alone, whatever was pasted around them."""
        text = self.cleaned_data["authority"]
        bodies = ["\n".join(body.split()) for body in _PEM.findall(text)]
        pem = "".join(f"-----BEGIN CERTIFICATE-----\n{body}\n-----END CERTIFICATE-----\n" for body in bodies)
        with suppress(ssl.SSLError):
            if not text or (pem and trusting(pem)):
                return pem
        raise forms.ValidationError(_("This is not a certificate in PEM format."))

    def clean(self) -> None:
        values = self.cleaned_data
        if not (method := values.get("method")):
            return
        if values.get("host") == "":
            values["host"] = SERVERS.get(method, "")
        if values.get("port") is None and "security" in values:
            values["port"] = PORTS[values["security"]]
        if method != Method.PASSWORD and values.get("secret"):
            values["secret"] = values["secret"].strip()  # It is always pasted.
        for name, methods in USED_BY.items():
            values[name] = storable(values.get(name, "")) if method in methods else ""
        needed = [
            "host",
            *(name for name, methods in USED_BY.items() if method in methods and name != "scope"),
        ]
        for name in needed:
            if name not in self.errors and (problem := self._problem(name, values[name])):
                self.add_error(name, problem)

    def _problem(self, name: str, value: str) -> Any:
        if not value:
            return self.fields[name].error_messages["required"]
        if name == "tenant" and not _NAME.fullmatch(value.lower()):
            return _("Give the directory's id or its domain, such as example.onmicrosoft.com.")
        if name.endswith("_url"):
            try:
                parse_url(value)
            except RefusedError:
                return _("Give a whole address that starts with https://.")
        return None
