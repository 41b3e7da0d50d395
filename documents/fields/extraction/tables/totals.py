"""Tell totals and carried-forward lines from rows, by their wording and their sums."""

import re
from collections.abc import Mapping
from decimal import Decimal

_TOTAL = re.compile(
    r"\W*(?:(?:sub|grand|page|net|gross)\W?)?(?:tota(?:l|is|ls|les?)|soma|somatorio|sum|summe|gesamt\w*)\b"
    r"|\W*(?:(?:valor|premio|comissao|saldo|importe|montante|custo)s?(?: \w+)? tota(?:l|is))\b"
)
_CARRIED = re.compile(
    r"\b(?:a transportar|transportad[oa]|saldo (?:anterior|final|atual)|(?:carried|brought|balance) f(?:orwar|w)d"
    r"|ubertrag)\b|^\W*(?:de )?transporte(?: d[ae] (?:pag|folha).*)?\W*$"
)
_SUMMARY = re.compile(
    r"\W*(?:premio (?:liquido|bruto|a pagar)|(?:valor )?(?:do )?i\.?o\.?f|custo d[ae] (?:apolice|emissao)"
    r"|adicional de fracionamento|juros|(?:valor )?(?:liquido|a pagar|a receber)|irrf|iss|descontos?"
    r"|(?:net|amount|balance) (?:due|payable))\b"
)


def says_total(folded: str) -> bool:
    """Whether a cell opens as a total does. "Perda total" is a coverage."""
    return bool(_TOTAL.match(folded) or _CARRIED.search(folded))


def is_only_total(folded: str) -> bool:
    """Whether a cell can be nothing but a total, as the company "Total Seguros" can."""
    match = _TOTAL.match(folded)
    rest = folded[match.end() :] if match else ""
    return bool(
        _CARRIED.search(folded) or (match and re.match(r"\W*$|\W*(?:geral|d[aeo]s?|for|of|a|\d+)\b", rest))
    )


def says_carried(folded: str) -> bool:
    return bool(_CARRIED.search(folded))


def says_summary(folded: str) -> bool:
    """Whether a cell names one of the sums that follow a table."""
    return bool(_SUMMARY.match(folded))


class Sums:
    """The running sums of the amounts' lanes: since the last total, and since the start."""

    def __init__(self) -> None:
        self._sums: list[dict[int, Decimal]] = [{}, {}]
        self._counts = [0, 0]

    def add(self, amounts: Mapping[int, str]) -> None:
        for at, sums in enumerate(self._sums):
            self._counts[at] += 1
            for lane, text in amounts.items():
                sums[lane] = sums.get(lane, Decimal(0)) + _digits(text)

    def restart(self) -> None:
        self._sums[0], self._counts[0] = {}, 0

    def rows_summed(self, amounts: Mapping[int, str]) -> int:
        """The number of rows that most of these amounts are the sums of, or 0."""
        values = {lane: value for lane, text in amounts.items() if (value := _digits(text))}
        for sums, count in zip(self._sums, self._counts, strict=True):
            if values and 2 * sum(sums.get(lane) == value for lane, value in values.items()) > len(values):
                return count
        return 0


def _digits(text: str) -> Decimal:
    """An amount in its smallest unit, which needs no convention while a lane's decimals agree."""
    return Decimal(re.sub(r"[^0-9]", "", text)[:24] or 0) * (-1 if re.search(r"[-(]", text) else 1)
