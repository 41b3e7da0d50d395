"""Generated PDFs with a table, and the steps that tests of tables share."""

import io

from core.jobs import drain
from documents.fields.tables.correcting import editing, insert_row
from documents.fields.tables.grids import public_tables
from documents.fields.tables.jobs import extract_again
from documents.fields.tables.naming import table_named
from documents.fields.tables.teaching import teach_table
from documents.review import correct_class
from documents.samples.generate import open_canvas
from tests.factories import upload_bytes

HEADINGS = ("Apólice", "Ramo", "Vencimento", "Comissão")
COLUMNS = [
    {"name": "apolice", "type": "text"},
    {"name": "ramo", "type": "text"},
    {"name": "vencimento", "type": "date"},
    {"name": "comissao", "type": "money"},
]
TOP, STEP = 160, 18  # The first row's baseline from the page's top, and the next's, in points.


def table_pdf(title, headings, rows, *, a_page=30, closing="Documento emitido para simples conferência."):
    """The last column is right-aligned, and every page repeats the title and the headings."""
    output = io.BytesIO()
    canvas = open_canvas(output)

    def line(cells, down, font="Helvetica"):
        canvas.setFont(font, 9)
        for at, cell in enumerate(cells[:-1]):
            canvas.drawString(50 + at * 500 / len(cells), 842 - down, cell)
        canvas.drawRightString(545, 842 - down, cells[-1])

    for start in range(0, len(rows) or 1, a_page):
        canvas.setFont("Helvetica-Bold", 14)
        canvas.drawString(50, 780, title)
        canvas.setFont("Helvetica", 9)
        canvas.drawString(
            50, 755, "Confira os lançamentos abaixo e guarde este documento com os seus registros."
        )
        if rows:
            line(headings, TOP - STEP, "Helvetica-Bold")
        for at, row in enumerate(rows[start : start + a_page]):
            line(row, TOP + at * STEP)
        canvas.drawString(50, 60, closing)
        canvas.showPage()
    canvas.save()
    return output.getvalue()


def lines(seed, count=3):
    kinds = ("Automóvel", "Vida em grupo", "Residencial")
    return [
        [f"AP-{seed}{n:03}", kinds[n % 3], f"{13 + n % 15}/04/2025", f"{seed}.{100 + n % 900},50"]
        for n in range(count)
    ]


def statement(seed, path="acme/extrato", *, count=3, rows=None, a_page=30, headings=HEADINGS):
    rows = lines(seed, count) if rows is None else rows
    document = upload_bytes(table_pdf("Extrato de comissões", headings, rows, a_page=a_page), f"{seed}.pdf")
    correct_class(document, path, by=None)
    drain("read")
    return document


def give(document, seed=1, *, picked=(0, 1, 2, 3), name="comissoes", **options):
    rows = [[row[at] for at in picked] for row in lines(seed, 2)]
    lesson = teach_table(document, name, [COLUMNS[at] for at in picked], rows, by=None, **options)
    drain("read")
    return lesson


def type_table(document, name, cell, by):
    """Give a classified document a table without rules, whose one row is typed by a person."""
    document.refresh_from_db()
    extract_again(table_named(document.template_class, name, [{"name": name, "type": "text"}]))
    drain("read")
    with editing(document, *document.grids.values_list("pk", "version").get()) as grid:
        insert_row(grid, 0, [cell], by=by)


def column(document, name="comissao", table="comissoes"):
    return [row[name] for row in public_tables(document)[table]["rows"]]


def flags(document):
    return {name: table["flag"] for name, table in public_tables(document).items()}
