"""The lists of the Due dates page, with their chart and their export."""

from collections.abc import Iterator
from itertools import chain

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.db.models.functions import ExtractYear
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.charts import Chart, bar_chart
from documents.models import Document
from documents.retention.custody.dates import add_months, today
from documents.retention.custody.holds import covered_by_holds, under_hold
from documents.retention.custody.models import Custody, Event
from documents.retention.custody.scheduling import chunks, terms_of
from documents.retention.custody.terms import State
from documents.retention.models import Destination, Record, Rule
from documents.retention.protection.questions import in_question, open_questions, undecided
from documents.retention.schedule.periods import describe_rule

YEARS_CHARTED = 10
VIEWS = {
    "due": gettext_lazy("Due for elimination"),
    "soon": gettext_lazy("Due within a year"),
    "event": gettext_lazy("Waiting for an event"),
    "proposed": gettext_lazy("With a proposed event"),
    "permanent": gettext_lazy("Permanent custody"),
    "held": gettext_lazy("Under a legal hold"),
    "question": gettext_lazy("With a question"),
    "stuck": gettext_lazy("Waiting for a rule"),
    "all": gettext_lazy("All confirmed"),
}


def in_view(view: str) -> QuerySet[Document]:
    day, eliminated = today(), Q(custody__destination=Destination.ELIMINATION, custody__state=State.DATED)
    proposed = Event.objects.filter(state=Event.State.PROPOSED).values("document")
    # These are asked apart from the stored term, which a job may have yet to compute.
    for_ever = Rule.objects.filter(destination=Destination.PERMANENT).values("pk")
    formerly = open_questions().filter(rule__in=for_ever).values("document")
    ruled = Record.objects.filter(rule__in=for_ever).values("document")
    kept = Custody.objects.filter(state__in=State.values, destination=Destination.PERMANENT).values(
        "document"
    )
    filters = {
        "due": eliminated
        & Q(custody__ends_on__lt=day, custody__outdated=False)
        & ~under_hold()
        & ~undecided()
        & Q(custody__mixed=False),
        "soon": eliminated & Q(custody__ends_on__range=(day, add_months(day, 12))),
        "event": Q(custody__state__in=(State.EVENT, State.PROPOSAL)),
        "proposed": Q(pk__in=proposed),
        "permanent": Q(pk__in=kept.union(ruled.order_by(), formerly.order_by(), all=True)),
        "question": in_question(),
        "held": covered_by_holds(),
        "stuck": Q(custody__state__in=(State.INCOMPLETE, State.DOSSIER)),
        "all": Q(record__rule__isnull=False),
    }
    return Document.objects.filter(filters[view])


def with_custody(documents: QuerySet[Document]) -> QuerySet[Document]:
    """Soonest first, each with its `custody`, its `record`, `held` and `asked`."""
    held = Exists(Document.with_binned.filter(under_hold(), pk=OuterRef("pk")))
    related = documents.select_related("custody", "record__rule__edition", "template_class")
    asked = Exists(open_questions().filter(document=OuterRef("pk")))
    return related.annotate(held=held, asked=asked).order_by("custody__ends_on", "uploaded_at", "pk")


def soonest_first(documents: QuerySet[Document], view: str) -> QuerySet[Document]:
    """The lists of dated records are read straight from an index, however many periods end on one day."""
    ties = ["custody__pk"] if view in ("due", "soon") else ["uploaded_at", "pk"]
    return documents.order_by("custody__ends_on", *ties)


def custody_of(document: Document) -> Custody:
    """The document's custody row, with its term up to date; an unsaved blank one if it has none."""
    custody = getattr(document, "custody", None) or Custody(document_id=document.pk)
    if custody.outdated and (term := terms_of([document.pk]).get(document.pk)):
        vars(custody).update(vars(term), outdated=False)
    return custody


def falling_due(documents: QuerySet[Document]) -> Chart:
    return yearly_chart(*ends_by_year(documents))


def ends_by_year(documents: QuerySet[Document]) -> tuple[int, dict[str, list[int]]]:
    """This year, and how many periods of each destination have ended, end in each year, and end later."""
    day = today()
    series: dict[str, list[int]] = {value: [0] * (YEARS_CHARTED + 2) for value in Destination.values}
    dated = documents.filter(custody__state=State.DATED).order_by()
    rows = dated.annotate(year=ExtractYear("custody__ends_on"), over=Q(custody__ends_on__lt=day))
    for destination, year, over, count in rows.values_list("custody__destination", "year", "over").annotate(
        Count("pk")
    ):
        series[destination][0 if over else min(year - day.year, YEARS_CHARTED) + 1] += count
    return day.year, series


def yearly_chart(year: int, series: dict[str, list[int]]) -> Chart:
    labels = [_("Past"), *map(str, range(year, year + YEARS_CHARTED)), _("Later")]
    named = {str(destination.label): series[destination.value] for destination in Destination}
    return bar_chart(_("Periods that end in each year"), labels, named)


def table_header() -> list[str]:
    return [
        *(_("Id"), _("File"), _("External id"), _("Template"), _("Unit"), _("Date"), _("Dossier")),
        *(_("Edition"), _("Code"), _("Subject"), _("Period"), _("Phase"), _("End of the current phase")),
        *(_("Kept until"), _("Destination"), _("Awaited event"), _("Legal hold"), _("Bytes"), "SHA-256"),
    ]


def table_rows(documents: QuerySet[Document]) -> Iterator[list[object]]:
    ids = list(with_custody(documents).values_list("pk", flat=True))
    for document in chain.from_iterable(
        with_custody(Document.objects.filter(pk__in=some)) for some in chunks(ids)
    ):
        custody, rule = custody_of(document), getattr(getattr(document, "record", None), "rule", None)
        term = custody.term
        yield [
            *(document.pk, document.filename, document.external_id, document.template_class, document.unit),
            *(document.date, custody.dossier_number),
            *((rule.edition.name, rule.code, rule.full_path, describe_rule(rule)) if rule else [None] * 4),
            *(term.phase.label, term.current_ends_on, term.ends_on, term.destination_label, term.awaited),
            _("Yes") if document.held else _("No"),  # type: ignore[attr-defined]
            *(document.size, document.sha256),
        ]
