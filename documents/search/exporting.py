"""A selection as a table, or as a ZIP of its originals."""

import json
import re
import tempfile
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import PurePosixPath

from django.db.models import QuerySet
from django.http import QueryDict, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.utils import timezone
from django.utils.text import slugify
from django.utils.translation import gettext as _

from core.exports import table_file, table_response
from core.models import User
from core.text import fold, storable
from core.zipping import Member, zip_response
from documents.models import Document, Status
from documents.search.lists import Listing, read_list
from documents.search.originals import EXPORTED, ZIPPED, FaultyOriginalError, Shipment
from documents.search.selection import BATCH, in_batches

# Earlier releases defined some of these here, and programs may import them.
__all__ = ["EXPORTED", "ZIPPED", "export_table", "export_zip", "safe_name"]

MANIFEST = "manifest.csv"
UNCLASSED = "(unclassified)"
LONGEST_NAME_BYTES = 150
_UNSAFE = re.compile(r'[<>:"/\\|?*]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


def export_table(
    selection: QuerySet[Document], format: str, *, by: User, listing: Listing | None = None
) -> HttpResponseBase:
    """Answer with a table of the documents' details and of the values that `listing` shows, in its order."""
    listing = listing or read_list(QueryDict(), by)
    rows = _rows(listing.ordered(selection), listing)
    response = table_response(_download_name(), [*_header(), *listing.header()], rows, format)
    EXPORTED.record(by, format=format, documents=selection.count())
    return response


def export_zip(selection: QuerySet[Document], *, by: User) -> StreamingHttpResponse:
    """Stream the originals as a ZIP with a manifest. If one is lost or changed, the ZIP's name says so."""
    shipment = Shipment(selection, "zip", by)
    faults = shipment.faults_ahead()
    if faults and len(faults) == selection.count():
        raise faults[0]
    mark = slugify(_("incomplete"))
    name = f"{_download_name()}-{mark}" if faults else _download_name()
    return zip_response(name, _members(shipment, incomplete=bool(faults)), shipment.audited())


def safe_name(name: str) -> str:
    """Make a name safe as one part of a path on Windows, macOS and Linux."""
    path = PurePosixPath(_UNSAFE.sub("_", storable(name)).strip(". ") or "_")
    stem, suffix = (path.stem, path.suffix) if len(path.suffix) <= 10 else (path.name, "")
    name = (stem.encode()[:LONGEST_NAME_BYTES].decode(errors="ignore") + suffix).rstrip(". ")
    return f"_{name}" if _DEVICE.match(name) else name


def _members(shipment: Shipment, *, incomplete: bool) -> Iterator[Member]:
    taken: set[str] = set()
    with tempfile.TemporaryFile("w+") as rows:
        for document in chain.from_iterable(shipment.batches()):
            try:
                if (original := shipment.take(document)) is None:
                    continue
            except FaultyOriginalError as fault:
                if not incomplete:
                    raise
                name, note = "", fault.note
            else:
                name, note = _place(document, taken), ""
                yield Member(name, original, document.size)
            print(json.dumps([name, *_row(document), note], default=str), file=rows)
        rows.seek(0)
        yield Member(MANIFEST, table_file([_("Path"), *_header(), _("Note")], map(json.loads, rows), "csv"))


def _place(document: Document, taken: set[str]) -> str:
    """Choose an unused path in the ZIP, in the folder of the document's class if that is settled."""
    settled = document.settled_class
    folder = PurePosixPath(*map(safe_name, settled.full_name.split(" / ") if settled else [UNCLASSED]))
    path = folder / safe_name(document.filename)
    if not path.suffix:  # It could otherwise bear the name of a class's folder.
        path = path.with_suffix(f".{document.kind}")
    while fold(str(path)) in taken:
        path = path.with_stem(f"{path.stem} ({document.pk.hex[:8]})")
    taken.add(fold(str(path)))
    return str(path)


def _download_name() -> str:
    return f"triagem-{timezone.localdate().isoformat()}"


def _header() -> list[str]:
    return [
        *(_("Id"), _("File"), _("External id"), _("Template"), _("Confidence"), _("Status"), _("Unit")),
        *(_("Date"), _("Uploaded"), _("Pages"), _("Bytes"), _("Source path"), "SHA-256"),
    ]


def _rows(selection: QuerySet[Document], listing: Listing) -> Iterator[list[object]]:
    documents = in_batches(selection)
    while batch := list(islice(documents, BATCH)):
        for document, cells in zip(batch, listing.cells(batch), strict=True):
            yield [*_row(document), *cells]


def _row(document: Document) -> list[object]:
    node = None if document.status == Status.UNKNOWN else document.template_class
    return [
        *(document.pk, document.filename, document.external_id),
        *((node.full_name, document.confidence) if node else (None, None)),
        *(document.get_status_display(), document.unit, document.date),
        timezone.localtime(document.uploaded_at).replace(tzinfo=None, microsecond=0),
        *(document.page_count, document.size, document.source_path, document.sha256),
    ]
