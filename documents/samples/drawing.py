"""Draws a template's blocks down A4 pages, in its insurer's look."""

from collections.abc import Mapping, Sequence
from functools import cache
from random import Random

from PIL import Image, ImageDraw
from reportlab.graphics.barcode.common import I2of5
from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader, simpleSplit
from reportlab.pdfgen.canvas import Canvas

from documents.samples import template as parts
from documents.samples.values import money

PAGE_WIDTH, PAGE_HEIGHT = A4
LEFT, BOTTOM = 40, 56
RIGHT = PAGE_WIDTH - LEFT
WIDTH = RIGHT - LEFT
INK, MUTED, RULE, WHITE = "#1c1f24", "#5a616b", "#b9bec6", "#ffffff"
FONTS = {"Helvetica": ("Helvetica", "Helvetica-Bold"), "Times": ("Times-Roman", "Times-Bold")}
FOOTER = "Documento fictício, gerado para demonstração. Sem valor legal."


@cache
def draw_logo(insurer: parts.Insurer) -> Image.Image:
    image = Image.new("RGB", (384, 384), insurer.colour)
    pen = ImageDraw.Draw(image)
    pen.regular_polygon((192, 192, 156), insurer.logo_sides, fill=WHITE)
    pen.circle((192, 192), 58, fill=insurer.colour)
    return image.resize((96, 96), Image.Resampling.LANCZOS)


class Sheet:
    """A canvas with a cursor, `y`, that moves down the page and on to the next."""

    def __init__(
        self,
        canvas: Canvas,
        template: parts.Template,
        values: Mapping[str, str],
        coverages: Sequence[tuple[str, int, int]],
        rng: Random,
    ) -> None:
        self.canvas, self.template, self.values = canvas, template, values
        self.coverages, self.rng = coverages, rng
        self.insurer = template.insurer
        self.regular, self.bold = FONTS[self.insurer.font]
        # Times looks smaller than Helvetica at the same size.
        self.size = 9.5 if self.insurer.font == "Times" else 8.5
        self.printed: dict[str, str] = {}
        self.y = 0.0
        self.header()

    def draw(self, block: parts.Block) -> None:
        match block:
            case parts.Fields():
                self.fields(block)
            case parts.Coverages():
                self.table(block)
            case parts.Clauses():
                self.clauses(block)
            case parts.Signatures():
                self.signatures(block)
            case parts.Barcode():
                self.barcode(block)
            case parts.PageBreak():
                self.turn_page()

    def fill(self, text: str) -> str:
        self.printed |= {key: value for key, value in self.values.items() if f"{{{key}}}" in text}
        return text.format_map(self.values)

    def write(
        self,
        x: float,
        y: float,
        text: str,
        size: float = 0,
        *,
        bold: bool = False,
        colour: str = INK,
        right: bool = False,
        room: float = WIDTH,
    ) -> float:
        """Writes one line, shrunk if it is wider than `room`, and returns its width."""
        font, size = self.bold if bold else self.regular, size or self.size
        width = self.canvas.stringWidth(text, font, size)
        self.canvas.setFont(font, size if width <= room else size * room / width)
        self.canvas.setFillColor(colour)
        (self.canvas.drawRightString if right else self.canvas.drawString)(x, y, text)
        return min(width, room)

    def shade(self, x: float, y: float, width: float, height: float, colour: str) -> None:
        self.canvas.setFillColor(colour)
        self.canvas.rect(x, y, width, height, stroke=0, fill=1)

    def rule(self, y: float, colour: str = RULE, thickness: float = 0.5) -> None:
        self.shade(LEFT, y, WIDTH, thickness, colour)

    def header(self) -> None:
        insurer, top = self.insurer, PAGE_HEIGHT
        banded = insurer.look == "band"
        if banded:
            self.shade(0, top - 92, PAGE_WIDTH, 92, insurer.colour)
        else:
            self.rule(top - 86, insurer.colour, 2)
        logo_x, text_x = (RIGHT - 44, LEFT) if insurer.look == "ruled" else (LEFT, LEFT + 54)
        self.canvas.drawImage(ImageReader(draw_logo(insurer)), logo_x, top - 74, 44, 44)
        self.write(text_x, top - 50, insurer.name, 17, bold=True, colour=WHITE if banded else insurer.colour)
        self.write(text_x, top - 66, insurer.contact, 8, colour=WHITE if banded else MUTED)
        self.write(LEFT, top - 118, self.template.title, 14, bold=True)
        self.y = top - 124

    def finish_page(self) -> None:
        self.rule(44)
        self.write(LEFT, 32, FOOTER, 7, colour=MUTED)
        self.write(RIGHT, 32, f"Página {self.canvas.getPageNumber()}", 7, colour=MUTED, right=True)
        self.canvas.showPage()

    def turn_page(self) -> None:
        self.finish_page()
        self.header()

    def make_room(self, height: float) -> None:
        if self.y - height < BOTTOM:
            self.turn_page()

    def heading(self, text: str) -> None:
        self.make_room(70)
        self.y -= 25
        insurer = self.insurer
        solid = insurer.look == "boxed"
        if solid or insurer.look == "band":
            self.shade(LEFT, self.y, WIDTH, 15, insurer.colour if solid else insurer.tint)
        elif insurer.look == "ruled":
            self.rule(self.y, insurer.colour, 0.8)
        colour = WHITE if solid else insurer.colour
        self.write(LEFT + 5, self.y + 4.5, text, self.size + 0.5, bold=True, colour=colour)

    def fields(self, block: parts.Fields) -> None:
        self.heading(block.heading)
        height = 16 if block.inline else 25
        for row in block.rows:
            self.make_room(height)
            self.y -= height
            width = WIDTH / len(row)
            for column, (label, value) in enumerate(row.items()):
                x = LEFT + column * width
                self.cell(x, width, height)
                indent = 0.0
                if block.inline:
                    indent = self.write(x + 5, self.y + 5, f"{label}:", colour=MUTED) + 4
                else:
                    self.write(x + 5, self.y + 16, label, self.size - 1.5, colour=MUTED)
                self.write(x + 5 + indent, self.y + 5, self.fill(value), bold=True, room=width - indent - 10)

    def cell(self, x: float, width: float, height: float) -> None:
        if self.insurer.look == "boxed":
            self.canvas.setStrokeColor(RULE)
            self.canvas.setLineWidth(0.5)
            self.canvas.rect(x, self.y, width, height)
        elif self.insurer.look == "tinted":
            self.shade(x, self.y + 0.5, width - 1, height - 1, self.insurer.tint)

    def table(self, block: parts.Coverages) -> None:
        self.heading(block.heading)
        rows = [(name, money(limit), money(premium)) for name, limit, premium in self.coverages]
        for index, (name, limit, premium) in enumerate([block.columns, *rows]):
            self.make_room(15)
            self.y -= 15
            self.write(LEFT + 5, self.y + 4.5, name, bold=index == 0)
            self.write(RIGHT - 110, self.y + 4.5, limit, bold=index == 0, right=True)
            self.write(RIGHT - 5, self.y + 4.5, premium, bold=index == 0, right=True)
            self.rule(self.y)

    def clauses(self, block: parts.Clauses) -> None:
        self.heading(block.heading)
        for paragraph in [*block.paragraphs, *(text for text in block.optional if self.rng.random() < 0.5)]:
            lines = simpleSplit(self.fill(paragraph), self.regular, self.size, WIDTH - 10)
            self.make_room(3 + 11 * len(lines))
            self.y -= 3
            for line in lines:
                self.y -= 11
                self.write(LEFT + 5, self.y, line)

    def signatures(self, block: parts.Signatures) -> None:
        self.make_room(56)
        self.y -= 56
        width = WIDTH / max(2, len(block.captions))
        for column, caption in enumerate(block.captions):
            x = LEFT + 5 + column * width
            self.shade(x, self.y + 11, width - 40, 0.5, INK)
            self.write(x, self.y, caption, self.size - 1, colour=MUTED)

    def barcode(self, block: parts.Barcode) -> None:
        self.make_room(90)
        self.y -= 90
        line = self.fill("{linha_digitavel}")
        self.write(LEFT + 5, self.y + 64, line, 12, bold=True)
        number = "".join(filter(str.isdigit, line))[:44]
        bars = I2of5(number, barWidth=0.8, barHeight=40, checksum=0, bearers=0, quiet=0)
        bars.drawOn(self.canvas, LEFT + 5, self.y + 14)
        self.write(LEFT + 5, self.y, block.caption, 7, colour=MUTED)
