"""Whether a confidence of 90% is right nine times in ten."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

EDGES = (0.0, 0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 1.0)  # Finer where documents are accepted.


@dataclass(frozen=True)
class Bin:
    low: float
    high: float
    answers: int
    confidence: float
    right: float


@dataclass(frozen=True)
class Reliability:
    bins: list[Bin]
    expected_calibration_error: float


def measure_reliability(answers: Sequence[tuple[float, bool]]) -> Reliability:
    """`answers` are confidences, each with whether it was right. Empty bins are left out."""
    groups: dict[int, list[tuple[float, bool]]] = {}
    for answer in answers:
        groups.setdefault(bisect_right(EDGES[1:-1], answer[0]), []).append(answer)
    bins = [
        Bin(EDGES[at], EDGES[at + 1], len(group), fmean(c for c, _ in group), fmean(r for _, r in group))
        for at, group in sorted(groups.items())
    ]
    return Reliability(bins, sum(b.answers * abs(b.confidence - b.right) / len(answers) for b in bins))


def plot_reliability(reliability: Reliability) -> str:
    """An SVG with a dot for each bin. Its area grows with the bin's answers."""

    def x(share: float) -> str:
        return f"{60 + 280 * share:.1f}"

    def y(share: float) -> str:
        return f"{320 - 280 * share:.1f}"

    title = f"Expected calibration error {reliability.expected_calibration_error:.1%}"
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" width="370" height="370" viewBox="0 0 370 370" '
        'font-family="sans-serif" font-size="12" text-anchor="middle">',
        f'<title>{title}</title><rect width="370" height="370" fill="#fff"/>',
        f'<text x="200" y="20">{title}</text><text x="200" y="358">Confidence</text>',
        '<text transform="translate(16 180) rotate(-90)">Share right</text>',
    ]
    for tick in (0, 0.25, 0.5, 0.75, 1):
        parts += [
            f'<path d="M{x(tick)} {y(0)}V{y(1)}M{x(0)} {y(tick)}H{x(1)}" stroke="#e3e3e3"/>',
            f'<text x="{x(tick)}" y="340">{tick:.0%}</text>',
            f'<text x="38" y="{y(tick)}" dy="4">{tick:.0%}</text>',
        ]
    points = " ".join(f"{x(b.confidence)},{y(b.right)}" for b in reliability.bins)
    parts += [
        f'<path d="M{x(0)} {y(0)}L{x(1)} {y(1)}" stroke="#777" stroke-dasharray="4"/>',
        f'<polyline points="{points}" fill="none" stroke="#1b5e9b"/>',
    ]
    most = max(b.answers for b in reliability.bins)
    for b in reliability.bins:
        radius = 2 + 7 * (b.answers / most) ** 0.5
        parts.append(
            f'<circle cx="{x(b.confidence)}" cy="{y(b.right)}" r="{radius:.1f}" fill="#1b5e9b" opacity=".7"/>'
        )
    return "\n".join([*parts, "</svg>\n"])
