"""Records for another archive, as a zipped BagIt bag (RFC 8493): originals, metadata and checksums."""

import hashlib
import io
import json
import re
import tempfile
from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import gettext as _

from core.errors import RefusedError
from core.exports import table_file
from core.models import User
from core.zipping import Member, zip_response
from documents.models import Document
from documents.retention.custody.listing import table_header, table_rows
from documents.search.exporting import safe_name
from documents.search.originals import Shipment

# Validators disagree on a manifest's percent signs, and refuse what looks like a shell's variable.
_MISREAD = re.compile(r"%|\$(?=[A-Za-z_{])")


def export_bag(selection: QuerySet[Document], *, by: User) -> HttpResponseBase:
    """Answer with a whole bag, or with a page that says why there is none. An outage raises OSError."""
    name, shipment = f"triagem-custody-{timezone.localdate().isoformat()}", Shipment(selection, "bagit", by)
    try:
        if faults := shipment.faults_ahead():
            raise faults[0]
    except RefusedError as refusal:
        page = render_to_string("retention/custody/no_bag.html", {"refusal": refusal})
        return HttpResponse(page, status=refusal.status)
    members = (member._replace(name=f"{name}/{member.name}") for member in _members(shipment))
    return zip_response(name, members, shipment.audited())


def payload_path(document: Document) -> str:
    """A path that a manifest holds with no escaping. `metadata.csv` has the file's real name."""
    name = safe_name(" ".join(document.filename.split()))
    return f"data/{document.pk}/{_MISREAD.sub('_', name)}"


def _members(shipment: Shipment) -> Iterator[Member]:
    """The tag files come last, so that they describe exactly the files that were sent."""
    count = octets = 0
    with tempfile.TemporaryFile() as manifest, tempfile.TemporaryFile("w+") as rows:
        for batch in shipment.batches():
            stored = Document.objects.filter(pk__in=[document.pk for document in batch])
            described = {row[0]: row for row in table_rows(stored)}
            for document in batch:
                if document.pk in described and (original := shipment.take(document)):
                    path = payload_path(document)
                    manifest.write(f"{document.sha256}  {path}\n".encode())
                    print(json.dumps([path, *described[document.pk]], default=str), file=rows)
                    count, octets = count + 1, octets + document.size
                    yield Member(path, original, document.size)
        rows.seek(0)
        info = f"Bagging-Date: {timezone.localdate()}\nPayload-Oxum: {octets}.{count}\n"
        with table_file([_("Path"), *table_header()], map(json.loads, rows), "csv") as metadata:
            tags: dict[str, Any] = {
                "bagit.txt": io.BytesIO(b"BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n"),
                "bag-info.txt": io.BytesIO(info.encode()),
                "manifest-sha256.txt": manifest,
                "metadata.csv": metadata,
            }
            sums = ""
            for name, file in tags.items():
                file.seek(0)
                sums += f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {name}\n"
                file.seek(0)
                yield Member(name, file)
    yield Member("tagmanifest-sha256.txt", io.BytesIO(sums.encode()))
