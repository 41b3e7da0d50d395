"""Have the first release write written.tar.xz: python -m tests.deployment.first_release

It needs a clone with the whole history. The archive holds a data folder, a backup of it, files that were
never uploaded, and expected.json with that release's own answers. Everything in it is fictitious.
"""

import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

RELEASE = "409fd72"
HERE = Path(__file__).resolve().parent


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


with tempfile.TemporaryDirectory() as folder:
    code, written = Path(folder, "code"), Path(folder, "written")
    source = f"git+{HERE.parents[2].as_uri()}@{RELEASE}"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "-t", code, source], check=True
    )
    (written / "data").mkdir(parents=True)
    (written / "data" / "secret-key").write_text("the-key-of-a-fictitious-installation-which-guards-nothing")
    environment = {
        "PATH": os.environ["PATH"],
        "PYTHONPATH": os.pathsep.join(map(str, (code, HERE))),
        "TRIAGEM_DATA_DIR": str(written / "data"),
        "TRIAGEM_SPOT_CHECK_SHARE": "0",
        "TRIAGEM_WEBHOOK_ALLOW_PRIVATE": "true",
    }
    for command in (
        ["demo", "--uploads", "uploads"],
        ["shell", "-v0", "-c", "import filling; filling.fill()"],
        ["backup", "backups"],
    ):
        triagem = [sys.executable, "-P", "-m", "classifier_site"]
        subprocess.run([*triagem, *command], cwd=written, env=environment, check=True)
    with tarfile.open(HERE / "written.tar.xz", "w:xz", preset=9) as archive:
        for path in sorted(written.iterdir()):
            archive.add(path, path.name, filter=anonymous)
