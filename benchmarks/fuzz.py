"""Coverage-guided fuzzing of the project's own parsers. Needs `pip install atheris`.

    python benchmarks/fuzz.py [--seconds 20 | --quick] [--out DIR] [PARSER ...]

Each parser runs in its own process, one at a time. An input that crashes it, takes five seconds or
needs 1 GB is kept in DIR, and the exit status is 1.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent


def load_parsers() -> dict[str, Any]:
    import django

    sys.path.insert(0, str(ROOT))
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from tests.security.parsers import PARSERS

    return PARSERS


def fuzz(name: str, seconds: int, out: Path) -> None:
    import atheris

    with atheris.instrument_imports(include=["core", "documents", "models_registry", "zipfile", "html"]):
        parser = load_parsers()[name]
    corpus = out / name
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(parser.seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    limits = [f"-max_total_time={seconds}", "-timeout=5", "-rss_limit_mb=1024", "-print_final_stats=1"]
    atheris.Setup(
        [name, str(corpus), f"-artifact_prefix={corpus}-", *limits], lambda data: parser.check(data)
    )
    atheris.Fuzz()


def main() -> int:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("names", nargs="*", metavar="PARSER")
    arguments.add_argument("--seconds", type=int, default=20)
    arguments.add_argument(
        "--quick", action="store_const", const=2, dest="seconds", help="2 s for each parser"
    )
    arguments.add_argument("--out", type=Path, default=Path(tempfile.gettempdir()) / "triagem-fuzz")
    arguments.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    given = arguments.parse_args()
    if given.child:
        fuzz(given.names[0], given.seconds, given.out)
    known = load_parsers()
    if unknown := set(given.names) - set(known):
        arguments.error(f"no parser is called {unknown.pop()}; choose from {', '.join(known)}")
    failed = False
    for name in given.names or known:
        options = ["--child", f"--seconds={given.seconds}", f"--out={given.out}"]
        command = ["nice", sys.executable, __file__, name, *options]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        runs = re.findall(r"number_of_executed_units: (\d+)", done.stderr) or ["?"]
        print(f"{name:<14} {runs[-1]:>9} inputs  {'FAILED' if done.returncode else 'ok'}", flush=True)
        if done.returncode:
            failed = True
            print(done.stdout[-2000:], done.stderr[-600:], flush=True)
    return failed


if __name__ == "__main__":
    sys.exit(main())
