from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser

from core.backup.command import BackupCommand
from core.backup.folder import Folder
from core.backup.snapshots import describe, expire_upgrade_copies, prune, take_snapshot
from core.errors import RefusedError
from documents.readers.pending import store_pending
from documents.storage.integrity import needed_files


class Command(BackupCommand):
    help = "Add a snapshot of this installation to a backup folder. Triagem may go on running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR")
        either = parser.add_mutually_exclusive_group()
        either.add_argument("--keep", type=int, metavar="N", help="then drop all but the newest N snapshots")
        either.add_argument("--list", action="store_true", help="only list the snapshots")
        parser.add_argument("--json", action="store_true", help="print a JSON object for each snapshot")
        self.add_passphrase_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        folder = self.open_folder(options["folder"].expanduser().resolve(), options)
        if options["list"]:
            self._list(folder, options["json"])
        elif options["keep"] is not None and options["keep"] < 1:
            raise CommandError("--keep must be 1 or more.")
        elif folder.path.is_relative_to(settings.DATA_DIR / "files"):
            raise CommandError("A backup cannot lie among the files that it copies. Choose another folder.")
        else:
            self._take(folder, options["keep"], options["json"])

    def _take(self, folder: Folder, keep: int | None, as_json: bool) -> None:
        store_pending()
        taken = take_snapshot(folder, needed_files)
        about = describe(taken.snapshot)
        try:
            pruned, dropped = prune(folder, keep)
        except RefusedError as refusal:
            message = f"Snapshot {about['snapshot']} was written, but no file was pruned. {refusal.message}"
            raise CommandError(message) from refusal
        if as_json:
            copied = {"copied": taken.copied, "copied_bytes": taken.copied_bytes}
            self.write_json({**about, **copied, "pruned": pruned, "dropped_files": dropped})
        else:
            self.stdout.write(self.summary(about))
            self.stdout.write(f"Files copied now: {taken.copied} ({taken.copied_bytes / 2**20:.1f} MB)")
            if pruned or dropped:
                self.stdout.write(f"Snapshots pruned: {len(pruned)}. Files dropped: {dropped}")
        if not folder.cipher.encrypts and len(folder.snapshots()) == 1 and not pruned:
            self.say(
                "This backup has no passphrase: its documents are readable, and it leaves out the key to the"
                " stored secrets. Keep that key apart, as docs/operator/backup.md says,"
                " or use --ask-passphrase."
            )
        expire_upgrade_copies()
        if self.tell_faults(about):
            raise CommandError("The snapshot was written, but the storage is damaged. Run `triagem verify`.")

    def _list(self, folder: Folder, as_json: bool) -> None:
        folder.choose()  # Refuses a folder without snapshots.
        for snapshot in folder.snapshots():
            try:
                about = describe(snapshot)
            except RefusedError as refusal:
                self.say(refusal.message)
                continue
            if as_json:
                self.write_json(about)
            else:
                self.stdout.write(self.summary(about))
