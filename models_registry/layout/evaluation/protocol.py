"""Running every measure on every method."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from core.redacted import Summary
from models_registry.layout.evaluation.contenders import Contender, matcher_contender
from models_registry.layout.evaluation.measures import (
    Accuracy,
    Loop,
    Unknowns,
    measure_accuracy,
    measure_loop,
    measure_unknowns,
)
from models_registry.layout.evaluation.reliability import Reliability, measure_reliability
from models_registry.layout.evaluation.splits import one_example, seventy_thirty, with_unknowns
from models_registry.layout.methods import PROFILE, PUBLISHED, MemoryBase
from models_registry.layout.published import published_summary
from models_registry.layout.review_loop import run_review_loop

SEEDS = 5
ORDERS = 20
TITLES = {
    PROFILE: "default matcher",
    PUBLISHED: "method A",
    "naive_bayes": "TF-IDF naive Bayes",
    "linear_svm": "TF-IDF linear SVM",
    "paperless_ngx": "paperless-ngx's recipe",
    "weighted_jaccard": "class-weighted Jaccard",
}


@dataclass(frozen=True)
class Figures:
    method: str
    seventy_thirty: Accuracy | None
    one_example: Accuracy | None
    unknown: Unknowns | None
    review_loop: Loop | None = None
    reliability: Reliability | None = None


def evaluate(
    summaries: Sequence[Summary],
    classes: Sequence[str],
    *,
    seeds: int = SEEDS,
    orders: int = ORDERS,
    peers: bool = True,
    progress: Callable[[str], None] = lambda _message: None,
) -> Iterator[Figures]:
    """Each method's figures, the default matcher's first. `classes` holds each summary's class."""
    numbers = {name: number for number, name in enumerate(sorted(set(classes)))}
    names, labels = list(numbers), [numbers[name] for name in classes]
    draws = range(seeds if len(names) > 1 else 0)  # With a single class no answer could be wrong.
    most, one, unknown = (
        [split(labels, seed) for seed in draws] for split in (seventy_thirty, one_example, with_unknowns)
    )

    def examine(method: str, contender: Contender) -> Figures:
        progress(f"Measuring: {TITLES[method]}")
        return Figures(
            method,
            measure_accuracy(contender, most, labels, names),
            measure_accuracy(contender, one, labels, names),
            measure_unknowns(contender, unknown),
        )

    for method in (PROFILE, PUBLISHED):
        fingerprints = list(map(MemoryBase(method).fingerprint, summaries))
        figures = examine(method, matcher_contender(method, fingerprints, labels))
        progress(f"Review loop: {TITLES[method]}")
        runs = [run_review_loop(fingerprints, labels, seed, method) for seed in range(orders)]
        reliability = measure_reliability([answer for run in runs for answer in run.answers])
        yield replace(figures, review_loop=measure_loop(runs, labels, names), reliability=reliability)
    if peers:
        from models_registry.layout.evaluation.peers import make_peers

        for method, peer in make_peers([published_summary(s) for s in summaries], labels).items():
            yield examine(method, peer)


def caveats(classes: Sequence[str]) -> list[str]:
    """What the folder's shape keeps from being measured."""
    sizes = [classes.count(name) for name in set(classes)]
    if len(sizes) == 1:
        return ["There is only one template, so no answer can be wrong. Only the review loop is run."]
    notes = []
    if max(sizes) == 1:
        notes.append("Every template has one file, so none is left to test. Only the review loop is run.")
    elif 1 in sizes:
        notes.append(f"Templates with a single file, which count in no accuracy: {sizes.count(1)}.")
    if len(sizes) == 2:
        notes.append("With one of two templates withheld, the peers cannot be trained to catch unknowns.")
    return notes
