"""Records by what becomes of them."""

from collections.abc import Iterator

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.db.models.functions import ExtractYear
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.charts import Chart, bar_chart
from documents.models import Document
from documents.retention.custody.dates import add_months, today
from documents.retention.custody.holds import under_hold
from documents.retention.custody.models import Custody, Event
from documents.retention.custody.scheduling import terms_of
from documents.retention.custody.terms import State
from documents.retention.models import Destination, Rule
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
    permanent = Q(record__rule__in=for_ever) | Q(pk__in=formerly)
    filters = {
        "due": eliminated
        & Q(custody__ends_on__lt=day, custody__outdated=False)
        & ~under_hold()
        & ~undecided()
        & Q(custody__mixed=False),
        "soon": eliminated & Q(custody__ends_on__range=(day, add_months(day, 12))),
        "event": Q(custody__state__in=(State.EVENT, State.PROPOSAL)),
        "proposed": Q(pk__in=proposed),
        "permanent": Q(custody__destination=Destination.PERMANENT) | permanent,
        "question": in_question(),
        "held": under_hold(),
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


def custody_of(document: Document) -> Custody:
    """Its custody, with the term up to date; a blank one if retention has not reached the document."""
    custody = getattr(document, "custody", None) or Custody(document_id=document.pk)
    if custody.outdated and (term := terms_of([document.pk]).get(document.pk)):
        vars(custody).update(vars(term), outdated=False)
    return custody


def falling_due(documents: QuerySet[Document]) -> Chart:
    """How many periods end in each year, by destination."""
    day = today()
    years = range(day.year, day.year + YEARS_CHARTED)
    labels = [_("Past"), *map(str, years), _("Later")]
    series: dict[str, list[int]] = {value: [0] * len(labels) for value in Destination.values}
    dated = documents.filter(custody__state=State.DATED).order_by()
    rows = dated.annotate(year=ExtractYear("custody__ends_on"), over=Q(custody__ends_on__lt=day))
    for destination, year, over, count in rows.values_list("custody__destination", "year", "over").annotate(
        Count("pk")
    ):
        series[destination][0 if over else min(year - day.year, YEARS_CHARTED) + 1] += count
    named = {str(Destination(value).label): counts for value, counts in series.items()}
    return bar_chart(_("Periods that end in each year"), labels, named)


def table_header() -> list[str]:
    return [
        *(_("Id"), _("File"), _("External id"), _("Template"), _("Unit"), _("Date"), _("Dossier")),
        *(_("Edition"), _("Code"), _("Subject"), _("Period"), _("Phase"), _("End of the current phase")),
        *(_("Kept until"), _("Destination"), _("Awaited event"), _("Legal hold"), _("Bytes"), "SHA-256"),
    ]


def table_rows(documents: QuerySet[Document]) -> Iterator[list[object]]:
    for document in with_custody(documents).iterator(500):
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
