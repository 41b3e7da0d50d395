"""Edits, imports and moves that may shorten a period: the effect is shown, and a reason is kept."""

import datetime as dt
import io
import re

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from core.errors import RefusedError
from core.jobs import drain
from core.models import AuditEntry
from core.tokens import issue_token
from documents.hooks import Way, obstacles
from documents.retention.custody import scheduling
from documents.retention.custody.dossiers import set_dossier
from documents.retention.custody.events import record_event
from documents.retention.custody.impact import impact_of
from documents.retention.custody.listing import in_view
from documents.retention.custody.scheduling import documents_of
from documents.retention.models import Record, Rule, Tally
from documents.retention.protection.models import Act, Cause, Question
from documents.retention.protection.questions import ask
from documents.retention.schedule import previews
from documents.retention.schedule.editing import as_changed, change_rule, delete_rule
from documents.retention.schedule.editions import move_records, set_equivalence, set_retired
from tests.documents.retention.records import END, make_record, make_rule, term

REASON = "Parecer 12 da comissão"
FORM = {"code": "110", "subject": "Apólices", "current_event": END, "destination": "elimination"}
TABLE = f"Código;Assunto;Fase corrente;Evento;Destinação final\n110;Apólices;%s;{END};Eliminação\n"


@pytest.fixture
def desk(client, archivist):
    client.force_login(archivist)
    return client


@pytest.fixture
def rule(db):
    return make_rule(1200, code="110")


def dated(rule, year=2001):
    document = make_record(rule)
    record_event([document.pk], dt.date(year, 3, 4), by=None)
    return document


def seen(page):
    return {"previewed": re.search(r'name="previewed" value="(\w+)"', page.text)[1]}


def edit(desk, rule, current, **more):
    return desk.post(reverse("rule", args=[rule.pk]), FORM | {"current": current} | more)


def months(rule):
    return Rule.objects.get(pk=rule.pk).current_months


def test_an_edit_that_shortens_needs_its_preview_and_a_reason(desk, rule, archivist):
    document = dated(rule)
    shown = edit(desk, rule, "5 anos", reason=REASON)
    assert shown.context["impact"].counts == {"newly_due": 1, "earlier": 1}
    assert "Give a reason" in edit(desk, rule, "5 anos", reason=" ", **seen(shown)).text
    assert "changed since you saw it" in edit(desk, rule, "1 ano", reason=REASON, **seen(shown)).text
    assert months(rule) == 1200
    edit(desk, rule, "5 anos", reason=REASON, **seen(shown))
    assert term(document).ends_on == dt.date(2006, 3, 4)
    assert REASON in desk.get(reverse("rule", args=[rule.pk])).text
    entry = AuditEntry.objects.get(action="rule.changed")
    assert (entry.actor, entry.details) == (archivist, {"fields": ["current_months"], "may_be_shorter": True})


def test_a_preview_lapses_when_more_records_would_be_harmed(desk, rule):
    dated(rule)
    shown = edit(desk, rule, "5 anos")
    dated(rule)
    again = edit(desk, rule, "5 anos", reason=REASON, **seen(shown))
    assert (again.context["impact"].counts["newly_due"], months(rule)) == (2, 1200)


def test_a_longer_period_needs_no_reason(desk, rule):
    dated(rule)
    edit(desk, rule, "101 anos", **seen(edit(desk, rule, "101 anos")))
    assert months(rule) == 1212


@pytest.mark.parametrize("named_by_a_question", [False, True])
def test_a_shorter_period_needs_a_reason_though_no_date_changes_yet(desk, rule, named_by_a_question):
    document = make_record(None if named_by_a_question else rule)
    if named_by_a_question:
        ask(documents_of([document.pk]), Cause.FORMER, rule=rule)
    assert "Give a reason" in edit(desk, rule, "5 anos", **seen(edit(desk, rule, "5 anos"))).text


def test_the_suspension_is_set_on_the_page_and_lifted_only_with_a_reason(desk, rule, archivist):
    edit(desk, rule, "100 anos", suspended_by_holds="on")
    token = {"Authorization": f"Bearer {issue_token(archivist)}"}
    assert desk.get(f"/api/v1/retention/rules/{rule.pk}", headers=token).json()["suspended_by_holds"] is True
    assert "Suspended by legal holds" in desk.get(reverse("schedule"), {"edition": rule.edition_id}).text
    dated(rule)
    shown = edit(desk, rule, "100 anos")
    assert "would no longer suspend" in shown.text
    assert "Give a reason" in edit(desk, rule, "100 anos", **seen(shown)).text


def test_an_import_keeps_the_suspension_unless_the_table_lifts_it(load, rule):
    change_rule(rule, {"suspended_by_holds": True}, None)
    header, row = (TABLE % "5 anos").splitlines()
    load(row, "Tests", f"{header}\n", update=True)
    assert Rule.objects.filter(pk=rule.pk, current_months=60, suspended_by_holds=True).exists()
    load(f"{row};no", "Tests", f"{header};suspended_by_holds\n", update=True)
    assert not Rule.objects.get(pk=rule.pk).suspended_by_holds


def test_an_import_that_shortens_needs_its_preview_and_a_reason(desk, rule):
    dated(rule)
    url, choices = reverse("schedule-import"), {"edition": "Tests", "update": "on"}
    shown = desk.post(url, choices | {"file": io.BytesIO((TABLE % "5 anos").encode())})
    form = choices | {"carried": shown.context["carried"], "confirm": shown.context["choices"]}
    assert "changed since you saw it" in desk.post(url, form | {"reason": REASON}).text
    assert "Give a reason" in desk.post(url, form | seen(shown)).text
    assert months(rule) == 1200
    desk.post(url, form | seen(shown) | {"reason": REASON})
    assert (months(rule), rule.changes.get().reason) == (60, REASON)


def test_the_command_shows_the_effect_and_shortens_only_with_a_reason(rule, tmp_path, capsys):
    def update(period, *options):
        (tmp_path / "Tests.csv").write_text(TABLE % period)
        call_command("schedule", "import", str(tmp_path / "Tests.csv"), "--update", *options)

    update("99 anos")  # No record has the rule yet.
    dated(rule)
    update("101 anos")
    with pytest.raises(CommandError, match="--reason"):
        update("5 anos")
    assert "Become due for elimination at once: 1" in capsys.readouterr().err
    assert months(rule) == 1212
    update("5 anos", "--reason", REASON)
    assert (months(rule), rule.changes.first().reason) == (60, REASON)


@pytest.fixture
def shorter(rule, archivist):
    """A rule of another edition, to which `rule`'s records may move."""
    new = make_rule(60, edition="Next", code="500")
    set_equivalence(rule, new, archivist)
    return new


def test_a_move_that_shortens_needs_its_preview_and_a_reason(desk, rule, shorter, archivist):
    document = dated(rule)
    url = reverse("schedule-move", args=[rule.edition_id], query={"to": shorter.edition_id})
    assert REASON in desk.post(url, {"move": "", "reason": REASON}).text
    form = {"move": ""} | seen(desk.get(url))
    assert "Give a reason" in desk.post(url, form, follow=True).text
    assert not term(document).is_due
    desk.post(url, form | {"reason": REASON})
    assert term(document).is_due
    line = document.changes.get(act=Act.EDITION)
    assert (line.before, line.after) == ("110 Apólices (Tests)", "500 Apólices (Next)")
    assert (line.by, line.reason) == (archivist, REASON)
    assert AuditEntry.objects.get(action="equivalence.applied").details["may_be_shorter"] is True


def test_a_rule_that_a_question_names_is_in_use_until_the_question_moves(rule, shorter):
    waiting, decided = make_record(), make_record(shorter)
    ask(documents_of([waiting.pk, decided.pk]), Cause.FORMER, rule=rule)
    for strip in (
        lambda: delete_rule(rule, None),
        lambda: change_rule(rule, {"heading": True}, None),
        lambda: set_retired(rule.edition, True, None),
    ):
        with pytest.raises(RefusedError, match="in use"):
            strip()
    move_records(rule.edition, shorter.edition, None)
    set_retired(rule.edition, True, None)
    assert list(Question.objects.values_list("document", "rule")) == [(waiting.pk, shorter.pk)]
    assert waiting.changes.first().act == Act.EDITION
    assert waiting.pk in obstacles([waiting], Way.ERASURE)


def test_a_move_takes_the_same_queries_for_any_number_of_records(archivist):
    def queries(records):
        old, new = make_rule(edition=f"Old {records}"), make_rule(72, edition=f"New {records}")
        set_equivalence(old, new, archivist)
        Record.objects.filter(pk__in=[make_record().pk for _ in range(records)]).update(rule=old)
        with CaptureQueriesContext(connection) as captured:
            assert move_records(old.edition, new.edition, archivist)["records"] == records
        return len(captured)

    few = queries(2)
    assert queries(8) <= few


@pytest.fixture
def many(rule, monkeypatch):
    """More records than a request reads or dates at once, three of them in one dossier."""
    documents = [dated(rule, year) for year in (2001, 2002, 2003, 2004, 2005, 2100)]
    set_dossier(documents[0], "77", by=None)
    for document in documents[-2:]:
        set_dossier(document, "77", by=None, beside=documents[0])
    for module, name in ((previews, "AT_ONCE"), (scheduling, "CHUNK"), (scheduling, "AT_ONCE")):
        monkeypatch.setattr(module, name, 2)
    return documents


def test_a_large_preview_is_counted_in_the_background_and_each_record_once(desk, rule, many):
    waiting = edit(desk, rule, "5 anos")
    assert "Waiting for a worker" in waiting.text
    assert "being counted" in edit(desk, rule, "5 anos", reason=REASON, **seen(waiting)).text
    drain("read")
    counted = desk.get(reverse("schedule-count", args=[Tally.objects.get().pk]))
    assert counted.context["impact"] == impact_of({rule.pk: as_changed(rule, {"current_months": 60})})
    assert counted.context["impact"].counts == {"earlier": 6, "newly_due": 3}
    assert "changed since" in edit(desk, rule, "5 anos", reason=REASON, **seen(waiting)).text
    edit(desk, rule, "5 anos", reason=REASON, **seen(counted))
    assert (months(rule), Tally.objects.exists()) == (60, False)


def test_a_longer_period_protects_every_record_before_any_job_has_run(desk, rule, many):
    change_rule(rule, {"current_months": 60}, None)
    drain("read")
    assert in_view("due").count() == 3
    edit(desk, rule, "100 anos", **seen(edit(desk, rule, "100 anos")))
    assert not in_view("due").exists()
    assert len(obstacles(many, Way.DISPOSAL)) == len(many)
    drain("read")
    assert min(term(document).ends_on for document in many) == dt.date(2102, 3, 4)


def test_staff_can_change_nothing_in_the_schedule(client, staff, rule):
    client.force_login(staff)
    urls = [reverse(name, args=[rule.pk]) for name in ("rule", "rule-delete", "schedule-count")]
    urls += [reverse(name, args=[rule.edition_id]) for name in ("schedule-move", "schedule-retire")]
    assert {client.post(url, FORM).status_code for url in [*urls, reverse("schedule-import")]} == {403}
