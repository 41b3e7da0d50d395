"""What has failed and waits for an administrator."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, OuterRef
from django.utils.translation import ngettext_lazy

from core.models import Job
from documents.listing import Tally, tally
from documents.mailboxes.health import failing_mailboxes
from documents.webhooks.models import WebhookDelivery, WebhookTarget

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

    @property
    def sentence(self) -> str:
        return self.wording % {"number": self.count.number, "shown": self.count}


def failures() -> list[Failure]:
    given_up = WebhookDelivery.objects.filter(target=OuterRef("pk"), state=WebhookDelivery.State.FAILED)
    found = [
        Failure("jobs", _JOBS, tally(Job.objects.filter(state=Job.State.FAILED))),
        Failure("mailboxes", _MAILBOXES, tally(failing_mailboxes())),
        Failure("webhooks", _WEBHOOKS, tally(WebhookTarget.objects.filter(Exists(given_up), paused=False))),
    ]
    return [failure for failure in found if failure.count]
