"""Receipts, and a person who works on their screens."""

import re

from core.jobs import drain
from documents.fields.answers import typed_answer
from documents.fields.models import Value
from documents.fields.teaching import store_answer
from documents.fields.values import position, public_values
from documents.models import Document
from documents.review import correct_class
from documents.samples import text_pdf
from documents.storage.positions import pages_words
from tests.factories import upload_bytes


def receipt(n, *more, path="acme/recibo", unit="", **printed):
    """The net premium is n00,00 and the total n07,38."""
    lines = {
        "title": "Recibo de pagamento do seguro",
        "due": f"Vencimento: 2{n}/04/2025",
        "net": f"Prêmio líquido: R$ {n}00,00",
        "total": f"Valor total: R$ {n}07,38",
    } | printed
    document = upload_bytes(text_pdf([*filter(None, lines.values()), *more]), f"recibo-{n}.pdf")
    correct_class(document, path, by=None)
    Document.objects.filter(pk=document.pk).update(unit=unit)
    drain("read")
    return document


def give(document, printed, name="premio", type="money", **options):
    lesson = store_answer(typed_answer(document, name, type, printed, **options), by=None)
    drain("read")
    return lesson


def read(*documents, name="premio"):
    return [public_values(document)[name]["value"] for document in documents]


def offer(document, flag, *printed, name="premio"):
    """Flag a value, with these amounts on its page as the candidates."""
    pages = pages_words(document, [1])
    boxes = {word.text: word[1:5] for word in pages[1].words}
    candidates = [
        {"value": text.replace(",", "."), "printed": text, **position(pages, 1, boxes[text])}
        for text in printed
    ]
    Value.objects.filter(document=document, name=name).update(value="", flag=flag, candidates=candidates)


class Clerk:
    def __init__(self, client, user):
        self.client = client
        client.force_login(user)

    def open(self, document):
        return self.client.get(f"/documents/{document.pk}/").text

    def marks(self, document):
        return re.findall(r'name="seen" value="([^"]+)"', self.open(document))

    def save(self, document, value="", name="premio", **more):
        seen = re.search(rf'data-name="{name}" data-mark="(\w+)"', self.open(document))[1]
        data = {"name": name, "value": value, "seen": seen} | more
        answer = self.client.post(f"/documents/{document.pk}/values/", data)
        drain("read")
        return answer.text

    def approve(self, document, marks=None):
        data = {"seen": self.marks(document) if marks is None else marks}
        return self.client.post(f"/documents/{document.pk}/values/approve/", data, follow=True)

    def settle(self, lesson, act):
        address = f"/documents/{lesson.document_id}/lessons/{lesson.pk}/"
        answer = self.client.post(address, {"act": act}, follow=True)
        drain("read")
        return answer.text

    def queue(self):
        return list(self.client.get("/fields/").context["page"])
