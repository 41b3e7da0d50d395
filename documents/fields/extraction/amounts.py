"""Read numbers and amounts of money, in their Brazilian and English spellings."""

import re
import unicodedata
from decimal import MAX_PREC, Context, Decimal

from core.text import aligned_key

_POWERS = {
    word: power
    for power, words in (
        (3, "mil thousand k"),
        (6, "milhao milhoes million millions mi mln mn"),
        (9, "bilhao bilhoes billion billions bi bn"),
        (12, "trilhao trilhoes trillion tri"),
    )
    for word in words.split()
}

# The patterns are for folded text.
CURRENCY = r"(?:(?<![a-z])(?:r|us)\$|[$€£¥₹]|(?<![a-z])(?:brl|usd|eur|gbp|chf|inr|rs\.)(?![a-z]))"
_DIGITS = r"(?:\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?(?![.,]?\d)|(?:(?<![\w.,])[.,])?\d+(?:[.,]\d+)*)"
# "K" and "MI" also stand for codes and places, so a short word counts only where no other follows.
_SCALE = (
    rf"(?: ?(?:{'|'.join(word for word in _POWERS if len(word) > 3)}|mil)(?![a-z])"
    rf"|(?:k| ?(?:mi|mln|mn|bi|bn|tri))(?![\w/-]| (?!de reais)\w))"
)
# A dash with a space after it is a sign only where it opens the cell; elsewhere it is punctuation.
_SIGN = r"(?:(?<![\w-])[-+]|(?<![^\t])- )"
_UNIT = rf"(?:{CURRENCY} ?(?:[*#]+ ?)?(?:- ?)?|(?<![^\t ])\*{{2,}} ?)"
_PLAIN = rf"{_SIGN}?{_UNIT}?{_DIGITS}{_SCALE}?(?:-(?!\S))?(?: ?%| ?{CURRENCY}(?! ?\d))?"
NUMBER = re.compile(_PLAIN, re.ASCII)
# Accountants put a negative amount in brackets, alone in its cell.
MONEY = re.compile(rf"(?<![^\t])(?:{CURRENCY} ?)?\( ?{_PLAIN} ?\)(?![^\t])|{_PLAIN}", re.ASCII)

MARK = r"\(?(?:debito|credito|devedor|credor|deb|cred|db|dr|cr|d|c)\.?\)?"
"""Debit or credit, after an amount."""
TIMES = r"\d{1,3} ?(?:[x×]|vezes|parcelas|prestacoes)(?: (?:iguais|mensais|fixas|sem juros))*(?: de)? ?"
"""A number of instalments, before the amount of each."""

_WHOLE = re.compile(
    rf"(?P<times>{TIMES})?(?P<minus>\(-\) ?)?(?P<amount>.+?)(?: (?:de )?reais)?(?: ?\*+)?"
    rf"(?: ?(?P<mark>{MARK}|\(-\))| (?P<dash>-))?",
    re.ASCII,
)
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴-⁹]+")
_SEPARATORS = {"br": (".", ","), "en": (",", ".")}
_EXACT = Context(prec=MAX_PREC)
_LONGEST = 100


def read_number(printed: str, pattern: re.Pattern[str] = NUMBER) -> dict[str, str]:
    """Read a number as a decimal string, under each convention that can read the text."""
    cents = ""
    if raised := _SUPERSCRIPTS.search(printed):
        if len(raised[0]) != 2:
            return {}
        cents, printed = unicodedata.normalize("NFKC", raised[0]), printed.replace(raised[0], "", 1)
    whole = _WHOLE.fullmatch(aligned_key(printed)) if len(printed) <= _LONGEST else None
    if not whole or (whole["times"] and pattern is not MONEY):
        return {}
    text = whole["amount"] if pattern.fullmatch(whole["amount"]) else _closed_up(whole["amount"])
    mark = (whole["mark"] or "").strip("(.)")
    signs = [bool(re.search(r"[-(]", text)), whole["minus"], whole["dash"], mark]
    if not pattern.fullmatch(text) or sum(map(bool, signs)) > 1:
        return {}
    text = re.sub(CURRENCY, "", text)
    power = _POWERS[word[0]] if (word := re.search("[a-z]+", text)) else 0
    digits = re.sub(r"[-+()%*#a-z]", "", text).strip()
    readings = {}
    # In English a credit is negative on an invoice and positive at a bank.
    for convention in ("br",) if mark in ("cr", "dr") else _SEPARATORS:
        if (number := _decimal(digits, convention)) and not (cents and "." in number):
            number += f".{cents}" if cents else ""
            if power or whole["times"]:
                factor = int(re.split(r"\D", whole["times"] or "1")[0]) * 10**power
                number = f"{_EXACT.multiply(Decimal(number), factor).normalize(_EXACT):f}"
            negative = any(signs) and not mark.startswith("c") and number.strip("0.")
            readings[convention] = f"-{number}" if negative else number
    return readings


def _closed_up(text: str) -> str:
    """Remove stray spaces from an amount with cents, where they cannot have parted two numbers."""
    stray = r"(?<=[\d.,]) (?=[\d.,])" if re.match(rf"-? ?{CURRENCY}", text) else r"(?<=\d[.,]) | (?=[.,]\d)"
    closed = re.sub(stray, "", text)
    return closed if re.search(r"\d[.,]\d\d(?![\d.,])", closed) else text


def _decimal(digits: str, convention: str) -> str:
    group, point = _SEPARATORS[convention]
    grouped = rf"[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+"
    if convention == "en":
        grouped += r"|[1-9]\d?(?:,\d\d)+,\d{3}"  # Lakhs and crores.
    if not (match := re.fullmatch(rf"({grouped}|\d*)(?:[{point}](\d+))?", digits)):
        return ""
    whole = re.sub(r"\D", "", match[1]).lstrip("0") or "0"
    return f"{whole}.{match[2]}" if match[2] else whole


def read_money(printed: str) -> dict[str, str]:
    return {} if "%" in printed else read_number(printed, MONEY)


def in_cents(number: str) -> str:
    """A number with two decimal places, or "" if that would round it."""
    whole, _, fraction = number.partition(".")
    return "" if fraction[2:].strip("0") else f"{whole}.{fraction[:2]:0<2}"
