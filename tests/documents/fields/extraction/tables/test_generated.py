import io
import json
import random

import pytest
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate, Spacer, Table

from documents.fields.extraction import NoAnchorError
from documents.fields.extraction.tables import (
    Column,
    RowsNotFoundError,
    headings_over,
    learn_table,
    marked_rows,
    read_table,
)
from documents.reading.boxes import PageWords, Word, from_json
from documents.reading.words import words
from tests.documents.fields.extraction.tables.generator import COVERAGES, PROSE, make_document, make_template

SCRAPS = "Total Valor Data de - R$ 1,00 2.000,50 7 01/02/2026 A-1 Obs: Página ..... | ² (3,00) ٣ % é"


def values(table):
    return [{name: cell.value for name, cell in row.cells.items()} for row in table.rows]


def exact_seeds(seeds):
    return [seed for seed in seeds if not make_template(seed).jitter]


@pytest.mark.parametrize(
    "seed",
    [
        *exact_seeds(range(16)),
        *(pytest.param(n, marks=pytest.mark.long) for n in exact_seeds(range(16, 150))),
    ],
)
def test_a_generated_table_is_read_whole_or_flagged(seed):
    template = make_template(seed)
    teacher, other = make_document(template, 0), make_document(template, 1)
    rule = learn_table(teacher.pages, template.columns, teacher.printed[: 1 + seed % 2])
    table = read_table([json.loads(json.dumps(rule))], other.pages, template.columns, "br")
    assert (values(table), table.flag) == (other.values, "") or (seed >= 16 and table.flag)


@pytest.mark.parametrize("valign", ["TOP", "MIDDLE", "BOTTOM"])
def test_a_pdf_with_wrapped_cells_is_read_over_its_pages(valign):
    style = getSampleStyleSheet()["BodyText"]
    rows = [[name, f"{n + 1}.000,00", f"{n + 11},37"] for n, name in enumerate(COVERAGES)]
    cells = [["Cobertura", Paragraph("Limite máximo de indenização", style), "Prêmio"]]
    cells += [[Paragraph(name, style), *amounts] for name, *amounts in rows] + [["Total", "", "275,55"]]
    looks = [("VALIGN", (0, 0), (-1, -1), valign), ("ALIGN", (1, 0), (-1, -1), "RIGHT")]
    file = io.BytesIO()
    story = [Spacer(1, 480), Table(cells, (150, 90, 70), repeatRows=1, style=looks), Paragraph(PROSE, style)]
    SimpleDocTemplate(file).build(story)
    pages = dict(enumerate(map(from_json, json.loads(words(file.getvalue(), [1, 2]))), 1))
    columns = [Column("name", "text"), Column("limit", "money"), Column("premium", "money")]
    table = read_table([learn_table(pages, columns, rows[:2])], pages, columns, "br")
    assert ([[cell.printed for cell in row.cells.values()] for row in table.rows], table.flag) == (rows, "")


@pytest.mark.parametrize(
    "seed", [*range(10), *(pytest.param(n, marks=pytest.mark.long) for n in range(10, 300))]
)
def test_scattered_words_are_marked_taught_and_read_without_a_crash(seed):
    rng = random.Random(seed)

    def word():
        left, top, size = 25 * rng.randrange(10), 6 * rng.randrange(24), rng.choice((0, 8, 9, 9, 9, 30))
        return Word(
            rng.choice(SCRAPS.split()), left, top, left + rng.choice((0, 12, 22, 40)), top + size, size
        )

    pages = {
        number: PageWords(595, 842, tuple(word() for _ in range(rng.randrange(90)))) for number in (1, 2)
    }
    rows = marked_rows(pages, 1, (0, top := rng.randrange(140), 300, top + 20))
    columns = [Column(str(n), column.type) for n, column in enumerate(headings_over(pages, rows))]
    assert all(len(row) == len(columns) for row in rows)
    try:
        rule = learn_table(pages, columns, [[place.printed for place in row] for row in rows])
    except (RowsNotFoundError, NoAnchorError):
        return
    table = read_table([rule], pages, columns, "br")
    assert table.rows or table.flag == "missing"
    assert all(cell.value is None for row in table.rows for cell in row.cells.values() if cell.flag)
