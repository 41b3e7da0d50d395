"""From a redacted text to the words that a model reads."""

import re

from core.text import fold

MIN_LETTERS, MAX_LETTERS = 2, 40
_WORD = re.compile(r"[^\W\d_]+")
# Articles, prepositions and their contractions, pronouns, conjunctions and auxiliary verbs, without accents.
_STOP_WORDS = """
    as os um uma uns umas ao aos de da das do dos em na nas no nos num numa por pela pelas pelo pelos
    para com sem sob sobre entre ate apos desde ou mas nem que se como quando porque pois ja nao mais muito
    tambem so eu tu ele ela eles elas vos voce voces me te lhe lhes meu minha meus minhas seu sua seus suas
    nosso nossa nossos nossas dele dela deles delas este esta estes estas esse essa esses essas isto isso
    aquele aquela aqueles aquelas aquilo deste desta desse dessa neste nesta nesse nessa qual quais quem
    ser sao foi foram era eram sera serao seja sejam sendo sido estao estava ter tem tinha tera ha houve
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())


def tokens(text: str) -> list[str]:
    """Lower-case words of 2 to 40 letters, without accents, numbers, punctuation or stop words."""
    return [
        word
        for word in _WORD.findall(fold(text))
        if MIN_LETTERS <= len(word) <= MAX_LETTERS and word not in STOP_WORDS
    ]
