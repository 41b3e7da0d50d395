"""What the pages of the bin and of erasure share."""

import uuid
from collections import Counter
from collections.abc import Mapping

from django.contrib import messages
from django.utils.translation import ngettext

from core.access import Request

PAGE_SIZE = 100
MOST_REASONS = 5


def report_obstacles(request: Request, kept: Mapping[uuid.UUID, str]) -> None:
    reasons = Counter(kept.values()).most_common()
    for reason, count in reasons[:MOST_REASONS]:
        text = ngettext("%(count)d document stays. %(reason)s", "%(count)d documents stay. %(reason)s", count)
        messages.warning(request, text % {"count": count, "reason": reason})
    if count := sum(count for _reason, count in reasons[MOST_REASONS:]):
        text = ngettext("%d more stays for another reason.", "%d more stay for other reasons.", count)
        messages.warning(request, text % count)
