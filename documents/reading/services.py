"""Telling the wording that signing and filing services add from a document's own."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, groupby

from core.text import fold
from documents.reading.result import Line

# The beginnings of words, without accents, in Portuguese, English and Spanish. "$" ends a word.
_TELLING = """
    assinad assinatura assinou assinar signatari signed signer signing signature firmad firmante rubric
    autentic authentic validac validado validar validation verificac verificad verificar verifique verify
    verified conferi confira icp carimbo timestamp hash sha$ token criptogr integridade integrity geolocal
    ip$ log$ trilha audit envelope protocol digitaliz escanead scanned scanning juntad peticion autuad
    tramit indexa arquivad arquivamento upload filed filing rosto capa$ ged$
"""
_HINTING = """
    eletronic electronic digital digitais certific document arquivo file$ original copia copy codigo portal
    plataforma platform sistema recebid recebimento received enviad envio sent$ remetente sender recipient
    visualiz viewed evento event$ events$ historico history participante comprovante cover$ anex
    encaminh remessa lote$ operador acesse link$ manifesto completed concluid finalizad
"""
_WEIGHTS = {stem: weight for stems, weight in ((_TELLING, 1.0), (_HINTING, 0.4)) for stem in stems.split()}
_BEGINNINGS = {stem[:3] for stem in _WEIGHTS}
_WORD = re.compile(r"[^\W\d_]{2,30}")
# Turns every ASCII character but the letters into a space.
_LETTERS_ONLY = bytes(code if code > 127 or chr(code).isalpha() else 32 for code in range(256))

SURE_FROM, DOUBT_FROM = 0.1, 0.045
_MOST_CHARACTERS = 1_500
_LEAST_EVIDENCE = 1.4
_SHORTEST_STAMP = 25  # Characters.


def service_share(lines: Sequence[Line]) -> float:
    """The share of the first words that speak of signing and filing. One term alone counts for nothing."""
    words = list(chain.from_iterable(map(_stems, _opening(lines))))
    stems = list(filter(None, words))
    weights = [_WEIGHTS[stem] for stem in set(stems)]
    if sum(weights) < _LEAST_EVIDENCE:
        return 0.0
    share = sum(_WEIGHTS[stem] for stem in stems) / len(words)
    return share if max(weights) == 1 else min(share, DOUBT_FROM)


def has_service_heading(lines: Sequence[Line]) -> bool:
    """Whether a service is named at the top, as on a cover. A signed document says so at its end."""
    heading = sorted(lines, key=lambda line: line.y)[:2]
    return any(map(_is_telling, _opening(heading)))


def is_service_text(lines: Sequence[Line]) -> bool:
    return any(map(_is_telling, _opening(lines))) and service_share(lines) >= SURE_FROM


def without_service_lines(lines: Sequence[Line]) -> list[Line]:
    """Drop the stamps and footers that are part of a scan's picture, and so were recognised with it."""
    return [line for line in lines if not is_service_text([line])]


def added_by_services(lines: Sequence[Line]) -> list[bool]:
    """For each line of a PDF, whether it is a stamp or stands on a service's cover or log.

    A document that is all of such wording has nothing else to be known by, so it is taken whole.
    """
    added: list[bool] = []
    for page in (list(group) for _, group in groupby(lines, lambda line: line.page)):
        is_cover = all(added)  # Far more depends on a first page, so it must also name itself.
        if is_service_text(page) and (has_service_heading(page) or not is_cover):
            added += [True] * len(page)
        else:
            added += _stamps(page)
    return [False] * len(lines) if all(added) else added


def _stamps(page: Sequence[Line]) -> list[bool]:
    """For each line, whether it is a stamp. Only the few that have a telling word are weighed."""
    runs = _runs("\n".join([line.text[:_MOST_CHARACTERS] for line in page]))
    telling = [run.decode(errors="surrogatepass") for run in filter(_is_telling, set(runs))]
    if not telling:
        return [False] * len(page)
    return [
        len(line.text) >= _SHORTEST_STAMP
        and any(map(line.text.__contains__, telling))
        and is_service_text([line])
        for line in page
    ]


def _opening(lines: Sequence[Line]) -> list[bytes]:
    return _runs("\n".join([line.text for line in lines])[:_MOST_CHARACTERS])


def _runs(text: str) -> list[bytes]:
    """Cut a text into runs of letters, which is far quicker as bytes. A run is nearly always one word."""
    return text.encode(errors="surrogatepass").translate(_LETTERS_ONLY).split()


@lru_cache(maxsize=16_384)
def _is_telling(run: bytes) -> bool:
    return any(stem and _WEIGHTS[stem] == 1 for stem in _stems(run))


@lru_cache(maxsize=16_384)
def _stems(run: bytes) -> tuple[str | None, ...]:
    """The stem of each word, or None for one that says nothing of a service."""
    words = _WORD.findall(run.decode(errors="surrogatepass"))
    return tuple(map(_stem, words))


def _stem(word: str) -> str | None:
    word = fold(word) + "$"
    if word[:3] not in _BEGINNINGS:
        return None
    return next((word[:end] for end in range(3, len(word) + 1) if word[:end] in _WEIGHTS), None)
