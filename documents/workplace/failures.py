"""What has failed and waits for an administrator."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db.models import Q
from django.utils.translation import ngettext_lazy

from core.models import Job
from core.outages import STORAGE
from documents.listing import Tally, tally
from documents.mailboxes.health import failing_mailboxes
from documents.webhooks.health import failing_targets, last_failure

_JOBS = ngettext_lazy("%(shown)s job has failed", "%(shown)s jobs have failed", "number")
_MAILBOXES = ngettext_lazy(
    "%(shown)s mailbox needs attention", "%(shown)s mailboxes need attention", "number"
)
_WEBHOOKS = ngettext_lazy(
    "%(shown)s webhook has failed deliveries", "%(shown)s webhooks have failed deliveries", "number"
)


@dataclass(frozen=True)
class Failure:
    route: str  # Where it is put right.
    wording: Any  # A lazy plural.
    count: Tally
    cause: Callable[[], str] = str  # Asked only where the sentence is shown.

    @property
    def sentence(self) -> str:
        sentence = self.wording % {"number": self.count.number, "shown": self.count}
        return f"{sentence} ({cause})" if (cause := self.cause()) else sentence


def failures() -> list[Failure]:
    # A job that the storage refuses is tried for a week before it counts as failed.
    jobs = Job.objects.filter(Q(state=Job.State.FAILED) | Q(error=STORAGE))
    found = [
        Failure("jobs", _JOBS, tally(jobs)),
        Failure("mailboxes", _MAILBOXES, tally(failing_mailboxes())),
        Failure("webhooks", _WEBHOOKS, tally(failing_targets()), _webhook_causes),
    ]
    return [failure for failure in found if failure.count]


def _webhook_causes() -> str:
    latest = filter(None, map(last_failure, failing_targets().order_by("pk")[:3]))
    return "; ".join(dict.fromkeys(delivery.answer for delivery in latest))
