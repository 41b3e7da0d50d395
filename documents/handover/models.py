import uuid
from typing import TypedDict

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from core.models import User
from documents.fields.doctypes.models import DocumentType
from documents.fields.models import LONGEST_NAME
from documents.models import Document

LONGEST_TITLE = 100


class State(models.TextChoices):
    READY = "ready", pgettext_lazy("a document", "Ready")
    READING = "reading", _("Being read")  # Only a worker is needed.
    WAITING = "waiting", _("Not ready")
    DUPLICATE = "duplicate", _("Likely duplicate")
    COPY = "copy", pgettext_lazy("a document", "Copy")
    ASIDE = "aside", _("Not for export")


class Standing(models.Model):
    """How a document stood when it was last assessed. It serves lists and counts; an export assesses anew."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="standing")
    state = models.CharField(max_length=9, choices=State, db_index=True)
    disputed = models.BooleanField(default=False)
    type_id = models.BigIntegerField(null=True)
    marks = models.JSONField(default=dict)  # A digest of each thing that can be exported, by its source.

    key = models.CharField(max_length=32, blank=True)  # Shared by likely duplicates...
    place = models.PositiveIntegerField(default=0)  # ...of which the lowest came first.
    # No constraint: checking it would wait for that document's lock.
    original = models.ForeignKey(
        Document, models.DO_NOTHING, null=True, related_name="+", db_constraint=False
    )

    # What the feed has told.
    result = models.CharField(max_length=40, blank=True)
    unit = models.CharField(max_length=200, blank=True)
    binned = models.BooleanField(default=False)
    announced = models.CharField(max_length=32, blank=True)  # A digest of the values that were ready.

    class Meta:
        indexes = [
            models.Index(fields=["key", "place"]),
            models.Index(fields=["document"], name="in_dispute", condition=models.Q(disputed=True)),
        ]

    def __str__(self) -> str:
        return f"{self.pk} {self.state}"


class Key(models.Model):
    """The fields that a person chose to tell a type's documents apart."""

    document_type = models.OneToOneField(DocumentType, models.CASCADE, primary_key=True, related_name="+")
    names = models.JSONField()  # Folded.

    def __str__(self) -> str:
        return str(self.pk)


class Verdict(models.Model):
    """A person's answer to whether a document is a copy of another."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    other = models.ForeignKey(Document, models.CASCADE, null=True, related_name="+")  # None once disposed of.
    is_copy = models.BooleanField()

    def __str__(self) -> str:
        return str(self.pk)


class Column(TypedDict):
    source: str
    title: str


class Profile(models.Model):
    """What an export holds, and how it is written."""

    class Format(models.TextChoices):
        XLSX = "xlsx", _("Excel workbook (XLSX)")
        CSV = "csv", _("Text (CSV)")

    class Separator(models.TextChoices):
        SEMICOLON = ";", _("Semicolon")
        COMMA = ",", _("Comma")
        TAB = "\t", pgettext_lazy("a separator", "Tab")
        BAR = "|", _("Vertical bar")

    class Encoding(models.TextChoices):
        EXCEL = "utf-8-sig", _("UTF-8 for Excel")
        UTF8 = "utf-8", _("UTF-8 with no byte-order mark")
        WINDOWS = "windows-1252", _("Windows (ANSI)")

    DATES = {"dd/mm/yyyy": "31/12/2025", "yyyy-mm-dd": "2025-12-31", "mm/dd/yyyy": "12/31/2025"}
    DATES |= {"ddmmyyyy": "31122025", "yyyymmdd": "20251231"}

    name = models.CharField(_("name"), max_length=LONGEST_TITLE, unique=True)
    every_type = models.BooleanField(default=True)
    document_type = models.ForeignKey(DocumentType, models.SET_NULL, null=True, related_name="+")
    table = models.CharField(max_length=LONGEST_NAME, blank=True)  # Each of its rows is a row of the file.
    columns: "models.JSONField[list[Column], list[Column]]" = models.JSONField(default=list)
    grows = models.BooleanField(_("Add fields that are taught later as new columns"), default=True)
    offered = models.JSONField(default=list)  # The fields that there were when its columns were last set.

    format = models.CharField(_("file"), max_length=4, choices=Format, default=Format.XLSX)
    dates = models.CharField(_("dates"), max_length=10, choices=DATES, default="dd/mm/yyyy")
    separator = models.CharField(_("separator"), max_length=1, choices=Separator, default=Separator.SEMICOLON)
    decimal = models.CharField(
        _("decimals"), max_length=1, choices={",": "1234,56", ".": "1234.56"}, default=","
    )
    encoding = models.CharField(_("encoding"), max_length=12, choices=Encoding, default=Encoding.EXCEL)
    quoted = models.BooleanField(_("Put every cell in quotes"), default=True)
    punctuated = models.BooleanField(_("Write CPF, CNPJ and CEP with their punctuation"), default=True)

    language = models.CharField(max_length=10)  # Of "new" and "corrected", whoever exports.

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def covers(self, type_id: int | None) -> bool:
        return self.every_type or (type_id is not None and type_id == self.document_type_id)


class Entry(models.Model):
    """Where a document stands with one profile."""

    class Stage(models.TextChoices):
        NEW = "new", pgettext_lazy("an exported row", "new")
        CORRECTED = "corrected", pgettext_lazy("an exported row", "corrected")
        SENT = "sent"
        WITHDRAWN = "withdrawn"
        NOTED = "noted"  # Withdrawn, and a person has dealt with that.

    DUE = (Stage.NEW, Stage.CORRECTED)

    profile = models.ForeignKey(Profile, models.CASCADE, related_name="entries", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="+", db_index=False)
    stage = models.CharField(max_length=9, choices=Stage)
    marks = models.JSONField(default=dict)  # The document's, as the other system has it.
    exported_at = models.DateTimeField(null=True)  # None also where the profile began after it.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "profile"], name="one_entry_a_profile")]
        indexes = [models.Index(fields=["stage", "profile", "document"])]

    def __str__(self) -> str:
        return str(self.pk)


class Export(models.Model):
    """One export. It keeps its layout, so that it can be downloaded again whatever becomes of its profile."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    profile = models.ForeignKey(Profile, models.SET_NULL, null=True, related_name="exports")
    name = models.CharField(max_length=LONGEST_TITLE)
    header = models.JSONField()
    format = models.CharField(max_length=4)
    style = models.JSONField()
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    fetched = models.BooleanField(default=False)

    def __str__(self) -> str:
        return str(self.pk)


class Handed(models.Model):
    """A document's rows in an export."""

    export = models.ForeignKey(Export, models.CASCADE, related_name="handed")
    document = models.ForeignKey(Document, models.CASCADE, related_name="handed")
    corrected = models.BooleanField()
    rows = models.JSONField()  # Each cell is its type and its value in normal form.

    def __str__(self) -> str:
        return str(self.pk)


class Change(models.Model):
    """An item of the feed. It gets its number only after it has been committed."""

    class Kind(models.TextChoices):
        CLASSIFIED = "classified"
        VALUES = "values_changed"
        READY = "ready"
        NOT_READY = "no_longer_ready"
        MOVED = "moved"
        BINNED = "binned"
        RESTORED = "restored"
        ERASED = "erased"

    number = models.BigIntegerField(null=True, db_index=True)
    kind = models.CharField(max_length=16, choices=Kind)
    document_id = models.UUIDField(db_index=True)
    unit_id = models.BigIntegerField(null=True)  # The unit that the document has left, or was erased from.
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return str(self.pk)


class Feed(models.Model):
    """The one row that says which numbers the feed still has."""

    dropped = models.BigIntegerField(default=0)
    last = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.dropped}-{self.last}"
