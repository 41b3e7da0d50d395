"""The retention model beside a linear SVM, on labelled texts. Prints one JSON object a line.

python benchmarks/retention.py DATA/texts [--run default|published|by-date|memory] [--cache FOLDER] [--quick]
"""

import csv
import gzip
import json
import resource
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks import running
from benchmarks.running import QUICK, few, progress
from documents.privacy import redact_text
from models_registry.text.caution import choose
from models_registry.text.metrics import score
from models_registry.text.settings import Settings
from models_registry.text.training import train

# Of the codes in label-to-code.csv, the one that the schedule keeps for ever.
PERMANENT_CODE = "045.31"


class Row(NamedTuple):
    text: str
    label: str
    date: str


def read_rows(path: Path, cache: Path | None) -> list[Row]:
    cached = cache and cache / f"{path.stem}{'-quick' * QUICK}.json"
    if cached and cached.exists():
        return [Row(*row) for row in json.loads(cached.read_text())]
    with gzip.open(path, "rt", encoding="utf-8") as file:
        texts = progress(few(csv.DictReader(file), 400), f"redacting {path.name}")
        rows = [Row(redact_text(row["text"]), row["label"], row["date"]) for row in texts]
    if cached:
        cached.parent.mkdir(parents=True, exist_ok=True)
        cached.write_text(json.dumps(rows))
    return rows


def say(what: str, **figures: Any) -> None:
    rounded = {name: round(value, 4) for name, value in figures.items()}
    print(json.dumps({"what": what, **rounded}), flush=True)


def compare(learn: list[Row], test: list[Row], codes: dict[str, str], settings: Settings) -> None:
    names = sorted({row.label for row in learn})
    permanent = np.array([codes[name] == PERMANENT_CODE for name in names])
    shorter = np.outer(~permanent, permanent)
    texts, labels = [row.text for row in learn], [names.index(row.label) for row in learn]
    queries, truth = [row.text for row in test], np.array([names.index(row.label) for row in test])

    start = time.process_time()
    model = train(
        texts, labels, settings, lambda epoch: say("epoch", **epoch, cpu_seconds=time.process_time() - start)
    )
    say("training", cpu_seconds=time.process_time() - start, megabytes=len(model.to_bytes()) / 1e6)
    probabilities = model.probabilities(queries)
    for cautious in (False, True):
        figures = score(probabilities, choose(probabilities, shorter, cautious), truth, shorter)
        name = settings.architecture + (", cautious" if cautious else "")
        say(name, **{key: figures[key] for key in ("accuracy", "macro_f1", "ece", "too_short")})

    for sublinear in (False, True):
        tfidf = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=sublinear)
        svm = make_pipeline(tfidf, LinearSVC(class_weight="balanced", random_state=0))
        chosen = svm.fit(texts, labels).predict(queries)
        figures = score(np.eye(len(names))[chosen], chosen, truth, shorter)
        name = "svm, log counts" if sublinear else "svm"
        say(name, **{key: figures[key] for key in ("accuracy", "macro_f1", "too_short")})


def measure_memory(rows: list[Row], times: int) -> None:
    """Peak memory of one epoch. Each copy has its letters shifted, so that it brings new words too."""
    letters = "abcdefghijklmnopqrstuvwxyz"
    shifts = [str.maketrans(letters, letters[by:] + letters[:by]) for by in range(times)]
    names = sorted({row.label for row in rows})
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    texts = [row.text.lower().translate(shift) for shift in shifts for row in rows]
    train(texts, [names.index(row.label) for row in rows] * times, Settings(max_epochs=1))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    say("memory", texts=len(texts), peak_megabytes=peak / 1024, added_megabytes=(peak - before) / 1024)


def main() -> None:
    parser = running.parser(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--run", choices=["default", "published", "by-date", "memory"], default="default")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the redacted texts between runs")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--times", type=int, default=1, help="copies of the data, for the memory run")
    options = parser.parse_args()
    learn = read_rows(options.folder / "contracts-train.csv.gz", options.cache)
    if options.run == "memory":
        measure_memory(learn, options.times)
        return
    test = read_rows(options.folder / "contracts-test.csv.gz", options.cache)
    if options.run == "by-date":
        rows = sorted((row for row in learn + test if row.date), key=lambda row: row.date)
        cut = round(0.7 * len(rows))
        learn, test = rows[:cut], rows[cut:]
    with (options.folder / "label-to-code.csv").open(encoding="utf-8") as file:
        codes = {row["label"]: row["code"] for row in csv.DictReader(file)}
    compare(
        learn, test, codes, Settings("published" if options.run == "published" else "blend", options.seed)
    )


if __name__ == "__main__":
    main()
