"""The protocol's measures. Shares are means over the runs, counts are sums, and None means unmeasurable."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from models_registry.layout.evaluation.contenders import Contender
from models_registry.layout.evaluation.splits import Split
from models_registry.layout.review_loop import LoopResult


@dataclass(frozen=True)
class Accuracy:
    accuracy: float
    class_mean: float
    errors: int
    tested: int
    errors_by_class: dict[str, int]


@dataclass(frozen=True)
class Unknowns:
    caught: float
    accepted: float | None
    withheld: int


@dataclass(frozen=True)
class Loop:
    asked: float
    silent_error_rate: float | None
    silent_errors: int
    accepted: int
    errors_by_class: dict[str, int]


def measure_accuracy(
    contender: Contender, splits: Sequence[Split], labels: Sequence[int], names: Sequence[str]
) -> Accuracy | None:
    """Every split tests as many documents of each class, so the pooled shares are the means over splits."""
    right: dict[str, list[bool]] = defaultdict(list)
    for split in splits:
        if split.tested and (answers := contender(split.enrolled, split.tested)):
            for number, answer in zip(split.tested, answers, strict=True):
                right[names[labels[number]]].append(answer.label == labels[number])
    if not right:
        return None
    errors = +Counter({name: marks.count(False) for name, marks in right.items()})
    tested = sum(map(len, right.values()))
    class_mean = fmean(map(fmean, right.values()))
    return Accuracy(
        1 - errors.total() / tested, class_mean, errors.total(), tested, dict(errors.most_common())
    )


def measure_unknowns(contender: Contender, splits: Sequence[Split]) -> Unknowns | None:
    """A withheld document is caught if its confidence is strictly below that of 95% of the known ones."""
    caught, accepted, withheld = [], [], 0
    for split in splits:
        if split.tested and (answers := contender(split.enrolled, split.tested + split.withheld)):
            known, strangers = answers[: len(split.tested)], answers[len(split.tested) :]
            bar = sorted(answer.confidence for answer in known)[len(known) // 20]
            caught.append(fmean(answer.confidence < bar for answer in strangers))
            if strangers[0].accepted is not None:
                accepted.append(fmean(bool(answer.accepted) for answer in strangers))
            withheld += len(strangers)
    return Unknowns(fmean(caught), fmean(accepted) if accepted else None, withheld) if caught else None


def measure_loop(runs: Sequence[LoopResult], labels: Sequence[int], names: Sequence[str]) -> Loop:
    rates = [len(run.silent_errors) / len(run.accepted) for run in runs if run.accepted]
    errors = Counter(names[labels[number]] for run in runs for number in run.silent_errors)
    return Loop(
        fmean(len(run.asked) / len(labels) for run in runs),
        fmean(rates) if rates else None,
        errors.total(),
        sum(len(run.accepted) for run in runs),
        dict(errors.most_common()),
    )
