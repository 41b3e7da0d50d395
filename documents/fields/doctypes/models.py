from decimal import Decimal
from typing import NamedTuple

from django.db import models
from django.utils.formats import number_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext_lazy

from core.text import fold
from documents.fields.models import LONGEST_NAME, Type
from documents.models import Document
from models_registry.models import TemplateClass

LONGEST_TYPE_NAME = 100
TABLE = "table"  # The `type` of a member that is not a field.
NUMERIC = (Type.MONEY, Type.NUMBER)


class Identity(NamedTuple):
    """What makes fields, or tables, of several templates the same one."""

    key: str  # The folded name.
    type: str

    @property
    def slot(self) -> tuple[str, bool]:
        """The name, and whether it is a table's. A template has at most one part in each slot."""
        return self.key, self.type == TABLE


class Role(models.TextChoices):
    """What a field means to the business, whatever each insurer calls it."""

    CUSTOMER = "customer", gettext_lazy("Customer")
    TAXPAYER = "taxpayer", gettext_lazy("Customer's CPF or CNPJ")
    NUMBER = "number", pgettext_lazy("of a policy", "Number")
    START = "start", pgettext_lazy("of a policy", "Start date")
    END = "end", pgettext_lazy("of a policy", "End date")
    TOTAL = "total", pgettext_lazy("of a policy", "Total")


ROLE_TYPES = {
    Role.CUSTOMER: (Type.TEXT,),
    Role.TAXPAYER: (Type.CPF_CNPJ,),
    Role.NUMBER: (Type.TEXT, Type.NUMBER),
    Role.START: (Type.DATE,),
    Role.END: (Type.DATE,),
    Role.TOTAL: NUMERIC,
}
NO_ROLE = "none"  # A person has said that the field plays none.


class DocumentType(models.Model):
    """A kind of document, whoever issues it."""

    name = models.CharField(max_length=LONGEST_TYPE_NAME)
    key = models.TextField(unique=True)  # The name's slug.
    kept = models.BooleanField(default=False)  # A person made or named it, so it stays when it is empty.

    class Meta:
        ordering = ["key"]

    def __str__(self) -> str:
        return self.name


class Member(models.Model):
    """A field or a table of a document type. Insurers may have namesakes of different types."""

    document_type = models.ForeignKey(DocumentType, models.CASCADE, related_name="members")
    name = models.CharField(max_length=LONGEST_NAME)
    type = models.CharField(max_length=8, choices=[*Type.choices, (TABLE, gettext_lazy("Table"))])
    columns = models.JSONField(default=list)
    required = models.BooleanField(default=True)
    kept = models.BooleanField(default=False)  # A person set it, so it stays when no template has taught it.
    removed = models.BooleanField(default=False)  # The templates that taught it must not bring it back.
    role = models.CharField(max_length=8, blank=True)  # A `Role` or `NO_ROLE`. While blank, it is guessed.

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["document_type", "name", "type"], name="one_member")]

    def __str__(self) -> str:
        return self.name

    @property
    def identity(self) -> Identity:
        return Identity(fold(self.name), self.type)


class Typing(models.Model):
    """A template's document type."""

    template_class = models.OneToOneField(TemplateClass, models.CASCADE, related_name="+")
    document_type = models.ForeignKey(DocumentType, models.CASCADE, null=True, related_name="typings")
    chosen = models.BooleanField(default=False)  # By a person, and for the templates below it too.
    path = models.CharField(max_length=700, blank=True)  # The template's path when its type was settled.
    equipped = models.BooleanField(default=False)  # It has documents, and is lent what it lacks.

    def __str__(self) -> str:
        return self.path


class Holding(models.Model):
    """Whether a template has taught a field or table, was lent it, or has given it up."""

    class State(models.TextChoices):
        OWN = "own"
        LENT = "lent"
        GIVEN_UP = "given_up"

    template_class = models.ForeignKey(TemplateClass, models.CASCADE, related_name="+")
    key = models.TextField()
    type = models.CharField(max_length=8)
    state = models.CharField(max_length=8, choices=State)
    lenders = models.JSONField(default=list)  # The siblings' parts by whose rules it was last read.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["template_class", "key", "type"], name="one_holding")]

    def __str__(self) -> str:
        return self.key

    @property
    def identity(self) -> Identity:
        return Identity(self.key, self.type)


class Check(models.Model):
    """A sum, of a table's column or of fields, that must equal the field `total`."""

    document_type = models.ForeignKey(DocumentType, models.CASCADE, related_name="checks")
    total = models.CharField(max_length=LONGEST_NAME)
    table = models.CharField(max_length=LONGEST_NAME, blank=True)
    column = models.CharField(max_length=LONGEST_NAME, blank=True)
    add = models.JSONField(default=list)
    subtract = models.JSONField(default=list)
    tolerance = models.DecimalField(max_digits=6, decimal_places=2)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.parts} = {self.total}"

    @property
    def parts(self) -> str:
        rows = _("sum of %(column)s in %(table)s") % {"column": self.column, "table": self.table}
        return " − ".join([" + ".join([rows, *self.add] if self.table else self.add), *self.subtract])

    def uses(self, member: Member) -> bool:
        names = [self.table] if member.type == TABLE else [self.total, *self.add, *self.subtract]
        return member.type in (TABLE, *NUMERIC) and fold(member.name) in map(fold, names)


class Result(models.Model):
    """How a check came out in one document."""

    class Status(models.TextChoices):
        PASSED = "passed", gettext_lazy("Adds up")
        FAILED = "failed", gettext_lazy("Does not add up")
        ACCEPTED = "accepted", gettext_lazy("Difference accepted")
        UNKNOWN = "unknown", pgettext_lazy("a sum", "Not checked")

    document = models.ForeignKey(Document, models.CASCADE, related_name="check_results")
    formula = models.ForeignKey(Check, models.CASCADE, related_name="results")
    status = models.CharField(max_length=8, choices=Status, db_index=True)
    # Decimals as text, which every database keeps exactly.
    sum = models.TextField(blank=True)
    total = models.TextField(blank=True)
    difference = models.TextField(blank=True)
    figures = models.CharField(max_length=64, blank=True)  # A digest of every operand.
    accepted = models.CharField(max_length=64, blank=True)  # The figures that a person approved.

    class Meta:
        ordering = ["formula_id"]
        constraints = [models.UniqueConstraint(fields=["document", "formula"], name="one_result_a_check")]

    def __str__(self) -> str:
        return str(self.pk)

    @property
    def mark(self) -> str:
        """What a page sends back, so that an approval covers only the figures that it showed."""
        return f"check-{self.formula_id}-{self.figures[:16]}"

    @property
    def shown(self) -> dict[str, str]:
        amounts = {"sum": self.sum, "total": self.total, "difference": self.difference.lstrip("-")}
        return {
            name: number_format(Decimal(text), force_grouping=True) for name, text in amounts.items() if text
        }
