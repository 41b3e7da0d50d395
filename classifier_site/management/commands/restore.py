from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from classifier_site.undecryptable import undecryptable
from core.backup.command import BackupCommand
from core.backup.folder import MANIFEST, SECRET, Folder
from core.backup.restoring import check_snapshot, decrypt_snapshot, restore_snapshot
from core.backup.snapshots import describe
from core.encryption import VARIABLE, key_file


class Command(BackupCommand):
    help = "Restore a snapshot into this installation, which must be empty and stopped."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR", help="a backup folder, or a snapshot in one")
        parser.add_argument("--snapshot", metavar="NAME", help="its name or how that begins; else the newest")
        either = parser.add_mutually_exclusive_group()
        either.add_argument("--check", action="store_true", help="only check that the snapshot is whole")
        either.add_argument("--decrypt-to", type=Path, metavar="DIR", help="only write an unencrypted copy")
        parser.add_argument("--json", action="store_true", help="print a JSON object")
        self.add_passphrase_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        path, name = options["folder"].expanduser().resolve(), options["snapshot"]
        if (path / MANIFEST).exists():
            path, name = path.parent.parent, name or path.name
        folder = self.open_folder(path, options)
        snapshot = folder.choose(name)
        about = describe(snapshot)
        if options["check"]:
            done = "Whole"
            check_snapshot(folder, snapshot)
        elif target := options["decrypt_to"]:
            done = "Decrypted"
            about = describe(decrypt_snapshot(folder, snapshot, Folder(target.expanduser().resolve())))
            self.say("The copy holds every document and key in the clear. Delete it when you are done.")
        else:
            done = "Restored"
            about |= asdict(restore_snapshot(folder, snapshot)) | {"undecryptable": undecryptable()}
        if options["json"]:
            self.write_json(about)
        else:
            self.stdout.write(f"{done}: {self.summary(about)}")
        self.tell_faults(about)
        if about.get("secret_key_differs"):
            where = (
                f"{SECRET} in a copy made with --decrypt-to" if about["encrypted"] else snapshot.path / SECRET
            )
            self.say(
                "TRIAGEM_SECRET_KEY differs from the backup's key, so everyone must sign in again."
                f" To avoid that, set it to the content of {where}."
            )
        if lost := about.get("undecryptable"):
            self.say(
                f"Secrets that cannot be decrypted: {len(lost)}. Copy encryption-key from the old data"
                f" folder to {key_file()}, or set {VARIABLE} to the old key. `triagem verify` names them."
            )
        if not about["with_files"]:
            self.say(
                "This snapshot holds the database alone. `triagem verify` checks that the files are here."
            )
        if done == "Restored":
            self.say(f"Documents that were erased after {about['taken_at']} are back. Erase them again.")
