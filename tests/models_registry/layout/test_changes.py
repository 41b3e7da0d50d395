"""Documents that are much like a known template, and are not it."""

import io
from itertools import count

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from documents.privacy import summarise
from documents.reading import read_pdf
from models_registry.layout.match import Verdict
from models_registry.layout.methods import MemoryBase

PEOPLE = ["Marina Teixeira Prado", "Otávio Brandão Souza", "Lúcia Ferreira Nunes", "Paulo Mendes Rocha"]
LABELS = ["Número da apólice:", "Segurado:", "Nascimento:", "Início de vigência:", "Prêmio:"]
OTHER_LABELS = ["Contrato", "Contratante", "Emitido em", "Válido desde", "Total"]
TERMS = [
    f"a seguradora garante {peril} {place} até o limite contratado"
    for peril in ("incêndio", "vendaval", "granizo", "roubo", "alagamento")
    for place in ("na moradia", "no anexo", "na garagem")
]
CLAIM = [f"descreva {what} {how}" for what in ("o dano", "a causa", "o local") for how in ("aqui", "abaixo")]
COVER = ["Folha de malote", *(f"setor {one} confere volume {one}" for one in "um dois sete oito dez".split())]  # noqa: SIM905
LOG = [
    "Registro de assinaturas",
    "Documento assinado digitalmente com certificado ICP-Brasil",
    "O signatário foi autenticado por token enviado pela plataforma",
    "Verifique a autenticidade e o hash deste envelope no portal",
]
serials = count()


def form(*, issuer="Seguros Ipê", title="APÓLICE RESIDENCIAL", labels=LABELS, terms=TERMS, **extras):
    """Each call fills in other values. `before` and `after` add a page, and `top` and `foot` a line."""
    serial, output = next(serials), io.BytesIO()
    canvas = Canvas(output)

    def write(lines, x, y, size=9):
        canvas.setFont("Helvetica", size)
        for row, line in enumerate(lines):
            canvas.drawString(x, y - 18 * row, line)

    if "before" in extras:
        write(extras["before"], 60, 780, 11)
        canvas.showPage()
    if "logo" in extras:
        logo = ImageReader(Image.new("RGB", (40, 40), extras["logo"]))
        canvas.drawImage(logo, extras.get("logo_at", 480), 750, 50, 50)
    write(extras.get("top", []), 50, 825, 7)
    write([issuer], 50, 790, 14)
    write([title], 50, 765, 12)
    write(labels, 50, 720)
    write([f"{serial:06}-1", PEOPLE[serial % 4], "23/08/1981", "17/02/2025", f"R$ {serial},35"], 220, 720)
    write(terms, 50, 600)
    write(extras.get("foot", []), 50, 40, 7)
    if "after" in extras:
        canvas.showPage()
        write(extras["after"], 60, 780, 11)
    canvas.save()
    return MemoryBase().fingerprint(summarise(read_pdf(output.getvalue())))


def claim(**extras):
    return form(title="AVISO DE SINISTRO", labels=OTHER_LABELS, terms=CLAIM, **extras)


def base_of(*classes):
    flat = [(label, member) for label, members in enumerate(classes) for member in members]
    return MemoryBase(examples=[(key, *pair) for key, pair in enumerate(flat)])


def answer(base, query):
    found = base.match(query)
    return found.candidates[0].label if found.verdict is Verdict.MATCHED else found.verdict


@pytest.mark.parametrize("examples", [1, 3])
@pytest.mark.parametrize(
    ("known", "new", "verdict"),
    [
        ({}, {"labels": OTHER_LABELS}, Verdict.OTHER_LABELS),
        ({"logo": "red"}, {"logo": "red", "labels": [*OTHER_LABELS[:4], LABELS[4]]}, Verdict.OTHER_LABELS),
        ({}, {"issuer": "Seguros Jatobá"}, Verdict.OTHER_HEADING),
        ({"logo": "red"}, {"logo": "blue"}, Verdict.OTHER_HEADING),
        ({"logo": "red"}, {}, Verdict.OTHER_HEADING),
        ({}, {"logo": "blue"}, Verdict.OTHER_HEADING),
        ({"logo": "red"}, {"logo": "red", "title": "ENDOSSO RESIDENCIAL"}, Verdict.OTHER_HEADING),
        ({}, {"title": "PROPOSTA DE APÓLICE RESIDENCIAL"}, Verdict.OTHER_HEADING),
        ({"foot": ["Mod. 4021 (03/2021)"]}, {"foot": ["Mod. 4021 (11/2024)"]}, Verdict.OTHER_EDITION),
        (
            {"foot": ["Processo SUSEP 15414.900001/2019-11"]},
            {"foot": ["Processo SUSEP 15414.900777/2024-52"]},
            Verdict.OTHER_EDITION,
        ),
    ],
)
def test_a_newcomer_is_a_question_that_says_why(examples, known, new, verdict):
    base = base_of([form(**known) for _ in range(examples)])
    found = base.match(form(**new))
    assert (found.verdict, found.confidence <= 0.5) == (verdict, True)
    assert answer(base, form(**known)) == 0


def test_a_logo_in_another_place_is_another_logo():
    assert answer(base_of([form(logo="red")]), form(logo="blue", logo_at=400)) is Verdict.OTHER_HEADING


def test_values_never_choose_between_two_templates():
    def living_in(town):
        return form(foot=[f"CEP 00000-000 {town}"])

    base = base_of([living_in("centro")], [living_in("bairro alto")])
    assert answer(base, living_in("centro velho")) is Verdict.CLOSE_CLASSES


def test_a_dozen_editions_are_told_apart_from_one_example_each():
    feet = [[f"Formulário 310 Rev. {number:02}"] for number in range(12)]
    base = base_of(*([form(foot=foot)] for foot in feet))
    assert [answer(base, form(foot=foot)) for foot in feet] == list(range(12))


def test_a_dozen_issuers_are_told_apart_by_their_logos():
    logos = [(20 * number, 0, 0) for number in range(12)]
    base = base_of(*([form(logo=logo)] for logo in logos))
    assert [answer(base, form(logo=logo)) for logo in logos] == list(range(12))


@pytest.mark.parametrize("varying", [lambda n: {"foot": [f"Rev. {n}"]}, lambda n: {"logo": (n, 0, 0)}])
def test_a_code_or_picture_that_people_have_shown_to_vary_is_a_value(varying):
    assert answer(base_of([form(**varying(1)), form(**varying(2))]), form(**varying(3))) == 0


@pytest.mark.parametrize("added", [{"before": LOG}, {"after": LOG}, {"top": LOG[1:2]}, {"foot": LOG[1:3]}])
def test_a_signing_service_neither_decides_nor_stands_in_the_way(added):
    base = base_of([form(**added)])
    assert base.match(claim(**added)).verdict.status != "accepted"
    assert answer(base, form()) == answer(base_of([form()]), form(**added)) == 0


@pytest.mark.parametrize("examples", [1, 3])
def test_an_unknown_cover_does_not_file_another_document(examples):
    base = base_of([form(before=COVER) for _ in range(examples)])
    assert answer(base, claim(before=COVER)) is Verdict.OTHER_PAGES
    assert answer(base, form(before=COVER)) == 0


def test_a_cover_that_two_templates_share_is_passed_over():
    bare = {"issuer": "Seguros Jatobá", "terms": TERMS[::2]}
    base = base_of([form(before=COVER)], [claim(before=COVER)], [form(**bare)])
    queries = [form(before=COVER), claim(before=COVER), form(before=COVER, **bare)]
    assert [answer(base, query) for query in queries] == [0, 1, 2]
    assert answer(base, form(before=COVER, title="ENDOSSO RESIDENCIAL")) is Verdict.OTHER_HEADING


def test_a_document_that_holds_all_of_a_tiny_example_is_still_unknown():
    found = base_of([form(labels=[], terms=[])]).match(form())
    assert (found.verdict, found.confidence < 0.2) == (Verdict.NO_MATCH, True)


@pytest.mark.parametrize(
    ("taught", "other", "verdict"),
    [
        ("tricky/teach-a.pdf", "tricky/new-layout-a.pdf", Verdict.OTHER_LABELS),
        ("layouts/acord--form-125--2014-12/*", "layouts/acord--form-125--2016-03/*", Verdict.OTHER_EDITION),
    ],
)
def test_public_files_that_pass_for_each_other_are_questions(shared_data, taught, other, verdict):
    example, query = (
        MemoryBase().fingerprint(summarise(read_pdf(next(shared_data.glob(pattern)).read_bytes())))
        for pattern in (taught, other)
    )
    assert answer(base_of([example]), query) is verdict
