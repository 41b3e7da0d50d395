"""Guess the roles of fields from their names, in Portuguese and English.

Every word of a name must be accounted for: "CNPJ do corretor" and "data de nascimento" fit no spelling.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import product

from documents.fields.doctypes.models import ROLE_TYPES, Identity, Role
from documents.fields.models import Type

_FILLERS = {"a", "o", "s", "da", "de", "do", "das", "dos", "e", "ou", "the", "of", "or", "and"}
_CUSTOMERS = ("segurado|segurada|insured|policyholder|policy+holder|cliente|customer|client",
              "contratante|proponente|titular|pagador|sacado|payer")  # fmt: skip
_NAME = "|nome|nome+completo|razao+social|nome+razao+social|name|full+name|named"
_TAX_ID = "|cpf|cnpj|cpf+cnpj|documento|doc|tax+id|taxpayer|id"
_NUMBER = "numero|num|nro|nr|no|n|number"
_TERM = "vigencia|cobertura|apolice|seguro|contrato|vigencia+apolice|policy|coverage|cover|term|contract"
_START, _END = "inicio|inicial|start|inception", "fim|final|termino|end|expiry|expiration"
_DATE = "|data|dt|date"

# For each role, surest first: a name takes one choice from each part. "+" joins words, in any order.
_SPELLINGS: dict[Role, Sequence[Sequence[tuple[str, ...]]]] = {
    Role.CUSTOMER: [[(party, _NAME)] for party in _CUSTOMERS],
    Role.TAXPAYER: [[(party, _TAX_ID)] for party in _CUSTOMERS] + [[("cpf|cpf+cnpj", f"|{_NUMBER}")]],
    Role.NUMBER: [[("apolice|policy", f"|{_NUMBER}")], [(_NUMBER,)]],
    Role.START: [
        [(_START, _TERM, _DATE), ("effective", _DATE), ("valid+from|vigencia+desde",)],
        [(_START, _DATE)],
    ],
    Role.END: [
        [
            (_END, _TERM, _DATE),
            ("vencimento|validade", "apolice|vigencia|seguro", _DATE),
            ("vigencia+ate|vigente+ate",),
        ],
        [(_END, _DATE)],
    ],
    Role.TOTAL: [
        [("premio+total|premio+bruto|total+premium|gross+premium", "|valor")],
        [("total", "|valor|geral|pagar|valor+pagar|amount|due|grand")],
        [("valor", "documento|boleto|cobrado")],
    ],
}
_OTHER_PARTY = re.compile(r"seguradora|corret|emitente|emissor|prestador|fornecedor|insurer|broker|issuer")


def guess_roles(fields: Iterable[Identity]) -> dict[Role, list[Identity]]:
    """For each role, the fields whose names fit it best."""
    fields = list(fields)
    found = {}
    for role, types in ROLE_TYPES.items():
        known = _names(role)
        fits = {
            one: known[words] for one in fields if one.type in types and (words := _words(one.key)) in known
        }
        if fits:
            found[role] = [one for one in fits if fits[one] == min(fits.values())]
    # A bare "CNPJ" may be anyone's, unless the customer is the only party and it is the only such number.
    taxpayers = [one for one in fields if one.type == Type.CPF_CNPJ]
    alone = Role.CUSTOMER in found and not any(_OTHER_PARTY.search(one.key) for one in fields)
    if alone and [_words(one.key) for one in taxpayers] == [{"cnpj"}]:
        found[Role.TAXPAYER] = taxpayers
    return found


def _words(key: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W_]+", key)) - _FILLERS


@lru_cache
def _names(role: Role) -> dict[frozenset[str], int]:
    return {
        _words(" ".join(choices)): rank
        for rank, spellings in enumerate(_SPELLINGS[role])
        for parts in spellings
        for choices in product(*(part.split("|") for part in parts))
    }
