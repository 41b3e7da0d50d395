"""Tell a table's rows from its totals, and from whatever follows it."""

from collections.abc import Iterator, Sequence

from documents.fields.extraction.tables.entries import Entry
from documents.fields.extraction.tables.headings import holds_values, likeness, words_of
from documents.fields.extraction.tables.records import spills_over
from documents.fields.extraction.tables.rules import TableRule
from documents.fields.extraction.tables.tokens import VALUES, Strip, Token, text_of
from documents.fields.extraction.tables.totals import Sums, judge, says_carried, says_summary, says_total


class Selector:
    """Picks the rows of one table, or of one of its blocks, from each stretch of lines in turn."""

    def __init__(self, rule: TableRule, furniture: set[Strip]) -> None:
        self.rule, self.furniture = rule, furniture
        self.doubtful = False
        self.others: list[list[Token]] = []  # The headings of the tables that were passed over.
        self._sums = Sums()
        self._closed = False  # Another table has begun, whose rows look like these.
        self._totalled = False  # A total has come since the last row.
        self._passed: list[Entry] = []  # The lines since the last row or the headings.
        self._last: Entry | None = None
        self._patterns: set[frozenset[int]] = set()

    def select(self, entries: Sequence[Entry], headed: bool, headless: bool) -> list[Entry]:
        """The rows among some lines, which are `headed` or else start a page.

        A `headless` table has no headings anywhere in the document.
        """
        if headed:
            self._closed, self._totalled, self._passed = False, False, []
        rows: list[Entry] = []
        for run in _runs(entries):
            if not run[0].may_be_row:
                if not rows and self._goes_on_in(run[0], entries):
                    continue
                self._pass_line(run[0], inside=headed or bool(rows))
                continue
            if self._last or not headless:
                run = self._without_other_table(run)
            if run and not self._closed and self._belongs(run, headed and not rows, headless):
                rows += self._rows_of(run)
            else:
                self._pass(run)
                plain = [
                    entry
                    for entry in run
                    if _is_plain(entry) and not judge(entry, self._sums, True, True).total
                ]
                self.doubtful |= bool(plain) and not self._closed and not headless
        return rows

    def _goes_on_in(self, line: Entry, entries: Sequence[Entry]) -> bool:
        """Join a line at a page's top to the last row, if the page's end cut it off. True if so."""
        row, at = self._last, entries.index(line)
        below = next((entry for entry in entries[at + 1 : at + 4] if entry.may_be_row), None)
        if not row or not below or self._totalled or row.strips[0].page != line.strips[0].page - 1:
            return False
        cut_off = _follows(line, below, 0) and line.strips[0] not in self.furniture and spills_over(row, line)
        if cut_off:
            row.take(line)
        return cut_off

    def _pass(self, entries: Sequence[Entry]) -> None:
        self._passed += [entry for entry in entries if entry.strips[0] not in self.furniture]

    def _pass_line(self, entry: Entry, inside: bool) -> None:
        """Pass over a line that is no row, with a doubt if it has most of a row's values."""
        self._pass([entry])
        text = text_of(entry.strips[0].tokens)
        self._totalled |= says_total(text) and not says_carried(text)
        near = inside and len(self._passed) <= 2 and not any(_heads(line, entry) for line in self._passed)
        if near and not self._totalled and not self._closed:
            self.doubtful |= (
                entry.evidence > 1 and entry.fullness >= 0.7 and len(entry.strips[0].groups()) > 2
            )

    def _without_other_table(self, run: list[Entry]) -> list[Entry]:
        """Drop the lines of a run that belong to another table, whose headings stand over it."""
        heading = None
        for entry in reversed(self._passed[-4:]):
            if _heads(entry, run[0]):
                heading = entry.strips[0].tokens
            if heading or (entry.evidence and len(entry.strips[0].groups()) > 1):
                break
        if not heading or self._closed:
            return run
        self.others.append(heading)
        if _is_strong(run[0]):
            self._closed = True
            known = any(likeness(words_of(heading), rival) > 0.8 for rival in self.rule["rivals"])
            self.doubtful |= not known and all(_is_strong(entry) and entry.neatness == 1 for entry in run)
            return run
        start = next((at for at, entry in enumerate(run) if _is_plain(entry)), len(run))
        self._pass(run[:start])
        return run[start:]

    def _belongs(self, run: list[Entry], first: bool, headless: bool) -> bool:
        """Whether a run of lines that look like rows is part of the table."""
        passed, strong = self._passed, any(map(_is_strong, run))
        if headless and not self._last:
            return strong and all(entry.neatness > 0.8 for entry in run[:2])
        if first and len(passed) <= 3:
            return True
        if not strong and self._totalled:
            return self._is_usual(run[0]) and len(passed) == 2 and not passed[1].may_be_row
        if not strong:
            close = len(passed) <= 2 and not run[0].lacks_key and _follows(self._last, run[0], len(passed))
            return close or (self._is_usual(run[0]) and len(passed) <= 4)
        if any(map(_is_distinctive, run)):
            return len(passed) <= 12 or any(map(_is_plain, run[:2]))
        # Any label with an amount looks like one of these rows, so they must follow on closely.
        if any(map(says_summary, run[0].texts.values())):
            return False
        turned = not self._last or self._last.strips[0].page != run[0].strips[0].page
        prose = any(entry.strips[0].is_prose for entry in (passed[:2] if turned else passed))
        return len(passed) <= (8 if turned else 3) and not prose

    def _is_usual(self, entry: Entry) -> bool:
        """Whether an earlier row has filled just these lanes, and as neatly."""
        return frozenset(entry.fitting) in self._patterns and entry.neatness == 1 and not entry.misfits

    def _rows_of(self, run: list[Entry]) -> Iterator[Entry]:
        last_strong = max((at for at, entry in enumerate(run) if _is_strong(entry)), default=-1)
        for at, entry in enumerate(run):
            total, sure = judge(entry, self._sums, self._totalled, last=at == len(run) - 1)
            self.doubtful |= not sure and not self.rule["totals"]
            if total and not self.rule["totals"]:
                self._pass([entry])
                if not any(map(says_carried, entry.texts.values())):
                    self._totalled = True
                    self._sums.restart()
            elif self._totalled and at > last_strong and (at or not self._is_usual(entry)):
                self._pass([entry])
            elif entry.lacks_key and (at > last_strong or entry.fullness < 0.5 or self.rule["interleaved"]):
                self._pass([entry])
                odd = at < last_strong or len(entry.fitting) > 2
                self.doubtful |= odd and not self._totalled and not self.rule["interleaved"]
            else:
                self._sums.add(entry.amounts)
                self._totalled, self._passed, self._last = False, [], entry
                self._patterns.add(frozenset(entry.fitting))
                self.doubtful |= (
                    entry.doubtful or entry.overruns or (entry.lacks_key and len(entry.fitting) < 3)
                )
                yield entry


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
    """Whether a line is enough like the taught rows to need no neighbours."""
    fits = (entry.fullness >= 0.75 and not entry.misfits) or entry.evidence >= max(3, len(entry.misfits))
    return fits and entry.neatness >= 0.75 and entry.fullness >= 0.5 and not entry.lacks_key


def _is_distinctive(entry: Entry) -> bool:
    """Whether a line has more to it than a label and an amount."""
    return entry.evidence > 1 and len(entry.fitting) > 2


def _is_plain(entry: Entry) -> bool:
    """Whether a line could hardly be anything but a row."""
    return _is_distinctive(entry) and entry.fullness > 0.85 and entry.neatness > 0.85 and not entry.misfits


def _heads(line: Entry, row: Entry) -> bool:
    """Whether a line is wording over most of a row's cells, values included."""
    strip = line.strips[0]
    if strip.page != row.strips[0].page or holds_values(strip) or ":" in text_of(strip.tokens):
        return False
    worded = {n for n, kind in line.kinds.items() if kind == "text"}
    typed = {n for n in row.fitting if row.lanes[n].kind in VALUES}
    return (
        len(strip.groups()) > 1
        and bool(worded & typed)
        and len(worded & row.cells.keys()) >= 0.6 * len(row.cells)
    )
