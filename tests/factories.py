"""Documents and summaries for tests, made the way the product makes them."""

import uuid

from django.core.files.base import ContentFile

from core.jobs import drain
from documents.fields.values import index_values
from documents.fulltext.index import open_entry
from documents.inflow.folders import learn_document
from documents.intake import Details, receive_document
from documents.models import Document
from documents.privacy import summarise
from documents.reading import Line, Reading
from documents.samples import make_sample

POLICY = "aurora/apolice-auto/v1"
POLICY_TWIN = "aurora/apolice-auto/v2"
HOME = "boreal/apolice-residencial/v1"
LIFE = "cerrado/apolice-vida/v1"


def sample_file(path=POLICY, seed=0, **options):
    sample = make_sample(path, seed, **options)
    return ContentFile(sample.data, sample.filename)


def upload_bytes(data, name="file.pdf"):
    """Store, run the jobs, and return the document with its result."""
    document, _ = receive_document(ContentFile(data, name), by=None)
    drain("read")
    document.refresh_from_db()
    return document


def upload(path=POLICY, seed=0, **options):
    sample = make_sample(path, seed, **options)
    return upload_bytes(sample.data, sample.filename)


def teach(path=POLICY, seeds=(900,)):
    return [learn_document(sample_file(path, seed), path, Details(), by=None) for seed in seeds]


def bare_document(name, **fields):
    """Create a document that can be searched for by name, with no file behind it."""
    document = Document.objects.create(sha256=uuid.uuid4().hex, size=1, filename=name, **fields)
    open_entry(document)
    return document


def give_taxpayer(document, number="16899535009"):
    """Give it a CPF that is on no page, and so a customer's page."""
    document.field_values.create(name="cpf", type="cpf_cnpj", value=number, origin="taught", teaches=False)
    index_values(document)


def summary_of(text):
    return summarise(Reading(tuple(Line(line) for line in text.splitlines())))
