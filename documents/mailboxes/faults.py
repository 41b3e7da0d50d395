"""Why a mailbox could not be checked, in the words that administrators read."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from core.errors import RefusedError
from core.text import storable

LONGEST_DETAIL = 500


class Fault(models.TextChoices):
    UNRESOLVED = "unresolved", _("The server's name was not found. Check its spelling.")
    PRIVATE = (
        "private_address",
        _("The server's address is not public. The setting TRIAGEM_MAILBOX_ALLOW_PRIVATE allows those."),
    )
    EXPOSED = "exposed", _("Only a server on this same machine may be used without encryption.")
    CONNECTION = "connection", _("The server cannot be reached. It may be down, or the port may be wrong.")
    TIMEOUT = "timeout", _("The server did not answer in time. Check the port and the encryption.")
    CERTIFICATE = (
        "certificate",
        _(
            "The server's certificate is not trusted. If your organisation issued it, "
            "give the certificate of its authority."
        ),
    )
    CERTIFICATE_NAME = "certificate_name", _("The server's certificate is for another name.")
    CERTIFICATE_EXPIRED = "certificate_expired", _("The server's certificate has expired.")
    TLS = "tls", _("The server does not offer this encryption on this port. Check both.")
    PROTOCOL = "protocol", _("The server broke off, or did not answer as an IMAP server does.")
    BUSY = "busy", _("The server cannot let anyone sign in at the moment.")
    PASSWORD = (
        "password",
        _(
            "The server refused the user name or the password. "
            "Microsoft 365 needs OAuth, and Google needs OAuth or an app password."
        ),
    )
    UNAUTHORISED = "unauthorised", _("Access has not been authorised yet.")
    GRANT = "grant", _("The authorisation has expired or was withdrawn. Authorise access again.")
    CLIENT = (
        "client",
        _("The provider refused the application. Check its id, its permissions and its secret."),
    )
    PROVIDER = "provider", _("The OAuth provider cannot be reached, or gave no token.")
    TOKEN = (
        "token",
        _("The server refused the token. Check the user name, and that this account may use IMAP."),
    )
    FOLDER = "folder", _("The folder does not exist on the server, or cannot be opened.")
    SECRET = (
        "undecryptable",
        _("This installation lacks the key that encrypted the password or secret. Type it again."),
    )
    STORAGE = "storage", _("Messages cannot be stored; the storage may be full. They stay on the server.")
    INTERNAL = "internal", _("The check stopped unexpectedly. The server's log has the details.")


# Trying these often could lock the account.
REFUSALS = (Fault.PASSWORD, Fault.GRANT, Fault.CLIENT, Fault.TOKEN)


class MailboxError(RefusedError):
    """A failed check: its fault, and a detail that holds no secret, such as a code or folders' names."""

    def __init__(self, fault: Fault, detail: str = "") -> None:
        self.fault, self.detail = fault, storable(detail)[:LONGEST_DETAIL]
        super().__init__(fault.value, explain(fault, self.detail))


def explain(fault: str, detail: str) -> str:
    text = str(Fault(fault).label)
    if detail and fault == Fault.FOLDER:
        return " ".join([text, _("Its folders are: %(folders)s") % {"folders": detail}])
    return f"{text} ({detail})" if detail else text
