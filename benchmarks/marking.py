"""How often the suggestion that the review desk marks is right.

    python benchmarks/marking.py DIR [--quick]

DIR has one sub-folder of PDFs per class. An empty base is fed the files in five orders, and learns from
those that it asks about. Spot checks are left out.
"""

import os
import random
import sys
from pathlib import Path

import django

from benchmarks.running import ARGUMENTS, few, progress
from models_registry.layout.evaluation.protocol import TITLES
from models_registry.layout.methods import MemoryBase

ORDERS = 5


def questions(method, fingerprints, labels):
    """Each match that needs review, and whether its first candidate is right."""
    for seed in range(ORDERS):
        base = MemoryBase(method)
        for n in random.Random(seed).sample(range(len(labels)), len(labels)):
            found = base.match(fingerprints[n])
            if found.verdict.status == "review":
                yield found, found.candidates[0].label == labels[n]
            if found.verdict.status != "accepted":
                base.add(n, labels[n], fingerprints[n])


def main(folder):
    from documents.classification import extract
    from documents.inflow.folders import labelled_pdfs
    from documents.reviewing.choices import MARKED_FROM, MARKED_REASONS

    files = progress(few(labelled_pdfs(folder), 200), "reading")
    read = [(one, name) for path, name in files if (one := extract(path.read_bytes()).summary)]
    names = sorted({name for _summary, name in read})
    for method, least in progress(MARKED_FROM.items(), "methods"):
        fingerprint = MemoryBase(method).fingerprint
        fingerprints, labels = [fingerprint(one) for one, _ in read], [names.index(name) for _, name in read]
        marked, unmarked = [], []
        for found, right in questions(method, fingerprints, labels):
            (marked if found.verdict in MARKED_REASONS and found.confidence >= least else unmarked).append(
                right
            )
        print(
            f"{TITLES[method]}: {sum(marked)} of {len(marked)} marked are right, "
            f"and {sum(unmarked)} of {len(unmarked)} unmarked"
        )


if __name__ == "__main__":
    if len(ARGUMENTS) != 1 or not Path(ARGUMENTS[0]).is_dir():
        sys.exit(__doc__)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "classifier_site.settings")
    django.setup()
    main(Path(ARGUMENTS[0]))
