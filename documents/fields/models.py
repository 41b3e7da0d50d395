import datetime
from decimal import Decimal

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.models import User
from documents.fields.keys import KeyedRows, NameKey, Rank
from documents.fields.writing import as_written, shares_of
from documents.models import Document
from models_registry.models import TemplateClass

LONGEST_NAME = 60


class Type(models.TextChoices):
    TEXT = "text", _("Text")
    DATE = "date", _("Date")
    MONEY = "money", _("Money")
    NUMBER = "number", _("Number")
    CPF_CNPJ = "cpf_cnpj", _("CPF or CNPJ")
    BOLETO = "boleto", _("Boleto line")
    NFE_KEY = "nfe_key", _("NF-e key")
    PLATE = "plate", _("Licence plate")
    CEP = "cep", _("CEP")


def typed_value(type: str, value: str) -> str | datetime.date | Decimal | None:
    """Turn a value in normal form into a date, a decimal or text. An empty one is None."""
    if not value:
        return None
    if type == Type.DATE:
        return datetime.date.fromisoformat(value)
    return Decimal(value) if type in (Type.MONEY, Type.NUMBER) else value


class Convention(models.TextChoices):
    BR = "br", _("Brazilian: 31/12/2025 and 1.234,56")
    EN = "en", _("English: 12/31/2025 and 1,234.56")


class Origin(models.TextChoices):
    RULE = "rule"
    TAUGHT = "taught"  # Given by a person before any rule had tried.
    CONFIRMED = "confirmed"
    CORRECTED = "corrected"


FLAGS = {
    "missing": _("Not found"),
    "invalid": _("Not a valid value"),
    "ambiguous": _("Can be read in two ways"),
    "conflict": _("Several values fit"),
    "doubtful": _("Not sure enough"),
    "unusual": _("Unlike this field's other values"),
    "proposed": _("Read as in a similar template"),
    "unreadable": _("The page could not be read"),
    "ocr_unavailable": _("Text recognition (OCR) is not installed"),
    "ocr_failed": _("Text recognition (OCR) failed"),
}


class Oversight(models.Model):
    """The settings that say when a person looks at values. Its one row is stored when a default changes."""

    threshold = models.FloatField(default=0.9)  # A value of lower confidence is asked.
    checked_share = models.FloatField(default=0.02)  # Of the documents whose values were all accepted.

    def __str__(self) -> str:
        return str(self.threshold)


def oversight() -> Oversight:
    return Oversight.objects.filter(pk=1).first() or Oversight(pk=1)


def threshold() -> float:
    """The confidence below which a person is asked."""
    return oversight().threshold


class Field(models.Model):
    """A field as one template prints it. Under one top-level template, a name means one field."""

    template_class = models.ForeignKey(TemplateClass, models.CASCADE, related_name="+")
    name = models.CharField(max_length=LONGEST_NAME)
    type = models.CharField(max_length=8, choices=Type)
    convention = models.CharField(max_length=2, choices=Convention, blank=True)
    assumed = models.BooleanField(default=False)  # Nothing has proved the convention yet.
    revision = models.PositiveIntegerField(default=0)  # Grows when its values must be extracted again.
    standing = models.CharField(max_length=16, blank=True)  # A digest of how far its rules are trusted.

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["template_class", "name"], name="one_field_a_name")]

    def __str__(self) -> str:
        return self.name


class Rule(models.Model):
    """Where a value lies relative to the template's wording."""

    field = models.ForeignKey(Field, models.CASCADE, related_name="rules")
    content = models.JSONField()
    source = models.ForeignKey(Document, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return str(self.pk)


class Value(models.Model):
    """One document's value of a field.

    It has its own name and type, since a person's value stays when the document changes its template.
    """

    document = models.ForeignKey(Document, models.CASCADE, related_name="field_values")
    field = models.ForeignKey(Field, models.SET_NULL, null=True, related_name="values")
    revision = models.PositiveIntegerField(default=0)
    name = models.CharField(max_length=LONGEST_NAME)
    type = models.CharField(max_length=8, choices=Type)
    value = models.TextField(blank=True)
    printed = models.TextField(blank=True)
    confidence = models.FloatField(default=0)
    page = models.PositiveIntegerField(null=True)
    box = models.JSONField(null=True)  # Left, top, right and bottom, in points.
    page_size = models.JSONField(null=True)
    flag = models.CharField(max_length=32, blank=True, db_index=True)
    origin = models.CharField(max_length=9, choices=Origin, default=Origin.RULE)
    found = models.BooleanField(default=False)  # By a rule, whatever a person said afterwards.
    # What a flagged value may be, likeliest first: `value`, `printed`, `page`, `box` and `page_size`.
    candidates = models.JSONField(default=list)
    teaches = models.BooleanField(default=True)  # Otherwise a person's answer is for this document only.
    trials = models.JSONField(default=dict)  # How each rule fared on a person's answer, by a digest of both.
    key = NameKey(default="", db_default="")  # The name without case and accents.
    rank = Rank(null=True)  # The value's sort key. None if there is no value.

    objects = KeyedRows["Value"].as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "name"], name="one_value_a_name")]
        indexes = [
            models.Index(fields=["key", "flag", "rank", "document", "type"], name="values_in_order"),
            models.Index(fields=["document", "key", "flag", "rank", "type"], name="values_of_a_document"),
            models.Index(fields=["flag", "document"], name="values_by_flag"),
            models.Index(fields=["document"], name="values_in_doubt", condition=models.Q(flag__gt="")),
        ]

    def __str__(self) -> str:
        return str(self.pk)

    @property
    def by_person(self) -> bool:
        return self.origin != Origin.RULE

    @property
    def problem(self) -> str:
        return str(FLAGS.get(self.flag, self.flag)) if self.flag else ""

    @property
    def typed(self) -> str | datetime.date | Decimal | None:
        return typed_value(self.type, self.value)

    @property
    def shown(self) -> str:
        return as_written(self.type, self.value, printed=self.printed)

    @property
    def shares(self) -> str:
        return shares_of(self.box, self.page_size)


class Lesson(models.Model):
    """A person's answer for one value, with what is needed to teach it later or to take it back."""

    class State(models.TextChoices):
        WEIGHING = "weighing", _("Its effect is being worked out")
        ASKING = "asking", _("Waits for confirmation")
        UNWEIGHED = "unweighed", _("Its effect could not be worked out")
        TAUGHT = "taught", _("Taught to the template")
        ALONE = "alone", _("This document only")
        UNDONE = "undone", _("Undone")

    WAITING = (State.WEIGHING, State.ASKING, State.UNWEIGHED)

    document = models.ForeignKey(Document, models.CASCADE, related_name="field_lessons")
    field = models.ForeignKey(Field, models.CASCADE, related_name="lessons")
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=9, choices=State, default=State.WEIGHING, db_index=True)
    standing = models.BooleanField(default=True)  # Neither undone nor replaced by a later answer.
    endorsed = models.BooleanField(default=False)  # Another person has approved the document since.
    rule = models.JSONField(null=True)
    spelling = models.JSONField(null=True)  # The field's `convention` and `assumed`, if it changes them.
    # The columns of the `value` and of the `field`, if they existed, and the `rules` from this document.
    before = models.JSONField()
    basis = models.JSONField(default=list)  # The field's spelling and rules when its effect was worked out.

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return str(self.pk)

    @property
    def learned(self) -> bool:
        return self.rule is not None
