"""Whole numbers in Portuguese words, below a million."""

_VALUES = {"primeiro": 1, "uma": 1, "hum": 1, "duas": 2, "quatorze": 14, "cem": 100} | {
    word: first + step * place
    for first, step, words in (
        (1, 1, "um dois tres quatro cinco seis sete oito nove"),
        (10, 1, "dez onze doze treze catorze quinze dezesseis dezessete dezoito dezenove"),
        (20, 10, "vinte trinta quarenta cinquenta sessenta setenta oitenta noventa"),
        (100, 100, "cento duzentos trezentos quatrocentos quinhentos seiscentos setecentos oitocentos"),
        (900, 0, "novecentos"),
    )
    for place, word in enumerate(words.split())
}
_WORD = rf"(?:{'|'.join([*_VALUES, 'mil'])})(?![a-z])"

NUMERAL = rf"{_WORD}(?:(?: e|,)? {_WORD}){{0,6}}"
"""A pattern for folded text."""


def read_numeral(folded: str) -> int:
    """Zero unless each word is smaller than the last, as in "mil novecentos e cinquenta e oito"."""
    total, room = 0, 1000
    for word in folded.replace(",", "").split():
        if word == "mil" and total < 1000:
            total, room = (total or 1) * 1000, 1000
        elif word != "e":
            if (value := _VALUES.get(word, room)) >= room:
                return 0
            total, room = total + value, 100 if value >= 100 else 10 if value >= 20 else 1
    return total
