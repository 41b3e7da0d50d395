"""The kinds of work that wait for staff. Each is also a filter of the list, so a figure leads to its rows."""

from collections.abc import Callable
from typing import NamedTuple

from django.db.models import Q
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from documents.bundles.splitting import suspected_bundles
from documents.fields.desk.queue import queued_documents
from documents.handover.listing import MARKS
from documents.listing import Mark
from documents.models import UNSURE, Status
from documents.reading import Problem

_LOCKED = Q(reason=Problem.PASSWORD_NEEDED.value)


class Work(NamedTuple):
    code: str
    heading: str | Promise
    label: str | Promise
    fitting: Callable[[], Q]


WORK = (
    Work("needs_template", _("Templates"), _("Needs a template"), lambda: Q(status__in=UNSURE)),
    Work("needs_values", _("Values"), _("Has values to review"), lambda: Q(pk__in=queued_documents(None))),
    Work(
        "needs_split",
        _("To split"),
        _("Seems to hold several documents"),
        lambda: Q(pk__in=suspected_bundles()),
    ),
    Work("needs_password", _("Locked"), _("Needs a password"), lambda: _LOCKED & Q(status=Status.UNREADABLE)),
    Work(
        "needs_copy",
        pgettext_lazy("files", "Unreadable"),
        _("Cannot be read"),
        lambda: Q(status=Status.UNREADABLE) & ~_LOCKED,
    ),
    Work(
        "duplicate",
        _("Likely duplicates"),
        _("Likely duplicate"),
        MARKS["duplicate"].fitting,
    ),
)
FILTERS = {work.code: Mark(work.label, "", work.fitting) for work in WORK if work.code not in MARKS}
