from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from core.backup.command import BackupCommand
from core.backup.folder import MANIFEST, SECRET, Folder
from core.backup.restoring import check_snapshot, restore_snapshot
from core.backup.snapshots import describe


class Command(BackupCommand):
    help = "Restore a snapshot into this installation, which must be empty and stopped."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR", help="a backup folder, or a snapshot in one")
        parser.add_argument("--snapshot", metavar="NAME", help="its name or how that begins; else the newest")
        parser.add_argument("--check", action="store_true", help="only check that the snapshot is whole")
        parser.add_argument("--json", action="store_true", help="print a JSON object")

    def handle(self, *args: Any, **options: Any) -> None:
        path, name = options["folder"].expanduser().resolve(), options["snapshot"]
        if (path / MANIFEST).exists():
            path, name = path.parent.parent, name or path.name
        folder = Folder(path)
        snapshot = folder.choose(name)
        about = describe(snapshot)
        if options["check"]:
            check_snapshot(folder, snapshot)
        else:
            about |= asdict(restore_snapshot(folder, snapshot))
        if options["json"]:
            self.write_json(about)
        else:
            self.stdout.write(f"{'Whole' if options['check'] else 'Restored'}: {self.summary(about)}")
        self.tell_faults(about)
        if about.get("secret_key_differs"):
            self.say(
                "TRIAGEM_SECRET_KEY differs from the backup's key, so everyone must sign in again."
                f" To avoid that, set it to the content of {snapshot.path / SECRET}."
            )
        if not about["with_files"]:
            self.say(
                "This snapshot holds the database alone. `triagem verify` checks that the files are here."
            )
        if not options["check"]:
            self.say(f"Documents that were erased after {about['taken_at']} are back. Erase them again.")
