"""PDFs, images and envelopes in folders on disk, and learning from a folder that is sorted by class."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from django.core.files import File
from django.db import transaction
from django.utils.translation import gettext as _

from core.errors import ConflictError, RefusedError
from core.models import User
from documents.classification import extract_again, recognise
from documents.intake import Details, check_size, receive_document
from documents.jobs import READ
from documents.locking import lock_document
from documents.models import Document, Status
from documents.processes import process_in_name
from documents.reading import HEAD_BYTES, has_paged_name, has_pages
from documents.reading.archives import is_shown as is_shown
from documents.recording import keep_extract
from documents.review import correct_class
from documents.storage.files import readable_bytes
from documents.teaching import stored_reading
from models_registry.classes import ensure_class, split_path
from models_registry.models import Example, TemplateClass


def pdfs_under(folder: Path) -> Iterator[Path]:
    """Yield a folder's PDFs, images and envelopes, by name or content, in a fixed order.

    Skips hidden ones.
    """
    visited = set()
    for root, folders, names in os.walk(folder, followlinks=True):
        visited.add(Path(root).resolve())
        folders[:] = sorted(
            name for name in folders if is_shown(name) and Path(root, name).resolve() not in visited
        )
        for path in (Path(root, name) for name in sorted(names) if is_shown(name)):
            if has_paged_name(path.name) or _begins_with_pages(path):
                yield path


def labelled_pdfs(folder: Path) -> list[tuple[Path, str]]:
    """Each PDF with the class path that its sub-folders spell; "" for one that lies in no sub-folder."""
    if not folder.is_dir():
        raise RefusedError("not_a_folder", _("%(path)s is not a folder.") % {"path": folder})
    found = [
        (path, "/".join(template_folders(path.relative_to(folder).parts))) for path in pdfs_under(folder)
    ]
    if not any(label for _path, label in found):
        message = _("%(path)s needs one sub-folder of documents for each template.")
        raise RefusedError("no_classes", message % {"path": folder})
    return found


def template_folders(parts: Sequence[str]) -> list[str]:
    """The folders of a file's path that may name its template: all but those named after a process."""
    return [name for name in parts[:-1] if not process_in_name(name)]


def file_bytes(path: Path) -> bytes:
    with opening(path):
        return path.read_bytes()


@contextmanager
def opening(path: Path) -> Iterator[None]:
    """Refuse a file that is too large, or that cannot be opened inside this block."""
    try:
        check_size(path.stat().st_size)
        yield
    except OSError as error:
        message = _("The file cannot be opened: %(cause)s.") % {"cause": error.strerror}
        raise RefusedError("cannot_open", message) from error


def learn_document(
    file: File, path: str, details: Details, *, by: User | None, display_names: Sequence[str] = ()
) -> Document:
    """Store a file as a confirmed example of the class at `path`. Doing so twice changes nothing."""
    template_class = ensure_class(path, display_names)
    document, _duplicate = receive_document(file, details.with_process(), by=by)
    extracted = None if stored_reading(document) else extract_again(document)
    if extracted and extracted.reading.needs_ocr:
        extracted = recognise(readable_bytes(document), extracted.reading)
    with transaction.atomic():
        if extracted:
            READ.cancel(document.pk)
            lock_document(document)
            keep_extract(document, extracted)
        if not _already_teaches(document, template_class):
            correct_class(document, template_class, by=by, teach=True)
    return document


def teach_later(file: File, path: str, details: Details, *, by: User | None) -> tuple[Document, bool]:
    """Store a file and confirm its class, leaving the reading to a worker. The flag marks a duplicate."""
    split_path(path)
    file.seek(0)
    if not has_pages(file.read(HEAD_BYTES)):
        raise RefusedError("no_template", _("Only a PDF or an image can have a template."))
    document, duplicate = receive_document(file, details, by=by)
    with transaction.atomic():
        lock_document(document)
        template_class = ensure_class(path)
        if document.status == Status.CONFIRMED and document.template_class != template_class:
            message = _("The same file is already confirmed as “%(template)s”. Change it on its own page.")
            raise ConflictError("conflicting_labels", message % {"template": document.template_class})
        if not _already_teaches(document, template_class):
            correct_class(document, template_class, by=by, teach=True)
    return document, duplicate


def _already_teaches(document: Document, template_class: TemplateClass) -> bool:
    if document.status != Status.CONFIRMED or document.template_class != template_class:
        return False
    if not stored_reading(document):
        return True  # It is enrolled when it is read.
    return document.extraction.summary is None or Example.objects.filter(document_id=document.pk).exists()


def _begins_with_pages(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return has_pages(file.read(HEAD_BYTES))
    except OSError:
        return False
