"""Values are read as a person sees them, or else flagged."""

import copy
import dataclasses
import json
import re
from functools import cache

import pytest

from documents.fields import extraction
from documents.reading.boxes import from_json
from documents.reading.pages import page_texts
from documents.reading.words import words
from tests.documents.fields import awkward
from tests.documents.fields.awkward import (
    LABELS,
    PRINTED,
    RIGHT,
    TAUGHT,
    bold,
    box,
    loose_accents,
    note,
    pieces,
    placed,
    plain,
    policy,
    replaced,
    spaced,
    tracked,
    watermark,
    with_unseen,
)

WHITE = (1, 1, 1)


def pages_of(data):
    return {1: from_json(json.loads(words(data, [1]))[0])}


def rule(pages, name, typed):
    type = LABELS[name][1]
    return extraction.learn(pages, extraction.locate(pages, typed, type), type, name)


@cache
def rules(inline=False):
    pages = pages_of(policy(TAUGHT, inline=inline))
    return {name: rule(pages, name, typed) for name, typed in TAUGHT.items()}


def read(data, taught=None):
    """Each value, or None where it is flagged."""
    pages = pages_of(data)
    found = {
        name: extraction.extract([one], pages, LABELS[name][1], "br")
        for name, one in (taught or rules()).items()
    }
    assert all(bool(one.flag) != bool(one.value) for one in found.values())
    return {name: one.value for name, one in found.items()}


def mostly_long(cases):
    """One case in three runs in `make test`."""
    return [pytest.param(*case, marks=[pytest.mark.long] if at % 3 else []) for at, case in enumerate(cases)]


def everywhere(draw):
    return {"value": draw, "label": draw}


PAGES = {
    "bold by letter": everywhere(bold([(0.3, 0)])),
    "bold four times": everywhere(bold([(0.5, 0), (0, 0.5), (0.5, 0.5)])),
    "bold by word": everywhere(bold([(0.6, 0), (1.2, 0)], "word")),
    "bold in one place": everywhere(bold([(0, 0)], "line")),
    "shadow": everywhere(bold([(-1, 1)], "line")),
    "tracked": everywhere(tracked(2)),
    "tracked slightly": everywhere(tracked(1.65)),
    "tracked widely": everywhere(tracked(5)),
    "placed": everywhere(placed(3)),
    "spaced": everywhere(spaced(3)),
    "spaced evenly": {"value": spaced(1)},
    "accents before": everywhere(loose_accents("before")),
    "accents after": everywhere(loose_accents("after", rise=1)),
    "accents last": everywhere(loose_accents("last")),
    "whited out": {"value": replaced(box(WHITE))},
    "under a colour": {"value": replaced(box((1, 0.9, 0.5)), shift=2)},
    "under a picture": {"value": replaced(awkward.picture)},
    "white text": {
        "under": lambda c: (c.setFillGray(1), plain(c, 330, 600, "mil"), plain(c, 370, 690, "Neto"))
    },
    "invisible text": {"value": with_unseen(lambda canvas: canvas._code.append("3 Tr"))},
    "transparent text": {"value": with_unseen(lambda canvas: canvas.setFillAlpha(0))},
    "clipped text": {"value": with_unseen(awkward.clip_away)},
    "highlighted": {"over": lambda canvas: box((1, 1, 0), alpha=0.5)(canvas, 260, 600)},
    "diagonal watermark": {"under": watermark(35, 60, at=(150, 520))},
    "black diagonal watermark": {"over": watermark(-45, 24, grey=0, at=(230, 740))},
    "level watermark": {"under": watermark(0, 48, at=(150, 678))},
    "transparent watermark": {"over": watermark(0, 30, grey=0, alpha=0.2, at=(230, 594))},
    "tiled watermark": {"under": watermark(0, 11, at=(300, 720), rows=5, text="CÓPIA 2")},
    "slanted stamp": {"over": watermark(5, 36, grey=0.6, at=(200, 670))},
    "upright watermark": {"under": watermark(90, 50, at=(320, 450))},
    "note": {"value": note()},
    "note with an appearance": {"value": note(appearance=True)},
    "note with a ground": {"value": note(over="C")},
    "drawn note with a ground": {"value": note(appearance=True, over="C")},
    "note over a box": {"value": note(over="IC")},
    "turned and whited out": {"value": replaced(box(WHITE)), "turn": 90, "rotate": 180},
    **{f"drawn at {angle}": {"turn": angle} for angle in (90, 180, 270)},
    **{f"shown at {angle}": {"rotate": angle} for angle in (90, 180, 270)},
}


@pytest.mark.parametrize("kind", mostly_long([kind] for kind in PAGES))
def test_an_awkward_page_gives_what_a_person_sees(kind):
    assert read(policy(**PAGES[kind])) == RIGHT


@pytest.mark.parametrize(
    "kind", ["bold by letter", "tracked", "accents before", "drawn at 90", "shown at 180"]
)
def test_an_awkward_page_can_teach(kind):
    pages = pages_of(policy(**PAGES[kind]))
    assert read(policy(), {name: rule(pages, name, typed) for name, typed in PRINTED.items()}) == RIGHT


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
def test_a_value_is_shown_and_selected_where_it_is_displayed(rotate):
    pages = pages_of(policy(rotate=rotate))
    word = next(word for word in pages[1].words if word.text == "5582-11740")
    assert extraction.extract([rules()["number"]], pages, "text").box == pytest.approx(word[1:5], abs=0.2)
    assert extraction.select(pages, 1, word[1:5]).printed == "5582-11740"


def test_a_value_typed_over_another_that_still_shows_is_flagged():
    assert read(policy(value=replaced(lambda *_at: None))) == dict.fromkeys(LABELS)


def test_a_value_that_is_only_whited_out_is_missing():
    assert read(policy(over=lambda canvas: box(WHITE)(canvas, 260, 600))) == RIGHT | {"premium": None}


def test_a_name_that_its_cell_cuts_is_read_whole():
    assert read(policy(over=lambda canvas: box(WHITE)(canvas, 345, 690))) == RIGHT


def test_search_gets_words_with_their_loose_accents():
    for when in ("before", "after", "last"):
        assert (
            "Célia Villa Conceição" in json.loads(page_texts(policy(value=loose_accents(when)), 1, 1))[0][1]
        )


AMOUNTS = [
    *[(printed, "-731.20") for printed in ("731,20 -", "731,20-", "−731,20", "– R$ 731,20", "R$ - 731,20")],
    *[(printed, "-731.20") for printed in ("(731,20)", "R$ (731,20)", "( R$ 731,20 )", "(-) 731,20")],
    *[(printed, "-731.20") for printed in ("731,20 D", "731,20D", "R$ 731,20 DB", "731,20 (D)")],
    *[(printed, "731.20") for printed in ("731,20 C", "731,20 CR", "731,20*", "R$ 731,20 reais", "731,20¹")],
    *[(printed, "731.20") for printed in ("R$ 731, 20", "731 ,20", "R$ 7 31,20", "R$ 731,2 0")],
    *[(printed, "1731.20") for printed in ("R$ *****1.731,20", "***1.731,20***", "R$ #1.731,20#")],
    *[(printed, "1731.20") for printed in ("R$ 1. 731,20", "1 .731,20", "1'731,20", "1’731,20", "1 731,20")],
    *[(printed, "250000.00") for printed in ("R$ 250 mil", "250 MIL reais", "R$ 250k", "R$ 0,25 milhão")],
    *[(printed, "2500000.00") for printed in ("R$ 2,5 milhões", "R$ 2,5 mi", "2,5 million", "R$ 2.500 mil")],
    ("R$ 1,2 bi", "1200000000.00"),
    *[(printed, "2480.40") for printed in ("12 x R$ 206,70", "12x de 206,70", "12 parcelas de R$ 206,70")],
    ("R$ 731,20 (setecentos e trinta e um reais)", "731.20"),
    (pieces(("-", 0), ("731,20", 14)), "-731.20"),
    (pieces(("-R$", 0), ("731,20", 12)), "-731.20"),
    (pieces(("731,20", 0), ("-", 12)), "-731.20"),
    (pieces(("731,20", 0), ("D", 16)), "-731.20"),
    (pieces(("R$ 1", 0), ("1.731,20", 2)), "11731.20"),
    (pieces(("R$ 1", 0), ("1.731,20", 5)), "11731.20"),
    (pieces(("R$ 1.731", 0), ("20", 0, 7, 4)), "1731.20"),
    (pieces(("R$ 731", 0), (",20", 0, 7, 4)), "731.20"),
    (pieces(("R$ 731", 0), ("20", 3, 6, 4)), "731.20"),
    (pieces(("R$ 731,20", 0), ("1", 0, 7, 4)), "731.20"),
    (pieces(("R$ 731,20", 0), ("(2)", 1, 7, 4)), "731.20"),
    (pieces(("R$ 731", 0), ("1", 0, 7, 4)), None),
    (pieces(("R$ 1", 0), ("1.731,20", 12)), None),
    *[
        (printed, None)
        for printed in ("R$ 100,00 a R$ 200,00", "100,00 - 200,00", "de 100 até 200", "100/200")
    ],
    *[(printed, None) for printed in ("R$ 731,20 + IOF", "R$ 250 milh.", "até R$ 731,20", "1 + 11 x 206,70")],
    *[(printed, None) for printed in ("R$ 2 milhões e 500 mil", "-731,20 C", "R$ 206,70 x 12", "1 1.731,20")],
]


@pytest.mark.parametrize("inline", [False, pytest.param(True, marks=pytest.mark.long)])
@pytest.mark.parametrize(("printed", "value"), mostly_long(AMOUNTS))
def test_an_amount_is_read_with_all_of_its_cell_or_flagged(printed, value, inline):
    taught = {"premium": rules(inline)["premium"]}
    assert read(policy(PRINTED | {"premium": printed}, inline=inline), taught) == {"premium": value}


@pytest.mark.parametrize(
    ("lesson", "typed", "printed", "value"),
    [
        ("12 1.234,56", "1.234,56", "7 731,20", None),
        ("12 1.234,56", "1.234,56", "15 2.731,20", "2731.20"),
        ("1.234,56 D", "1.234,56", "731,20 D", "731.20"),
        ("1.234,56 D", "1.234,56 D", "731,20 C", "731.20"),
        ("1.234,56 D", "-1.234,56", "731,20 D", "-731.20"),
        ("10 x R$ 100,00", "R$ 100,00", "12 x R$ 206,70", "206.70"),
        ("R$ 100,00 ao ano", "R$ 100,00", "R$ 206,70 ao ano", "206.70"),
    ],
)
def test_what_stood_beside_the_taught_amount_is_taken_as_it_was_there(lesson, typed, printed, value):
    taught = {"premium": rule(pages_of(policy(TAUGHT | {"premium": lesson})), "premium", typed)}
    assert read(policy(PRINTED | {"premium": printed}), taught) == {"premium": value}


@pytest.mark.parametrize(
    ("printed", "value"),
    [
        ("24h de 15/03/2026", "2026-03-15"),
        ("às 24 horas do dia 15/03/2026", "2026-03-15"),
        ("a partir das 24:00 h do dia 15 de março de 2026", "2026-03-15"),
        ("15/03/2026 às 24h", "2026-03-15"),
        ("domingo, 15 de março de 2026", "2026-03-15"),
        ("aos 15 dias do mês de março de 2026", "2026-03-15"),
        ("quinze de março de dois mil e vinte e seis", "2026-03-15"),
        ("aos 15 (quinze) dias de março do ano de 2026", "2026-03-15"),
        ("aos 15 (treze) dias de março de 2026", None),
        ("15/03/2026 a 15/03/2027", None),
        ("30 dias após 15/03/2026", None),
        ("14/07/58", None),
    ],
)
def test_a_date_is_read_from_its_wording_or_flagged(printed, value):
    for inline in (False, True):
        taught = {"start": rules(inline)["start"]}
        assert read(policy(PRINTED | {"start": printed}, inline=inline), taught) == {"start": value}


def test_a_text_in_a_row_does_not_run_into_the_next_row():
    def table(*rows):
        cells = [
            (x, 400 - 13 * y, text)
            for y, row in enumerate(rows)
            for x, text in zip((56, 200, 350), row, strict=True)
        ]
        return pages_of(policy(over=lambda canvas: [plain(canvas, *cell) for cell in cells]))

    headings = ("Proposta", "Corretor", "Comissão")
    lesson = table(headings, ("1001", "Ana Lima", "10,00"))
    taught = extraction.learn(lesson, extraction.locate(lesson, "Ana Lima", "text"), "text")
    longer = table(headings, ("1002", "Rui Dias", "12,00"), ("1003", "Eva Reis", "14,00"))
    assert extraction.extract([taught], longer, "text").value == "Rui Dias"


def test_a_rule_of_an_earlier_release_still_reads_and_asks_about_a_debit():
    earlier = copy.deepcopy(rules()["premium"])
    (spot,) = earlier["spots"]
    del spot["shape"]["beside"]
    for anchor in spot["anchors"]:  # As a label in false bold was stored.
        anchor["label"] = re.sub(r"\S", r"\g<0>\g<0>", anchor["label"])
    assert read(policy(label=bold([(0.3, 0)])), {"premium": earlier}) == {"premium": "1731.00"}
    assert read(policy(PRINTED | {"premium": "731,20 D"}), {"premium": earlier}) == {"premium": None}


def test_a_recognised_code_that_lost_its_first_letter_is_flagged():
    def as_recognised(number):
        page = pages_of(policy(PRINTED | {"number": number}))[1]
        return {1: dataclasses.replace(page, words=[word._replace(recognised=True) for word in page.words])}

    taught = rule(pages_of(policy(TAUGHT | {"number": "L230417"})), "number", "L230417")
    assert extraction.extract([taught], as_recognised("L240001"), "text").value == "L240001"
    assert extraction.extract([taught], as_recognised("1240001"), "text").flag == "doubtful"
