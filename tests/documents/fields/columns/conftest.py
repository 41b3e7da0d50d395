import pytest

from core.text import fold
from core.tokens import issue_token
from documents.fields.doctypes.models import DocumentType, Member, Typing
from documents.fields.models import Field, Value
from documents.fields.values import index_values
from models_registry.classes import ensure_class, slug_of
from tests.factories import bare_document

TYPES = {"fim_vigencia": "date", "vencimento": "date", "premio": "money", "cpf": "cpf_cnpj"}


@pytest.fixture
def client(client, staff):
    client.force_login(staff)
    return client


@pytest.fixture
def policy(db):
    """A document with values in normal form. One ending in "?" is flagged, and a pair gives its type too."""

    def create(name, path="Aurora/Auto/v1", unit="", **values):
        node, type_name = ensure_class(path), path.split("/")[1]
        kind, _ = DocumentType.objects.get_or_create(key=slug_of(type_name), defaults={"name": type_name})
        Typing.objects.get_or_create(template_class=node, defaults={"document_type": kind, "path": node.path})
        document = bare_document(name, template_class=node, status="accepted", unit=unit)
        for key, given in values.items():
            type, text = given if isinstance(given, tuple) else (TYPES.get(fold(key), "text"), given)
            field, _ = Field.objects.get_or_create(template_class=node, name=key, type=type)
            if (fold(key), type) not in [member.identity for member in kind.members.all()]:
                Member.objects.create(document_type=kind, name=key, type=type)
            flag = "doubtful" * text.endswith("?")
            Value.objects.create(
                document=document, field=field, name=key, type=type, value=text.rstrip("?"), flag=flag
            )
        index_values(document)
        return document

    return create


@pytest.fixture
def api(client, staff):
    headers = {"Authorization": f"Bearer {issue_token(staff)}"}
    return lambda query, path="documents": client.get(f"/api/v1/{path}?{query}", headers=headers).json()


@pytest.fixture
def listed(client, api):
    """The files of a list, which the page and the API must agree on."""

    def names(query):
        shown = [one.filename for one in client.get(f"/documents/?{query}").context["page"].documents]
        assert [item["file"] for item in api(query)["items"]] == shown
        return shown

    return names
