"""Small invoices, and the steps that tests of document types share."""

import re

from django.urls import reverse

from core.jobs import drain
from core.tokens import issue_token
from documents.fields.doctypes.placing import Placing
from documents.fields.models import Field, Value
from documents.fields.teaching import teach_field
from documents.review import correct_class
from documents.samples import text_pdf
from models_registry.classes import ensure_class
from tests.factories import upload_bytes

V1, V2, OTHER = "acme/fatura/v1", "acme/fatura/v2", "beta/fatura/v1"


def filed(path, *lines):
    document = upload_bytes(text_pdf([f"Fatura do seguro {path.replace('/', ' ')}", *lines]))
    correct_class(document, path, by=None)
    drain("read")
    return document


def give(document, name="contrato", type="text", value="A-100"):
    teach_field(document, name, type, value, by=None)
    drain("read")


def taught(path=V1):
    give(document := filed(path, "Contrato: A-100"))
    return document


def shown(document):
    """Each field's value, or else its flag and what it proposes."""
    return {
        row.name: f"proposed {row.candidates[0]['value']}"
        if row.flag == "proposed"
        else row.value or row.flag
        for row in Value.objects.filter(document=document)
    }


def type_of(path):
    return Placing().type_of(ensure_class(path))


def fields_in(path):
    return {field.name: field.type for field in Field.objects.filter(template_class__path=path)}


def caller(client, user):
    headers = {"Authorization": f"Bearer {issue_token(user)}"}

    def call(method, path, **body):
        answer = getattr(client, method)(
            f"/api/v1{path}",
            **{"data": body, "content_type": "application/json"} if body else {},
            headers=headers,
        )
        drain("read")
        return answer

    return call


def seen_on(client, document):
    return re.findall(
        r'name="seen" value="([^"]+)"', client.get(reverse("document", args=[document.pk])).text
    )


def approve(client, document, seen):
    client.post(reverse("values-approve", args=[document.pk]), {"seen": seen})
    drain("read")
