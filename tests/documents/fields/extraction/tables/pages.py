"""Pages drawn as text: a character is 5 points wide and a line 11 high."""

import json
import re

from documents.fields.extraction.tables import Column, learn_table, read_table
from documents.reading.boxes import PageWords, Word


def draw(*texts):
    return {
        number: PageWords(
            595,
            842,
            tuple(
                Word(word[0], 5 * word.start(), 11 * row, 5 * word.end(), 11 * row + 9, 9)
                for row, line in enumerate(text.split("\n"))
                for word in re.finditer(r"\S+", line)
            ),
        )
        for number, text in enumerate(texts, 1)
    }


class Lesson:
    """Columns are written "name:type", and rows with a bar between their cells."""

    def __init__(self, text, columns, *rows, **options):
        self.columns = [Column(*f"{column}:text".split(":")[:2]) for column in columns.split()]
        rule = learn_table(draw(text), self.columns, [row.split("|") for row in rows], **options)
        self.rule = json.loads(json.dumps(rule))

    def table(self, *texts):
        return read_table([self.rule], draw(*texts), self.columns, "br")

    def read(self, *texts):
        """The rows, and then the table's flag if it has one. A flagged cell is "!" and its flag."""
        table = self.table(*texts)
        cells = (
            [cell.value or (cell.flag and f"!{cell.flag}") for cell in row.cells.values()]
            for row in table.rows
        )
        return [*map("|".join, cells), *filter(None, [table.flag])]
