"""Tell totals and carried-forward lines from rows, by their wording and their sums."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from documents.fields.extraction.tables.entries import Entry

_TOTAL = re.compile(
    r"\W*(?:(?:sub|grand|page|net|gross)\W?)?"
    r"(?:tota(?:l|is|ls|les?)|soma|somatorio|sum|summe)\b"
    r"|\W*(?:(?:valor|premio|comissao|saldo|importe|montante|custo)s?(?: \w+)? tota(?:l|is))\b"
)
_OF_WHAT = re.compile(r"\W*$|\W*(?:geral|d[aeo]s?|for|of|a|\d+)\b")
_ALWAYS = re.compile(r"\W*(?:sub\W?tota|premio (?:liquido|bruto|total))")
_CARRIED = re.compile(
    r"\b(?:a transportar|(?:valor|saldo) transportado|saldo (?:anterior|final|atual)"
    r"|(?:carried|brought|balance) f(?:orwar|w)d"
    r"|ubertrag)\b|^\W*(?:de )?transporte(?: d[ae] (?:pag|folha).*)?\W*$"
)
_SUMMARY = re.compile(
    r"\W*(?:premio (?:liquido|bruto|a pagar)|(?:valor )?(?:do )?i\.?o\.?f|custo d[ae] (?:apolice|emissao)"
    r"|adicional de fracionamento|juros|(?:valor )?(?:liquido|a pagar|a receber)|irrf|iss|descontos?"
    r"|(?:net|amount|balance) (?:due|payable))\b"
)


def says_total(folded: str) -> bool:
    """Whether a cell opens with a word for a total. "Perda total", a coverage, does not."""
    return bool(_TOTAL.match(folded) or _CARRIED.search(folded))


def _is_only_total(folded: str) -> bool:
    """Whether a cell can be nothing but a total, unlike the company "Total Seguros"."""
    match = _TOTAL.match(folded)
    return (
        says_carried(folded)
        or bool(_ALWAYS.match(folded))
        or bool(match and _OF_WHAT.match(folded, match.end()))
    )


def says_carried(folded: str) -> bool:
    return bool(_CARRIED.search(folded))


def says_summary(folded: str) -> bool:
    """Whether a cell names one of the sums that follow a table."""
    return bool(_SUMMARY.match(folded))


class Sums:
    """The running sums of the amounts' lanes: since the last total, and since the start."""

    def __init__(self) -> None:
        self._sums: list[dict[int, int]] = [{}, {}]
        self._counts = [0, 0]

    def add(self, amounts: Mapping[int, str]) -> None:
        for at, sums in enumerate(self._sums):
            self._counts[at] += 1
            for lane, text in amounts.items():
                sums[lane] = sums.get(lane, 0) + _digits(text)

    def restart(self) -> None:
        self._sums[0], self._counts[0] = {}, 0

    def rows_summed(self, amounts: Mapping[int, str]) -> int:
        """The number of rows that most of these amounts are the sums of, or 0."""
        values = {lane: value for lane, text in amounts.items() if (value := _digits(text))}
        for sums, count in zip(self._sums, self._counts, strict=True):
            # Large sums of rounded figures may be a little off.
            equal = [
                abs(sums.get(n, 0) - one) <= min(count / 2, abs(one) / 10**5) for n, one in values.items()
            ]
            if 2 * sum(equal) > len(equal):
                return count
        return 0


class Judgement(NamedTuple):
    total: bool
    sure: bool = True


def judge(entry: Entry, sums: Sums, totalled: bool, last: bool) -> Judgement:
    """Say whether a line is a total, and how surely. It may follow one (`totalled`), or be a run's `last`."""
    texts = [text for n, text in entry.texts.items() if entry.kinds.get(n) in ("text", "code")]
    keys = sum(
        entry.lanes[n].kind in ("code", "date") and not says_total(entry.texts[n]) for n in entry.fitting
    )
    if keys:
        return Judgement(keys == 1 and entry.fullness < 1 and any(map(_is_only_total, texts[:2])))
    if any(map(_is_only_total, texts)):
        return Judgement(True)
    summed = sums.rows_summed(entry.amounts)
    sparse = entry.fullness < 1 and len(texts) <= 1
    if not texts:
        labelled = any(lane.expected and lane.kind != "amount" for lane in entry.lanes)
        return Judgement(
            sparse and (summed > 0 or labelled), sure=summed > 0 or last or not (sparse and labelled)
        )
    if says_total(texts[0]) and (summed or len(texts) == 1):
        # Between rows, with every cell filled and no sum to bear it out, the word may be part of a name.
        sure = bool(summed) or sparse or last or totalled
        return Judgement(sure, sure)
    if says_summary(texts[0]) and (summed or totalled or sparse):
        return Judgement(True)
    if summed > 1 and (sparse or any("total" in text for text in texts)):
        return Judgement(True, sure=last or entry.lacks_key or not sparse)
    # An amount can equal the sum of those above it by chance.
    if summed > 1:
        return Judgement(summed > 2 and last, sure=False)
    return Judgement(summed > 0 and sparse and entry.lacks_key)


def _digits(text: str) -> int:
    """An amount in its smallest unit, which needs no convention while a lane's decimals agree."""
    return int(re.sub(r"[^0-9]", "", text)[:24] or 0) * (-1 if re.search(r"[-(]", text) else 1)
