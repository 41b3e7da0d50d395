"""The ways to a customer's page, for the pages of `documents`, which may not import this app."""

from typing import Any

from django import template

from documents.fields.customers.numbers import number_in
from documents.fields.doctypes.business import business_values
from documents.fields.extraction.values import written
from documents.fields.models import Type
from documents.fields.values import values_of
from documents.models import Document

register = template.Library()


@register.simple_tag
def document_parties(document: Document) -> dict[str, Any]:
    """The document's customer, and the other CPFs and CNPJs among its unflagged values."""
    numbers = list(values_of(document).filter(type=Type.CPF_CNPJ, flag="").exclude(value=""))
    if not numbers:
        return {}
    business = business_values([document])[document.pk]
    own = business.sure("taxpayer")
    return {"own": own, "name": business.sure("customer"), "others": [one for one in numbers if one != own]}


@register.filter
def taxpayer_in(query: str) -> str:
    return written(Type.CPF_CNPJ, number_in(str(query)))
