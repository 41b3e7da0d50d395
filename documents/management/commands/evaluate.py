import hashlib
from argparse import ArgumentTypeError
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from core.commands import TriagemCommand, printable
from core.errors import RefusedError
from core.redacted import Summary
from documents.classification import extract
from documents.inflow.folders import file_bytes, labelled_pdfs
from models_registry.layout.evaluation.protocol import ORDERS, SEEDS, caveats, evaluate
from models_registry.layout.evaluation.reliability import plot_reliability
from models_registry.layout.evaluation.tables import report_lines

PROGRESS_EVERY = 100


class Command(TriagemCommand):
    help = "Measure the matchers and their peers on a folder with a sub-folder per template, storing nothing."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR")
        parser.add_argument("--json", action="store_true", help="print the folder, then each method, as JSON")
        parser.add_argument(
            "--seeds", type=_count, default=SEEDS, help="splits for each measure (%(default)s)"
        )
        parser.add_argument("--orders", type=_count, default=ORDERS, help="review loops (%(default)s)")
        parser.add_argument("--no-peers", action="store_true", help="measure only Triagem's two matchers")
        parser.add_argument("--plot", type=Path, metavar="FILE", help="write the reliability plot as SVG")

    def handle(self, *args: Any, **options: Any) -> None:
        summaries, classes, left_out = self._read(options["folder"])
        for path, reason in left_out.items():
            self.say(f"Left out {path}: {reason}")
        if not summaries:
            raise CommandError("No PDF in a sub-folder can be used, so there is nothing to evaluate.")
        runs = {"seeds": options["seeds"], "orders": options["orders"]}
        folder = {
            "documents": len(summaries),
            "classes": len(set(classes)),
            **runs,
            "left_out": [{"file": str(path), "reason": reason} for path, reason in left_out.items()],
            "notes": caveats(classes),
        }
        results = list(evaluate(summaries, classes, **runs, peers=not options["no_peers"], progress=self.say))
        if options["json"]:
            for row in (folder, *map(asdict, results)):
                self.write_json(row)
        else:
            for line in (*_introduce(folder), *report_lines(results)):
                self.stdout.write(printable(line))
        if options["plot"] and results[0].reliability:
            try:
                options["plot"].write_text(plot_reliability(results[0].reliability), encoding="utf-8")
            except OSError as error:
                raise CommandError(f"The plot cannot be written: {error}") from error

    def _read(self, folder: Path) -> tuple[list[Summary], list[str], dict[Path, str]]:
        """The usable files' summaries and classes, and the reason code of each other file."""
        files = labelled_pdfs(folder)
        copies: dict[bytes, list[tuple[Path, str, Summary]]] = {}
        left_out = {}
        for done, (path, label) in enumerate(files):
            if done % PROGRESS_EVERY == 0:
                self.say(f"Reading: {done} of {len(files)}")
            try:
                digest, summary = _summarise(path, label)
                copies.setdefault(digest, []).append((path, label, summary))
            except RefusedError as refusal:
                left_out[path] = refusal.code
        summaries, classes = [], []
        # A copy would be tested against itself, and a file in two classes has no true class.
        for group in copies.values():
            if len({label for _, label, _ in group}) > 1:
                left_out |= {path: "conflicting_labels" for path, _, _ in group}
            else:
                left_out |= {path: "duplicate" for path, _, _ in group[1:]}
                classes.append(group[0][1])
                summaries.append(group[0][2])
        return summaries, classes, dict(sorted(left_out.items()))


def _summarise(path: Path, label: str) -> tuple[bytes, Summary]:
    if not label:
        raise RefusedError("no_class", "The file lies in no sub-folder.")
    data = file_bytes(path)
    extracted = extract(data)
    if extracted.summary is None or not extracted.summary.lines:
        raise RefusedError(str(extracted.reading.problem or "too_little_text"), "The file cannot be read.")
    return hashlib.sha256(data).digest(), extracted.summary


def _introduce(folder: dict[str, Any]) -> list[str]:
    lines = [
        "Documents: {documents}. Templates: {classes}. Seeds: {seeds}. Orders: {orders}.".format(**folder),
        "Shares are means over the runs, and counts are sums. A dash is a figure that cannot be measured.",
    ]
    if reasons := Counter(file["reason"] for file in folder["left_out"]):
        lines.append(
            "Files left out: " + ", ".join(f"{count} {code}" for code, count in reasons.items()) + "."
        )
    return lines + folder["notes"]


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("must be a whole number, 1 or more")
    return int(text)
