"""Seeded Brazilian tables of coverages, instalments and commissions, with their true rows."""

import datetime
import random
from collections import namedtuple
from dataclasses import dataclass, fields

from reportlab.lib.utils import simpleSplit
from reportlab.pdfbase.pdfmetrics import stringWidth

from documents.fields.extraction.tables import Column

Word = namedtuple("Word", "text left top right bottom size")
Page = namedtuple("Page", "width height words")
Document = namedtuple("Document", "pages printed values")
Spec = namedtuple("Spec", "name type heading source")

COVERAGES = [
    "Colisão, incêndio e roubo",
    "Danos materiais a terceiros",
    "Danos corporais",
    "Danos morais",
    "Vidros",
    "Perda total",
    "Assistência 24 horas",
    "Carro reserva por 15 dias",
    "Acidentes pessoais de passageiros com morte ou invalidez",
    "Vendaval, furacão, ciclone, tornado, granizo e queda de aeronaves",
    "Danos elétricos",
    "Transporte de bagagem",
    "Responsabilidade civil familiar",
    "Invalidez permanente total ou parcial por acidente",
    "Perda de aluguel",
]
GIVEN = ["Ana", "João Pedro", "Maria Aparecida", "Luís", "Beatriz", "Sebastião", "Transportes", "Comercial"]
FAMILY = [
    "Lima",
    "da Silva Nogueira",
    "Albuquerque de Vasconcelos Filho",
    "Reis",
    "dos Santos",
    "Horizonte Ltda",
]
PROSE = (
    "O pagamento do prêmio de R$ 1.200,00 até 10/03/2026 é condição para a cobertura, conforme as condições "
    "gerais. O registro deste plano não implica incentivo ou recomendação à sua comercialização. Em caso de "
    "atraso incidem juros de 1,00% ao mês e multa de 2,00% sobre o valor da parcela."
)
KINDS = {
    "coverages": [
        Spec("code", "text", "Código", "code"),
        Spec("coverage", "text", "Cobertura contratada", "coverage"),
        Spec("limit", "money", "Limite máximo de indenização", "large"),
        Spec("deductible", "money", "Franquia", "optional"),
        Spec("premium", "money", "Prêmio líquido", "amount"),
    ],
    "instalments": [
        Spec("number", "text", "Parcela", "count"),
        Spec("due", "date", "Data de vencimento", "date"),
        Spec("way", "text", "Forma de pagamento", "way"),
        Spec("interest", "money", "Juros", "optional"),
        Spec("amount", "money", "Valor", "amount"),
    ],
    "commissions": [
        Spec("policy", "text", "Apólice", "policy"),
        Spec("insured", "text", "Nome do segurado", "name"),
        Spec("date", "date", "Data", "date"),
        Spec("premium", "money", "Prêmio", "amount"),
        Spec("rate", "number", "% Com.", "rate"),
        Spec("commission", "money", "Valor da comissão", "signed"),
    ],
}
_DISPENSABLE = {"code", "deductible", "limit", "way", "interest", "rate", "date"}
_INSERTED = Spec("", "money", "Desconto", "amount")
_WRAPPING = ("coverage", "name")
_LEFT, _TOP, _BOTTOM = 40, 60, 780


@dataclass(frozen=True, repr=False)
class Template:
    seed: int
    kind: str
    specs: list
    columns: list  # The ones asked for, in the order in which they are typed.
    font: str
    size: float
    padding: float  # Between rows, beyond the leading.
    gutter: float
    valign: str
    headings: str  # Their alignment, or "none".
    amounts: str
    currency: str
    wraps: bool
    fitted: bool  # Columns are as wide as each document's content.
    drifts: bool
    inserts: bool
    repeats: bool
    sections: bool
    subtotals: bool
    total: str
    carries: bool
    blocks: int
    tiered: bool
    capitals: bool
    jitter: float
    neighbour: bool
    slack: float  # By which columns are wider than their content.

    def __repr__(self):
        shown = ((field.name, getattr(self, field.name)) for field in fields(self)[4:])
        traits = [name if value is True else f"{name}={value}" for name, value in shown if value]
        return " ".join([*(spec.name for spec in self.specs), *traits])


def make_template(seed):
    rng = random.Random(seed)
    kind = rng.choice(list(KINDS))
    specs = [spec for spec in KINDS[kind] if spec.name not in _DISPENSABLE or rng.random() < 0.65]
    blocks = rng.choice((1, 2, 3)) if kind == "instalments" and len(specs) == 3 else 1
    tiered = kind == "commissions" and rng.random() < 0.25
    asked = [spec for spec in specs if spec.name not in _DISPENSABLE or rng.random() < 0.8]
    columns = [Column(spec.name, spec.type) for spec in asked] + [Column("paid", "date")] * tiered
    if rng.random() < 0.3:
        rng.shuffle(columns)
    headings = rng.choice(("as cells",) * 5 + ("centre", "centre", "left", "left", "none"))
    headings = "left" if headings == "none" and (len(specs) < 3 or blocks > 1) else headings
    flowing, sections = headings != "none", blocks == 1 and rng.random() < 0.3
    padding = rng.choice((0, 2, 4, 6, 9))
    return Template(
        seed=seed,
        kind=kind,
        specs=specs,
        columns=columns,
        font=rng.choice(("Helvetica", "Helvetica", "Times-Roman", "Courier")),
        size=rng.choice((7, 8, 9)),
        padding=padding,
        gutter=rng.choice((5, 8, 12, 24)),
        valign=rng.choice(("top", "top", "middle", "bottom")) if padding and not tiered else "top",
        headings=headings,
        amounts=rng.choice(("right", "right", "right", "left", "centre")),
        currency=rng.choice(("", "R$ ")),
        wraps=rng.random() < 0.6,
        fitted=flowing and rng.random() < 0.4,
        drifts=rng.random() < 0.3,
        inserts=flowing and blocks == 1 and rng.random() < 0.25,
        repeats=rng.random() < 0.6,
        sections=sections,
        subtotals=sections and rng.random() < 0.6,
        total=rng.choice(("", "Total", "Total geral", "Prêmio líquido total", "Soma")),
        carries=blocks == 1 and rng.random() < 0.25,
        blocks=blocks,
        tiered=tiered,
        capitals=rng.random() < 0.25,
        jitter=rng.choice((0, 0, 0, 0.6)),
        neighbour=rng.random() < 0.6,
        slack=rng.choice((0, 0, 20, 45)),
    )


def make_document(template, number):
    """Document 0 is fit to teach: it has the template's own columns, and its first row fills them all."""
    rng = random.Random(f"{template.seed}/{number}")
    specs = list(template.specs)
    if template.inserts and number % 2:
        specs.insert(rng.randrange(1, len(specs)), _INSERTED)
    count = rng.choice((3, 6, 12, 70) if number == 0 else (1, 2, 5, 9, 20, 70))
    rows = [
        {spec.name: _cell(template, spec.source, at, rng, at == number == 0) for spec in specs}
        | {"paid": _cell(template, "date", at, rng, True)}
        for at in range(count)
    ]
    sheet = _Sheet(template, specs, rows, rng)
    sheet.draw()
    printed = [[row[column.name][0] for column in template.columns] for row in rows]
    values = [{column.name: row[column.name][1] for column in template.columns} for row in rows]
    return Document(dict(enumerate(sheet.pages, 1)), printed, values)


def _money(template, cents):
    digits = f"{abs(cents) / 100:,.2f}".translate(str.maketrans(",.", ".,"))
    return f"{'-' * (cents < 0)}{template.currency}{digits}", f"{cents / 100:.2f}"


def _cell(template, source, at, rng, filled):
    """As printed, and in its normal form."""
    match source:
        case "optional" if not filled and rng.random() < 0.5:
            return "-" * (template.seed % 2), None
        case "amount" | "optional" | "signed":
            sign = -1 if source == "signed" and rng.random() < 0.1 else 1
            return _money(template, sign * rng.randrange(100, 10 ** rng.randrange(4, 7)))
        case "large":
            return _money(template, rng.randrange(1, 2000) * 100_000)
        case "rate":
            rate = rng.choice((5, 10, 12.5, 20))
            return f"{rate:.2f}".replace(".", ","), f"{rate:.2f}"
        case "date":
            day = datetime.date(2026, 1, 1) + datetime.timedelta(rng.randrange(700))
            return f"{day:%d/%m/%Y}", day.isoformat()
    text = {
        "code": f"{rng.randrange(1000):03}",
        "count": (f"{at + 1}", f"{at + 1:02}/72", f"{at + 1}ª")[template.seed % 3],
        "policy": f"{rng.randrange(100):02}.{rng.randrange(10**6):06}-{rng.randrange(10)}",
        "coverage": rng.choice(COVERAGES),
        "name": f"{rng.choice(GIVEN)} {rng.choice(FAMILY)}",
        "way": rng.choice(("Boleto", "Débito em conta", "Cartão de crédito")),
    }[source]
    return (text.upper(),) * 2 if template.capitals else (text, text)


class _Sheet:
    def __init__(self, template, specs, rows, rng):
        self.template, self.specs, self.rows, self.rng = template, specs, rows, rng
        self.pages, self.y, self.leading = [], 0, 1.2 * template.size
        self.left = _LEFT + (rng.uniform(-15, 25) if template.drifts and template.headings != "none" else 0)
        self.widths = [self._width(spec) + template.slack for spec in specs]
        self.span = sum(self.widths) + template.gutter * len(specs) + 20

    def _measure(self, text):
        return stringWidth(text, self.template.font, self.template.size)

    def _width(self, spec):
        template = self.template
        if spec.source in _WRAPPING and template.wraps:
            return self._measure("n" * 24)
        same = random.Random(1)
        cells = [row[spec.name] for row in self.rows] if template.fitted else []
        cells = cells or [_cell(template, spec.source, at, same, True) for at in range(400)]
        heading = spec.heading.upper() if template.capitals else spec.heading
        heading = heading.split() if template.wraps else [heading]
        return max(map(self._measure, [*(cell[0] for cell in cells), *heading]))

    def write(self, x, y, text):
        size, jitter = self.template.size, self.template.jitter
        for word in text.split():
            width = self._measure(word)
            left, right, down = (self.rng.uniform(-jitter, jitter) for _ in range(3))
            self.pages[-1].words.append(
                Word(word, x + left, y + down, x + width + right, y + size + down, size * (1 + left / 5))
            )
            x += width + self._measure(" ")

    def line(self, text, before=0):
        self.y += before
        self.write(self.left, self.y, text)
        self.y += self.leading + self.template.padding

    def row(self, texts, block=0, heading=False):
        """Draws a row at the present height, and returns its own."""
        template, x = self.template, self.left + block * self.span
        wrapped = [
            simpleSplit(text, template.font, template.size, width + 0.1) if " " in text else [text]
            for text, width in zip(texts, self.widths, strict=True)
        ]
        tall = max(map(len, wrapped))
        for spec, width, lines in zip(self.specs, self.widths, wrapped, strict=True):
            align = template.amounts if spec.type in ("money", "number") else "left"
            align = template.headings if heading and template.headings != "as cells" else align
            down = {"top": 0, "middle": 0.5, "bottom": 1}[template.valign] * (tall - len(lines))
            for at, text in enumerate(lines):
                slack = {"left": 0, "centre": 0.5, "right": 1}[align] * (width - self._measure(text))
                self.write(x + slack, self.y + (down + at) * self.leading, text)
            x += width + template.gutter
        return tall * self.leading + template.padding

    def sum_up(self, label, rows):
        if self.y > _BOTTOM + 10:
            self.turn()
        cents = sum(round(float(row[self.specs[-1].name][1]) * 100) for row in rows)
        self.write(
            self.left, self.y, label if self._measure(label) < sum(self.widths[:-1]) else label.split()[0]
        )
        self.y += self.row([""] * (len(self.specs) - 1) + [_money(self.template, cents)[0].replace(" ", "")])

    def turn(self):
        self.pages.append(Page(1200, 842, []))
        self.write(_LEFT, 25, "Seguradora Horizonte S.A.")
        self.write(330, 25, "Emitido em 05/01/2026")
        self.write(_LEFT, 815, "Ouvidoria 0800 123 4567")
        self.write(330, 815, f"Página {len(self.pages)}")
        self.y = _TOP

    def head(self):
        if self.template.headings != "none":
            texts = [spec.heading.upper() if self.template.capitals else spec.heading for spec in self.specs]
            self.y += max(self.row(texts, block, heading=True) for block in range(self.template.blocks))

    def draw(self):
        template = self.template
        self.turn()
        self.line(f"Segurado: {self.rng.choice(GIVEN)} {self.rng.choice(FAMILY)}")
        self.line(f"Vigência: 01/02/2026 a 01/02/2027      Proposta: {self.rng.randrange(10**6)}")
        self.prose()
        self.line("Demonstrativo", before=self.rng.randrange(8, 60))
        self.head()
        self.blocks() if template.blocks > 1 else self.body()
        if template.total:
            self.sum_up(template.total, self.rows)
            if template.kind == "coverages":
                self.sum_up("IOF", self.rows[:1])
        if self.y > 640:
            self.turn()
        if template.neighbour:
            self.line("Outras informações", before=14)
            for texts in (
                ("Serviço", "Prazo", "Custo"),
                ("Guincho", "30", "120,00"),
                ("Chaveiro", "15", "80,00"),
            ):
                for at, text in enumerate(texts):
                    self.write(self.left + at * (self.span - 70) / 2, self.y, text)
                self.y += self.leading + template.padding
        self.prose()

    def prose(self):
        self.y += 10
        for text in simpleSplit(PROSE, self.template.font, self.template.size, 480):
            self.write(self.left, self.y, text)
            self.y += self.leading

    def blocks(self):
        depth = -(-len(self.rows) // self.template.blocks)
        for at in range(depth):
            if self.y > _BOTTOM:
                self.turn()
                self.head()
            rows = enumerate(self.rows[at::depth])
            self.y += max(self.row([row[spec.name][0] for spec in self.specs], block) for block, row in rows)

    def body(self):
        template, start = self.template, 0
        for at, row in enumerate(self.rows):
            if self.y > _BOTTOM - 40:
                if template.carries:
                    self.sum_up("A transportar", self.rows[:at])
                self.turn()
                if template.repeats:
                    self.head()
                if template.carries:
                    self.sum_up("Transporte", self.rows[:at])
            if template.sections and at % 4 == 0:
                if at and template.subtotals:
                    self.sum_up("Subtotal", self.rows[start:at])
                start, title = at, self.rng.choice(("Ramo automóvel", "Grupo básico", "Adicionais"))
                self.line(title.upper(), before=0 if template.padding else 4)
            self.y += self.row([row[spec.name][0] for spec in self.specs])
            if template.tiered:
                self.y -= template.padding
                self.write(self.left + self.widths[0] + template.gutter, self.y, f"Pago em: {row['paid'][0]}")
                self.y += self.leading + template.padding
