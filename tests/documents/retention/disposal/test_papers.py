import datetime
import re
from importlib import import_module

import pytest
from django.apps import apps
from django.urls import reverse
from django.utils import translation
from django.utils.html import strip_tags
from hypothesis import given
from hypothesis import strategies as st

from core.jobs import drain
from documents.retention.custody.dossiers import set_dossier
from documents.retention.custody.events import record_event
from documents.retention.custody.models import Event
from documents.retention.custody.overrides import override_period
from documents.retention.disposal.execution import execute_batch
from documents.retention.disposal.models import Item, Line, Organisation
from documents.retention.disposal.papers import spreadsheet
from documents.retention.templatetags.papers import single_stops

MIGRATION = import_module("documents.retention.migrations.0010_years_from_events")


@pytest.fixture
def years(make_record, admin):
    """Records, each with the year under which it belongs."""
    dated, twice, member, head, bare = (
        make_record(year, dated=year == 2001) for year in (2001, 2004, 2005, 2006, 2007)
    )
    record_event([dated.pk, twice.pk], datetime.date(2009, 1, 1), by=admin)
    Event.objects.filter(document__in=[member, bare]).update(state="withdrawn")
    for document in (member, head):
        set_dossier(document, "77", by=admin)
    override_period(bare, datetime.date(2015, 1, 1), "Cópia", by=admin)
    return {dated: 2001, twice: 2004, member: 2006, head: 2006, bare: None}


def listed_years(batch):
    return dict(batch.items.values_list("document_id", "year"))


def test_an_undated_record_takes_the_year_of_its_first_event_or_of_its_dossiers(years, submitted):
    batch = submitted(*years)
    assert listed_years(batch) == {document.pk: year for document, year in years.items()}
    row, total = spreadsheet(batch)[1]
    assert (row[3:6], total[3:6], row[-1]) == ([2001, 2006, 5], [2001, 2006, 5], "1 record has no date.")


@pytest.mark.parametrize(("state", "filled"), [("draft", True), ("approved", True), ("done", False)])
def test_the_upgrade_fills_the_years_of_unfinished_batches(years, submitted, state, filled):
    batch = submitted(*years)
    batch.state = state
    batch.save()
    Item.objects.exclude(year=2001).update(year=None)
    before = listed_years(batch)
    MIGRATION.fill_years(apps, None)
    assert listed_years(batch) == ({d.pk: year for d, year in years.items()} if filled else before)


@pytest.mark.parametrize("language", ["en", "pt-br"])
@pytest.mark.parametrize("committee", ["", "Comissão de Aval. de Docs."])
def test_no_paper_doubles_a_full_stop(client, make_record, approved, admin, language, committee):
    Organisation(
        pk=1, name="Aurora Ltda.", unit="Arq.", city="Brasília, D.F.", gazette="D.O.U.", committee=committee
    ).save()
    batch = approved(make_record())
    Line.objects.update(edition="Tabela da Aurora S.A.", remarks="Como veio..")
    execute_batch(batch, by=admin)
    drain("read")
    type(batch).objects.update(with_notice=True)
    client.force_login(admin)
    for paper in ("list", "certificate", "notice"):
        with translation.override("en"):  # A request leaves its language active.
            url = reverse(f"disposal-{paper}", args=[batch.pk])
            page = client.get(url, headers={"accept-language": language})
        text = strip_tags(page.text)
        assert re.findall(r"\w+\.\.", text) == ["veio.."]
        assert "Aurora S.A." in text
    assert f": {committee or 'Aurora Ltda.'}" in text


@given(st.text("abcÉ)", min_size=1), st.sampled_from(["", ".", "...", "…", "!", "?"]))
def test_a_sentence_ends_in_one_mark(word, mark):
    assert single_stops(f"<p>Para {word}{mark}. Fim.</p>") == f"<p>Para {word}{mark or '.'} Fim.</p>"
    assert single_stops(f"{word}{mark} e outros") == f"{word}{mark} e outros"
