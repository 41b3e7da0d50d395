"""A scanned page's words with their boxes, read by OCR until two readings agree. Runs in the child."""

import pypdfium2 as pdfium
from PIL import Image

from documents.reading import recognition
from documents.reading.agreement import Seen, disputed, settle
from documents.reading.boxes import Word
from documents.reading.ink import draw_page
from documents.reading.measuring import doubt_blurred, measure
from documents.reading.quality import Box
from documents.reading.recognition import Tesseract, count_sure, reads_well, skew_of
from documents.reading.retouching import retouched

_ENLARGED = 1.5
_ROW_HEIGHT, _ROW_PITCH, _SHEET_WIDTH = 34, 70, 2_000  # Pixels.
_MOST_ROWS = 250


def scanned_words(document: pdfium.PdfDocument, number: int, allowed: float, *, text: bool) -> list[Word]:
    """Recognise a page's words. With `text`, the page's own text is drawn and recognised too."""
    tesseract = Tesseract(allowed)
    drawn, dpi = draw_page(document, number, None, text=text)
    image, angle, first = _upright(tesseract, drawn, dpi)
    if not first:
        return []
    # The two languages' models, at two sizes, seldom make the same mistake.
    readings = [_seen(first, _ENLARGED), _seen(tesseract.words_in("eng", image, dpi, sparse=True), 1)]
    readings += _read_again(tesseract, image, disputed(readings)[:_MOST_ROWS])
    across, down = (drawn.width - image.width) / 2, (drawn.height - image.height) / 2
    words = []
    # The page as it was before retouching, which hides some of its blur.
    level = _levelled(drawn.rotate(quarters := 90 * round(angle / 90), expand=True), angle - quarters)
    for word in doubt_blurred(measure(settle(readings), image), level):
        word = word.turned(-angle, image.width / 2, image.height / 2)
        edges = (word.left + across, word.top + down, word.right + across, word.bottom + down, word.size)
        left, top, right, bottom, size = (edge * 72 / dpi for edge in edges)
        words.append(word._replace(left=left, top=top, right=right, bottom=bottom, size=size))
    return words


def _upright(
    tesseract: Tesseract, drawn: Image.Image, dpi: float
) -> tuple[Image.Image, float, list[recognition.Word]]:
    """The retouched page, the anticlockwise turn that set it level, and its first reading."""

    def attempt(clockwise: int) -> tuple[Image.Image, float, list[recognition.Word]]:
        turned = drawn.rotate(-clockwise, expand=True)
        skew = skew_of(turned)
        image = retouched(_levelled(turned, skew), dpi)
        return image, skew - clockwise, tesseract.words_in("por", _zoomed(image, _ENLARGED), _ENLARGED * dpi)

    best = attempt(0)
    for turn in tesseract.turns(drawn, dpi) if best[2] and not reads_well(best[2]) else ():
        best = max(best, attempt(turn), key=lambda one: count_sure(one[2]))
        if reads_well(best[2]):
            break
    return best


def _read_again(tesseract: Tesseract, image: Image.Image, boxes: list[Box]) -> list[list[Seen]]:
    """Each language's reading of some pieces of the page, set one under another at a comfortable size."""
    if not boxes:
        return [[], []]
    sheet = Image.new("L", (_SHEET_WIDTH + 2 * _ROW_PITCH, _ROW_PITCH * len(boxes)), 255)
    margin, origins = (_ROW_PITCH - _ROW_HEIGHT) // 2, []
    for row, (left, top, right, bottom) in enumerate(boxes):
        piece = image.crop((max(left - 2, 0), max(top - 2, 0), right + 2, bottom + 2))
        zoom = min(_ROW_HEIGHT / piece.height, _SHEET_WIDTH / piece.width, 3)
        sheet.paste(_zoomed(piece, zoom), (_ROW_PITCH, row * _ROW_PITCH + margin))
        origins.append((max(left - 2, 0), zoom))

    def on_page(word: recognition.Word) -> Seen:
        row = min((word.top + word.height // 2) // _ROW_PITCH, len(boxes) - 1)
        (start, zoom), top, bottom = origins[row], boxes[row][1], boxes[row][3]
        left = start + (word.left - _ROW_PITCH) / zoom
        return Seen(word.text, (left, top, left + word.width / zoom, bottom), word.confidence)

    return [[on_page(word) for word in tesseract.words_in(name, sheet, 300)] for name in ("por", "eng")]


def _seen(words: list[recognition.Word], zoom: float) -> list[Seen]:
    return [
        Seen(
            w.text,
            (w.left / zoom, w.top / zoom, (w.left + w.width) / zoom, (w.top + w.height) / zoom),
            w.confidence,
        )
        for w in words
    ]


def _levelled(image: Image.Image, angle: float) -> Image.Image:
    return image.rotate(angle, Image.Resampling.BICUBIC, fillcolor=255)


def _zoomed(image: Image.Image, zoom: float) -> Image.Image:
    size = (max(round(image.width * zoom), 1), max(round(image.height * zoom), 1))
    return image.resize(size, Image.Resampling.BICUBIC)
