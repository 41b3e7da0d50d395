"""What will become of each file of a folder or a ZIP, worked out from the paths alone."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

from django.core.files import File
from django.utils.translation import gettext as _

from core.dates import parse_date
from core.errors import RefusedError
from core.models import User
from documents.inflow.folders import teach_later, template_folders
from documents.inflow.manifests import Manifest, match_manifest
from documents.intake import Details, receive_document
from documents.models import Document
from documents.processes import cleaned_process, process_in_path
from documents.reading import has_paged_name
from models_registry.classes import existing_levels, levels_along, split_path

MOST_FILES = 10_000
PROCESSES_NAMED = 10
NO_DETAILS = Details()

_INNER_ZIP = re.compile(r"\.zip/", re.IGNORECASE)  # It counts as a folder of the same name.


class Planned(TypedDict):
    source_path: str
    external_id: str
    unit: str
    date: str
    process: str
    label: str  # The class that it teaches, if any.
    refusal: str


@dataclass(frozen=True)
class Plan:
    files: list[Planned]
    report: dict[str, Any]  # What inflow/_report.html shows.


def plan_files(
    paths: Sequence[str],
    *,
    manifest: Manifest | None = None,
    teach: bool = False,
    defaults: Details = NO_DETAILS,
    inside: str = "",
) -> Plan:
    """Work out each file's details and class, and a report for the sender.

    `inside` is the path of the ZIP that holds the files, which may be named after their process.
    """
    given = cleaned_process(defaults.process)
    described, problems = match_manifest(manifest, paths) if manifest else ({}, [])
    labels = _labels(paths) if teach else [("", "")] * len(paths)
    files = []
    for place, (path, (label, refusal)) in enumerate(zip(paths, labels, strict=True)):
        own = described.get(place, NO_DETAILS)
        files.append(
            Planned(
                source_path=path,
                external_id=own.external_id or defaults.external_id,
                unit=own.unit or defaults.unit,
                date=str(own.date or defaults.date or ""),
                process=own.process or given or process_in_path(f"{inside}/{path}"),
                label=label,
                refusal=refusal,
            )
        )
    counts = Counter(label for label, _refusal in labels if label)
    if teach and not counts:
        raise RefusedError("no_classes", _("To teach, give one sub-folder of documents for each template."))
    processes = Counter(
        planned["process"] for planned in files if planned["process"] and not planned["refusal"]
    )
    report = {
        "manifest": manifest is not None,
        "described": len(described),
        "total": len(paths),
        "problems": problems,
        "remarks": manifest.remarks if manifest else [],
        "classes": [_class_line(label, count) for label, count in sorted(counts.items())],
        "left_out": len(paths) - counts.total(),
        "processes": processes.most_common(PROCESSES_NAMED),
        "more_processes": max(len(processes) - PROCESSES_NAMED, 0),
    }
    return Plan(files, report)


def receive_planned(
    file: File, planned: Planned, *, by: User | None, retention_only: bool = False
) -> tuple[Document, bool]:
    date, process = parse_date(planned["date"]), planned.get("process", "")  # A stored plan may lack it.
    details = Details(planned["source_path"], planned["external_id"], planned["unit"], date, process)
    if planned["label"]:
        return teach_later(file, planned["label"], details, by=by)
    return receive_document(file, details, by=by, retention_only=retention_only)


def _labels(paths: Sequence[str]) -> list[tuple[str, str]]:
    """Each file's class, or else the reason why it has none."""
    paged = {path: _INNER_ZIP.sub("/", path).split("/") for path in paths if has_paged_name(path)}
    tops = {tuple(parts[:-1][:1]) for parts in paged.values()}
    # "Acme/Processo 1-2024/1.pdf" has no wrapper: Acme is the template.
    wrapped = len(tops) == 1 and any(template_folders(parts[1:]) for parts in paged.values())

    def label(path: str) -> tuple[str, str]:
        if path not in paged:
            return "", _("Only a PDF or an image can have a template.")
        if not (parts := template_folders(paged[path][1:] if wrapped else paged[path])):
            return "", _("It lies in no template’s folder.")
        try:
            return "/".join(split_path("/".join(parts))), ""
        except RefusedError as refusal:
            return "", refusal.message

    return [label(path) for path in paths]


def _class_line(label: str, count: int) -> dict[str, object]:
    names = label.split("/")
    name, levels = " / ".join(names), existing_levels(names)
    if levels and levels_along(names, literally=True)[: len(levels)] != levels:  # It holds an old name.
        name = f"{name} → {' / '.join([levels[-1].full_name, *names[len(levels) :]])}"
    return {"name": name, "count": count, "new": len(levels) < len(names)}
