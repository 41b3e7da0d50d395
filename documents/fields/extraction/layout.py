"""Words arranged in lines and cells, so that text can be searched and every character has a position."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple, Protocol

from core.text import aligned_key
from documents.reading import boxes

Box = tuple[float, float, float, float]  # Left, top, right, bottom.

SURE_FROM = 0.8  # Of a word's confidence.

_CELL_GAP = 0.9  # Of the font's size: wider than the space of a typewriter's font.
_MARGIN = 0.08
_DOUBLED = re.compile(r"(?:(\S)\1 ?){3,}")


class Word(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def left(self) -> float: ...
    @property
    def top(self) -> float: ...
    @property
    def right(self) -> float: ...
    @property
    def bottom(self) -> float: ...
    @property
    def size(self) -> float: ...


class Page(Protocol):
    @property
    def width(self) -> float: ...
    @property
    def height(self) -> float: ...
    @property
    def words(self) -> Sequence[Word]: ...


fold = aligned_key  # Its name in earlier releases.


class Turn(NamedTuple):
    """How most of a page's text is turned: degrees anticlockwise about a point."""

    degrees: float = 0
    x: float = 0
    y: float = 0

    def displayed(self, box: Box) -> Box:
        return boxes.turn_box(box, self.degrees, self.x, self.y) if self.degrees else box

    def levelled(self, box: Box) -> Box:
        return boxes.turn_box(box, -self.degrees, self.x, self.y) if self.degrees else box


_LEVEL = Turn()


class Line:
    """A line of a page. In `text`, a space parts words and a tab parts cells.

    Its positions are those on the levelled page, which is turned so that most of its text is horizontal.
    """

    def __init__(self, page: int, index: int, words: Iterable[Word], turn: Turn = _LEVEL) -> None:
        self.page, self.index, self.turn, self.text = page, index, turn, ""
        # For each character: where its word or gap starts in the text and on the page, and its step.
        self._pieces: list[tuple[int, float, float]] = []
        self.scanned: dict[str, list[Span]] = {}  # What `values.scan` has found of each type.
        self.words: list[boxes.Word] = []  # One for each character.
        for word in sorted(map(_complete, words), key=lambda word: word.left):
            if self.words:
                last = self.words[-1]
                if word.text == last.text and word.left - last.left < 1:
                    continue  # Printed twice, to look bold.
                gap, size = word.left - last.right, min(word.size, last.size)
                apart = gap > _CELL_GAP * size or (gap > size / 2 and abs(word.size - last.size) > size / 8)
                self._add("\t" if apart else " ", last.right, word.left, last)
            self._add(word.text, word.left, word.right, word)
        self.folded = aligned_key(self.text)

    def _add(self, text: str, left: float, right: float, word: boxes.Word) -> None:
        self._pieces += [(len(self.text), left, (right - left) / len(text))] * len(text)
        self.text += text
        self.words += [word] * len(text)

    def across(self, index: int, share: float) -> float:
        """The position of a character's left edge (`share` 0), centre or right edge (1)."""
        start, left, step = self._pieces[index]
        return left + (index - start + share) * step

    @cached_property
    def level(self) -> tuple[float, float]:
        """The middle and the size of its first cell."""
        return self.cells[0].middle, self.cells[0].size

    @cached_property
    def cells(self) -> list["Span"]:
        return [Span(self, *match.span()) for match in re.finditer(r"[^\t]+", self.text)]


class Span(NamedTuple):
    """Some characters of a line."""

    line: Line
    start: int
    end: int

    @property
    def text(self) -> str:
        return " ".join(self.line.text[self.start : self.end].split())

    @property
    def left(self) -> float:
        return self.line.across(self.start, 0)

    @property
    def right(self) -> float:
        return self.line.across(self.end - 1, 1)

    @property
    def middle(self) -> float:
        return _middle(self.line.words[self.start])

    @property
    def size(self) -> float:
        return max(self.line.words[self.start].size, 1)

    @property
    def box(self) -> Box:
        words = self.line.words[self.start : self.end]
        return self.left, min(word.top for word in words), self.right, max(word.bottom for word in words)

    @property
    def sure(self) -> bool:
        """Whether OCR, if it was used, is confident of all its words."""
        return all(word.confidence >= SURE_FROM for word in self.line.words[self.start : self.end])

    @property
    def recognised(self) -> bool:
        """Whether it was read by OCR."""
        return self.line.words[self.start].recognised

    @property
    def before(self) -> str:
        """The folded text between the start of the cell and this span."""
        return self.line.folded[: self.start].rpartition("\t")[2]

    @property
    def after(self) -> str:
        return self.line.folded[self.end :].partition("\t")[0]

    def overlaps(self, left: float, right: float) -> bool:
        return self.left < right and left < self.right

    def meets(self, other: "Span") -> bool:
        return self.line is other.line and self.start < other.end and other.start < self.end


class Layout:
    """The lines of some pages, in reading order."""

    def __init__(self, pages: Mapping[int, Page]) -> None:
        self.lines: list[Line] = []
        self._found: dict[str, list[Span]] = {}
        self._places: dict[str, list[tuple[int, float]]] = {}
        for number in sorted(pages):
            words = list(map(_complete, pages[number].words))
            if (turn := _turn(pages[number], words)).degrees:
                words = [word.turned(-turn.degrees, turn.x, turn.y) for word in words]
            for row in _rows(words):
                self.lines.append(Line(number, len(self.lines), row, turn))

    def on_page(self, page: int) -> list[Line]:
        return [line for line in self.lines if line.page == page]

    def find(self, phrase: str) -> list[Span]:
        """Where a folded phrase stands, other than inside a longer run of letters."""
        if phrase not in self._found:
            # Earlier releases stored a label that was printed twice, to look bold, with every letter twice.
            words = [word[::2] for word in phrase.split()] if _DOUBLED.fullmatch(phrase) else phrase.split()
            end = "(?![a-z])" if phrase[-1].isalpha() else ""
            self._found[phrase] = [
                Span(line, *match.span())
                for line in self._lines_with(max(words, key=len))
                for match in _pattern(tuple(words), end).finditer(line.folded)
            ]
        return self._found[phrase]

    def places(self, phrase: str) -> list[tuple[int, float]]:
        """The line's index and the left edge of each place where `find` finds it."""
        if phrase not in self._places:
            self._places[phrase] = [(span.line.index, span.left) for span in self.find(phrase)]
        return self._places[phrase]

    @cached_property
    def _folded(self) -> tuple[str, list[int]]:
        """All the lines as one text, and where each ends in it."""
        texts = [line.folded for line in self.lines]
        return "\n".join(texts), list(accumulate(len(text) + 1 for text in texts))

    def _lines_with(self, word: str) -> Iterator[Line]:
        (text, ends), start = self._folded, 0
        while (at := text.find(word, start)) >= 0:
            yield self.lines[index := bisect_right(ends, at)]
            start = ends[index]

    def under(self, span: Span) -> Span | None:
        """The cell in which the span would go on if it were wrapped."""
        for line in self.lines[span.line.index + 1 : span.line.index + 4]:
            for cell in line.cells:
                close = line.page == span.line.page and 0 < cell.middle - span.middle < 1.6 * span.size
                if close and cell.overlaps(span.left, span.right):
                    return cell
        return None


class SharedPages(dict[int, Page]):
    """Pages that several rules or fields read, so that the same ones are laid out only once."""

    def __init__(self, pages: Mapping[int, Page]) -> None:
        super().__init__(pages)
        self._layouts: dict[tuple[int, ...], Layout] = {}

    def only(self, numbers: Iterable[int]) -> "SharedPages":
        some = SharedPages({number: self[number] for number in numbers})
        some._layouts = self._layouts
        return some

    def layout(self, numbers: tuple[int, ...]) -> Layout:
        if numbers not in self._layouts:
            self._layouts[numbers] = Layout({number: self[number] for number in numbers})
        return self._layouts[numbers]


def enclose(spans: Sequence[Span]) -> Box:
    """The box around some spans, on the page as it is displayed."""
    lefts, tops, rights, bottoms = zip(*(span.box for span in spans), strict=True)
    left, top, right, bottom = spans[0].line.turn.displayed(
        (min(lefts), min(tops), max(rights), max(bottoms))
    )
    return round(left, 1), round(top, 1), round(right, 1), round(bottom, 1)


@lru_cache(maxsize=4096)  # A template's rules have hundreds of phrases, more than `re` keeps for several.
def _pattern(words: tuple[str, ...], end: str) -> re.Pattern[str]:
    return re.compile("(?<![a-z])" + r"\s?".join(map(re.escape, words)) + end)


def _complete(word: Word) -> boxes.Word:
    if isinstance(word, boxes.Word):
        return word
    return boxes.Word(word.text, word.left, word.top, word.right, word.bottom, word.size)


def _turn(page: Page, words: Sequence[boxes.Word]) -> Turn:
    """The turn that leaves the levelled page's top left at the origin."""
    if not any(word.angle for word in words):
        return _LEVEL
    votes: Counter[float] = Counter()
    margin = _MARGIN * min(page.width, page.height)
    for word in words:
        inside = margin < word.right and word.left < page.width - margin
        inside = inside and margin < word.bottom and word.top < page.height - margin
        votes[word.angle] += 100 * len(word.text) if inside else 1  # A note along an edge only breaks a tie.
    degrees = votes.most_common(1)[0][0]
    x, y = page.width / 2, page.height / 2
    return Turn(degrees, *{1: (y, y), 3: (x, x)}.get(round(degrees / 90), (x, y)))


def _middle(word: Word) -> float:
    return (word.top + word.bottom) / 2


def _rows(words: Iterable[Word]) -> Iterator[list[Word]]:
    row: list[Word] = []
    turned = []
    for word in sorted((word for word in words if word.text.strip()), key=_middle):
        if word.bottom - word.top > 1.8 * word.size and len(word.text) > 1:
            turned.append([word])  # Text up the margin belongs to no line that it crosses.
        elif row and _middle(word) - _middle(row[len(row) // 2]) > 0.45 * min(word.size, row[0].size):
            yield row
            row = [word]
        else:
            row.append(word)
    if row:
        yield row
    yield from turned
