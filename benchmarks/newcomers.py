"""Turn a document into one of a template that nobody has taught, and see how often that is accepted.

    python -m benchmarks.newcomers DIR [--quick]

Labelled folders hold few near-twins, so these stand in for a new issuer, type or version. The changes fall on
lines that every document of the class has, which one example cannot tell from values.
"""

import random
import re
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from benchmarks.running import ARGUMENTS, few, progress
from core.redacted import RedactedText
from documents.privacy import summarise
from documents.reading import read_pdf
from models_registry.layout.features import line_words
from models_registry.layout.match import Verdict
from models_registry.layout.methods import MemoryBase

KINDS = ("issuer", "title", "labels", "redrawn")
WORD = re.compile(r"[^\W\d_]{3,}")


def read_classes(files):
    """The summaries of (class, bytes) pairs, by class."""
    classes = defaultdict(list)
    for name, data in progress(files, "reading"):
        if not (reading := read_pdf(data)).problem:
            classes[name].append(summarise(reading))
    return classes


def files_in(folder):
    return ((path.parent.name, path.read_bytes()) for path in few(sorted(folder.glob("*/*")), 200))


def newcomer(summary, classmates, kind, lots):
    """None if the class is too small, or has too little fixed wording, to tell what may be changed."""
    holders = Counter(words for one in classmates for words in {tuple(line_words(ln)) for ln in one.lines})
    fixed = [
        line
        for line in sorted(summary.lines, key=lambda line: (round(line.y / 4), line.x))
        if line.page == summary.lines[0].page
        and WORD.search(line.text)
        and holders[tuple(line_words(line))] == len(classmates)
    ]
    if len(classmates) < 3 or len(fixed) < 8:
        return None
    body, pictures = fixed[3:], summary.pictures
    if kind == "issuer":
        changed = [lots.choice(fixed[:3])]
        pictures = tuple(replace(picture, digest=picture.digest[::-1]) for picture in pictures)
    elif kind == "title":
        changed = [lots.choice(sorted(fixed[:8], key=lambda line: -round(line.size))[:2])]
    elif kind == "labels":
        short = [line for line in body if len(line_words(line)) <= 6] or body
        changed = lots.sample(short, max(1, round(len(short) * lots.uniform(0.3, 0.9))))
    else:
        changed = lots.sample(body, max(1, round(len(body) * lots.uniform(0.1, 0.3))))
    lines = [_reworded(line, lots) if line in changed else line for line in summary.lines]
    if kind == "redrawn":
        scale = lots.choice([0.8, 0.9, 1.1, 1.2])
        lines = [replace(ln, x=ln.x * scale + 9, y=ln.y * scale, size=ln.size * scale) for ln in lines]
    return replace(summary, lines=tuple(lines), pictures=pictures)


def _reworded(line, lots):
    text, words = line.text, WORD.findall(line.text)
    for word in lots.sample(words, min(2, len(words))):
        text = text.replace(word, "".join(lots.choices("abcdefghij", k=6)))
    return replace(line, text=RedactedText(text))


def accepted_shares(classes, examples, seeds=3):
    """For each kind, the share of newcomers accepted by a base with that many examples of each class."""
    accepted = defaultdict(list)
    for lots in map(random.Random, range(seeds)):
        base, queries = MemoryBase(), []
        for label, members in enumerate(classes.values()):
            query, *others = lots.sample(members, len(members))
            queries.append((query, members))
            for member in others[:examples]:
                base.add(len(base.details), label, base.fingerprint(member))
        for kind in KINDS:
            for made in filter(None, (newcomer(query, members, kind, lots) for query, members in queries)):
                accepted[kind].append(base.match(base.fingerprint(made)).verdict is Verdict.MATCHED)
    return {kind: sum(marks) / len(marks) for kind, marks in accepted.items()}


if __name__ == "__main__":
    read = read_classes(files_in(Path(ARGUMENTS[0])))
    for count in (1, 3):
        shares = ", ".join(f"{kind} {share:.1%}" for kind, share in accepted_shares(read, count).items())
        print(f"accepted against {count} of each class: {shares}")
