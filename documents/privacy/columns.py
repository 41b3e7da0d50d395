"""Find the rest of the people in a table's column."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from documents.privacy.cues import NO_CUE
from documents.privacy.phrases import Phrase, is_something_else
from documents.privacy.words import Words

SHORTEST_COLUMN = 3
REACH = 30
_NUMBER = re.compile(r"[-\d.,/]*\d")


def fill_columns(words: Words, phrases: Iterable[Phrase], named: set[int]) -> Iterator[tuple[int, int]]:
    """Yield the cells of each column that is mostly `named`. A column lies between like kinds of number."""
    columns = defaultdict(list)
    for phrase in phrases:
        if len(phrase.parts) in (2, 3) and (before := words.gaps[phrase.first][-REACH:]) != " ":
            shape, numbers = _NUMBER.subn("_", before.rpartition("\n")[2])
            if numbers:
                columns[shape, _NUMBER.sub("_", words.gaps[phrase.end][:REACH])[:2]].append(phrase)
    for cells in columns.values():
        people = sum(cell.parts[0].given and cell.first in named for cell in cells)
        if people >= max(SHORTEST_COLUMN, len(cells) * 2 / 3):
            yield from (cell[:2] for cell in cells if not is_something_else(words, cell, NO_CUE))
