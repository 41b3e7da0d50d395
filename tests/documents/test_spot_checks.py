import pytest

from core.jobs import drain
from documents.review import correct_class
from documents.reviewing.evidence import explain_suggestion
from documents.samples import text_pdf
from models_registry.layout.spot_checks import SAME_DEVIATIONS
from models_registry.models import BaseState, Example
from tests.factories import HOME, POLICY, POLICY_TWIN, teach, upload, upload_bytes

pytestmark = pytest.mark.django_db

WORDS = "prazo cobertura franquia vistoria reparo oficina guincho perda roubo colisão incêndio vidro".split()  # noqa: SIM905
CLAUSES = [f"{first} {second} conforme {first}{second}" for first in WORDS for second in WORDS[:5]]


def form(number, *, new_version=False):
    """The new version only drops the last clause."""
    return upload_bytes(text_pdf([f"contrato {number}", *(CLAUSES[:-1] if new_version else CLAUSES)]))


def test_a_document_drawn_by_lot_waits_for_a_person_whatever_is_learned(staff):
    teach(seeds=range(3))
    BaseState.objects.update(spot_check_share=1)
    drawn = upload(seed=7)
    BaseState.objects.update(spot_check_share=0)
    teach(seeds=[8])
    drain("read")
    drawn.refresh_from_db()
    assert (drawn.status, drawn.reason, drawn.predictions.get().spot_check) == (
        "review",
        "spot_check",
        "uniform",
    )
    assert not correct_class(drawn, POLICY, by=staff).enrolled


def test_a_quiet_new_version_is_checked_and_its_earlier_documents_come_back(staff):
    correct_class(form(0), "form/v1", by=staff)
    *earlier, drawn, later = (form(number, new_version=True) for number in range(SAME_DEVIATIONS + 2))
    assert {document.status for document in [*earlier, later]} == {"accepted"}
    assert (drawn.reason, drawn.predictions.get().spot_check) == ("spot_check", "aimed")

    correct_class(drawn, "form/v2", by=staff)
    drain("read")
    for document in [*earlier, later]:
        document.refresh_from_db()
        assert document.template_class.path == "form/v2"
    assert Example.objects.count() == 2


def test_the_page_says_what_matched_and_what_differs(client, staff):
    teach(POLICY, range(3))
    teach(HOME)
    twin = upload(POLICY_TWIN, name="Zuleica Quaresma")
    why = explain_suggestion(twin)
    assert why.matched[0] == "Aurora Fictícia Seguros"
    assert "Zuleica" not in str(why)
    client.force_login(staff)
    page = client.get(f"/documents/{twin.pk}/").text
    assert why.missing[0] in page
    assert why.added[0] in page
