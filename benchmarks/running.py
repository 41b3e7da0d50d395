"""What the benchmarks share: progress on stderr, and the `--quick` option."""

import argparse
import sys
import time
from collections.abc import Sized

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
