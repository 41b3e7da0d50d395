"""Generated invoices of two fictitious issuers, and the slip that files one issuer's under the other."""

from dataclasses import dataclass, replace

from django.core.files.base import ContentFile

from core.jobs import drain
from core.models import Job
from documents.classification import classify, extract
from documents.inflow.folders import learn_document
from documents.intake import Details
from documents.models import Document
from documents.recording import record_outcome
from documents.review import correct_class
from documents.samples import text_pdf
from tests.factories import upload_bytes

OLD, NEW = "moinho/fatura", "farol/fatura"
WORDING = {
    OLD: """fatura mensal do moinho de trigo
        cobrança pelo fornecimento de farinha e farelo ensacados
        o frete corre por conta do comprador conforme contrato
        sacas avariadas devem ser recusadas no ato da entrega
        após o vencimento incidem multa e juros de mora
        guarde em local seco e arejado longe do chão""",
    NEW: """nota de serviços da oficina naval
        reparo de cascos motores e velas para embarcações pequenas
        peças trocadas ficam disponíveis durante trinta dias corridos
        garantia cobre somente defeitos causados pela montagem
        pagamento por boleto ou transferência antes da retirada
        estadia excedente será cobrada como diária adicional
        orçamentos aprovados valem até nova tabela entrar em vigor
        dúvidas sobre valores podem ser tratadas no balcão""",
}


def invoice(path, number, remark=""):
    """Those with the same remark have the very same features, since digits are masked."""
    lines = [line.strip() for line in WORDING[path].splitlines()]
    return text_pdf([*lines, f"total {number:05} {remark}"])


def arrive(number, remark="", path=NEW):
    return upload_bytes(invoice(path, number, remark), f"fatura-{number}.pdf")


def arrive_in_doubt(number):
    """An invoice that waits as a weak match, whatever the matcher's thresholds are."""
    document = arrive(number, "parcelado")
    outcome = classify(extract(invoice(NEW, number, "parcelado")))
    record_outcome(document, replace(outcome, status="review", reason="weak_match"))
    drain("read")
    document.refresh_from_db()
    return document


def learn(number, remark="", path=OLD, label=None):
    file = ContentFile(invoice(path, number, remark), f"fatura-{number}.pdf")
    return learn_document(file, label or path, Details(), by=None)


def shown(document):
    drain("read")
    assert not Job.objects.exclude(error="").exists()
    document.refresh_from_db()
    return document.status, document.template_class and document.template_class.path


def is_held(document):
    return shown(document)[0] == "review" and document.reason == "disputed_example"


@dataclass
class Slip:
    example: Document
    filed: Document
    noticed: Document


def make_slip(by):
    learn(1)
    example = arrive(10)
    correct_class(example, OLD, by=by)
    slip = Slip(example, arrive(11), arrive(12, "urgente"))
    assert shown(slip.filed) == shown(slip.noticed) == ("accepted", OLD)
    return slip
