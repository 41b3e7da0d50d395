"""Why a batch's records would stay, in the words that its page and its certificate use."""

import uuid
from collections.abc import Sequence

from documents.hooks import Way
from documents.retention.custody.doubts import doubts_about
from documents.retention.custody.matching import searches
from documents.retention.custody.messages import kept_for_their_messages
from documents.retention.custody.scheduling import chunks
from documents.retention.custody.splits import kept_for_their_pages
from documents.retention.disposal.checking import reasons_to_spare
from documents.retention.disposal.models import Batch, Item, Spared
from documents.retention.dossiers.mixed import in_mixed_dossier
from documents.retention.protection.history import documents_of
from documents.retention.protection.questions import undecided


def why_spared(batch: Batch, items: Sequence[Item]) -> dict[uuid.UUID, Spared]:
    """What has changed in a record's own terms comes first, then whatever it waits for."""
    found = reasons_to_spare(batch, items)
    rest = [item.document_id for item in items if item.document_id not in found]
    waiting = dict.fromkeys(doubts_about(rest, Way.DISPOSAL, searches()), Spared.UNSEARCHED)
    waiting |= dict.fromkeys(kept_for_their_pages(rest), Spared.PAGES)
    waiting |= dict.fromkeys(kept_for_their_messages(rest), Spared.HOLD)
    for chunk in chunks(rest):
        asked = documents_of(chunk).filter(undecided() | in_mixed_dossier())
        waiting |= dict.fromkeys(asked.values_list("pk", flat=True), Spared.QUESTION)
    return waiting | found
