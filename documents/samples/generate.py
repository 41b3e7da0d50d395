"""Turns a template and a seed into a PDF."""

import datetime
import io
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas

from documents.samples.drawing import Sheet
from documents.samples.template import Coverages, PageBreak, Template
from documents.samples.values import invent_coverages, invent_values
from documents.samples.wording import aurora, boreal, cerrado, duna
from documents.samples.wording.common import GENERAL_CONDITIONS

TEMPLATES: dict[str, Template] = aurora.TEMPLATES | boreal.TEMPLATES | cerrado.TEMPLATES | duna.TEMPLATES
"""Every sample template, by class path."""

FIRST_DAY = datetime.date(2019, 1, 1)
METADATA_KEYS = ("author", "creator", "keywords", "producer", "subject", "title")


@dataclass(frozen=True)
class Sample:
    data: bytes
    filename: str
    path: str
    date: datetime.date
    values: dict[str, str]


def make_sample(
    path: str,
    seed: int = 0,
    *,
    name: str | None = None,
    pages: int | None = None,
    issued: datetime.date | None = None,
) -> Sample:
    """Generate a document of the template at `path`. Equal arguments give equal bytes.

    `name` replaces the insured, in the text and the metadata, and changes nothing else. `pages` sets the
    length: general conditions fill the extra pages, and 1 leaves out the second page of a longer template.
    `issued` moves all its dates: a policy ends 365 to 375 days after it.
    """
    if path not in TEMPLATES:
        raise ValueError(f"There is no sample template {path!r}. Choose from: {', '.join(TEMPLATES)}.")
    if pages is not None and pages < 1:
        raise ValueError("A sample needs at least one page.")
    template, rng = TEMPLATES[path], Random(f"{path}:{seed}")
    drawn = FIRST_DAY + datetime.timedelta(days=rng.randrange(6 * 365))
    issued = issued or drawn
    table = next((block for block in template.blocks if isinstance(block, Coverages)), None)
    coverages = invent_coverages(rng, table.items) if table else []
    net_premium = sum(premium for _, _, premium in coverages) or rng.randint(30_000, 400_000)
    values = invent_values(rng, issued, net_premium)
    if name is not None:
        values["segurado"] = name

    output = io.BytesIO()
    canvas = open_canvas(
        output,
        author=values["segurado"],
        title=f"{template.title} - {values['segurado']}",
        creator=f"Emissor {template.insurer.name}",
    )
    sheet = Sheet(canvas, template, values, coverages, rng)
    for block in template.blocks:
        if isinstance(block, PageBreak) and canvas.getPageNumber() == pages:
            break
        sheet.draw(block)
    while canvas.getPageNumber() < (pages or 1):
        sheet.turn_page()
        sheet.draw(GENERAL_CONDITIONS)
    sheet.finish_page()
    canvas.save()
    return Sample(output.getvalue(), f"{path.replace('/', '-')}-{seed:04}.pdf", path, issued, sheet.printed)


def text_pdf(lines: Sequence[str], **metadata: str) -> bytes:
    """A plain one-page PDF of `lines`, in type small enough to fit. Metadata keys may be in any case."""
    output = io.BytesIO()
    canvas = open_canvas(output, **metadata)
    width, height = A4
    widest = max((canvas.stringWidth(line, "Helvetica", 1) for line in lines), default=0)
    size = min(11, (width - 100) / max(widest, 1), (height - 120) / 1.4 / max(len(lines), 1))
    canvas.setFont("Helvetica", size)
    for index, line in enumerate(lines):
        canvas.drawString(50, height - 60 - index * size * 1.4, line)
    canvas.showPage()
    canvas.save()
    return output.getvalue()


def open_canvas(output: io.BytesIO, /, **metadata: str) -> Canvas:
    # `invariant` fixes the dates and the file's id, which would differ from run to run.
    canvas = Canvas(output, pagesize=A4, invariant=True, lang="pt-BR")
    # Left unset, these would read "anonymous", "untitled" and "unspecified".
    blank = {"author": "", "creator": "", "subject": "", "title": ""}
    for key, value in (blank | metadata).items():
        if key.lower() not in METADATA_KEYS:
            raise ValueError(f"Unknown PDF metadata {key!r}. Choose from: {', '.join(METADATA_KEYS)}.")
        getattr(canvas, f"set{key.capitalize()}")(value)
    return canvas
