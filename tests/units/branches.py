"""Two branches with the same kinds of work, each with its own word planted wherever text can go."""

import datetime
import io
import zipfile
from dataclasses import dataclass

from django.core.files.base import ContentFile
from django.http import QueryDict
from django.test import Client

from core.jobs import drain
from core.models import Role, User
from core.tokens import issue_token
from core.units import confine_user, unit_named
from documents.bin import bin_documents
from documents.bundles.splitting import split_bundle
from documents.fields.columns.saving import create_view
from documents.fields.teaching import teach_field
from documents.inflow.folders import learn_document
from documents.inflow.jobs import receive_zip
from documents.intake import Details, receive_document
from documents.models import Document
from documents.samples import text_pdf
from tests.documents.fields.tables.statements import type_table
from tests.documents.reading.samples import pages
from tests.factories import give_taxpayer
from tests.messages import eml

POLICY, OTHER = "acme/apolice", "acme/aviso"
WORDING = [
    "Condições gerais do seguro de automóvel, com cobertura para colisão, incêndio e roubo.",
    "O pagamento do prêmio vence todo mês, e a franquia vale para cada sinistro avisado.",
    "A seguradora responde pelos danos até o limite indicado nas condições particulares.",
    "O segurado deve comunicar qualquer mudança de endereço ou de uso do veículo coberto.",
]
STRANGE = [f"Recibo de quitação {n}, emitido pela tesouraria e conferido no caixa." for n in "abcdefgh"]


def confined(name, *units, role=Role.STAFF):
    user = User.objects.create_user(name, role=role)
    confine_user(user, [unit_named(unit, by=None) for unit in units], by=None)
    return user


def signed_in(user):
    """A client for both the pages and the API."""
    client = Client(raise_request_exception=False, headers={"Authorization": f"Bearer {issue_token(user)}"})
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


@dataclass
class Branch:
    word: str
    user: User
    made: int = 0

    @classmethod
    def open(cls, word):
        """Its user has both roles, so that one crawl reaches whatever a confined user can."""
        return cls(word, confined(f"{word}user", f"Filial {word}unit", role=Role.ADMIN))

    @property
    def documents(self):
        return Document.with_binned.filter(unit__in=self.user.unit_names)

    def pdf(self, wording=WORDING, value=True):
        self.made += 1
        lines = [
            *wording,
            f"observação: {self.word}text",
            *[f"Referência: {self.word}value{self.made}"] * value,
        ]
        data = text_pdf([*lines, f"Via {self.made}"], title=f"{self.word}title")
        return ContentFile(data, f"{self.word}file{self.made}.pdf")

    def details(self):
        return Details(f"{self.word}path/a.pdf", f"{self.word}id", date=datetime.date(2001, 2, 3))

    def send(self, file):
        return receive_document(file, self.details(), by=self.user)[0]

    def learn(self, file, path):
        return learn_document(file, path, self.details(), by=self.user)

    def teach_policy(self):
        for _ in range(2):
            example = self.learn(self.pdf(), POLICY)
        teach_field(example, "referencia", "text", f"{self.word}value{self.made}", by=self.user)
        type_table(example, "itens", f"{self.word}cell", self.user)

    def contradict_itself(self, topic):
        wording = [
            f"Aviso {n} de {topic}, marcado pelo perito na oficina indicada abaixo." for n in "abcdefgh"
        ]
        self.learn(self.pdf(wording), POLICY)
        second = self.pdf(wording)
        self.learn(second, POLICY)
        self.learn(second, OTHER)

    def work(self):
        """A day's documents, in every state. None of it teaches."""
        for wording, value in ((WORDING, True), (WORDING, False), (STRANGE, True), (STRANGE, True)):
            self.send(self.pdf(wording, value))
        self.send(ContentFile(f"no PDF {self.word} {self.made}".encode(), f"{self.word}broken.pdf"))
        binned, customers = self.send(self.pdf()), self.send(self.pdf())
        whole, suspect = (
            self.send(
                ContentFile(
                    pages(f"{self.word} {self.made} {n}", f"{n} {self.word} {self.made}"), f"{self.word}.pdf"
                )
            )
            for n in ("inteiro", "suspeito")
        )
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as zipped:
            zipped.writestr(f"{self.word}folder/{self.word}member.pdf", self.pdf().read())
        receive_zip(ContentFile(archive.getvalue(), f"{self.word}.zip"), by=self.user)
        files = (
            (f"{self.word}attached.txt", f"{self.word} {self.made}".encode()),
            (f"{self.word}.xml", b"<a/>"),
        )
        self.send(ContentFile(eml(*files, subject=f"{self.word}subject"), f"{self.word}.eml"))
        drain("read")
        asked = QueryDict(f"from.referencia={self.word}value&sort=referencia")
        create_view(f"{self.word}view {self.made}", asked, shared=True, by=self.user)
        bin_documents([binned.pk], by=self.user)
        split_bundle(Document.objects.get(pk=whole.pk), [2], by=self.user)
        drain("read")
        give_taxpayer(customers)  # Both branches have this customer.
        Document.objects.filter(pk=suspect.pk).update(bundle_starts=[1, 2])
