from typing import NamedTuple, TypedDict

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from documents.fields import models as fields
from documents.fields.models import LONGEST_NAME, Convention, Origin
from documents.models import Document
from models_registry.models import TemplateClass

MOST_TABLES = 20  # Of one template.
MOST_COLUMNS = 40
MOST_ROWS = 20_000
MOST_PAGES = 1_000
LONGEST_CELL = 2_000

UNRECOGNISED = ("ocr_unavailable", "ocr_failed")
CELL_FLAGS = {**fields.FLAGS, "too_long": _("Too long to be read whole")}
FLAGS = {
    **CELL_FLAGS,
    **dict.fromkeys(UNRECOGNISED, _("A scanned page could not be read")),
    "invalid": _("Some cells could not be read"),
    "doubtful": _("A row may be missing or false"),
    "typed": _("Typed, and not yet confirmed"),
}


class Column(TypedDict):
    name: str
    type: str


class Cell(NamedTuple):
    """A cell's value in normal form, its printed text and its flag. A flagged cell has no value."""

    value: str = ""
    printed: str = ""
    flag: str = ""


class Row(TypedDict):
    cells: list[list[str]]  # A `Cell` for each column.
    page: int | None
    box: list[float] | None  # Left, top, right and bottom, in fractions of the page.


class Table(models.Model):
    """A table as one template prints it."""

    template_class = models.ForeignKey(TemplateClass, models.CASCADE, related_name="+")
    name = models.CharField(max_length=LONGEST_NAME)
    columns = models.JSONField()
    convention = models.CharField(max_length=2, choices=Convention, blank=True)
    assumed = models.BooleanField(default=False)  # Nothing has proved the convention yet.
    revision = models.PositiveIntegerField(default=0)  # Grows when its rows must be extracted again.

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["template_class", "name"], name="one_table_a_name")]

    def __str__(self) -> str:
        return self.name


class TableRule(models.Model):
    """Where a table's rows and columns lie relative to the template's wording."""

    table = models.ForeignKey(Table, models.CASCADE, related_name="rules")
    content = models.JSONField()
    source = models.ForeignKey(Document, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return str(self.pk)


class Grid(models.Model):
    """One document's rows of a table.

    It has its own name and columns, since a person's rows stay when the document changes its template.
    """

    document = models.ForeignKey(Document, models.CASCADE, related_name="grids")
    table = models.ForeignKey(Table, models.SET_NULL, null=True, related_name="grids")
    revision = models.PositiveIntegerField(default=0)  # The table's, when the rows were extracted.
    version = models.PositiveIntegerField(default=0)  # Grows with each change, so that a stale edit shows.
    name = models.CharField(max_length=LONGEST_NAME)
    columns = models.JSONField()
    convention = models.CharField(max_length=2, choices=Convention, blank=True)
    flag = models.CharField(max_length=32, blank=True, db_index=True)
    origin = models.CharField(max_length=9, choices=Origin, default=Origin.RULE)
    row_count = models.PositiveIntegerField(default=0)
    rows = models.JSONField(default=list)  # Last, so that SQLite need not read it to reach the others.

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["document", "name"], name="one_grid_a_name")]

    def __str__(self) -> str:
        return str(self.pk)

    @property
    def by_person(self) -> bool:
        return self.origin != Origin.RULE

    @property
    def problem(self) -> str:
        return str(FLAGS.get(self.flag, FLAGS["doubtful"])) if self.flag else ""

    @property
    def mark(self) -> str:
        """Names this version of the rows. The page sends it back, so that a change is noticed."""
        return f"table:{self.pk}:{self.version}"

    @property
    def names(self) -> list[str]:
        return [column["name"] for column in self.columns]

    @property
    def doubtful_rows(self) -> list[int]:
        """The indexes of the rows that have a doubtful cell."""
        return [
            at for at, row in enumerate(self.rows) if any(flag for _value, _printed, flag in row["cells"])
        ]

    def column(self, name: str) -> list[Cell]:
        if name not in self.names:
            return []
        at = self.names.index(name)
        return [Cell(*row["cells"][at]) for row in self.rows]
