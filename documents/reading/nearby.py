"""Finding which of a page's many points lie near which, all at once. Runs in the child."""

import numpy as np

_ROW = 4  # Points.
_FAR = 2.0**16  # Beyond any page.
_MARGIN = 0.001


def near_pairs(
    centres: np.ndarray, across: np.ndarray | float, down: np.ndarray | float, points: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The indexes of centres and of points within these distances of them, and of some a little further.

    Both have a row of x and a row of y.
    """
    x, y = centres
    keys = _key(_on_page(points[1]) // _ROW, points[0])
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    first, last = (_on_page(edge) // _ROW for edge in (y - down - _MARGIN, y + down + _MARGIN))
    asking, rows = spread(first.astype(int), last.astype(int) + 1)
    starts = keys.searchsorted(_key(rows, (x - across - _MARGIN)[asking]), "left")
    ends = keys.searchsorted(_key(rows, (x + across + _MARGIN)[asking]), "right")
    asked, found = spread(starts, ends)
    return asking[asked], order[found]


def spread(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The numbers of many ranges, one range after another: the index of each one's range, and the number."""
    counts = np.maximum(ends - starts, 0)
    ranges = np.repeat(np.arange(len(counts)), counts)
    return ranges, np.arange(len(ranges)) + (starts + counts - counts.cumsum())[ranges]


def _key(rows: np.ndarray, x: np.ndarray) -> np.ndarray:
    keys: np.ndarray = rows * 4 * _FAR + _on_page(x)
    return keys


def _on_page(values: np.ndarray) -> np.ndarray:
    return np.fmin(np.fmax(values, -_FAR), _FAR)
