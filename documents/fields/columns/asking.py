"""Read a list's query string. The page, the API, selections and saved views all do it here."""

import datetime
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from django.http import QueryDict
from django.utils import timezone
from django.utils.translation import gettext as _

from core.errors import RefusedError
from core.models import Unit, User
from core.text import storable
from documents.fields.columns import addresses
from documents.fields.columns.addresses import EDITING, NO_COLUMNS, bound_of, essentials, id_in
from documents.fields.columns.catalogue import Catalogue, Column
from documents.fields.columns.filtering import Range
from documents.fields.columns.models import SavedView
from documents.fields.columns.sorting import Order
from documents.fields.doctypes.models import DocumentType
from documents.forms import FilterForm
from documents.listing import MARKS
from models_registry.classes import slug_of

MOST_BOUNDS, MOST_COLUMNS = 20, 20
USUAL_COLUMNS = ("@customer", "@number", "@end")
YES = ("1", "true")


class Asked:
    """The filters, order and columns that a query asks for.

    Errors are gathered in `faults` rather than raised, so that a page can show them beside the rest.
    """

    def __init__(
        self,
        query: QueryDict,
        viewer: User | None,
        today: datetime.date | None = None,
        *,
        view: SavedView | None = None,
        catalogue: Catalogue | None = None,
    ) -> None:
        self.viewer, self.today = viewer, today or timezone.localdate()
        self.catalogue, self.view = catalogue or Catalogue(), view
        self.faults: dict[str, RefusedError] = {}  # By parameter. With any, the list shows no document.
        self.dropped: list[str] = []  # The columns that a saved view has lost, and can do without.
        self.understood: dict[str, tuple[Column, str]] = {}  # By parameter: each bound's column and value.
        self.query = essentials(query, [EDITING])
        with self._noting("view"):
            self._add_view(query.get("view", ""))
        self.form = FilterForm(self.query, today=self.today)
        for name, errors in self.form.errors.items():
            self.faults.setdefault(name, RefusedError("invalid_request", f"{name}: {errors[0]}"))
        self.type, self.unit = self._type(), self._unit()
        self.mark = MARKS.get(self.query.get("mark", ""))
        self.doubtful = self.query.get("doubtful", "").lower() in YES
        self._check_choices()
        self.ranges = self._ranges()
        self.order = self._order()
        self._named_columns = self._columns()

    def check(self) -> None:
        """Raise the first fault, if there is one."""
        for fault in self.faults.values():
            raise fault

    @property
    def by_values(self) -> bool:
        return bool(self.type or self.unit or self.mark or self.doubtful or self.ranges)

    @cached_property
    def chosen(self) -> list[Column]:
        """The columns that the address names, or else the usual ones, which cost queries to find."""
        if "column" in self.query:
            return self._named_columns
        return [column for column in self.catalogue.roles(self.type) if column.code in USUAL_COLUMNS]

    @property
    def columns(self) -> list[Column]:
        """The chosen columns, and whatever else the list is filtered or sorted by."""
        shown = list(self.chosen)
        for column in (*(one.column for one in self.ranges), *([self.order.column] if self.order else ())):
            if not any(map(column.is_like, shown)):
                shown.append(column)
        return shown

    def unfiltered_namesakes(self) -> list[str]:
        """The fields such as "premio_2" beside a filtered "premio". A merge names clashing fields so."""
        filtered = {field.key for one in self.ranges for field in one.column.fields}
        columns = self.catalogue.fields(self.type).values() if filtered else ()
        return [
            column.label
            for column in columns
            if column.code not in filtered and re.sub(r"_[0-9]+$", "", column.code) in filtered
        ]

    @contextmanager
    def _noting(self, parameter: str, label: str = "") -> Iterator[None]:
        """Keep a refusal that is raised inside as the parameter's fault."""
        try:
            yield
        except RefusedError as error:
            message = f"{label}: {error.message}" if label else error.message
            self.faults.setdefault(parameter, RefusedError(error.code, message))

    def _add_view(self, named: str) -> None:
        """Add a saved view's parameters, wherever the address gives no others."""
        if named.strip():
            self.view = addresses.find_view(named, self.viewer)
        if not (view := self.view):
            return
        if view.erased:
            raise RefusedError("view_erased", _("This view was erased with the last document that it named."))
        for name, message in addresses.losses_of(view, self.catalogue).items():
            if name not in self.query:
                self.faults[name] = RefusedError("view_incomplete", message)
        for name, values in addresses.query_of(view).lists():
            if name in addresses.LAYOUT:
                values = [value for value in values if self._remains(value)]
            if values and name not in self.query:
                self.query.setlist(name, values)
        self.query[EDITING] = str(view.pk)

    def _remains(self, code: str) -> bool:
        try:
            return code == NO_COLUMNS or bool(self._sorted_by(code))
        except RefusedError:
            self.dropped = list(dict.fromkeys([*self.dropped, code.removeprefix("-")]))
            return False

    def _type(self) -> DocumentType | None:
        """The document type that the address gives by its id or its name."""
        if not (named := self.query.get("type", "")):
            return None
        types = self.catalogue.types
        found = types.get(id_in(named)) if named.isdecimal() else None
        if not named.isdecimal():
            found = next((one for one in types.values() if one.key == slug_of(named[:200])), None)
        if not found:
            self.faults.setdefault(
                "type", RefusedError("no_type", _("No document type has that id or name."))
            )
        return found

    def _unit(self) -> Unit | None:
        """The one unit that the address gives by its id. A confined viewer can name only their own."""
        if not (named := self.query.get("unit_id", "")):
            return None
        units = self.viewer.units if self.viewer and self.viewer.is_confined else Unit.objects
        if not (found := units.filter(pk=id_in(named)).first()):
            self.faults["unit_id"] = RefusedError("no_unit", _("No unit has that id."))
        return found

    def _check_choices(self) -> None:
        for name, choices in (("mark", list(MARKS)), ("doubtful", [*YES, "0", "false"])):
            given = self.query.get(name, "")
            if given and (given.lower() if name == "doubtful" else given) not in choices:
                message = _("“%(name)s” is one of: %(choices)s.") % {
                    "name": name,
                    "choices": ", ".join(choices),
                }
                self.faults[name] = RefusedError("invalid_request", message)

    def _ranges(self) -> list[Range]:
        ranges: dict[str, Range] = {}
        bounds = [
            (key, *bound, text)
            for key in self.query
            if (bound := bound_of(key))
            for text in self.query.getlist(key)
        ]
        if len(bounds) > MOST_BOUNDS:
            message = _("A list takes at most %d filters by value.") % MOST_BOUNDS
            self.faults[bounds[-1][0]] = RefusedError("too_many", message)
        for parameter, side, name, typed in bounds[:MOST_BOUNDS]:
            with self._noting(parameter):
                column = self.catalogue.find(name, self.type)
                self.understood[parameter] = column, storable(typed)
                with self._noting(parameter, column.label):
                    shown = ranges.setdefault(column.code, Range(column)).bound(side, typed, self.today)
                    self.understood[parameter] = column, shown
        return list(ranges.values())

    def _order(self) -> Order | None:
        with self._noting("sort"):
            if code := self.query.get("sort", ""):
                column, descending = self._sorted_by(code, self.type), code.startswith("-")
                within = next((one for one in self.ranges if one.column.is_like(column)), None)
                if within and self.doubtful:  # If it is the only range, no listed value is sure.
                    return Order(column, descending, Range(column) if len(self.ranges) == 1 else None)
                return Order(column, descending, within, bool(within and within.column == column))
        return None

    def _sorted_by(self, code: str, document_type: DocumentType | None = None) -> Column:
        return self.catalogue.find(code.removeprefix("-"), document_type)

    def _columns(self) -> list[Column]:
        chosen = {}
        with self._noting("column"):
            codes = [code for code in self.query.getlist("column") if code != NO_COLUMNS]
            if len(codes) > MOST_COLUMNS:
                raise RefusedError("too_many", _("A list shows at most %d columns of values.") % MOST_COLUMNS)
            for code in codes:
                column = self.catalogue.find(code, self.type)
                chosen[column.code] = column
        return list(chosen.values())
