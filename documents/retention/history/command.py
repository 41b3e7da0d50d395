"""`triagem retention import`."""

import argparse
import time
from pathlib import Path
from typing import Any

from core.commands import TriagemCommand, printable
from core.text import storable
from documents.retention.history.imports import HISTORY, run_import
from documents.retention.history.labels import find_edition, read_label_map
from documents.retention.history.rows import Progress, describe_skipped
from documents.retention.history.texts import METHOD_B_LABEL, METHOD_B_TEXT, read_file
from documents.retention.models import Rule
from documents.runs import Run

PROGRESS_SECONDS = 5
FORMATS = "CSV, gzipped CSV, XLSX, XLS or ODS"
SHEET = "by default the first visible one that has the columns"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help=FORMATS)
    parser.add_argument("--sheet", default="", metavar="NAME", help=SHEET)
    parser.add_argument(
        "--text-column", default=METHOD_B_TEXT, help="HTML or plain text (default: %(default)s)"
    )
    parser.add_argument(
        "--label-column", default=METHOD_B_LABEL, help="a code or period (default: %(default)s)"
    )
    parser.add_argument("--date-column", help="each document's own date")
    parser.add_argument("--label-map", type=Path, help="a table with the columns label and code")
    parser.add_argument("--edition", help="the name of the schedule's edition that the codes belong to")
    parser.add_argument("--json", action="store_true", help="print the report as JSON")


def handle(command: TriagemCommand, options: dict[str, Any]) -> None:
    path = Path(options["file"])
    columns = {"text": options["text_column"], "label": options["label_column"]}
    if options["date_column"]:
        columns["date"] = options["date_column"]
    run = Run(
        kind=HISTORY, options={"file": storable(path.name), "columns": columns, "sheet": options["sheet"]}
    )
    if label_map := options["label_map"]:
        run.options["label_map"] = read_label_map(read_file(label_map), Path(label_map).name)
    if options["edition"]:
        run.options["edition"] = find_edition(options["edition"]).pk
    run_import(run, read_file(path), _progress(command))

    report = {key: value for key, value in run.result.items() if key not in ("batch", "new_rules")}
    rules = Rule.objects.in_bulk([pk for pk, _count in report["by_rule"]])
    report["by_rule"] = [
        {"code": rules[pk].code, "rule_id": pk, "added": count, "new": pk in run.result["new_rules"]}
        for pk, count in report["by_rule"]
    ]
    if options["json"]:
        command.write_json(report)
    else:
        command.stdout.write("\n".join(map(printable, _in_words(report))))


def _progress(command: TriagemCommand) -> Progress:
    said = time.monotonic()

    def progress(share: float) -> None:
        nonlocal said
        if time.monotonic() - said >= PROGRESS_SECONDS:
            command.say(f"{share:.0%} redacted")
            said = time.monotonic()

    return progress


def _in_words(report: dict[str, Any]) -> list[str]:
    lines = [
        "{rows} rows: {added} added, {already_there} already there, {empty} empty, {bad} bad.".format(
            **report
        )
    ]
    for entry in report["by_rule"]:
        lines.append(
            f"{entry['added']:>8}  {entry['code']}{'  (new rule, to complete)' if entry['new'] else ''}"
        )
    if report["under_another_rule"]:
        lines.append(
            f"{report['under_another_rule']} rows keep the different rule that an earlier import gave them. "
            "To change that, remove the earlier import on the History page."
        )
    return lines + describe_skipped(report["skipped"]) + report.get("remarks", [])
