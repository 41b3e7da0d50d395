"""How alike two labels are, through abbreviations, another order and other words for the same thing."""

import re
from functools import lru_cache

from core.text import fold

_JOINING = "a ao as com dados da das de do dos e em na o os para por s seu sua for of the to your"
# Each line is one meaning. Those of the first group say what sort of value follows, and little else.
_VAGUE = (
    "numero n no nr nro num nos codigo cod number id",
    "data dt dia date",
    "valor vl vlr montante quantia importancia amount value",
    "nome completo name full razao",
    "vigencia validade periodo period",
)
_SPECIFIC = (
    "inicio inicial comeco comeca desde partir start from effective inception",
    "fim final termino termina ate end until expiry expiration",
    "emissao emitida emitido expedicao issue issued",
    "vencimento vence vencto vcto due",
    "segurado segurada titular proponente contratante estipulante insured policyholder",
    "pagador sacado payer",
    "beneficiario cedente favorecido payee",
    "premio custo preco premium",
    "total bruto pagar gross",
    "liquido net",
    "iof imposto tax",
    "apolice policy",
    "endosso aditivo endorsement",
    "parcela parcelas prestacao prestacoes instalment installment",
    "endereco logradouro domicilio address",
    "cidade municipio city",
    "telefone fone tel celular phone",
    "corretor corretora broker",
)
_MEANINGS = {word: line.split()[0] for line in (*_VAGUE, *_SPECIFIC) for word in line.split()}
_WEIGHTS = {line.split()[0]: 0.4 for line in _VAGUE}
_OPPOSITES = (("inicio", "fim"), ("total", "liquido"), ("pagador", "beneficiario"))


@lru_cache(maxsize=8192)
def key_words(label: str) -> tuple[str, ...]:
    words = re.findall(r"[a-z]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label)).replace("e-mail", "email"))
    return tuple(dict.fromkeys(word for word in words if word not in _JOINING.split()))


def likeness(wanted: str, printed: str) -> float:
    """From 0 to 1: the share of each label that the other accounts for."""
    ours, theirs = key_words(wanted), key_words(printed)
    if not ours or not theirs or _opposed(ours, theirs) or _opposed(theirs, ours):
        return 0.0
    found, explained = _covered(ours, theirs), _covered(theirs, ours)
    return 2 * found * explained / (found + explained) if found else 0.0


def is_vague(label: str) -> bool:
    """Whether a label needs its section's title to mean something, as "Nome" does."""
    return all(_meaning(word) in _WEIGHTS for word in key_words(label))


def _meaning(word: str) -> str:
    return _MEANINGS.get(word, word)


def _opposed(ours: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    one, other = set(map(_meaning, ours)), set(map(_meaning, theirs))
    return any(a in one - other and b in other - one for a, b in _OPPOSITES)


def _covered(words: tuple[str, ...], by: tuple[str, ...]) -> float:
    weights = [_WEIGHTS.get(_meaning(word), 1.0) for word in words]
    matches = [max(_same(word, other) for other in by) for word in words]
    return sum(weight * match for weight, match in zip(weights, matches, strict=True)) / sum(weights)


@lru_cache(maxsize=65536)
def _same(one: str, other: str) -> float:
    """How surely two words are one: equal, synonyms, or one short for the other."""
    if one == other:
        return 1.0
    if one in _MEANINGS and other in _MEANINGS:
        return 0.9 if _MEANINGS[one] == _MEANINGS[other] else 0.0
    short, long = sorted((one, other), key=len)
    shared = next((at for at, char in enumerate(short) if char != long[at]), len(short))
    if shared == len(short) >= 3 or shared >= max(5, len(short) - 2):
        return 0.85
    # "pgto" for "pagamento": its first letter, its last, and some consonants between.
    contracted = shared and len(short) >= 3 and not re.search("[aeiou]", short[1:-1])
    return 0.8 if contracted and re.fullmatch(".*".join(short), long) else 0.0
