"""Records for another archive, as a zipped BagIt bag (RFC 8493): originals, metadata and checksums."""

import hashlib
import io
from collections.abc import Iterator

from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from core.exports import table_file
from core.models import User
from core.zipping import Member, zip_response
from documents.files import original_name
from documents.models import Document
from documents.retention.custody.listing import table_header, table_rows
from documents.search.exporting import EXPORTED, ZIPPED, safe_name
from documents.search.selection import in_batches


def export_bag(selection: QuerySet[Document], *, by: User) -> StreamingHttpResponse:
    name = f"triagem-custody-{timezone.localdate().isoformat()}"
    EXPORTED.record(by, format="bagit", documents=selection.count())
    return zip_response(name, (m._replace(name=f"{name}/{m.name}") for m in _members(selection, by)))


def _members(selection: QuerySet[Document], by: User) -> Iterator[Member]:
    """The checksums are those taken at upload, so a file that was lost or changed fails the bag's check."""
    paths: dict[object, str] = {}
    lines, octets = [], 0
    for document in in_batches(selection):
        paths[document.pk] = f"data/{document.pk}/{safe_name(document.filename).replace('%', '_')}"
        lines.append(f"{document.sha256}  {paths[document.pk]}\n")
        octets += document.size
        try:
            original = default_storage.open(original_name(document.sha256))
        except OSError:
            continue
        ZIPPED.record(by, document.pk)
        yield Member(paths[document.pk], original, document.size)
    rows = ([paths[row[0]], *row] for row in table_rows(selection) if row[0] in paths)
    info = f"Bagging-Date: {timezone.localdate()}\nPayload-Oxum: {octets}.{len(paths)}\n"
    with table_file([_("Path"), *table_header()], rows, "csv") as metadata:
        tags = {
            "bagit.txt": b"BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n",
            "bag-info.txt": info.encode(),
            "manifest-sha256.txt": "".join(lines).encode(),
            "metadata.csv": metadata.read(),
        }
    sums = "".join(f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in tags.items())
    for name, data in (tags | {"tagmanifest-sha256.txt": sums.encode()}).items():
        yield Member(name, io.BytesIO(data), len(data))
