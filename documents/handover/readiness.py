"""What keeps documents from being ready, worked out from what is stored now. It changes nothing."""

import uuid
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from core.models import Job
from documents.bundles.jobs import CHECK_BUNDLE
from documents.disputes.models import Conflict, Party
from documents.disputes.standing import open_conflicts, standing_parties
from documents.fields.desk.oversight import REREAD
from documents.fields.desk.screen import label_of
from documents.fields.doctypes.following import EQUIP, REVISIT
from documents.fields.doctypes.models import Typing
from documents.fields.doctypes.results import failures
from documents.fields.models import Field, Value
from documents.fields.tables.jobs import is_current
from documents.fields.tables.models import Grid, Table
from documents.handover.models import Standing, State
from documents.jobs import RESCORE
from documents.models import CLASSIFIED, Document, Status
from models_registry.models import TemplateClass

Row = TypeVar("Row")

REASONS = {
    "binned": (State.ASIDE, _("It is in the bin.")),
    "split": (State.ASIDE, _("It was split, and its parts are exported in its place.")),
    "retention_only": (State.ASIDE, _("It is kept for retention only.")),
    "copy": (State.COPY, _("A person said that it is a copy, so it is not exported.")),
    "duplicate": (State.DUPLICATE, _("Another document has the same issuer, type and key values.")),
    "unreadable": (State.WAITING, _("Its file could not be read.")),
    "template": (State.WAITING, _("Its template waits for a person.")),
    "disputed": (State.WAITING, _("Its template is in dispute.")),
    "bundle": (State.WAITING, _("It seems to hold several documents.")),
    "no_fields": (State.WAITING, _("Its template has no fields yet, so there is nothing to export.")),
    "values": (State.WAITING, _("Values that wait for a person: %(names)s.")),
    "tables": (State.WAITING, _("Tables that wait for a person: %(names)s.")),
    "checks": (State.WAITING, _("Sums that do not add up: %(names)s.")),
    "queued": (State.READING, _("It has not been read yet.")),
    "bundle_check": (State.READING, _("It is being checked for several documents in one file.")),
    "extracting": (State.READING, _("Values that are being read: %(names)s.")),
    "rechecking": (State.READING, _("It is being checked again, after a change to its template or type.")),
}
"""In order: the first that applies gives the document its state."""

_UNSETTLED = {
    Status.RETENTION_ONLY.value: "retention_only",
    Status.QUEUED.value: "queued",
    Status.UNREADABLE.value: "unreadable",
}


class Reason(NamedTuple):
    code: str
    names: Sequence[str]

    @property
    def message(self) -> str:
        return str(REASONS[self.code][1]) % {"names": ", ".join(map(label_of, self.names))}


@dataclass
class Finding:
    """One document's assessment: its values, and the obstacles that keep it from being ready."""

    document: Document
    stored: Standing
    type_id: int | None = None
    issuer_id: int | None = None
    values: list[Value] = field(default_factory=list)
    disputed: bool = False
    obstacles: dict[str, list[str]] = field(default_factory=dict)
    # These are for `assessing` to fill in.
    key: str = ""
    place: int = 0
    originals: list[uuid.UUID] = field(default_factory=list)  # What it may be a copy of, the first first.
    answered: bool = False

    @property
    def reasons(self) -> list[Reason]:
        return [Reason(code, self.obstacles[code]) for code in REASONS if code in self.obstacles]

    @property
    def state(self) -> State:
        return next((REASONS[reason.code][0] for reason in self.reasons), State.READY)


def disputed_parties() -> QuerySet[Party]:
    """The two sides of each open conflict, without the bystanders, which no answer moves."""
    if not Conflict.objects.filter(answer="").exists():  # The full query takes long to build.
        return Party.objects.none()
    return standing_parties().filter(conflict__in=open_conflicts()).exclude(role=Party.Role.BYSTANDER)


def examine(documents: Sequence[Document], stored: dict[uuid.UUID, Standing]) -> list[Finding]:
    """Find every obstacle but a duplicate, in a fixed number of queries."""
    findings = [Finding(one, stored.get(one.pk) or Standing(document_id=one.pk)) for one in documents]
    for finding in findings:
        document = finding.document
        if document.binned_at:
            finding.obstacles["binned"] = []
        elif document.retention_only and document.bundle_starts:
            finding.obstacles["split"] = []
        elif document.status not in CLASSIFIED or not document.template_class_id:
            finding.obstacles[_UNSETTLED.get(document.status, "template")] = []
    if classified := [one for one in findings if one.document.status in CLASSIFIED]:
        facts = _Facts([one.document for one in classified])
        for finding in classified:
            facts.apply(finding)
    return findings


def _grouped(rows: Iterable[Row], column: str) -> dict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[getattr(row, column)].append(row)
    return groups


class _Facts:
    """Loads all that bears on the readiness of some classified documents.

    Jobs are read first, so one that ends meanwhile is seen either as pending or by its outcome.
    """

    def __init__(self, documents: Sequence[Document]) -> None:
        ids, classes = [one.pk for one in documents], {one.template_class_id for one in documents}
        pending = Job.objects.filter(
            Q(kind__in=[REVISIT.name, REREAD.name, RESCORE.name])
            | Q(kind=EQUIP.name, subject__in=map(str, classes))
            | Q(kind=CHECK_BUNDLE.name, subject__in=map(str, ids))
        )
        self.jobs = _grouped(pending.exclude(state=Job.State.FAILED).only("kind", "subject"), "kind")
        self.unchecked = {job.subject for job in self.jobs[CHECK_BUNDLE.name]}
        self.revisits: dict[str, list[str]] = defaultdict(list)  # Where each template's job has got to.
        for job in [*self.jobs[REVISIT.name], *self.jobs[EQUIP.name]]:
            template, _colon, after = job.subject.partition(":")
            self.revisits[template].append(after)

        self.values = _grouped(
            Value.objects.filter(document__in=ids).defer("candidates", "trials"), "document_id"
        )
        self.grids = _grouped(Grid.objects.filter(document__in=ids).defer("rows"), "document_id")
        self.failed = _grouped(failures().filter(document__in=ids).select_related("formula"), "document_id")
        self.fields = _grouped(Field.objects.filter(template_class__in=classes), "template_class_id")
        self.tables = _grouped(Table.objects.filter(template_class__in=classes), "template_class_id")
        typings = Typing.objects.filter(template_class__in=classes)
        self.types = dict(typings.values_list("template_class", "document_type"))
        self.disputed = set(disputed_parties().filter(document__in=ids).values_list("document", flat=True))
        tops = {_top(one) for one in documents}
        self.issuers = dict(TemplateClass.objects.filter(path__in=tops).values_list("path", "pk"))

    def apply(self, finding: Finding) -> None:
        document, template = finding.document, finding.document.template_class_id or 0
        finding.type_id, finding.issuer_id = self.types.get(template), self.issuers.get(_top(document))
        finding.values, finding.disputed = self.values[document.pk], document.pk in self.disputed
        if finding.obstacles:
            return
        outdated, rechecking = self._outdated(document), self._is_rechecked(document)
        # What is about to be replaced is not yet a person's work.
        values = [row.name for row in finding.values if row.flag and row.name not in outdated]
        tables = [row.name for row in self.grids[document.pk] if row.flag and row.name not in outdated]
        named = {"extracting": outdated, "values": values, "tables": tables}
        named["checks"] = [] if outdated else [row.formula.total for row in self.failed[document.pk]]
        plain = {
            "disputed": finding.disputed,
            "bundle": len(document.bundle_starts or ()) > 1,
            "bundle_check": document.bundle_starts is None and str(document.pk) in self.unchecked,
            "no_fields": not (self.fields[template] or self.tables[template] or rechecking),
            "rechecking": rechecking,
        }
        finding.obstacles = {code: names for code, names in named.items() if names}
        finding.obstacles |= {code: [] for code, applies in plain.items() if applies}

    def _outdated(self, document: Document) -> list[str]:
        """The fields and tables that are yet to be extracted, or to be dropped."""
        values = {row.name: row for row in self.values[document.pk]}
        grids = {row.name: row for row in self.grids[document.pk]}
        names = []
        for one in self.fields[document.template_class_id]:
            row = values.pop(one.name, None)
            if not row or not (row.by_person or (row.field_id, row.revision) == (one.pk, one.revision)):
                names.append(one.name)
        for table in self.tables[document.template_class_id]:
            if not (grid := grids.pop(table.name, None)) or not is_current(table, grid):
                names.append(table.name)
        strays: list[Value | Grid] = [*values.values(), *grids.values()]
        return names + [stray.name for stray in strays if not stray.by_person]

    def _is_rechecked(self, document: Document) -> bool:
        """Whether a job that will change what is asked of the document has yet to reach it."""
        read = [row.field_id or 0 for row in self.values[document.pk] if not row.by_person]
        doubted = document.status == Status.ACCEPTED and document.base_revision == 0
        return (
            any(after < str(document.pk) for after in self.revisits[str(document.template_class_id)])
            or any(int(job.subject) < max(read, default=0) for job in self.jobs[REREAD.name])
            or (doubted and bool(self.jobs[RESCORE.name]))
        )


def _top(document: Document) -> str:
    return document.template_class.path.partition("/")[0] if document.template_class else ""
