"""Profiles, and exporting what is new."""

import datetime
import io

import pytest
from django.urls import reverse
from django.utils import translation
from openpyxl import load_workbook

from core.errors import RefusedError
from core.models import Unit
from documents.bin import bin_documents, restore_documents
from documents.deletion.erasing import erase_documents
from documents.fields.tables.correcting import editing, set_cell
from documents.fields.teaching import teach_field
from documents.handover import exporting
from documents.handover.exporting import export_new, exports_for, new_to_export
from documents.handover.listing import withdrawn_entries
from documents.handover.models import Export, Handed, Profile
from documents.handover.profiles import new_profile, remove_profile, save_profile
from documents.hooks import Way
from documents.readers.models import Read
from documents.storage.files import readable_bytes
from documents.taxonomy.editing import rename_class
from documents.units import rename_unit
from tests.documents.fields.doctypes.cases import caller
from tests.documents.fields.tables.statements import give, statement
from tests.documents.handover.office import (
    approve_all,
    confined,
    correct,
    csv_profile,
    exported,
    file_of,
    policy,
    policy_type,
    rows_in,
    taught,
    work,
)
from tests.factories import upload_bytes
from tests.messages import eml

pytestmark = pytest.mark.django_db


def columns(*sources):
    return [{"source": source, "title": ""} for source in sources]


def test_one_click_gives_a_workbook_a_second_nothing_and_a_correction_just_its_row(client, staff):
    _first, second = taught(), policy("007", premium="30,00")
    client.force_login(staff)

    def click(address):
        page = client.post(address, follow=True)
        started = [row["export"] for row in page.context["unfetched"]]
        files = [client.get(reverse("export-download", args=[one.pk])).getvalue() for one in started]
        return page.text, [load_workbook(io.BytesIO(data)).active for data in files]

    assert str(new_to_export(staff)) == "2"
    client.post(reverse("export-first"))
    text, (sheet,) = click(reverse("export-first"))  # The second half of a double click.
    assert "2 documents were exported" in text
    assert "so no file was made" not in text
    header, _row, row = sheet.values
    assert dict(zip(header, row, strict=True)) == {
        "New or corrected": "new",
        "Issuer": "Acme Seguros",
        "Document type": "Apólice",
        "Número": "007",
        "Vencimento": datetime.datetime(2026, 3, 25),
        "Prêmio": 30,
        "File": "007.pdf",
        "Document id": str(second.pk),
    }
    assert (sheet["E3"].number_format, sheet["F3"].number_format) == ("dd/mm/yyyy", "#,##0.00")
    assert Read.objects.filter(act="exported").count() == 2

    again = reverse("export-new", args=[Profile.objects.get().pk])
    text, sheets = click(again)
    assert ("Nothing new for “All documents”" in text, sheets, Export.objects.count()) == (True, [], 1)
    correct(second, "Prêmio", "31,50")  # No worker has run since.
    (sheet,) = click(again)[1]
    assert [(row[0], row[3], row[5]) for row in sheet.values][1:] == [("corrected", "007", 31.5)]
    assert not new_to_export(staff)


def test_only_a_change_to_what_the_profile_exports_brings_a_document_back(staff, admin):
    first, second = taught(unit="Sul"), policy("B-200", unit="Sul")
    whole = csv_profile(columns=columns("change", "field:Número", "field:premio", "template", "unit"))
    numbers = csv_profile(name="Numbers", grows=False, columns=columns("change", "field:numero"))
    assert exported(whole, staff) == exported(numbers, staff) == [("new", "A-100"), ("new", "B-200")]
    approve_all(second, staff)
    correct(first, "Prêmio", "1200,5")
    rename_class(first.template_class, "Edição 1", by=admin)
    rename_unit(Unit.objects.get(), "Sul II", by=admin)
    correct(second, "Prêmio", "5,00")
    work()
    correct(second, "Prêmio", "1.200,50")
    assert exported(whole, staff) == []
    correct(second, "Prêmio", "5,00")
    assert exported(whole, staff, "Prêmio", "Template") == [("5,00", "Acme Seguros / Apólice / Edição 1")]
    numbers.columns += columns("field:premio")
    save_profile(numbers, by=staff)
    approve_all(second, staff)
    assert exported(numbers, staff) == []


@pytest.mark.long
def test_a_field_that_is_taught_later_becomes_a_last_column_unless_it_was_taken_out(staff):
    first = taught(["Número", "Prêmio"])
    profile = csv_profile(columns=columns("field:numero"))
    assert exported(profile, staff, "Número") == [("A-100",)]
    teach_field(first, "Vencimento", "date", "25/03/2026", by=None)
    policy("B-200")
    rows = rows_in(file_of(export_new(profile, by=staff).export, staff))
    assert rows == [{"Número": "B-200", "Vencimento": "25/03/2026"}]


def test_a_file_is_written_as_its_profile_says_and_formulas_stay_text(staff):
    correct(taught(), "Número", "=1+1")
    settings = {"separator": "|", "decimal": ".", "dates": "yyyymmdd", "encoding": "windows-1252"}
    with translation.override("pt-br"):
        profile = csv_profile(
            quoted=False, columns=columns("field:numero", "field:vencimento", "field:premio"), **settings
        )
    data = file_of(export_new(profile, by=staff).export, staff)
    assert data == "Número|Vencimento|Prêmio\r\n'=1+1|20260325|1200.50\r\n".encode("cp1252")


def test_a_table_gives_a_row_for_each_of_its_rows_and_a_corrected_cell_brings_them_back(staff):
    give(document := statement(1, count=2))
    work()
    profile = csv_profile(table="Comissões")
    shown = "New or corrected", "apolice", "comissao"
    assert exported(profile, staff, *shown) == [("new", "AP-1000", "1100,50"), ("new", "AP-1001", "1101,50")]
    for typed, rows in [
        ("1.101,50", []),
        ("3", [("corrected", "AP-1000", "1100,50"), ("corrected", "AP-1001", "3,00")]),
    ]:
        with editing(document, *document.grids.values_list("pk", "version").get()) as grid:
            set_cell(grid, 1, 3, typed, by=staff)
        assert exported(profile, staff, *shown) == rows


def test_a_messages_sender_and_subject_are_exported_until_the_message_is_erased(staff, admin):
    data = readable_bytes(taught())
    raw = eml(("a.pdf", data), subject="=Sua apólice", sender="rui@example.com")
    message = upload_bytes(raw, "m.eml")
    export = export_new(csv_profile(columns=columns("sender", "subject", "field:numero")), by=staff).export
    assert [*rows_in(file_of(export, staff))[0].values()] == ["rui@example.com", "'=Sua apólice", "A-100"]
    erase_documents([message.pk], Way.ERASURE, by=admin)
    assert [*rows_in(file_of(export, staff))[0].values()] == ["", "", "A-100"]


def test_a_confined_user_takes_their_units_and_leaves_the_rest_new(staff):
    south, north = confined("Sul"), confined("Norte")
    taught(unit="Sul"), policy("B-200", unit="Norte"), policy("C-300", unit="Oeste")
    profile = csv_profile()
    assert (str(new_to_export(south)), exported(profile, south)) == ("1", [("new", "A-100")])
    assert not exports_for(north)
    both = export_new(profile, by=staff).export
    assert [row["Número"] for row in rows_in(file_of(both, staff))] == ["B-200", "C-300"]
    assert [row["Número"] for row in rows_in(file_of(both, north))] == ["B-200"]
    with pytest.raises(RefusedError, match="every unit"):
        remove_profile(profile, by=south)


@pytest.mark.long
def test_a_full_batch_says_how_many_remain(staff, monkeypatch):
    monkeypatch.setattr(exporting, "MOST_DOCUMENTS", 2)
    taught(), policy("B-200"), policy("C-300")
    profile = csv_profile(policy_type())
    assert export_new(profile, by=staff).remaining == 1
    assert exported(profile, staff) == [("new", "C-300")]


def test_an_export_is_repeated_as_it_was_without_what_has_been_erased(staff, admin):
    first, second = taught(), policy("B-200")
    profile = csv_profile()
    export = export_new(profile, by=staff).export
    before = file_of(export, staff)
    correct(first, "Prêmio", "9,00")
    bin_documents([second.pk], by=staff)
    work()
    assert [entry.document_id for entry in withdrawn_entries(staff)] == [second.pk]
    restore_documents([second.pk], by=staff)
    work()
    assert not withdrawn_entries(staff)
    assert exported(profile, staff) == [("corrected", "A-100")]
    remove_profile(profile, by=staff)
    assert file_of(Export.objects.get(pk=export.pk), staff) == before
    erase_documents([second.pk], Way.ERASURE, by=admin)
    assert rows_in(file_of(Export.objects.get(pk=export.pk), staff)) == rows_in(before)[:1]
    assert "B-200" not in str(list(Handed.objects.values_list("rows")))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"name": " "}, "blank"),
        ({"name": "ERP"}, "already an export profile"),
        ({"columns": []}, "from 1 to"),
        ({"columns": columns("field:nada")}, "not a column"),
        ({"columns": columns("row")}, "not a column"),
        ({"columns": columns("file", "file")}, "Two columns"),
        ({"format": "csv", "separator": ",", "quoted": False}, "in quotes"),
        ({"dates": "yy"}, "not a valid choice"),
    ],
)
def test_a_faulty_profile_is_refused_with_its_cause(changes, cause):
    csv_profile(name="erp")
    vars(profile := new_profile()).update(changes)
    with pytest.raises(RefusedError, match=cause):
        save_profile(profile, by=None)


def test_the_form_keeps_the_order_the_titles_and_a_tab(client, staff):
    taught()
    client.force_login(staff)
    address = f"{reverse('export-profile-add')}?of={policy_type().pk}"
    form = {"name": "ERP", "format": "csv", "dates": "yyyy-mm-dd", "separator": "\t", "decimal": ","}
    form |= {"encoding": "utf-8", "source": ["field:premio", "issuer"]}
    refused = client.post(address, form | {"title": ["VALOR", "valor"]})
    assert ("Two columns" in refused.text, 'value="VALOR"' in refused.text) == (True, True)
    client.post(address, form | {"title": ["VALOR", "CIA"]})
    export = export_new(Profile.objects.get(), by=staff).export
    assert file_of(export, staff) == b"VALOR\tCIA\r\n1200,50\tAcme Seguros\r\n"


def test_the_same_through_the_api(client, staff):
    document, call = taught(), caller(client, staff)
    assert call("post", "/export-profiles", colums=[]).status_code == 422
    made = call(
        "post", "/export-profiles", format="csv", columns=[{"source": "field:Número", "title": "N"}]
    ).json()
    route = f"/export-profiles/{made['id']}"
    assert (made["due"], made["sources"]["field:premio"]) == (1, "Prêmio")
    assert call("patch", route, quoted=False).json()["columns"] == [{"source": "field:numero", "title": "N"}]
    first, second = call("post", f"{route}/exports"), call("post", f"{route}/exports")
    assert (first.status_code, second.status_code, second.json()["export"]) == (201, 200, None)
    export = first.json()["export"]
    assert call("get", "/exports").json()["items"] == [export]
    assert call("get", f"/exports/{export['id']}/file").getvalue().decode("utf-8-sig") == "N\r\nA-100\r\n"
    assert call("get", f"/documents/{document.pk}").json()["readiness"]["exported_at"] == export["created_at"]
    bin_documents([document.pk], by=staff)
    assert [row["document_id"] for row in call("get", "/exports/withdrawn").json()["items"]] == [
        str(document.pk)
    ]
    assert call("delete", route).status_code == 204
