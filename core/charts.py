"""Small SVG charts, drawn on the server.

Give a `bar_chart` or `line_chart` to `{% include "charts/chart.html" with chart=… %}` on a page that links
reports.css. Coordinates are strings, so that no language can turn their decimal point into a comma.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from django.utils.formats import number_format

WIDTH, HEIGHT = 520, 190
LEFT, RIGHT, TOP, BOTTOM = 50, 505, 10, 166
LETTER_WIDTH = 6.5

Values = Mapping[str, Sequence[float | None]]
Show = Callable[[float], str]


@dataclass(frozen=True)
class Mark:
    """A bar by its top left corner, a point, or an axis label."""

    x: str
    y: str
    text: str
    width: str = ""
    height: str = ""


@dataclass(frozen=True)
class Series:
    name: str
    marks: list[Mark]
    path: str = ""


@dataclass(frozen=True)
class Chart:
    title: str
    x_title: str
    series: list[Series]
    x_ticks: list[Mark]
    y_ticks: list[Mark]
    rows: list[tuple[str, list[str]]]  # The same figures as a table.
    view_box: str = f"0 0 {WIDTH} {HEIGHT}"
    right: str = str(RIGHT)


def show_number(value: float) -> str:
    """Write a number with at most two decimals, and with none from 100 up."""
    rounded = round(value, 2 if abs(value) < 100 else 0)
    return number_format(int(rounded) if rounded == int(rounded) else rounded, force_grouping=True)


def show_share(fraction: float) -> str:
    """Write a fraction as a percentage with one decimal. Less than the whole never reads as 100%."""
    percent = round(fraction * 100, 1)
    return f"{show_number(min(percent, 99.9) if fraction < 1 else percent)}%"


def bar_chart(
    title: str,
    labels: Sequence[str],
    series: Values,
    *,
    x_title: str = "",
    show: Show = show_number,
    top: float | None = None,
) -> Chart:
    """Draw a bar for each label. Up to four series, each with a value for every label, are stacked."""
    totals = [sum(value or 0 for value in column) for column in zip(*series.values(), strict=True)]
    frame = _Frame(labels, max(totals, default=0), top, show)
    floors, drawn = [0.0] * len(labels), []
    width = min(frame.slot * 0.75, 48)
    for name, values in series.items():
        marks = []
        for at, value in enumerate(values):
            if value:
                low, high = frame.y(floors[at]), frame.y(floors[at] + value)
                text = f"{labels[at]} · {name}: {show(value)}"
                marks.append(Mark(_n(frame.x(at) - width / 2), _n(high), text, _n(width), _n(low - high)))
                floors[at] += value
        drawn.append(Series(name, marks))
    return frame.chart(title, x_title, drawn, series)


def line_chart(
    title: str,
    labels: Sequence[str],
    series: Values,
    *,
    x_title: str = "",
    show: Show = show_number,
    top: float | None = None,
) -> Chart:
    """Draw up to four lines over evenly spaced labels. None leaves a gap. `top` fixes the scale's end."""
    frame = _Frame(labels, max((v or 0 for values in series.values() for v in values), default=0), top, show)
    drawn = []
    for name, values in series.items():
        points = [
            None if v is None else Mark(_n(frame.x(at)), _n(frame.y(v)), f"{labels[at]} · {name}: {show(v)}")
            for at, v in enumerate(values)
        ]
        stretches = ("L".join(f"{p.x} {p.y}" for p in run if p) for _, run in groupby(points, bool))
        path = "".join(f"M{stretch}" for stretch in stretches if stretch)
        drawn.append(Series(name, [point for point in points if point], path))
    return frame.chart(title, x_title, drawn, series)


class _Frame:
    """The axes. The vertical one starts at zero."""

    def __init__(self, labels: Sequence[str], most: float, top: float | None, show: Show) -> None:
        self.labels, self.show = labels, show
        self.slot = (RIGHT - LEFT) / max(len(labels), 1)
        reach = top or most or 1
        power = 10 ** math.floor(math.log10(reach / 5))
        self.step = next(power * n for n in (1, 2, 5, 10) if power * n * 5 >= reach)
        if not top and reach >= 1:
            self.step = max(self.step, 1)  # Counts have no halves.
        self.steps = math.ceil(round(reach / self.step, 6))

    def x(self, position: int) -> float:
        return LEFT + (position + 0.5) * self.slot

    def y(self, value: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * value / (self.step * self.steps)

    def chart(self, title: str, x_title: str, drawn: list[Series], series: Values) -> Chart:
        heights = [n * self.step for n in range(self.steps + 1)]
        y_ticks = [Mark(str(LEFT), _n(self.y(height)), self.show(height)) for height in heights]
        rows = [
            (label, ["–" if value is None else self.show(value) for value in values])
            for label, *values in zip(self.labels, *series.values(), strict=True)
        ]
        return Chart(title, x_title, drawn, list(self._x_ticks()), y_ticks, rows)

    def _x_ticks(self) -> Iterator[Mark]:
        room = max(map(len, self.labels), default=0) * LETTER_WIDTH + 12
        for at in range(0, len(self.labels), math.ceil(room / self.slot)):
            yield Mark(_n(self.x(at)), str(BOTTOM + 16), self.labels[at])


def _n(coordinate: float) -> str:
    return f"{coordinate:.1f}"
