"""Finding a sheet of paper in a photograph. Runs in the child."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

Array = NDArray[Any]

_SIDE = 500  # Pixels of the copy that is searched.
_LETTER = 7  # Pixels: what is thinner is writing, or the grain of a table.
_SHADED_ROW = 25  # Pixels.
_LEAST_STEP = 0.05  # By how much paper is lighter than what it lies on.
_ANGLES = np.radians(np.arange(-20, 20.1, 0.25))
_LINES_A_SIDE = 4
_LEAST_SUPPORT = 0.6  # Of a side's length.
_LEAST_SURFACE = 0.15  # Of the photograph's.
_FEWEST_SIDES = 3  # A band and a side bar on a flat page make two.


def find_corners(image: Image.Image) -> Array | None:
    """The sheet's corners, clockwise from the top left. One of its sides may lie outside the picture."""
    zoom = _SIDE / max(image.size)
    small = image.resize((round(image.width * zoom), round(image.height * zoom)), Image.Resampling.BOX)
    # Paper is light in every colour, as a wooden table is not.
    light = np.log(ndimage.grey_closing(np.asarray(small.convert("RGB")).min(axis=2), _LETTER) + 20.0)
    sides = [_Side(light, axis, inwards) for axis, inwards in ((0, 1), (1, -1), (0, -1), (1, 1))]
    found = list(_outlines(sides, small.width, small.height))
    if not found:
        return None
    corners: Array = max(found, key=lambda outline: outline[0])[1]
    return (corners + 0.5) * (image.width / small.width, image.height / small.height)


class _Side:
    """The lines that may be a side of the sheet, then the border. Each is (a, b, c) of ax + by + c = 0."""

    def __init__(self, light: Array, axis: int, inwards: int) -> None:
        rise = inwards * ndimage.gaussian_filter(light, 1, order=(1 - axis, axis))
        edges = (rise > _LEAST_STEP / 3) & (rise >= ndimage.maximum_filter1d(rise, 5, axis))
        # Beyond a shaded row, paper comes again.
        lightest = ndimage.maximum_filter1d(light, _SHADED_ROW, axis, mode="nearest")
        places, step = np.arange(light.shape[axis]), inwards * (_SHADED_ROW // 2 + 3)
        inner, outer = (lightest.take(places + way, axis, mode="clip") for way in (step, -step))
        edges &= inner - outer > _LEAST_STEP / 2
        self.near = ndimage.maximum_filter1d(edges, 5, axis)
        found = [*_straight_runs(edges if axis else edges.T), (0.0, 0 if inwards > 0 else places[-1])]
        self.lines = [(1, -slope, -at) if axis else (-slope, 1, -at) for slope, at in found]

    def support(self, start: Array, end: Array) -> tuple[float, float]:
        """The length of a stretch within the picture, and the share of that which lies on an edge."""
        xs, ys = np.linspace(start, end, 100).round().astype(int).T
        height, width = self.near.shape
        inside = (xs >= 0) & (xs < width) & (ys >= 0) & (ys < height)
        share = self.near[ys[inside], xs[inside]].mean() if inside.any() else 0
        return math.dist(start, end) * float(inside.mean()), float(share)


def _straight_runs(edges: Array) -> Iterator[tuple[float, float]]:
    """The slope and offset of the longest nearly upright lines, by a Hough transform."""
    ys, xs = np.nonzero(edges)
    for _ in range(_LINES_A_SIDE):
        if len(ys) < edges.shape[0] / 5:
            return
        offsets = (xs - np.tan(_ANGLES)[:, None] * ys + _SIDE).round().astype(int)
        votes = np.array([np.bincount(row, minlength=3 * _SIDE) for row in offsets])
        angle, offset = np.unravel_index(ndimage.convolve1d(votes, [1, 1, 1]).argmax(), votes.shape)
        on_it = abs(offsets[angle] - offset) <= 2
        if len(set(ys[on_it])) < edges.shape[0] / 5:
            return
        slope, at = np.polyfit(ys[on_it], xs[on_it], 1)
        yield slope, at
        ys, xs = ys[~on_it], xs[~on_it]


def _outlines(sides: list[_Side], width: int, height: int) -> Iterator[tuple[float, Array]]:
    """Each choice of four lines that could be a sheet, with how much edge it explains."""
    for chosen in product(*(side.lines for side in sides)):
        seen = [line is not side.lines[-1] for line, side in zip(chosen, sides, strict=True)]
        if sum(seen) < _FEWEST_SIDES:
            continue
        crossings = np.cross(np.roll(chosen, 1, axis=0), chosen)
        corners = crossings[:, :2] / crossings[:, 2:]
        (left, top), (right, upper), (far, bottom), (near, lower) = corners
        wide, high = min(right - left, far - near), min(lower - top, bottom - upper)
        if wide <= 0 or wide * high < _LEAST_SURFACE * width * height:
            continue
        stretches = [sides[n].support(corners[n], corners[(n + 1) % 4]) for n in range(4) if seen[n]]
        if min(share for _length, share in stretches) >= _LEAST_SUPPORT:
            yield sum(length * (2 * share - 1) for length, share in stretches), corners
