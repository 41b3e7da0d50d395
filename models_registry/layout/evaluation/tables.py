"""The figures as plain text."""

from collections.abc import Iterator, Sequence

from models_registry.layout.evaluation.measures import Accuracy
from models_registry.layout.evaluation.protocol import TITLES, Figures

NOT_MEASURED = "-"
WORST_CLASSES = 5


def report_lines(results: Sequence[Figures]) -> Iterator[str]:
    """`results` begin with the default matcher's, whose errors and reliability are shown too."""
    ours, columns = results[0], ["accuracy", "errors", "mean over templates"]
    yield from _table(["70/30", *columns], [_accuracy(f, f.seventy_thirty) for f in results])
    yield from _table(["One example", *columns], [_accuracy(f, f.one_example) for f in results])
    yield from _table(["Unknown templates", "caught", "accepted"], [_unknown(f) for f in results])
    yield from _table(
        ["Review loop", "asked", "silent errors", "of the accepted", "calibration error"],
        [
            [
                TITLES[f.method],
                _share(loop.asked),
                _share(loop.silent_error_rate, 2),
                f"{loop.silent_errors} of {loop.accepted}",
                _share(f.reliability.expected_calibration_error),
            ]
            for f in results
            if (loop := f.review_loop) and f.reliability
        ],
    )
    yield from _table(
        ["Default matcher's confidence", "answers", "mean", "right"],
        [
            [f"{b.low:.0%} to {b.high:.0%}", str(b.answers), _share(b.confidence), _share(b.right)]
            for b in (ours.reliability.bins if ours.reliability else [])
        ],
    )
    measures = {
        "70/30": ours.seventy_thirty,
        "one example": ours.one_example,
        "review loop": ours.review_loop,
    }
    for title, measure in measures.items():
        if measure and (worst := list(measure.errors_by_class.items())[:WORST_CLASSES]):
            yield ""
            yield f"Default matcher's most errors, {title}: " + ", ".join(f"{c} ({n})" for c, n in worst)


def _accuracy(figures: Figures, found: Accuracy | None) -> list[str]:
    title = TITLES[figures.method]
    if found is None:
        return [title, *[NOT_MEASURED] * 3]
    return [title, _share(found.accuracy), f"{found.errors} of {found.tested}", _share(found.class_mean)]


def _unknown(figures: Figures) -> list[str]:
    found = figures.unknown
    shares = (found.caught, found.accepted) if found else (None, None)
    return [TITLES[figures.method], *map(_share, shares)]


def _share(value: float | None, decimals: int = 1) -> str:
    return NOT_MEASURED if value is None else f"{value:.{decimals}%}"


def _table(heading: list[str], rows: list[list[str]]) -> Iterator[str]:
    first, *widths = (max(map(len, column)) for column in zip(heading, *rows, strict=True))
    yield ""
    for title, *cells in (heading, *rows):
        yield "   ".join([title.ljust(first), *map(str.rjust, cells, widths)])
