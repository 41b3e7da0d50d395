"""The rules of a new installation."""

from typing import Any

from django.apps import apps as installed_apps
from django.db import transaction

from documents.retention.schedule.periods import END_OF_VALIDITY

DEFAULT_EDITION = "Triagem"
INSURANCE_CODE = "SUSEP 605"

_PERIODS: dict[str, dict[str, Any]] = {
    "Enquanto vigora": {"current_event": END_OF_VALIDITY},
    "1 ano": {"current_months": 12},
    **{f"{years} anos": {"current_months": 12 * years} for years in range(2, 8)},
}
_INSURANCE = {
    "subject": "Documentos de operações de seguro",
    "current_months": 60,
    "current_event": "O mais recente entre o ato, o fim da vigência do contrato e a extinção das obrigações",
    "destination": "elimination",
    "suspended_by_holds": True,
    "notes": "Circular SUSEP 605/2020. O prazo fica suspenso durante processo judicial ou sancionador.",
    "scope_note": (
        "Incluem-se apólices, propostas, endossos, bilhetes e certificados de seguro, boletos e parcelas "
        "do prêmio, renovações e avisos de sinistro: documentos que tratam de segurado, seguradora, "
        "corretor, cobertura, franquia, importância segurada e vigência."
    ),
}


@transaction.atomic
def ensure_defaults(apps: Any = installed_apps) -> Any:
    """Add whichever default rules are missing, and return their edition. A migration passes `apps`."""
    edition, _ = apps.get_model("retention", "Edition").objects.get_or_create(name=DEFAULT_EDITION)
    rules = {code: {"subject": code, "to_complete": True, **phase} for code, phase in _PERIODS.items()}
    # The migration that first adds these rules runs before some of their fields exist.
    known = {field.name for field in edition.rules.model._meta.fields}
    insurance = {name: value for name, value in _INSURANCE.items() if name in known}
    for code, values in (rules | {INSURANCE_CODE: insurance}).items():
        edition.rules.get_or_create(code=code, defaults={"full_path": values["subject"], **values})
    return edition
