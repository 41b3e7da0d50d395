"""Short fictitious documents of a few kinds."""

import itertools
import uuid

from django.core.files.base import ContentFile

from core.jobs import drain
from documents.intake import Details, receive_document
from documents.retention.decisions import confirm_retention
from documents.retention.models import Record, Rule

HOLIDAY = "requerimento de férias com abono pecuniário conforme a escala anual aprovada pela chefia do setor"
REPAIR = "solicito o conserto do elevador e a revisão preventiva das bombas do reservatório do edifício sede"
RECIPE = "misture farinha ovos leite manteiga e asse por quarenta minutos em forno médio até dourar bem"
_ENDINGS = itertools.cycle(
    "".join(letters) for letters in itertools.product("bdfgz", "aeiou", "lmnrx", "aeiou")
)


def memos(text, count=1, unit=""):
    """Records with their suggestions. Each text has one word of its own."""
    files = [
        ContentFile(f"{text} {next(_ENDINGS)} {uuid.uuid4().int}".encode(), "memo.txt") for _ in range(count)
    ]
    documents = [
        receive_document(file, Details(unit=unit), by=None, retention_only=True)[0] for file in files
    ]
    drain("read")
    return [Record.objects.get(pk=document.pk) for document in documents]


def rule(code):
    return Rule.objects.get(code=code)


def decide(record, code):
    return confirm_retention(Record.objects.get(pk=record.pk), rule(code), by=None, reason="Teste")


def now(record):
    drain("read")
    return Record.objects.get(pk=record.pk)


def marked(response):
    """The codes of the rules that a page preselects."""
    return [choice["rule"].code for choice in response.context["choices"] if choice["marked"]]
