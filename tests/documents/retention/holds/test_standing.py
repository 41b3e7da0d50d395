"""What a hold on a person or a search covers, and what must wait for it."""

import datetime as dt
from functools import partial

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core.errors import RefusedError
from core.locks import run_unqueued
from core.models import AuditEntry
from documents import hooks
from documents.bin import bin_documents
from documents.deletion.erasing import erase_documents
from documents.deletion.preview import erasure_obstacles
from documents.fulltext.index import set_extra_text
from documents.hooks import Way
from documents.models import Document, SearchEntry
from documents.retention.custody import standing
from documents.retention.custody.dossiers import set_dossier
from documents.retention.custody.doubts import clear_documents, doubtful_documents
from documents.retention.custody.events import record_event
from documents.retention.custody.holds import held_among, newest_criterion, release_hold
from documents.retention.custody.models import Clearance, Criterion, Hold
from documents.retention.custody.standing import drop_criterion, stand_for
from documents.retention.protection.discarding import discard_records
from documents.retention.records import update_record
from documents.review import correct_class
from documents.search.actions import set_unit
from documents.taxonomy.editing import merge_class, move_class, rename_class
from models_registry.classes import ensure_class
from tests.documents.deletion.traces import run_jobs, scan
from tests.documents.retention.records import give_rule, make_rule
from tests.factories import bare_document
from tests.overlapping import on_postgresql, uncommitted

CPF, NAME = "529.982.247-25", "Zuleica Brandão"
HELD = "It is under a legal hold."


def covered(hold):
    return set(Document.with_binned.filter(held_by__hold=hold))


def obstacle(document):
    return erasure_obstacles([document])[0][1]


def classed(path):
    return bare_document("a.pdf", template_class=ensure_class(path), status="confirmed")


def test_a_hold_on_a_person_covers_the_bin_and_later_arrivals(arrive, stand, admin):
    early, binned = arrive(f"Apólice de {NAME}"), arrive(f"Proposta, CPF {CPF}")
    bin_documents([binned.pk], by=admin)
    hold = stand("zuleica brandao", "52998224725")
    assert covered(hold) == {early, binned}
    endorsement, filed = arrive(f"Endosso, CPF {CPF}", "endosso.pdf"), arrive(source_path=f"{NAME}/a.txt")
    stranger = arrive("Endosso de Zuleica Prado Brandão")
    held = {early, binned, endorsement, filed}
    assert covered(hold) == held
    assert bin_documents([endorsement.pk], by=admin).kept == {endorsement.pk: HELD}
    erased = erase_documents([one.pk for one in (*held, stranger)], Way.ERASURE, by=admin)
    assert (erased.gone, erased.kept) == ([stranger.pk], {one.pk: HELD for one in held})


@pytest.mark.parametrize(
    ("filters", "inside", "outside"),
    [
        ({"q": '"perda total" sinis*'}, {"text": "Sinistro: perda total"}, {"text": "Sinistro: total perda"}),
        ({"q": "529 982 247 25"}, {"text": "CPF 52998224725"}, {"text": "CPF 52998224726"}),
        ({"unit": "juridico"}, {"unit": "Setor Jurídico"}, {"unit": "Compras"}),
        ({"date_to": dt.date(2020, 1, 1)}, {"date": dt.date(2020, 1, 1)}, {"date": dt.date(2020, 1, 2)}),
        ({"external_id": "A-1"}, {"external_id": "A-1"}, {"external_id": "A-12"}),
    ],
)
def test_a_search_finds_the_same_before_and_after_it_is_held(arrive, stand, filters, inside, outside):
    before = stand(**filters)
    found, _other = arrive(**inside), arrive(**outside)
    assert covered(before) == covered(stand(**filters)) == {found}


def test_a_document_stays_held_once_it_no_longer_matches(arrive, stand, admin):
    holds = stand(unit="Sul"), stand(CPF), stand(template=ensure_class("acme/auto"))
    document = arrive("Proposta de seguro", "a.pdf", unit="Sul")
    set_extra_text(document, CPF)
    correct_class(document, "acme/auto", by=admin)
    set_unit(Document.objects.all(), "Norte", by=admin)
    set_extra_text(document, "")
    correct_class(document, "acme/vida", by=admin)
    assert [covered(hold) for hold in holds] == [{document}] * 3


def test_a_hold_on_a_template_follows_renames_moves_and_merges(stand, admin):
    first, moved, merged = classed("acme/auto/v1"), classed("acme/frota"), classed("boreal/carro")
    node = ensure_class("acme/auto")
    hold = stand(template=node)
    rename_class(node, "Automóvel", by=admin)
    move_class(first.template_class, None, by=admin)
    assert covered(hold) == {first}
    later = classed("v1")
    hooks.after_classification(later)
    move_class(moved.template_class, node, by=admin)
    assert covered(hold) == {first, later, moved}
    merge_class(node, merged.template_class, by=admin)
    assert covered(hold) == {first, later, moved, merged}
    assert held_among([classed("acme/vida").pk]) == set()


@pytest.mark.parametrize("way", Way)
def test_a_match_that_nothing_noted_is_found_at_the_moment_of_deletion(arrive, stand, monkeypatch, way):
    hold = stand(CPF)
    monkeypatch.setattr(standing, "searches", lambda *_criteria: [])
    document, mate = arrive(CPF), arrive()
    for one in (document, mate):
        set_dossier(one, "7", by=None)
    monkeypatch.undo()
    assert covered(hold) == set()
    with pytest.raises(RefusedError, match="legal hold"):
        discard_records([document.pk], "Engano", by=None)
    assert hooks.obstacles([mate], way) == {mate.pk: HELD}
    assert covered(hold) == {document}


@pytest.mark.parametrize("way", Way)
def test_a_document_waits_until_it_is_indexed(arrive, stand, way):
    document = arrive(read=False)
    if way == Way.DISPOSAL:
        update_record(document)
        give_rule(document, make_rule())
        record_event([document.pk], dt.date(2001, 1, 1), by=None)
    assert hooks.obstacles([document], way) == {}
    stand(CPF)
    assert "still being read" in hooks.obstacles([document], way)[document.pk]
    with pytest.raises(RefusedError):
        clear_documents([document.pk], "Vi", seen=newest_criterion(), by=None)
    run_jobs()
    assert hooks.obstacles([document], way) == {}


def test_what_went_to_the_bin_unread_is_read_there(arrive, stand, admin):
    hers, other = arrive(NAME, "a.pdf", read=False), arrive("Boleto", "b.pdf", read=False)
    bin_documents([hers.pk, other.pk], by=admin)
    run_jobs()
    stand(NAME)
    assert erase_documents([hers.pk, other.pk], Way.ERASURE, by=admin).gone == []
    run_jobs()
    erased = erase_documents([hers.pk, other.pk], Way.ERASURE, by=admin)
    assert (erased.gone, erased.kept) == ([other.pk], {hers.pk: HELD})


def test_a_locked_file_and_its_dossier_wait_for_an_archivist(arrive, stand, archivist):
    locked, mate = arrive(NAME, "a.pdf", password="segredo"), arrive()
    for one in (locked, mate):
        set_dossier(one, "7", by=None)
    stand(unit="Sul", q="sinistro")
    assert (obstacle(locked), obstacle(mate)) == ("", "")
    stand(CPF)
    seen = newest_criterion()
    assert "An archivist must look at it" in obstacle(locked)
    assert "its dossier" in obstacle(mate)
    assert list(doubtful_documents()) == [locked]
    with pytest.raises(RefusedError, match="reason"):
        clear_documents([locked.pk], " ", seen=seen, by=archivist)
    clear_documents([locked.pk], "É de outro cliente", seen=seen, by=archivist)
    assert (obstacle(locked), obstacle(mate), list(doubtful_documents())) == ("", "", [])
    assert AuditEntry.objects.get(action="hold_cleared").actor == archivist
    stand(NAME)
    with pytest.raises(RefusedError):  # The archivist's page did not show this person yet.
        clear_documents([locked.pk], "De novo", seen=seen, by=archivist)
    assert "An archivist must look at it" in obstacle(locked)
    for hold in Hold.objects.all():
        release_hold(hold, "Fim", by=archivist)
    assert (obstacle(locked), Clearance.objects.count()) == ("", 0)


@pytest.mark.parametrize(
    "filters",
    [{"q": "¿?"}, {"status": "gone"}, {"colour": "red"}, {"date_to": "x"}, {"classes": [0], "path": "a"}],
)
def test_a_search_that_cannot_be_made_blocks_erasure_until_it_is_taken_off(arrive, stand, archivist, filters):
    held, other = arrive("Sinistro"), arrive()
    with pytest.raises(RefusedError, match="not valid"):
        stand(colour="red")
    stand(q="sinistro")
    Criterion.objects.update(filters=filters)
    assert "cannot be made" in obstacle(other)
    drop_criterion(Criterion.objects.get(), "Refeita", by=archivist)
    assert (obstacle(held), obstacle(other)) == (HELD, "")


def test_a_persons_words_are_only_in_the_hold_and_go_with_its_release(arrive, stand, archivist, caplog):
    caplog.set_level("DEBUG", "documents")
    needles = {"person": b"quixabeira", "search": b"zangarilho"}
    hold = stand("Ana Quixabeira")
    stand_for(hold, search={"q": "zangarilho"}, by=archivist)
    arrive()
    places = {name: found - {"sqlite"} for name, found in scan(needles).items()}
    assert places == dict.fromkeys(needles, frozenset({"retention_criterion"}))
    release_hold(hold, "Fim", by=archivist)
    assert not any(found - {"sqlite"} for found in scan(needles).values())
    assert "quixabeira" not in caplog.text.lower()
    assert obstacle(arrive("Ana Quixabeira")) == ""


def test_an_erasure_leaves_a_hold_that_has_found_nothing_yet(arrive, stand, admin):
    hold = stand(CPF)
    assert erase_documents([arrive().pk], Way.ERASURE, by=admin).gone
    assert {arrive(CPF)} == covered(hold)


@pytest.mark.parametrize("people", [[], ["  "], ["ab"], ["x" * 201], [f"{NAME} {CPF}"], [f"{CPF}; {CPF}"]])
def test_what_is_not_one_person_is_refused(stand, people):
    hold = stand(NAME)
    with pytest.raises(RefusedError) as refusal:
        stand_for(hold, people=people, by=None)
    assert (refusal.value.code, hold.criteria.count()) == ("invalid_person", 1)


def test_the_most_searches_can_all_be_asked_and_one_more_is_refused(arrive, stand):
    hold = stand(CPF)
    units = range(standing.MOST_SEARCHES)
    document = arrive()
    Criterion.objects.bulk_create(Criterion(hold=hold, filters={"q": "x", "unit": f"{n}"}) for n in units)
    assert obstacle(document) == ""
    with pytest.raises(RefusedError, match="at most"):
        stand(q="mais")
    with pytest.raises(RefusedError, match="at most"):
        stand(*(f"pessoa{n}@example.org" for n in range(standing.MOST_A_HOLD + 1)))


def test_a_hold_on_everything_costs_the_same_queries_at_any_size(stand, archivist):
    assert not archivist.is_confined  # Read once, before the count.
    counts = []
    for size in (2, 600):
        new = Document.objects.bulk_create(Document(sha256=f"{size}-{n}", size=1) for n in range(size))
        SearchEntry.objects.bulk_create(SearchEntry(document=document) for document in new)
        with CaptureQueriesContext(connection) as queries:
            hold = stand()
            assert hold.held.count() == Document.objects.count()
            release_hold(hold, "Fim", by=None)
        counts.append(len(queries))
    assert counts[0] == counts[1]


@on_postgresql
@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("hold_commits_last", [True, False])
def test_a_hold_and_an_upload_that_overlap_find_each_other(stand, hold_commits_last):
    hold, upload = partial(stand, "Zuleica"), partial(bare_document, "zuleica.pdf")
    if hold_commits_last:
        with uncommitted(hold):
            run_unqueued(upload)
    else:
        with uncommitted(upload, run_unqueued):
            hold()
    assert covered(Hold.objects.get()) == {Document.objects.get()}
