"""What the benchmarks share: progress on stderr, the `--quick` option, and a throwaway installation."""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Sized
from contextlib import contextmanager

import django

EVERY_SECONDS = 5
QUICK = "--quick" in sys.argv
ARGUMENTS = [argument for argument in sys.argv[1:] if argument != "--quick"]
_started = time.monotonic()


def parser(description):
    """A parser with `--quick`, whose help is the benchmark's docstring."""
    made = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    made.add_argument("--quick", action="store_true", help="a small run of about a minute, for rough figures")
    return made


def few(items, count):
    """All the items, or in a quick run at most `count`, spread evenly."""
    items = list(items)
    return items[:: max(1, len(items) // count)][:count] if QUICK else items


def say(step):
    """Name the step that begins. Figures go to stdout, so they can be redirected without these lines."""
    minutes, seconds = divmod(int(time.monotonic() - _started), 60)
    print(f"[{minutes}:{seconds:02}] {step}", file=sys.stderr, flush=True)


def progress(items, step, total=None, shown="{done:,}"):
    """Yield the items, and say every few seconds how many are `done`, or show the last `item`."""
    total = len(items) if total is None and isinstance(items, Sized) else total
    say(step)
    said = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - said >= EVERY_SECONDS:
            count = shown.format(done=done, item=item)
            say(f"{step}: {count} of {total:,}" if total else f"{step}: {count}")
            said = time.monotonic()


def use_data_folder(folder):
    """Point the settings at this folder, and away from a developer's own database, Redis and bucket."""
    own = {name for name in os.environ if name.startswith("TRIAGEM_")} - {"TRIAGEM_SHARED_DATA"}
    for name in ("DATABASE_URL", "REDIS_URL", *own):
        os.environ.pop(name, None)
    os.environ.update(TRIAGEM_DATA_DIR=str(folder), DJANGO_SETTINGS_MODULE="classifier_site.settings")


@contextmanager
def throwaway_installation():
    """Start Django on a temporary data folder, and give that folder."""
    with tempfile.TemporaryDirectory() as folder:
        use_data_folder(folder)
        django.setup()
        yield folder
