"""What all units share is changed only by someone who has them all. A backlog is a branch's own."""

import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from core.errors import ForbiddenError
from core.jobs import drain
from core.units import find_unit
from documents.models import Document
from documents.retention.decisions import approve_class_rule, confirm_retention, undo_retention
from documents.retention.history.imports import HISTORY, all_imports, receive_table
from documents.retention.models import ClassRule, Record
from documents.units import merge_unit
from models_registry.classes import ensure_class
from tests.documents.retention.records import make_record, make_rule
from tests.documents.retention.units.branches import archivist_of


def test_the_shared_pages_are_refused_and_not_linked(desk, desk_of, archivist):
    rule = make_rule()
    approval = approve_class_rule(ensure_class("aurora"), rule, by=None)
    closed = [
        *map(reverse, ("schedule-import", "field-uses", "disposal-organisation")),
        *(reverse(name, args=[rule.edition_id]) for name in ("rule-new", "schedule-move", "schedule-retire")),
        reverse("rule-delete", args=[make_rule(code="livre").pk]),
        reverse("class-rule-withdraw", args=[approval.pk]),
    ]
    pages = [*map(reverse, ("schedule", "due", "dossiers", "disposal", "class-rules"))]
    pages.append(closed[-2].removesuffix("delete/"))
    for client, linked in ((desk, []), (desk_of(archivist), closed)):
        text = "".join(client.get(url).text for url in pages)
        assert [url for url in closed if f'"{url}"' in text] == linked
    for url in (*closed, pages[-1]):
        refused = desk.post(url)
        assert (refused.status_code, "This affects every unit" in refused.text) == (403, True), url
    assert desk.get(reverse("schedule-count", args=[1])).status_code == 403


def test_a_branch_neither_approves_a_templates_rule_nor_undoes_that(north, desk, archivist):
    document, rule, template = make_record(unit="Norte"), make_rule(), ensure_class("aurora")
    posted = {"seen": f"{document.pk}:1:", "choice": rule.pk, "for_class": template.pk}
    assert (
        "This affects every unit"
        in desk.post(reverse("record", args=[document.pk]), posted, follow=True).text
    )
    assert (Record.objects.get().rule, ClassRule.objects.count()) == (None, 0)
    batch = confirm_retention(Record.objects.get(), rule, by=archivist)
    approve_class_rule(template, rule, by=archivist, batch=batch)
    with pytest.raises(ForbiddenError):
        undo_retention(batch, by=north)


def test_a_backlog_goes_into_the_senders_unit(north, south, desk, admin):
    table = ContentFile(b"texto,setor\nPrimeira,\nSegunda,NORTE\nTerceira,Sul\n", "fila.csv")
    page = desk.post(reverse("history"), {"file": table, "kind": "backlog_import"}).url
    desk.post(page, {"text": "texto", "unit": "setor"})
    drain("train")
    assert desk.get(page).context["skipped"] == ["A unit that is not one of yours (1): row 4."]
    assert list(Document.objects.values_list("unit", flat=True)) == ["Norte", "Norte"]
    assert [all_imports(user).count() for user in (south, archivist_of("Norte", "Sul"), admin)] == [0, 1, 1]
    merge_unit(find_unit("Norte"), find_unit("Sul"), by=admin)
    assert all_imports(south).count() == 1


def test_labelled_history_is_the_head_offices(north, desk):
    assert "history_import" not in desk.get(reverse("history")).text
    with pytest.raises(ForbiddenError):
        receive_table(ContentFile(b"html,ds_fase_corrente\nTexto,1 ano\n", "a.csv"), HISTORY, by=north)
