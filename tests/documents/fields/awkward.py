"""A policy's five values, and the ways in which real files print them."""

import io

import pypdfium2 as pdfium
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfdoc
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

LABELS = {
    "number": ("Número da apólice:", "text"),
    "name": ("Segurado:", "text"),
    "birth": ("Data de nascimento:", "date"),
    "start": ("Início de vigência:", "date"),
    "premium": ("Saldo do prêmio:", "money"),
}
TAUGHT = dict(
    zip(
        LABELS,
        ("4471-20931", "Marina Teixeira Prado", "23/08/1981", "17/02/2025", "R$ 2.480,35"),
        strict=True,
    )
)
PRINTED = dict(
    zip(
        LABELS,
        ("5582-11740", "Célia Villa Conceição", "19/05/1977", "15/03/2026", "R$ 1.731,00"),
        strict=True,
    )
)
RIGHT = PRINTED | {"birth": "1977-05-19", "start": "2026-03-15", "premium": "1731.00"}
FONT, SIZE = "Helvetica", 11
_TURNS = {0: (0, 0), 90: (842, 0), 180: (595, 842), 270: (0, 595)}


def width(text, size=SIZE):
    return stringWidth(text, FONT, size)


def plain(canvas, x, y, text, size=SIZE):
    canvas.setFont(FONT, size)
    canvas.drawString(x, y, text)


def policy(
    values=PRINTED, *, value=plain, label=plain, under=None, over=None, turn=0, rotate=0, inline=False
):
    """`value` and `label` draw the texts. With `inline`, each value follows its label after a space."""
    output = io.BytesIO()
    canvas = Canvas(output, pagesize=(842, 595) if turn % 180 else (595, 842), invariant=True)
    canvas.translate(*_TURNS[turn])
    canvas.rotate(turn)
    _layer(canvas, under)
    plain(canvas, 56, 770, "Apólice de seguro residencial", 14)
    for row, (name, (caption, _type)) in enumerate(LABELS.items()):
        label(canvas, 56, 720 - 30 * row, caption)
        x = 56 + width(caption + " ") if inline else 260
        draw = values[name] if callable(values[name]) else lambda *at, text=values[name]: value(*at, text)
        draw(canvas, x, 720 - 30 * row)
    plain(canvas, 56, 500, "A seguradora garante o pagamento dos prejuízos causados ao imóvel por incêndio.")
    _layer(canvas, over)
    canvas.save()
    with pdfium.PdfDocument(output.getvalue()) as pdf:
        pdf[0].set_rotation(rotate)
        pdf.save(output := io.BytesIO())
    return output.getvalue()


def _layer(canvas, draw):
    if draw:
        canvas.saveState()
        draw(canvas)
        canvas.restoreState()


def bold(offsets, by="letter"):
    def draw(canvas, x, y, text):
        for piece in {"letter": list(text), "word": [f"{word} " for word in text.split()], "line": [text]}[
            by
        ]:
            for across, up in ((0, 0), *offsets):
                plain(canvas, x + across, y + up, piece)
            x += width(piece)

    return draw


def tracked(spacing):
    def draw(canvas, x, y, text):
        canvas.saveState()
        canvas.setFont(FONT, SIZE)
        canvas.drawString(x, y, text, charSpace=spacing)
        canvas.restoreState()

    return draw


def placed(spacing):
    """Letter by letter, with no character for a space."""

    def draw(canvas, x, y, text):
        for letter in text:
            plain(canvas, x, y, letter.strip())
            x += width(letter) + spacing

    return draw


def spaced(between_words):
    return lambda canvas, x, y, text: plain(
        canvas, x, y, (" " * between_words).join(map(" ".join, text.split()))
    )


def loose_accents(when, rise=0):
    parts = {"é": "e´", "ç": "c¸", "ã": "a˜", "ú": "u´", "ó": "o´", "í": "i´", "ê": "eˆ"}

    def draw(canvas, x, y, text):
        letters, accents = [], []
        for char in text:
            letter, accent = parts.get(char, (char, ""))
            letters.append((x, y, letter))
            accents.append((x + (width(letter) - width(accent)) / 2, y + rise, accent))
            x += width(letter)
        pairs = zip(accents, letters, strict=True) if when == "before" else zip(letters, accents, strict=True)
        for piece in letters + accents if when == "last" else [one for pair in pairs for one in pair]:
            if piece[2]:
                plain(canvas, *piece)

    return draw


def box(colour, alpha=1):
    def cover(canvas, x, y):
        canvas.setFillColorRGB(*colour, alpha=alpha)
        canvas.rect(x - 2, y - 4, 160, 15, stroke=0, fill=1)

    return cover


def picture(canvas, x, y):
    canvas.drawImage(ImageReader(Image.new("RGB", (8, 8), "white")), x - 2, y - 4, 160, 15)


def replaced(cover, shift=0):
    """Each value is typed over an earlier one that `cover` hides."""
    earlier = dict(zip(PRINTED.values(), TAUGHT.values(), strict=True))

    def draw(canvas, x, y, text):
        plain(canvas, x, y, earlier[text])
        _layer(canvas, lambda canvas: cover(canvas, x, y))
        plain(canvas, x + shift, y + shift / 2, text)

    return draw


def with_unseen(hide):
    """Another text lies at each value, drawn after `hide` has been called."""

    def draw(canvas, x, y, text):
        plain(canvas, x, y, text)
        _layer(
            canvas, lambda canvas: (hide(canvas), plain(canvas, x, y, "R$ 9.999,99 ou 01/01/2001 no total"))
        )

    return draw


def clip_away(canvas):
    path = canvas.beginPath()
    path.rect(0, 0, 5, 5)
    canvas.clipPath(path, stroke=0)


def annotate(canvas, subtype, x, y, **entries):
    class Note(pdfdoc.Annotation):
        def Dict(self):
            rectangle = pdfdoc.PDFArray([x - 2, y - 4, x + 160, y + 11])
            return pdfdoc.PDFDictionary({"Subtype": f"/{subtype}", "Rect": rectangle, **entries})

    canvas._addAnnotation(Note())


def note(*, appearance=False, over=None):
    """A typewriter note. `over` is the entry that gives it, or a box under it, a white ground."""
    earlier = dict(zip(PRINTED.values(), TAUGHT.values(), strict=True))

    def draw(canvas, x, y, text):
        entries = {"Contents": pdfdoc.PDFString(text), "DA": pdfdoc.PDFString("/Helv 11 Tf 0 g")}
        if over:
            plain(canvas, x, y, earlier[text])
        if over == "IC":
            annotate(canvas, "Square", x, y, IC=pdfdoc.PDFArray([1, 1, 1]), C=pdfdoc.PDFArray([1, 1, 1]))
        elif over:
            entries["C"] = pdfdoc.PDFArray([1, 1, 1])
        if appearance:
            canvas.beginForm(name := f"note{y}", 0, 0, 162, 15)
            if over == "C":
                _layer(canvas, lambda canvas: box((1, 1, 1))(canvas, 2, 4))
            plain(canvas, 2, 4, text)
            canvas.endForm()
            entries["AP"] = pdfdoc.PDFDictionary({"N": pdfdoc.PDFObjectReference(pdfdoc.xObjectName(name))})
        annotate(canvas, "FreeText", x, y, **entries)

    return draw


def watermark(angle, size, *, grey=0.85, alpha=1, at=(150, 640), rows=1, text="SEGUNDA VIA"):
    def draw(canvas):
        canvas.setFillGray(grey, alpha)
        canvas.translate(*at)
        canvas.rotate(angle)
        for row in range(rows):
            plain(canvas, 0, -30 * row, text, size)

    return draw


def pieces(*parts):
    """A value drawn in parts: each is a text, the points before it, and optionally its size and rise."""

    def draw(canvas, x, y):
        for text, gap, size, rise in ((*part, SIZE, 0)[:4] if len(part) == 2 else part for part in parts):
            plain(canvas, x + gap, y + rise, text, size)
            x += gap + width(text, size)

    return draw
