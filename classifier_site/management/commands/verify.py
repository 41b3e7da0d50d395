import itertools
from collections.abc import Iterator
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.core.management import CommandError, CommandParser

from classifier_site.undecryptable import undecryptable
from core.auditing.verifying import verify_chain
from core.backup.command import BackupCommand
from core.backup.schema import is_in_use
from core.commands import printable
from documents.readers.pending import store_pending
from documents.readers.seals import broken_seals
from documents.storage.integrity import IN_FLIGHT, Finding, Inspection, delete_unneeded

SHORTEST_WAIT_TO_DELETE = 10


class Command(BackupCommand):
    help = "Check the files, secrets, audit chain and record of reads. Triagem may go on running."
    needs_database = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true", help="print a JSON object")
        parser.add_argument(
            "--older-than",
            type=int,
            default=IN_FLIGHT // timedelta(minutes=1),
            metavar="MINUTES",
            help="a younger file may be an upload in flight, and is no orphan (default %(default)s)",
        )
        parser.add_argument("--delete-orphans", action="store_true", help="delete orphans and stale parts")

    def handle(self, *args: Any, **options: Any) -> None:
        deleting, least = options["delete_orphans"], SHORTEST_WAIT_TO_DELETE * options["delete_orphans"]
        if options["older_than"] < least:
            raise CommandError(f"--older-than must be {least} or more.")
        if deleting and not is_in_use():
            raise CommandError("The database is empty, so every file would go. Check DATABASE_URL.")
        inspection, findings = Inspection(timedelta(minutes=options["older_than"])), []
        for finding in itertools.chain(inspection.findings(), _other_findings()):
            deleted = deleting and delete_unneeded(finding)
            findings.append({**asdict(finding), "deleted": deleted})
            if not options["json"]:
                note = "deleted" if deleted else finding.owner or ""
                self.stdout.write(printable(f"{finding.problem:<10}  {finding.name}  {note}".rstrip()))
        chain = verify_chain()
        left = sum(not finding["deleted"] for finding in findings) + chain.problem_count
        if options["json"]:
            broken = [asdict(problem) | {"message": problem.message} for problem in chain.problems]
            audit = {"intact": chain.intact, "entries": chain.entries, "head": chain.head, "problems": broken}
            counts = {"files": inspection.checked, "too_recent": inspection.too_recent}
            self.write_json({"clean": not left, **counts, "findings": findings, "audit": audit})
        else:
            for problem in chain.problems:
                self.stdout.write(f"{'audit log':<10}  {problem.message}")
            checked = f"Files checked: {inspection.checked}. Audit entries checked: {chain.entries}."
            self.stdout.write(checked if left else f"{checked} Nothing is wrong.")
        if inspection.too_recent:
            self.say(f"Files that have no owner yet and are too recent to judge: {inspection.too_recent}")
        if left:
            raise CommandError(f"Problems: {left}")


def _other_findings() -> Iterator[Finding]:
    yield from (Finding("undecryptable", name) for name in undecryptable())
    yield from (Finding("reads_damaged", str(path)) for path in store_pending())
    yield from (Finding("reads_changed", f"sealed at {seal.at:%Y-%m-%dT%H:%MZ}") for seal in broken_seals())
