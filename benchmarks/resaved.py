"""70/30 accuracy when the tested files have been saved again by another program, with new metadata.

    python benchmarks/resaved.py DIR [--quick]

DIR has one sub-folder of PDFs per class. The examples stay as they are, and the splits are those of
`triagem evaluate`. A copy that cannot be read is an error. A file that the program cannot save is not tested.
"""

import io
import logging
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean

from pypdf import PdfWriter

from benchmarks.running import ARGUMENTS, few, progress
from documents.privacy import summarise
from documents.reading import MAX_PAGES_SEARCHED, read_pdf
from models_registry.layout.evaluation.protocol import SEEDS, TITLES
from models_registry.layout.evaluation.splits import seventy_thirty
from models_registry.layout.methods import PROFILE, PUBLISHED, MemoryBase

METADATA = {"/Producer": "Another PDF library", "/Creator": "Mail gateway", "/Title": "Attachment"}
logging.getLogger("pypdf").setLevel(logging.ERROR)


def with_pypdf(data):
    writer, output = PdfWriter(clone_from=io.BytesIO(data)), io.BytesIO()
    writer.metadata = METADATA
    writer.root_object.pop("/Metadata", None)
    writer.write(output)
    return output.getvalue()


def with_cairo(data):
    """Draws the pages anew, which re-encodes fonts and images. Later pages would never be read."""
    command = ["pdftocairo", "-pdf", "-l", str(MAX_PAGES_SEARCHED), "-", "-"]
    return with_pypdf(
        subprocess.run(command, input=data, capture_output=True, check=True, timeout=120).stdout
    )


SAVERS = {"unchanged": bytes, "pypdf": with_pypdf}
if shutil.which("pdftocairo"):
    SAVERS["pdftocairo"] = with_cairo


def read_copies(path):
    """The summary of each program's copy, or None for a copy that cannot be read."""
    summaries = {}
    for saver, save in SAVERS.items():
        try:
            copy = save(path.read_bytes())
        except Exception as error:  # pypdf raises many kinds on files that it does not support.
            print(f"{saver} cannot save {path}: {error}", file=sys.stderr)
            continue
        reading = read_pdf(copy)
        summaries[saver] = None if reading.problem else summarise(reading)
    return summaries


def report(method, saver, copies, classes):
    names = sorted(set(classes))
    labels, fingerprint = [names.index(name) for name in classes], MemoryBase(method).fingerprint
    originals = [fingerprint(copy["unchanged"]) for copy in copies]
    queries = {n: copy[saver] and fingerprint(copy[saver]) for n, copy in enumerate(copies) if saver in copy}
    right, accepted = defaultdict(list), []
    for seed in range(SEEDS):
        split = seventy_thirty(labels, seed)
        base = MemoryBase(method, ((n, labels[n], originals[n]) for n in split.enrolled))
        for n in filter(queries.__contains__, split.tested):
            found = queries[n] and base.match(queries[n])
            right[classes[n]].append(
                bool(found and found.candidates) and found.candidates[0].label == labels[n]
            )
            accepted.append(bool(found) and found.verdict.status == "accepted")
    if not accepted:
        return f"{saver}, {TITLES[method]}: no file to test"
    errors = +Counter({name: marks.count(False) for name, marks in right.items()})
    return (
        f"{saver}, {TITLES[method]}: {1 - errors.total() / len(accepted):.1%}, "
        f"{errors.total()} errors in {len(accepted)}, "
        f"mean over classes {fmean(map(fmean, right.values())):.1%}, "
        f"accepted {fmean(accepted):.1%}, most errors in {dict(errors.most_common(4))}"
    )


def main(folder):
    paths = few((path for path in sorted(folder.glob("*/**/*")) if path.suffix.lower() == ".pdf"), 80)
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        read = zip(paths, progress(pool.map(read_copies, paths), "saving again", len(paths)), strict=True)
        usable = {path: copies for path, copies in read if copies.get("unchanged")}
    print(f"{len(usable)} of {len(paths)} files are readable")
    classes = [path.parent.relative_to(folder).as_posix() for path in usable]
    for saver in progress(SAVERS, "programs"):
        for method in (PROFILE, PUBLISHED):
            print(report(method, saver, list(usable.values()), classes))


if __name__ == "__main__":
    if len(ARGUMENTS) != 1 or not Path(ARGUMENTS[0]).is_dir():
        sys.exit(__doc__)
    main(Path(ARGUMENTS[0]))
