"""The middleware that records a read on each route that gives out the document named in its address.

Other routes call `record_read` themselves.
"""

import uuid
from collections.abc import Callable

from django.db import Error as DatabaseError
from django.http import HttpRequest
from django.http.response import HttpResponseBase

from core.outages import outage_answer
from documents.readers.models import Act
from documents.readers.recording import record_read

_NAMES = {
    Act.OPENED: (
        *("document", "record", "custody", "terms", "change-terms"),
        *("record-suggestion", "record-card"),
        *("field-select", "values", "table-rows", "table-columns", "table-edit"),
    ),
    Act.PICTURED: ("page", "tile", "highlights", "bundle-page"),
    Act.FETCHED: (
        *("api:review_document", "api:teach_field", "api:teach_table", "api:undo_lesson"),
        "api:rejoin_document",
        *("api:get_retention", "api:list_changes", "api:confirm_rule", "api:add_event", "api:join_dossier"),
    ),
    Act.DOWNLOADED: ("download", "api:get_file"),
}
ACTS = {name: act for act, names in _NAMES.items() for name in names}

Handler = Callable[[HttpRequest], HttpResponseBase]


def record_reads(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if response.status_code == 200 and (match := request.resolver_match) and match.view_name in ACTS:
            pk = match.kwargs.get("pk") or uuid.UUID(match.kwargs["id"])
            try:
                record_read(request, [pk], ACTS[match.view_name])
            except (OSError, DatabaseError) as error:
                if outage := outage_answer(request, error):
                    return outage
                raise
        return response

    return middleware
