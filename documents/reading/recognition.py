"""OCR with Tesseract. Runs in the child, whose memory limit Tesseract inherits."""

import json
import os
import re
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from io import BytesIO
from itertools import groupby, pairwise
from statistics import median

import pypdfium2 as pdfium
from PIL import Image, ImageOps

from documents.reading import limits
from documents.reading.cleaning import clean_text
from documents.reading.document import FirstPages, with_text
from documents.reading.ink import draw_page
from documents.reading.opening import open_document
from documents.reading.own_pages import find_own_pages
from documents.reading.page import Look, Page, read_page, shows_writing
from documents.reading.quality import STAMP_CHARACTERS, length
from documents.reading.result import Line, Problem, Reading, UnreadableError
from documents.reading.services import DOUBT_FROM, is_service_text, service_share, without_service_lines

LANGUAGES = ("por", "eng")

_SURE_FROM = 70  # Of Tesseract's confidence, 0 to 100.
_NOISE_BELOW = 30
_WORD = re.compile(r"[^\W\d_]{3}")
_LONGEST_FOOTER = 400  # Characters.
_MOST_SKEW = 5  # Degrees.
_PAGE_ROW = "\n1\t"  # How the row for a whole page begins in Tesseract's table.


@dataclass(frozen=True, slots=True)
class Word:
    """A word with its box in pixels. `line` is the same for the words of one line."""

    text: str
    line: tuple[str, ...]
    left: int
    top: int
    width: int
    height: int
    confidence: float

    @property
    def is_sure(self) -> bool:
        """Tesseract reads some sideways text too, but its places would be those of another layout."""
        return self.confidence >= _SURE_FROM and self.width > self.height and bool(_WORD.search(self.text))


class Tesseract:
    def __init__(self, seconds: float) -> None:
        self._ends = time.monotonic() + seconds
        installed = self._run("--list-langs").split()
        self._languages = "+".join(language for language in LANGUAGES if language in installed)
        self._sees_orientation = "osd" in installed
        if not self._languages:
            raise UnreadableError(Problem.OCR_UNAVAILABLE)

    def words(self, image: Image.Image, dpi: float) -> list[Word]:
        return self.words_of_each([image], dpi)[0]

    def words_of_each(self, images: Sequence[Image.Image], dpi: float) -> list[list[Word]]:
        """Recognise several pages in one run, since loading the models takes a quarter of a second."""
        options = ("-l", self._languages, "-c", "tessedit_create_tsv=1")
        table = self._run("-", "-", "--dpi", str(round(dpi)), *options, images=images)
        if len(images) > 1 and table.count(_PAGE_ROW) != len(images):  # It stops silently at a bad page.
            raise UnreadableError(Problem.OCR_FAILED)
        words = parse_words(table)
        return [[word for word in words if int(word.line[0]) == at + 1] for at in range(len(images))]

    def words_in(self, language: str, image: Image.Image, dpi: float, *, sparse: bool = False) -> list[Word]:
        """Dark words in rows, or scattered, by one language's model if that is installed."""
        model = language if language in self._languages else self._languages
        options = ("-l", model, "--psm", "11" if sparse else "6", "--dpi", str(round(dpi)))
        settings = ("-c", "tessedit_create_tsv=1", "-c", "tessedit_do_invert=0")
        return parse_words(self._run("-", "-", *options, *settings, images=[image]))

    def turns(self, image: Image.Image, dpi: float) -> list[int]:
        """The clockwise turns that may set the page upright."""
        if self._sees_orientation:
            report = self._run("-", "-", "--dpi", str(round(dpi)), "--psm", "0", images=[image], check=False)
            found = re.search(r"Rotate: (\d+)\s+Orientation confidence: ([\d.]+)", report)
            if found and float(found[2]) >= 2:
                return [int(found[1])] if int(found[1]) else []
        return [180, 90, 270]

    def _run(self, *arguments: str, images: Sequence[Image.Image] = (), check: bool = True) -> str:
        pixels = BytesIO()
        if images:
            images[0].save(pixels, "TIFF", save_all=True, append_images=images[1:])
        try:
            return subprocess.run(
                ["tesseract", *arguments],
                input=pixels.getvalue(),  # Through a pipe, so that no page is left in a temporary file.
                capture_output=True,
                check=check,
                timeout=max(self._ends - time.monotonic(), 0),
                env={**os.environ, "OMP_THREAD_LIMIT": "1"},
            ).stdout.decode(errors="replace")
        except (FileNotFoundError, PermissionError):
            raise UnreadableError(Problem.OCR_UNAVAILABLE) from None
        except (subprocess.SubprocessError, OSError):
            raise UnreadableError(Problem.OCR_FAILED) from None


def recognise(data: bytes, password: str | None, allowed: float) -> bytes:
    """The document's own first pages, as a reading. It is not `scanned` if they prove to be a mere cover."""
    tesseract = Tesseract(allowed)
    with open_document(data, password) as document:
        document.init_forms()
        first = FirstPages(document)
        own = find_own_pages(document, first)
        lines, left_out, sure = _recognise_start(tesseract, document, own.scans or list(first))
        if sure < limits.OCR_ENOUGH_WORDS:
            text = 0 if own.suspect else length(own.before + own.other)
            typed = with_text(Reading(), first)
            illustration = sure < own.fewest_words and text > (STAMP_CHARACTERS if lines else 0)
            if illustration and not typed.problem:
                return json.dumps(typed.to_json()).encode()
            if not lines and not text:
                lines, left_out = _whole_if_alone(left_out, len(document)), []
            lines += own.other
    reading = Reading((*own.before, *lines), scanned=True, left_out=tuple(left_out))
    return json.dumps(reading.to_json()).encode()


def recognise_pages(data: bytes, numbers: list[int], allowed: float) -> bytes:
    """For each page, the words that it shows and its text lacks, for the search index."""
    texts = dict.fromkeys(numbers, "")
    by_dpi: dict[int, dict[int, Image.Image]] = defaultdict(dict)
    with open_document(data) as document:
        document.init_forms()
        for number in numbers:
            page = read_page(document, number - 1, 0)
            if page.look is Look.SCAN or shows_writing(document, page):
                image, dpi = draw_page(document, number, page.area, text=page.garbage)
                by_dpi[round(dpi)][number] = image
    if by_dpi:
        tesseract = Tesseract(allowed)
        for dpi, images in by_dpi.items():
            for number, words in zip(images, _upright_words(tesseract, [*images.values()], dpi), strict=True):
                if count_sure(words):
                    texts[number] = "\n".join(line.text for line in to_lines(words, number, dpi))
    return json.dumps([texts[number] for number in numbers]).encode()


def _recognise_start(
    tesseract: Tesseract, document: pdfium.PdfDocument, pages: Sequence[Page]
) -> tuple[list[Line], list[Line], int]:
    """The document's lines, a service's lines, and the number of sure words on the document's pages."""
    lines: list[Line] = []
    left_out: list[Line] = []
    sure = 0
    for page in pages[: limits.MAX_OCR_PAGES]:
        image, dpi = draw_page(document, page.number, page.area, text=page.garbage)
        (words,) = _upright_words(tesseract, [image], dpi)
        seen = to_lines(words, page.number, dpi) if count_sure(words) else []
        kept = without_service_lines(seen)
        if is_service_text(seen) and (not kept or service_share(kept) >= DOUBT_FROM):
            kept = []
        lines += kept
        left_out += [line for line in seen if line not in kept]
        sure += round(count_sure(words) * length(kept) / (length(seen) or 1))
        if sure >= limits.OCR_ENOUGH_WORDS:
            break
    return lines, left_out, sure


def _whole_if_alone(lines: list[Line], page_count: int) -> list[Line]:
    """Take pages that read like a service's for the document, if it begins with nothing else."""
    pages = {line.page for line in lines}
    if len(pages) < min(page_count, limits.MAX_OCR_PAGES) or length(lines) < _LONGEST_FOOTER:
        raise UnreadableError(Problem.OCR_NO_WORDS)
    return lines


def parse_words(table: str) -> list[Word]:
    """The words in Tesseract's TSV, which quotes nothing."""
    words = []
    for cells in (row.split("\t") for row in table.split("\n")):
        if len(cells) == 12 and cells[0] == "5" and (text := clean_text(cells[11])):
            left, top, width, height = map(int, cells[6:10])
            words.append(Word(text, tuple(cells[1:5]), left, top, width, height, float(cells[10])))
    return words


def to_lines(words: list[Word], page: int, dpi: float) -> list[Line]:
    """Join words into lines. Those of nothing but doubtful words are dropped: logos, rules and specks."""
    lines = []
    room, points = limits.MAX_PAGE_CHARACTERS, 72 / dpi
    for _, group in groupby(words, lambda word: word.line):
        row = list(group)
        text = " ".join(word.text for word in row)[:room]
        if text and max(word.confidence for word in row) >= _NOISE_BELOW:
            room -= len(text)
            baseline = median(word.top + word.height for word in row)
            size = median(word.height for word in row) / 0.75  # Capitals are about that much of an em.
            x, y, size = (round(value * points, 1) for value in (row[0].left, baseline, size))
            lines.append(Line(text, page, x, y, "", size))
    return lines


def _upright_words(tesseract: Tesseract, images: Sequence[Image.Image], dpi: float) -> list[list[Word]]:
    """Recognise each page's words, whichever way up it is."""
    first = tesseract.words_of_each([_straightened(image) for image in images], dpi)
    return [_best_turn(tesseract, image, dpi, words) for image, words in zip(images, first, strict=True)]


def _best_turn(tesseract: Tesseract, image: Image.Image, dpi: float, best: list[Word]) -> list[Word]:
    """Try other turns of a page, but only if its `best` words so far read badly."""
    if best and not reads_well(best):
        for turn in tesseract.turns(image, dpi):
            turned = tesseract.words(_straightened(image.rotate(-turn, expand=True)), dpi)
            best = max(best, turned, key=count_sure)
            if reads_well(best):
                break
    return best


def count_sure(words: list[Word]) -> int:
    return sum(word.is_sure for word in words)


def reads_well(words: list[Word]) -> bool:
    return 2 * count_sure(words) > sum(bool(_WORD.search(word.text)) for word in words)


def _straightened(image: Image.Image) -> Image.Image:
    angle = skew_of(image)
    return image.rotate(angle, Image.Resampling.BICUBIC, fillcolor=255) if abs(angle) > 0.15 else image


def skew_of(image: Image.Image) -> float:
    """The anticlockwise turn after which the ink changes most sharply from one row to the next."""
    ink = ImageOps.invert(image.reduce(3))

    def sharpness(angle: float) -> tuple[int, float]:
        rows = ink.rotate(angle).resize((1, ink.height), Image.Resampling.BOX).tobytes()
        return sum((a - b) ** 2 for a, b in pairwise(rows)), -abs(angle)

    rough = max((step / 2 for step in range(-2 * _MOST_SKEW, 2 * _MOST_SKEW + 1)), key=sharpness)
    return max((rough + step / 10 for step in range(-4, 5)), key=sharpness)


OPERATIONS: dict[str, Callable[..., bytes]] = {"recognise": recognise, "recognise_pages": recognise_pages}
