"""The reasons why an attachment did not become a document, and their words."""

from django.utils.translation import gettext_lazy as _

from documents.inflow.zips import refusal_for
from documents.reading import letters
from documents.reading.archives import Fault
from documents.reading.letters import Reason

ERASED, NOT_STORED = "erased", "not_stored"
PASSED_OVER = (Reason.DECORATION, Reason.SIGNATURE, Reason.NO_DOCUMENT)
HARMLESS = ("", ERASED, *PASSED_OVER)
"""Any other reason refuses what may be a document, so a person should look."""

_WORDS = {
    ERASED: _("It has been erased. The message's original still holds it."),
    NOT_STORED: _("Its unit or process was refused. Upload it by itself to see why."),
    Reason.DECORATION: _("It looks like a logo, a banner or a tracking image."),
    Reason.SIGNATURE: _("It is a digital signature, with no document inside."),
    Reason.NO_DOCUMENT: _("It is an invitation, a contact card or a delivery report."),
    Reason.UNSUPPORTED: _(
        "This kind of file is not read. If it is a document, save it as a PDF and upload that."
    ),
    Reason.WINMAIL: _(
        "Outlook packed the attachments in its own format. Ask for the message again, in HTML."
    ),
    Reason.EMPTY: _("The file is empty."),
    Reason.DAMAGED: _("The file is damaged, or is not what its name says. Ask for it again."),
    Reason.CUT_SHORT: _("The message ends too early, so attachments may be missing or incomplete."),
    Reason.ENCRYPTED: _("It is encrypted. Open it in the recipient's mail program and upload its files."),
    Reason.ELSEWHERE: _("The message holds only a link to this file, or one piece of it."),
    Reason.TOO_DEEP: _(
        "It lies inside more than %(levels)d forwarded messages and ZIPs. Upload it by itself."
    ),
    Reason.OVER_LIMIT: _(
        "A message may hold %(files)d files and %(total)d MB, unpacked. Upload the rest apart."
    ),
}


def is_refusal(reason: str) -> bool:
    return reason not in HARMLESS


def words_for(reason: str) -> str:
    reason = Reason.OVER_LIMIT if reason == Fault.INNER else reason
    if reason not in _WORDS:
        return refusal_for(Fault(reason)).message
    return str(_WORDS[reason]) % {
        "levels": letters.MOST_LEVELS,
        "files": letters.MOST_FILES,
        "total": letters.MOST_BYTES // 2**20,
    }


def can_be_taken(reason: str, name: str) -> bool:
    """Whether a person may take a passed-over file anyway: only a JPEG or PNG that looked like a logo."""
    return reason == Reason.DECORATION and name.lower().endswith((".jpg", ".jpeg", ".png"))
