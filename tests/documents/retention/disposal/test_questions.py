"""Records that wait for an archivist are not drafted, and a batch that has them says why they stay."""

import pytest
from django.db import transaction
from django.urls import reverse

from core.errors import RefusedError
from core.jobs import drain
from documents.bundles.models import Part
from documents.models import Document
from documents.retention.custody.dossiers import set_dossier
from documents.retention.custody.holds import open_hold, place_hold
from documents.retention.custody.models import Custody
from documents.retention.custody.scheduling import documents_of
from documents.retention.custody.standing import stand_for
from documents.retention.disposal.drafts import draft_batch, free_and_due
from documents.retention.disposal.execution import execute_batch
from documents.retention.disposal.models import Spared
from documents.retention.models import Record
from documents.retention.protection.models import Cause
from documents.retention.protection.questions import ask


@transaction.atomic
def question(document):
    ask(documents_of([document.pk]), Cause.TEMPLATE)


def mix(document):
    Custody.objects.filter(pk=document.pk).update(dossier="9", mixed=True)


def hold_its_bundle(document):
    whole = Document.objects.create(sha256="0" * 64, size=1, filename="maço.pdf")
    Part.objects.create(whole=whole, document=document, link=Part.Link.CREATED)
    place_hold([whole.pk], "Processo", by=None)


def test_only_settled_records_are_offered_for_a_draft(make_record, admin):
    free, asked, mate, mixed, outdated = (make_record() for _ in range(5))
    for document in (asked, mate):
        set_dossier(document, "77", by=admin)
    question(asked), mix(mixed)
    Custody.objects.filter(pk=outdated.pk).update(outdated=True)
    assert list(free_and_due()) == [free]
    with pytest.raises(RefusedError, match="waits for an archivist"):
        draft_batch([asked.pk, mate.pk, mixed.pk], by=admin)


@pytest.mark.parametrize(
    ("change", "reason"),
    [(question, Spared.QUESTION), (mix, Spared.QUESTION), (hold_its_bundle, Spared.PAGES)],
)
def test_a_spared_record_says_what_it_waits_for(make_record, approved, admin, client, change, reason):
    batch = approved(kept := make_record(), make_record())
    change(kept)
    client.force_login(admin)
    assert str(reason.label) in client.get(reverse("disposal-batch", args=[batch.pk])).text
    execute_batch(batch, by=admin)
    drain("read")
    assert dict(batch.items.values_list("state", "spared")) == {"spared": reason, "eliminated": ""}
    assert f"{reason.label} (1)" in client.get(reverse("disposal-certificate", args=[batch.pk])).text


def test_a_question_that_the_erasure_itself_raises_is_named(make_record, approved, admin):
    batch = approved(make_record())
    execute_batch(batch, by=admin)
    Record.objects.update(by_class_rule=True)  # As if its template had been taken away unannounced.
    drain("read")
    assert batch.items.get().spared == Spared.QUESTION


def test_a_record_that_a_hold_cannot_search_is_not_called_undue(make_record, approved, admin):
    batch = approved(make_record())
    execute_batch(batch, by=admin)
    with transaction.atomic():
        stand_for(open_hold("Processo", by=admin), people=["Wanderleia Souza"], by=admin)
    drain("read")
    assert batch.items.get().spared == Spared.UNSEARCHED
