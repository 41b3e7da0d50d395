"""Making a scan easier to recognise: dark ink on white, without rules or boxes. Runs in the child."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

Pixels = NDArray[Any]

_NOISE, _INK_FROM = 0.1, 0.25  # Of full ink.
_CONTRAST = 40  # Of 255.
# In inches.
_WIDEST_STROKE, _TALLEST_LETTER, _SHORTEST_RULE = 0.3, 0.4, 0.15
_BAND_STROKE, _LOWEST_BAND, _LONGEST_WORD = 0.08, 0.09, 1.2


def retouched(image: Image.Image, dpi: float) -> Image.Image:
    """Remove shades and rules, and reverse dark bands: all of them make Tesseract skip words."""
    grey = np.asarray(image)
    smooth = ndimage.uniform_filter(grey, (1, 3))
    # Whatever is dark for longer than a letter is wide is paper: a shade or a level rule.
    paper = ndimage.grey_closing(smooth, (1, _odd(_WIDEST_STROKE * dpi)))
    ink = (paper.astype(np.float32) - grey) / np.maximum(paper, 150)
    white = float(np.percentile(smooth[::4, ::4], 80))
    level = paper < 0.7 * white
    ink[_upright_rules(ink > _INK_FROM, level, dpi)] = 0
    for area, inside in _bands(smooth < 0.72 * white, dpi):
        _reverse_band(ink[area], smooth[area], grey[area], inside, white)
    return Image.fromarray((255 * (1 - ((ink - _NOISE) / (0.9 - _NOISE)).clip(0, 1))).astype(np.uint8))


def _upright_rules(solid: Pixels, level: Pixels, dpi: float) -> Pixels:
    """The pixels of upright rules. A short one is told from a large "1" by its meeting a level rule."""
    solid = solid | (level & ndimage.grey_closing(solid, (7, 1)))  # Where it crosses a level rule.
    runs = ndimage.grey_opening(solid, (_odd(_SHORTEST_RULE * dpi), 1))
    labels, _count = ndimage.label(runs, np.ones((3, 3)))
    heights = np.array([0, *(rows.stop - rows.start for rows, _columns in ndimage.find_objects(labels))])
    is_rule = heights > _TALLEST_LETTER * dpi
    is_rule[labels[runs & ndimage.maximum_filter(level, 5)]] = True
    rules: Pixels = ndimage.maximum_filter(is_rule[labels], 3)
    return rules


def _bands(dark: Pixels, dpi: float) -> Iterator[tuple[tuple[slice, slice], Pixels]]:
    """The dark areas that could hold a word, with the letters in them filled in."""
    labels, _count = ndimage.label(dark)
    widths = np.array([0, *(columns.stop - columns.start for _rows, columns in ndimage.find_objects(labels))])
    wide = (widths > _WIDEST_STROKE * dpi)[labels]
    closed = ndimage.grey_closing(wide, _odd(_BAND_STROKE * dpi))
    # Heavy letters leave holes in a band. Unlike a table's cells, those are short or have band in them.
    holes, _count = ndimage.label(~closed)
    for label, area in enumerate(ndimage.find_objects(holes), 1):
        height, width = holes[area].shape
        if height < _TALLEST_LETTER * dpi and (width < 1.5 * height or wide[area].mean() > 0.2):
            closed[area] |= holes[area] == label
    size = (_odd(_LOWEST_BAND * dpi), _odd(_WIDEST_STROKE * dpi))
    labels, _count = ndimage.label(ndimage.grey_opening(closed, size))
    for label, area in enumerate(ndimage.find_objects(labels), 1):
        inside = labels[area] == label
        # A crammed cell under a band closes up too, but its rows are mostly light.
        shares = (dark[area] & inside).sum(axis=1) / inside.sum(axis=1)
        inside &= ndimage.grey_opening((ndimage.median_filter(shares, 5) > 0.5) & (shares > 0.25), size[0])[
            :, None
        ]
        # So does a word whose letters run together. A band has solid rows above or below its letters.
        is_word = inside.shape[1] < _LONGEST_WORD * dpi and (shares > 0.97).sum() < 3
        if inside.any() and not is_word and dark[area][inside].mean() > 0.6:
            yield area, inside


def _reverse_band(ink: Pixels, smooth: Pixels, grey: Pixels, inside: Pixels, white: float) -> None:
    """Change `ink` where the band's letters are lighter than it is."""
    shade = float(np.median(smooth[inside]))
    lighter, darker = smooth > 0.35 * shade + 0.65 * white, (smooth < shade - _CONTRAST) & (ink > _INK_FROM)
    core = ndimage.minimum_filter(inside, 5, mode="constant")
    if (lighter & core).sum() >= (darker & core).sum():
        ink[inside] = 0
        ink[core] = 1.2 * (grey[core] - shade) / (255 - shade) - 0.2


def _odd(pixels: float) -> int:
    return int(pixels) | 1
