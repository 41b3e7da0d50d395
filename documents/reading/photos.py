"""Making a page's photograph like its scan: the sheet alone, square and evenly lit. Runs in the child."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter
from scipy import ndimage

Array = NDArray[Any]

A4 = (595.28, 841.89)
"""In points."""

_SMALLEST = 200  # Pixels a side.
_GLANCE = 900  # Pixels along a sheet, at which letters still show.
_FOCAL_LENGTH = 0.62  # Of the picture's diagonal, for a phone's main camera.
_SAME_SHAPE = 0.035
_FEWEST_PIXELS, _MOST_PIXELS = 3_900_000, 9_000_000  # A4 at 200 dots an inch, and at 300.
# As shares of the sheet's length.
_TRIM, _GAP, _REACH, _MARGIN = 0.004, 0.14, 0.6, 0.03
_LENS_BLUR, _WIDEST_LETTER, _WIDEST_BAND = 0.0008, 0.04, 0.18

# For finding the sheet.
_SIDE = 500  # Pixels of the copy that is searched.
_LETTER = 7  # Pixels: what is thinner is writing, or the grain of a table.
_SHADED_ROW = 25  # Pixels.
_LEAST_STEP = 0.05  # By how much paper is lighter than what it lies on.
_ANGLES = np.radians(np.arange(-20, 20.1, 0.25))
_LINES_A_SIDE = 4
_LEAST_SUPPORT = 0.6  # Of a side's length.
_LEAST_SURFACE = 0.15  # Of the photograph's.
_FEWEST_SIDES = 3  # A band and a side bar on a flat page make two.

_UNIT_SQUARE = ((0, 0), (1, 0), (1, 1), (0, 1))


def as_scanned(image: Image.Image) -> Image.Image:
    """Cut out, square and light a photographed sheet. A picture of anything else stays as it is."""
    if min(image.size) < _SMALLEST:
        return image
    corners = _find_corners(image)
    sheet = image if corners is None else _cut_out(image, corners)
    even = _evenly_lit(sheet)
    return _crisp(even) if _is_paper(even) else image


def _find_corners(image: Image.Image) -> Array | None:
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


def _cut_out(image: Image.Image, corners: Array) -> Image.Image:
    to_photo = _projection(corners)
    shape = _true_shape(to_photo, *image.size)
    left, top, right, bottom = _with_writing_beyond(image, to_photo, shape)
    shape *= (bottom - top) / (right - left)
    shape = next((a4 for a4 in (math.sqrt(2), math.sqrt(0.5)) if abs(shape / a4 - 1) < _SAME_SHAPE), shape)
    width = max(math.dist(*corners[:2]), math.dist(*corners[2:])) * (right - left)
    width = min(width, math.sqrt(_MOST_PIXELS / shape))
    box = (left + _TRIM, top + _TRIM, right - _TRIM, bottom - _TRIM)
    return _seen_squarely(image, to_photo, box, (round(width), round(width * shape)))


def _projection(corners: Array) -> Array:
    """The matrix that takes the unit square to the corners."""
    rows = []
    for (u, v), (x, y) in zip(_UNIT_SQUARE, corners, strict=True):
        rows += [[u, v, 1, 0, 0, 0, -u * x, -v * x], [0, 0, 0, u, v, 1, -u * y, -v * y]]
    return np.append(np.linalg.solve(rows, corners.ravel()), 1).reshape(3, 3)


def _true_shape(to_photo: Array, width: int, height: int) -> float:
    """The sheet's height over its width, which a tilted camera foreshortens."""
    focal = _FOCAL_LENGTH * math.hypot(width, height)
    axes = np.linalg.solve(np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]]), to_photo)
    return float(np.linalg.norm(axes[:, 1]) / np.linalg.norm(axes[:, 0]))


def _seen_squarely(
    image: Image.Image, to_photo: Array, box: tuple[float, ...], size: tuple[int, int]
) -> Image.Image:
    """A part of the sheet's plane, on which the sheet is the unit square."""
    left, top, right, bottom = box
    matrix = to_photo @ [[(right - left) / size[0], 0, left], [0, (bottom - top) / size[1], top], [0, 0, 1]]
    terms = (matrix / matrix[2, 2]).ravel()[:8].tolist()
    return image.transform(
        size, Image.Transform.PERSPECTIVE, terms, Image.Resampling.BICUBIC, fillcolor="white"
    )


def _with_writing_beyond(image: Image.Image, to_photo: Array, shape: float) -> tuple[float, ...]:
    """The sheet's box on its plane, widened where what seemed its edge was a dark band or a shadow."""
    length = max(shape, 1)
    width, height = round(_GLANCE / length), round(_GLANCE * shape / length)
    zoom = max(round(math.sqrt(abs(np.linalg.det(to_photo[:2, :2])) / (width * height))), 1)
    reduced, to_reduced = image.reduce(zoom).convert("L"), np.diag([1 / zoom, 1 / zoom, 1]) @ to_photo
    span = 1 + 2 * _REACH
    box, size = (-_REACH, -_REACH, 1 + _REACH, 1 + _REACH), (round(span * width), round(span * height))
    marks = _marks(np.asarray(_seen_squarely(reduced, to_reduced, box, size)))
    x, y = round(_REACH * width), round(_REACH * height)
    columns, rows = marks[y + 4 : -y - 4].mean(axis=0), marks[:, x + 4 : -x - 4].mean(axis=1)
    outwards = (columns[x - 1 :: -1], rows[y - 1 :: -1], columns[-x:], rows[-y:])
    grain = min(float(np.percentile(side[: round(_GAP * _GLANCE)], 90)) for side in outwards)
    left, top, right, bottom = (
        _reach_of_writing(side > 0.015 + 2 * grain) / pixels
        for side, pixels in zip(outwards, (width, height) * 2, strict=True)
    )
    # A letterhead's band runs to the sheet's own edge, and the sheet is most likely A4.
    if not (left or right) and bool(top) != bool(bottom):
        lacking = (math.sqrt(2) if shape > 1 else math.sqrt(0.5)) / shape - 1
        if top + bottom - _MARGIN < lacking < top + bottom + _GAP:
            top, bottom = (lacking, 0) if top else (0, lacking)
    return -left, -top, 1 + right, 1 + bottom


def _reach_of_writing(written: Array) -> float:
    """How many pixels from the edge its lines of writing go on, with their margin."""
    reach = 0
    for at in np.flatnonzero(ndimage.binary_opening(written, np.ones(3))):
        if at - reach > _GAP * _GLANCE:
            break
        reach = int(at)
    return reach + _MARGIN * _GLANCE if reach > 5 else 0


def _marks(grey: Array) -> Array:
    """The pixels of small strokes, dark or light. Those of rules and edges do not count."""
    around = ndimage.median_filter(grey[::2, ::2], 7).repeat(2, 0).repeat(2, 1)[: len(grey), : grey.shape[1]]
    strokes = abs(grey - around.astype(np.float32)) > 0.2 * around + 15
    rules = ndimage.binary_opening(strokes, np.ones((1, 15))) | ndimage.binary_opening(
        strokes, np.ones((15, 1))
    )
    marks: Array = strokes & ~ndimage.maximum_filter(rules, 3)
    return marks


def _evenly_lit(sheet: Image.Image) -> Image.Image:
    """Each colour divided by that of the paper around it, which removes shadows and a lamp's tint."""
    zoom = 400 / max(sheet.size)
    size = (math.ceil(sheet.width * zoom), math.ceil(sheet.height * zoom))
    bands = []
    for band in sheet.split():
        small = np.asarray(band.resize(size, Image.Resampling.BOX))
        near = ndimage.grey_closing(small, round(_WIDEST_LETTER * 400))
        # A dark band is no shadow: it is narrower, even where it runs along the sheet's edge.
        far = ndimage.grey_closing(np.pad(small, 1, constant_values=small.max()), round(_WIDEST_BAND * 400))
        paper = ndimage.gaussian_filter(np.maximum(near, 0.8 * far[1:-1, 1:-1]), 1).clip(small.max() / 4 + 1)
        gain = Image.fromarray((259 / paper).astype(np.float32)).resize(band.size, Image.Resampling.BILINEAR)
        bands.append(Image.fromarray((np.asarray(band) * np.asarray(gain)).clip(0, 255).astype(np.uint8)))
    return Image.merge(sheet.mode, bands)


def _crisp(sheet: Image.Image) -> Image.Image:
    """Enlarge, sharpen and darken. A lens spreads thin strokes until they are too pale for OCR."""
    if (zoom := math.sqrt(_FEWEST_PIXELS / (sheet.width * sheet.height))) > 1:
        sheet = sheet.resize(
            (round(sheet.width * zoom), round(sheet.height * zoom)), Image.Resampling.LANCZOS
        )
    sharp = sheet.filter(ImageFilter.UnsharpMask(_LENS_BLUR * math.sqrt(sheet.width * sheet.height), 180, 2))
    return sharp.point([round(255 * (shade / 255) ** 1.8) for shade in range(256)] * len(sheet.getbands()))


def _is_paper(even: Image.Image) -> bool:
    """Whether its middle is mostly blank, with some writing."""
    grey = np.asarray(even.reduce(max(round(max(even.size) / _GLANCE), 1)).convert("L"))
    height, width = grey.shape
    middle = grey[height // 8 : -height // 8, width // 8 : -width // 8]
    return bool((middle > 235).mean() > 0.55 and _marks(middle).mean() > 0.002)
