"""An address for every route that answers a GET, or the reason why it has none."""

import inspect
import re
from collections import defaultdict
from typing import NamedTuple
from urllib.parse import urlencode

from django.db.models import Count
from django.urls import reverse

from core.models import Unit, User
from documents.disputes.standing import open_conflicts
from documents.fields.doctypes.models import DocumentType
from documents.fields.models import Lesson, Value
from documents.fields.tables.models import Grid
from documents.handover.listing import likely_duplicates
from documents.handover.models import Export, Profile
from documents.inflow.jobs import zip_runs
from documents.mailboxes.models import Mailbox
from documents.models import Document
from documents.readers.models import Read
from documents.retention.custody.holds import standing_holds
from documents.retention.custody.listing import VIEWS
from documents.retention.disposal.models import Batch
from documents.retention.dossiers import listing as dossiers
from documents.retention.history.imports import HISTORY
from documents.retention.models import ClassRule, Rule
from documents.retention.protection.answering import matters
from documents.retention.protection.questions import open_questions
from documents.retention.records import waiting_records
from documents.runs import Run
from documents.taxonomy.jobs import DIVISION
from documents.webhooks.models import WebhookTarget
from models_registry.models import ModelVersion, TemplateClass
from tests.test_routes import NOWHERE, ROUTES

EXCUSED = {
    name: reason
    for reason, names in {
        "it is a step of signing in, and reads no document": (
            *("setup", "sign-in", "sign-in-code", "provider-start", "provider-callback"),
            *("password-reset", "password-reset-link"),
        ),
        "it talks to a mail provider, and reads no document": ("mailbox-authorise", "mailbox-callback"),
        "it describes the API from the code": ("api:api-root", "api:openapi-json", "api:openapi-view"),
        "a child process draws or reads one page of one file": (
            *("thumbnail", "page", "bundle-page", "field-select", "table-columns"),
        ),
        "it shows the progress of one running job": (
            *("run-progress", "history-progress", "model-progress", "disposal-progress", "schedule-count"),
        ),
    }.items()
    for name in names
}
NO_CONTENT = {"review", "values-next", "inbox-next", "retention", "record-group-next"}  # They redirect.
FOR_ALL_UNITS = {
    *("class-divide", "class-rule-withdraw", "disposal-organisation", "field-uses", "history-import"),
    *("rule-new", "schedule-import", "schedule-move", "upload-zip-run"),
}
_FILLED = re.compile(f"{NOWHERE}|999")  # What the tests of routes put for an argument.


class Visit(NamedTuple):
    route: str
    address: str
    label: str
    posted: dict | None = None


def takes_get(route):
    """A page's methods are in the closure of Django's decorator. A view without one takes any."""
    view = None if route.is_api else route.view
    while view:
        if inspect.isfunction(view) and (
            methods := inspect.getclosurevars(view).nonlocals.get("request_method_list")
        ):
            return "GET" in methods
        view = getattr(view, "__wrapped__", None)
    return "GET" in route.methods


def forgotten(routes):
    """The names of the GET routes that take arguments, and have neither those nor an excuse."""
    known = {*EXCUSED, *(name for names, _values in ARGUMENTS for name in names.split())}
    return [
        one.name for one in routes if takes_get(one) and _FILLED.search(one.url) and one.name not in known
    ]


def visits():
    """Call on the seed, whose rows every larger archive has too. Raises LookupError for a forgotten route."""
    if names := forgotten(ROUTES):
        raise LookupError(f"Give these routes their arguments in {__name__}, or excuse them there: {names}")
    arguments, queries, found = defaultdict(list), _queries(), []
    for names, values in ARGUMENTS:
        for name in names.split():
            arguments[name].append(values())
    for name, route in {route.name: route for route in ROUTES if takes_get(route)}.items():
        if name in EXCUSED:
            continue
        for values in arguments.get(name, [()]):
            path = _FILLED.sub("{}", route.url).format(*(getattr(one, "pk", one) for one in values))
            own = [value for value in values if isinstance(value, str)]
            for label, query in queries.get(name, {"": ""}).items():
                address = f"{path}?{query}".rstrip("?")
                found.append(Visit(name, address, ", ".join(filter(None, (name, *own, label)))))
    everything = {"all": "1"}
    return [
        *found,
        Visit("customers", reverse("customers"), "customers, a search", {"number": _taxpayer().value}),
        Visit("reads", reverse("reads"), "reads, export", {"export": "1"}),
        *(
            Visit(
                "selection-export",
                reverse("selection-export", args=[f]),
                f"selection-export, {f}",
                everything,
            )
            for f in ("csv", "xlsx")
        ),
    ]


def _taxpayer():
    return Value.objects.filter(type="cpf_cnpj", flag="").earliest("pk")


def _first(**filters):
    return Document.objects.filter(**filters).earliest("uploaded_at")


# The names of some routes, and their arguments as rows or plain values.
ARGUMENTS = [
    (
        "document ready download tile terms values readiness table-rows record-card custody",
        lambda: [_grid().document],
    ),
    ("api:get_document api:get_file api:get_retention api:list_changes", lambda: [_grid().document]),
    ("document upcoming", lambda: [_first(status="review")]),
    ("highlights", lambda: [_first(status="review"), 1]),
    ("group", lambda: [_first(group__isnull=False)]),
    ("customer", lambda: [_taxpayer().document]),
    ("bundle-split", lambda: [_first(page_count__gt=1, split=None)]),
    ("bundle-undo api:get_split", lambda: [_first(split__isnull=False)]),
    ("message-rows", lambda: [_first(mail__isnull=False)]),
    ("duplicate", lambda: [likely_duplicates(None).first()]),
    ("lesson", lambda: [_lesson().document, _lesson()]),
    ("record record-suggestion", lambda: [waiting_records().earliest("created_at")]),
    ("dossier api:get_dossier", lambda: [_first(custody__dossier__gt="")]),
    ("record-group", lambda: [_groups().latest("size")["group"]]),
    ("export-download api:get_export_file", lambda: [Export.objects.earliest("created_at")]),
    ("class-divide", lambda: [DIVISION.runs()[0].options["class"], DIVISION.runs()[0]]),
    ("class class-move class-merge base-class table-export api:get_class", lambda: [_template()]),
    ("class field-export", lambda: [_insurer(_template())]),
    ("user user-password", lambda: [User.objects.earliest("pk")]),
    ("unit", lambda: [Unit.objects.get(name=_grid().document.unit)]),
    ("conflict api:get_conflict", lambda: [open_conflicts().earliest("pk")]),
    ("upload-zip-run", lambda: [zip_runs().first()]),
    ("mailbox mailbox-edit", lambda: [Mailbox.objects.get()]),
    ("webhook", lambda: [WebhookTarget.objects.get()]),
    ("doctype api:get_document_type api:get_key_fields", lambda: [DocumentType.objects.earliest("pk")]),
    ("export-profile api:get_export_profile", lambda: [Profile.objects.earliest("pk")]),
    ("class-rule-withdraw", lambda: [ClassRule.objects.earliest("pk")]),
    ("hold hold-release api:get_hold api:hold_effect", lambda: [standing_holds().earliest("pk")]),
    ("rule api:get_rule", lambda: [_busiest_rule()]),
    ("rule-new schedule-move", lambda: [_busiest_rule().edition]),
    ("schedule-export", lambda: [_busiest_rule().edition, "csv"]),
    ("history-import", lambda: [Run.objects.filter(kind=HISTORY).earliest("pk")]),
    ("model", lambda: [ModelVersion.objects.latest("pk")]),
    ("disposal-batch", lambda: [Batch.objects.order_by("pk").filter(state="submitted")[0]]),
    ("disposal-notice", lambda: [Batch.objects.order_by("pk").filter(state="approved", with_notice=True)[0]]),
    ("disposal-list disposal-certificate", lambda: [Batch.objects.order_by("pk").filter(state="done")[0]]),
    ("audit-export due-export dossiers-export base-export mislabels-export rebuilds-export", lambda: ["csv"]),
    ("audit-export due-export dossiers-export", lambda: ["xlsx"]),
    ("caution-export", lambda: ["spot-checks", "csv"]),
    ("caution-export", lambda: ["live-reliability", "csv"]),
]


def _template():
    return _grid().document.template_class


def _lesson():
    return Lesson.objects.earliest("pk")


def _groups():
    return waiting_records().exclude(group="").values("group").annotate(size=Count("pk"))


def _grid():
    return Grid.objects.filter(document__binned_at=None).earliest("pk")


def _insurer(template):
    return TemplateClass.objects.get(path=template.path.partition("/")[0])


def _busiest_rule():
    return Rule.objects.annotate(used=Count("records")).latest("used")


def _queries():
    """The queries that routes are asked with, by their labels."""
    grid, matter = _grid(), matters(open_questions())[0][0]
    filed, template = grid.document, grid.document.template_class
    other = TemplateClass.objects.filter(documents__status="confirmed").exclude(pk=template.pk).earliest("pk")
    rules = {"held": matter.held, "rule": matter.rule}
    soon = "from.@end=today&to.@end=today+30&sort=@end"
    cell = f"row={template.pk}&column={template.pk}"
    return {
        "documents": {
            "": "",
            "far down": f"after={Document.objects.latest('uploaded_at').pk}",
            "by status": "status=waiting",
            "by template": f"template={_insurer(template).pk}",
            "by unit": urlencode({"unit": filed.unit}),
            "by date": "date_from=2018-01-01&date_to=2022-12-31",
            "ready": "mark=ready",
            "a rare word": "q=copia2",
            "a common word": "q=seguro",
            "a prefix": "q=segur*",
            "a word and a status": "q=seguro&status=confirmed",
            "ending in 30 days": soon,
            "values in doubt": "doubtful=1&sort=@end",
            "two ranges": "from.@end=2020-01-01&from.premio_total=1000",
            "sorted by customer": "sort=@customer",
            "a word, sorted": "q=seguro&sort=@end",
        },
        "finished-rows": {"": f"id={filed.pk}"},
        "classes": {"": "", "a search": "q=apolice"},
        "class-search": {"": "q=apolice"},
        "class-merge": {"": f"to={other.pk}"},
        "record-rule-search": {"": "q=despesas"},
        "question": {
            "": urlencode({"cause": matter.cause, **{name: rule.pk for name, rule in rules.items() if rule}})
        },
        "due": {view: f"view={view}" for view in VIEWS},
        "dossiers": {view: f"view={view}" for view in dossiers.VIEWS},
        "schedule": {"": f"edition={_busiest_rule().edition_id}"},
        "reads": {"": "", "of one user": f"user={Read.objects.earliest('pk').user_id}"},
        "bin-erase": {"": f"id={Document.with_binned.exclude(binned_at=None).first().pk}"},
        "person-erase": {"": f"id={filed.pk}"},
        "matrix-cell": {"": cell},
        "matrix-validated-cell": {"": cell},
        "field-export": {format: f"format={format}" for format in ("csv", "xlsx")},
        **{name: {"": urlencode({"name": grid.name})} for name in ("table-rows", "table-export")},
    }
