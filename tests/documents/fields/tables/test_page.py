import re

import pytest

from documents.fields.tables import showing
from documents.fields.tables.models import Table
from tests.documents.fields.tables.statements import STEP, TOP, column, give, lines, statement

pytestmark = pytest.mark.django_db

MARK = {"page": 1, "box": f"0 {(TOP - 10) / 842} 1 {(TOP + STEP + 4) / 842}"}


def test_marking_again_offers_the_tables_own_names_and_dropping_a_column_needs_a_tick(client, staff):
    give(document := statement(1), picked=(3, 0, 2))
    client.force_login(staff)
    address = f"/documents/{document.pk}/tables/"
    html = client.get(address + "columns/", MARK | {"name": "Comissões"}).json()["html"]
    offered = re.findall(r'( checked)?>\s*<input name="column" value="(.*?)"', html)
    assert offered == [
        (" checked", "apolice"),
        ("", "Ramo"),
        (" checked", "vencimento"),
        (" checked", "comissao"),
    ]
    first, second = ([row[0], row[3], ""] for row in lines(1, 2))
    form = {"name": "comissoes", "type": ["text", "money", "text"], "first": first, "second": second} | MARK
    for names, words in (
        (["apolice", "", ""], "Name the column"),
        (["apolice", "comissao", ""], ": vencimento"),
    ):
        assert words in client.post(address, form | {"column": names}, headers={"HX-Request": "true"}).text
    client.post(address, form | {"column": names, "drop": "on"})
    assert (len(Table.objects.get().columns), len(column(document))) == (2, 3)


@pytest.mark.long
def test_a_reader_sees_a_window_of_rows_and_cannot_edit(client, archivist, monkeypatch):
    monkeypatch.setattr(showing, "WINDOW", 2)
    give(document := statement(1))
    client.force_login(archivist)
    address = f"/documents/{document.pk}/"
    page, later = client.get(address).text, client.get(address + "tables/rows/?name=comissoes&start=2").text
    assert ("1.101,50" in page, "1.102,50" in page, "1.102,50" in later) == (True, False, True)
    assert ("Teach a table" in page, client.post(address + "tables/edit/").status_code) == (False, 403)
