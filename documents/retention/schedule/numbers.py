"""Numbers as schedules write them: in digits, or in Portuguese or English words."""

import re
from fractions import Fraction

_SMALL = (
    "zero um|uma|one dois|duas|two tres|three quatro|four cinco|five seis|six sete|seven oito|eight "
    "nove|nine dez|ten onze|eleven doze|twelve treze|thirteen catorze|quatorze|fourteen quinze|fifteen "
    "dezesseis|dezasseis|sixteen dezessete|dezassete|seventeen dezoito|eighteen dezenove|dezanove|nineteen"
)
_TENS = (
    "vinte|twenty trinta|thirty quarenta|forty cinquenta|cincoenta|fifty sessenta|sixty setenta|seventy "
    "oitenta|eighty noventa|ninety cem|cento|hundred"
)
_VALUES = {
    word: value
    for words, value in zip(f"{_SMALL} {_TENS}".split(), [*range(20), *range(20, 101, 10)], strict=True)
    for word in words.split("|")
} | {"hum": 1, "duzentos": 200, "trezentos": 300}
_WORD = rf"(?:{'|'.join(sorted(_VALUES, key=len, reverse=True))})\b"

# Matches folded text. Three digits after a mark are left out: 1.500 is either of two numbers.
NUMBER = rf"(?:[0-9]{{1,6}}(?:[.,][0-9]{{1,2}})?|{_WORD}(?:[ -](?:e |and )?{_WORD})*)"


def read_number(text: str) -> Fraction | None:
    """The value of a match of NUMBER; None for words that make no one number, such as "cinco e dez"."""
    if text[0].isdigit():
        return Fraction(text.replace(",", "."))
    words = re.findall(_WORD, text.replace("one hundred", "hundred"))
    total, limit = 0, 1000
    for value in map(_VALUES.__getitem__, words):
        if value >= limit:
            return None
        total += value
        limit = 100 if value >= 100 else 10 if value >= 20 else 0
    return Fraction(total)
