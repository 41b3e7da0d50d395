"""The key that two copies of one document share."""

import re
import uuid
from collections.abc import Mapping, Sequence

from core.text import fold
from documents.fields.doctypes.models import NUMERIC
from documents.fields.models import Type, Value
from documents.handover.marks import digest, meaning, named_values
from documents.handover.models import Key
from documents.handover.readiness import Finding
from documents.models import Extraction
from documents.reading import Reading

_DATED = (Type.DATE, Type.BOLETO, Type.NFE_KEY)  # Each differs between instalments, and on renewal.
_PRINTED_DATE = re.compile(r"\b(\d\d)[/.-](\d\d)[/.-](\d{4})\b")
_LOOKALIKES = str.maketrans("oil", "011")


def keys_of(findings: Sequence[Finding]) -> dict[uuid.UUID, str]:
    """A key for each document, or "" where its values cannot tell it from others."""
    types = {finding.type_id for finding in findings if finding.type_id}
    chosen = dict(Key.objects.filter(pk__in=types).values_list("pk", "names"))
    keys, undated = {}, []
    for finding in findings:
        values = {name: row for name, row in named_values(finding).items() if row.value and row.field_id}
        if names := chosen.get(finding.type_id or 0):
            values = {name: values[name] for name in names} if set(names) <= set(values) else {}
        elif (values := _telling(values)) and not any(row.type in _DATED for row in values.values()):
            undated.append(finding.document.pk)
        kind = finding.issuer_id, finding.type_id or f"template {finding.document.template_class_id}"
        compared = {name: _compared(row) for name, row in values.items()}
        keys[finding.document.pk] = digest(kind, compared) if compared else ""
    # No field has a date, so the printed ones must tell an instalment or a renewal from a copy.
    readings = Extraction.objects.filter(pk__in=undated).values_list("pk", "reading")
    for pk, reading in readings.iterator(chunk_size=20):
        keys[pk] = digest(keys[pk], sorted(set(_PRINTED_DATE.findall(Reading.from_json(reading).text))))
    return keys


def _telling(values: Mapping[str, Value]) -> dict[str, Value]:
    """Pick the values that make the key. Names and addresses are left out if there are a CPF and a code.

    OCR often reads those differently in a photo of the same document.
    """
    texts = {name: row.value for name, row in values.items() if row.type == Type.TEXT}
    prose = {name for name, text in texts.items() if _is_prose(text)}
    has_cpf = any(row.type == Type.CPF_CNPJ and len(row.value) == 11 for row in values.values())
    has_code = any(char.isdigit() for name in texts.keys() - prose for char in texts[name])
    return {name: row for name, row in values.items() if not (has_cpf and has_code and name in prose)}


def _is_prose(text: str) -> bool:
    return len(re.findall(r"[^\W\d_]{3,}", text)) > 1


def _compared(row: Value) -> str:
    """Normalise a value for comparing. Text loses case, accents, marks and leading zeros, and O equals 0."""
    if row.type != Type.TEXT:
        return meaning(row.type, row.value) if row.type in NUMERIC else row.value
    return re.sub(r"[\W_]", "", fold(row.value)).translate(_LOOKALIKES).lstrip("0")
