"""Tell a table's rows from its totals, and from whatever follows it."""

from collections.abc import Iterator, Sequence

from documents.fields.extraction.tables.entries import Entry
from documents.fields.extraction.tables.headings import holds_values, likeness, words_of
from documents.fields.extraction.tables.rules import TableRule
from documents.fields.extraction.tables.tokens import VALUES, Strip, Token, kind_of, text_of
from documents.fields.extraction.tables.totals import (
    Sums,
    is_only_total,
    says_carried,
    says_summary,
    says_total,
)


class Selector:
    """Follows one table, or one of its blocks, from stretch to stretch."""

    def __init__(self, rule: TableRule, furniture: set[Strip]) -> None:
        self.rule, self.furniture = rule, furniture
        self.doubtful = False
        self.others: list[list[Token]] = []
        self._sums = Sums()
        self._closed = False  # Another table has begun.
        self._totalled = False  # A total has come since the last row.
        self._passed: list[Entry] = []  # The lines since the last row or the headings.
        self._rows = 0

    def select(self, entries: Sequence[Entry], ceiling: float | None, headless: bool) -> list[Entry]:
        """The rows among the lines under headings that end at `ceiling`, or from a page's top."""
        if ceiling is not None:
            self._closed, self._totalled, self._passed = False, False, []
        rows: list[Entry] = []
        first = ceiling is not None
        for run in _runs(entries):
            if not run[0].may_be_row:
                self._passed += run
                self._totalled |= any(_is_total(entry) for entry in run)
                self._note_loss(run[0], bool(rows) or first)
                continue
            if self._opens(run, first, headless):
                rows += self._rows_of(run)
                first = first and not rows
            else:
                self._passed += run
        return rows

    def _opens(self, run: list[Entry], first: bool, headless: bool) -> bool:
        """Whether a run of lines that look like rows belongs to the table."""
        passed = [entry for entry in self._passed if entry.strips[0] not in self.furniture]
        strong = any(map(_is_strong, run))
        if headless and not self._rows:
            return strong and all(entry.neatness > 0.8 for entry in run[:2])
        if self._closed:
            return False
        if heading := next((entry for entry in passed[-4:] if _heads(entry, run[0])), None):
            self._closed = True
            tokens = heading.strips[0].tokens
            self.others.append(tokens)
            known = any(likeness(words_of(tokens), rival) > 0.8 for rival in self.rule["rivals"])
            self.doubtful |= not known and all(_is_strong(entry) and entry.neatness == 1 for entry in run)
            return False
        if first and len(passed) <= 3:
            return True
        if not strong:
            return len(passed) <= 2 and not self._totalled and _follows(self._last, run[0], len(passed))
        if _is_distinctive(run[0]):
            return len(passed) <= 12 or all(entry.fullness == 1 == entry.neatness for entry in run[:2])
        # Any label with an amount looks like one of these rows, so they must follow on closely.
        if any(map(says_summary, run[0].texts.values())):
            return False
        turned = not self._last or self._last.strips[0].page != run[0].strips[0].page
        return len(passed) <= (8 if turned else 3) and not any(
            map(_is_prose, passed[:2] if turned else passed)
        )

    _last: Entry | None = None

    def _rows_of(self, run: list[Entry]) -> Iterator[Entry]:
        for at, entry in enumerate(run):
            if self._is_sum(entry, last=at == len(run) - 1):
                self._passed.append(entry)
                if not any(map(says_carried, entry.texts.values())):
                    self._totalled = True
                    self._sums.restart()
            elif self._totalled and not _is_strong(entry) and not any(map(_is_strong, run[at:])):
                self._passed.append(entry)
            elif _lacks_key(entry) and not any(map(_is_strong, run[at:])):
                self._passed.append(entry)
                self.doubtful |= not self._totalled and len(entry.fitting) > 2
            else:
                self._sums.add(entry.amounts)
                self._totalled, self._passed, self._last = False, [], entry
                self._rows += 1
                self.doubtful |= _lacks_key(entry) and len(entry.fitting) < 3
                yield entry

    def _is_sum(self, entry: Entry, last: bool) -> bool:
        texts = [text for n, text in entry.texts.items() if entry.kinds.get(n) in ("text", "code")]
        if not self.rule.get("totals", True):
            return False
        keys = sum(
            entry.lanes[n].kind in ("code", "date")
            and entry.kinds[n] != "text"
            and not says_total(entry.texts[n])
            for n in entry.fitting
        )
        if keys and entry.fullness == 1:
            return False
        summed = self._sums.rows_summed(entry.amounts)
        if any(map(is_only_total, texts[:1] if keys else texts)) and keys < 2:
            return True
        sparse = entry.fullness < 1 and len(texts) <= 1 and not keys
        if any(map(says_total, texts[:1])) and (summed or sparse or len(texts) == 1) and not keys:
            return True
        if any(map(says_summary, texts[:1])) and (summed or self._totalled or sparse) and not keys:
            return True
        if any("total" in text for text in texts) and summed and not keys:
            return True
        if not texts and not keys and entry.fullness < 1:
            return bool(summed) or any(lane.expected and lane.kind != "amount" for lane in entry.lanes)
        return not keys and (
            summed > 2 or (summed > 1 and (sparse or last)) or (summed > 0 and _lacks_key(entry) and sparse)
        )

    def _note_loss(self, entry: Entry, inside: bool) -> None:
        """Doubt the table if a line that was passed over has most of a row's values."""
        near = inside and len(self._passed) <= 2 and not self._totalled and not self._closed
        if near and entry.evidence > 1 and entry.fullness >= 0.7 and len(entry.strips[0].groups()) > 2:
            self.doubtful = True


def _runs(entries: Sequence[Entry]) -> Iterator[list[Entry]]:
    """Neighbouring lines that may be rows, together; every other line by itself."""
    run: list[Entry] = []
    for entry in entries:
        if run and not (entry.may_be_row and run[-1].may_be_row and _follows(run[-1], entry, 0)):
            yield run
            run = []
        run.append(entry)
    if run:
        yield run


def _follows(last: Entry | None, entry: Entry, between: int) -> bool:
    if not last or last.strips[0].page != entry.strips[0].page:
        return False
    return entry.top - last.bottom < (3.6 + 2 * between) * entry.size


def _is_strong(entry: Entry) -> bool:
    fits = (entry.fullness >= 0.75 and not entry.misfits) or entry.evidence >= max(3, len(entry.misfits))
    return fits and entry.neatness >= 0.75 and not _lacks_key(entry)


def _is_distinctive(entry: Entry) -> bool:
    return entry.evidence > 1 and len(entry.fitting) > 2


def _lacks_key(entry: Entry) -> bool:
    """Whether the table's rows have dates or codes, and this line has none."""
    keys = {n for n, lane in enumerate(entry.lanes) if lane.expected and lane.kind in ("code", "date")}
    words = sum(entry.lanes[n].kind == "text" for n in entry.fitting)
    return bool(keys) and not keys & (entry.fitting | entry.excused) and entry.fullness < 0.7 and words < 2


def _is_total(entry: Entry) -> bool:
    text = text_of(entry.strips[0].tokens)
    return says_total(text) and not says_carried(text)


def _is_prose(entry: Entry) -> bool:
    return any(len(group) > 9 for group in entry.strips[0].groups())


def _heads(line: Entry, row: Entry) -> bool:
    """Whether a line is wording over most of a row's cells, values included: the headings of another table."""
    strip = line.strips[0]
    if (
        strip.page != row.strips[0].page
        or holds_values(strip)
        or len(strip.groups()) < 2
        or ":" in text_of(strip.tokens)
    ):
        return False
    worded = {n for n, text in line.texts.items() if kind_of(text) == "text"}
    typed = {n for n in row.fitting if row.lanes[n].kind in VALUES}
    return bool(worded & typed) and len(worded & row.cells.keys()) >= 0.6 * len(row.cells)
