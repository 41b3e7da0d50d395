"""Find the phrases of a teaching document that a rule may store: fixed wording, and nothing personal."""

import re
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from core.text import aligned_key
from documents.fields.extraction.amounts import CURRENCY
from documents.fields.extraction.layout import Layout, Line, Span
from documents.privacy import find_spans

_HIDDEN = "\0"
_TOKEN = re.compile(r"[^\s:\0]+(?: ?:)?")
_MAX_WORDS = 6


class Phrase(NamedTuple):
    span: Span

    @property
    def text(self) -> str:
        return aligned_key(self.span.text)

    @property
    def colon(self) -> bool:
        return self.text.endswith(":")


def is_filler(folded: str) -> bool:
    """Whether a text is only spaces, punctuation and currency signs."""
    return not re.search(r"[^\W_]", re.sub(CURRENCY, "", folded))


def list_phrases(layout: Layout, values: Sequence[Span], named: Set[str] = frozenset()) -> list[Phrase]:
    """The runs of words free of personal data, digits and the value, on its page and the one before.

    The words by which the field is `named` are no person's, though redaction may join them to a name.
    """
    phrases: list[Phrase] = []
    for page in sorted({value.line.page - back for value in values for back in (0, 1)}):
        for line, tokens in public_tokens(layout.on_page(page), values, named):
            for run in _runs(line, tokens):
                phrases += _judge(run)
    return [phrase for phrase in phrases if sum(map(str.isalpha, phrase.text)) > 1]


def public_tokens(
    lines: Sequence[Line], values: Sequence[Span], named: Set[str] = frozenset()
) -> Iterator[tuple[Line, list[Span]]]:
    """Each line's words that have no digit, are not redacted, and are not one of the taught values."""
    text = "\n".join(line.text for line in lines)
    masked = {at for span in find_spans(text.replace("\t", " ")) for at in range(span.start, span.end)}
    taught = {aligned_key(value.text) for value in values}
    offset = 0
    for line in lines:
        rest = line.folded
        hidden = [(value.start, value.end) for value in values if value.line is line]
        hidden += [m.span() for one in taught for m in re.finditer(rf"(?<!\w){re.escape(one)}(?!\w)", rest)]
        for start, end in hidden:
            rest = rest[:start] + _HIDDEN * (end - start) + rest[end:]
        tokens = [
            Span(line, *match.span())
            for match in _TOKEN.finditer(rest)
            if not any(map(str.isdigit, match[0]))
            and (match[0] in named or masked.isdisjoint(range(offset + match.start(), offset + match.end())))
        ]
        yield line, tokens
        offset += len(line.text) + 1


def _runs(line: Line, tokens: list[Span]) -> Iterator[list[Span]]:
    """Group the neighbouring words of a cell. A colon ends a run."""
    run: list[Span] = []
    for token in tokens:
        if run and (line.text[run[-1].end : token.start] != " " or run[-1].text.endswith(":")):
            yield run
            run = []
        # In a table of rates, currencies name the rows.
        pair = re.fullmatch(r"[A-Z]{3}/[A-Z]{3}", token.text) or (token.start == 0 and token.text.isalpha())
        if pair or not is_filler(aligned_key(token.text)) or (run and token.text[-1] in ":/&"):
            run.append(token)
    if run:
        yield run


def _judge(run: list[Span]) -> Iterator[Phrase]:
    """The phrases in a run, leaving out what follows a colon and so may be a value."""
    line, labelled = run[0].line, run[-1].text.endswith(":")
    answers = line.text[: run[0].start].rstrip().endswith(":")
    if answers and labelled and run[0].before:
        # In "Cor: Azul Placa:", the first label's answer runs into the second label.
        capitals = [at for at, token in enumerate(run) if token.text[0].isupper()]
        yield from _pieces(run[max(capitals, default=len(run) - 1) :])
    elif labelled or not answers:
        yield from _pieces(run)


def _pieces(run: list[Span]) -> Iterator[Phrase]:
    """A short run whole, and the two ends of a long one."""
    half = _MAX_WORDS // 2
    for part in [run] if len(run) <= _MAX_WORDS else [run[:half], run[-half - 1 :]]:
        line, start, end = part[0].line, part[0].start, part[-1].end
        text = line.text[start:end]
        span = Span(line, end - len(text.lstrip("._,;-( ")), start + len(text.rstrip("._,;-( ")))
        yield Phrase(span)
