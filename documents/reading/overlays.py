"""The words that a page shows. Runs in the child.

Text that is covered, printed again or a watermark is left out, and what is overprinted is doubted.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress, groupby
from operator import attrgetter
from statistics import median
from typing import Any

import numpy as np
import pypdfium2 as pdfium

from documents.reading.boxes import Word, turn_box
from documents.reading.characters import characters_of
from documents.reading.glyphs import Glyph, runs_of, with_accents, words_of
from documents.reading.nearby import near_pairs
from documents.reading.visibility import contrasts

_MOST_SLANT = 8  # Degrees. Text at a steeper slant is a watermark or a stamp.
_FAINT_BELOW = 0.55
_FURTHEST = 200  # Points from a glyph's centre.


def shown_words(page: Any, drawn: pdfium.PdfPage) -> Iterator[Word]:
    """Of one page, as pdfplumber and PDFium have it. Text is turned upright to be cut into words."""
    by_angle = _glyphs(page, drawn)
    size = median([glyph.size for glyphs in by_angle.values() for glyph in glyphs] or [1])
    for angle, glyphs in by_angle.items():
        glyphs = with_accents(_without_watermarks(_without_copies(_without_hidden(glyphs)), size))
        _doubt_overprinted(glyphs)
        for word in words_of(glyphs):
            yield word.turned(angle) if angle else word


def _glyphs(page: Any, drawn: pdfium.PdfPage) -> dict[int, list[Glyph]]:
    """The characters on the page, by the way that they run."""
    texts, boxes, origins, slants = characters_of(page)
    angles = np.round(slants / 90) * 90
    kept = (boxes[2] > 0) & (boxes[3] > 0) & (boxes[0] < page.width) & (boxes[1] < page.height)
    kept &= (abs(slants - angles) <= _MOST_SLANT) & np.array(list(map(bool, texts)), bool)
    if not (texts := list(compress(texts, kept.tolist()))):
        return {}
    contrast, in_layer = contrasts(drawn, texts, origins[:, kept])
    glyphs = map(Glyph, texts, *boxes[:, kept].tolist(), contrast.tolist(), in_layer.tolist())
    by_angle = defaultdict(list)
    for angle, glyph in zip(angles[kept].astype(int).tolist(), glyphs, strict=True):
        if angle:
            box = turn_box((glyph.left, glyph.top, glyph.right, glyph.bottom), -angle)
            glyph = Glyph(glyph.text, *box, glyph.contrast, glyph.in_layer)
        by_angle[angle % 360].append(glyph)
    return by_angle


def _columns(glyphs: Sequence[Glyph], *names: str) -> list[np.ndarray]:
    return [np.fromiter(map(attrgetter(name), glyphs), float, len(glyphs)) for name in names]


def _under(glyphs: Sequence[Glyph], others: Sequence[Glyph]) -> defaultdict[Glyph, list[Glyph]]:
    """The printed others whose centres are on each glyph's body, as those of the lines around are not."""
    edges = ("left", "top", "right", "bottom", "size")
    left, top, right, bottom, size = own = _columns(glyphs, *edges)
    theirs = own if others is glyphs else _columns(others, *edges)
    centres = np.array([left + right, top + bottom]) / 2
    x, y = points = np.array([theirs[0] + theirs[2], theirs[1] + theirs[3]]) / 2
    across, down = np.minimum([(right - left) / 2, 0.35 * size], _FURTHEST)
    at, near = near_pairs(centres, across, down, points)
    held = (left[at] < x[near]) & (x[near] < right[at]) & (abs(y[near] - centres[1, at]) < 0.35 * size[at])
    if others is glyphs:
        held &= at != near
    found = defaultdict(list)
    for one, other in zip(at[held].tolist(), near[held].tolist(), strict=True):
        if others[other] is not glyphs[one] and not others[other].text.isspace():
            found[glyphs[one]].append(others[other])
    return found


def _without_hidden(glyphs: Sequence[Glyph]) -> list[Glyph]:
    """Text that a cell's edge cuts in mid-word is kept whole, unless something else is printed there."""
    if all(glyph.contrast and not glyph.in_layer for glyph in glyphs):
        return list(glyphs)
    shown = _under(glyphs, [glyph for glyph in glyphs if glyph.contrast and not glyph.in_layer])

    def replaced(glyph: Glyph) -> bool:
        return any(other.size < 2 * glyph.size for other in shown[glyph])

    kept: list[Glyph] = []
    patched: set[Glyph] = set()
    for run in runs_of(glyphs):
        printed = [glyph for glyph in run if not glyph.text.isspace()]
        dropped = {glyph for glyph in printed if glyph.in_layer and replaced(glyph)}
        parts = [list(part) for _shows, part in groupby(printed, lambda glyph: bool(glyph.contrast))]
        for at, part in enumerate(parts):
            if not part[0].contrast:
                last = parts[at - 1][-1] if at else None
                cut = last and last.text.isalnum() and part[0].left - last.right < 0.1 * last.size
                dropped.update(() if cut and not any(map(replaced, part)) else part)
        if dropped:  # A hidden letter seems to show where the same letter is printed in its place.
            later = [g for g in printed if any(o.text == g.text and o not in patched for o in shown[g])]
            patched.update(printed)
            dropped.update(later)
        # The tail of a bracket or a comma may show under what covers its line.
        if not dropped or any(glyph.text.isalnum() for glyph in printed if glyph not in dropped):
            kept += [glyph for glyph in run if glyph not in dropped]
    return kept


def _without_copies(glyphs: Sequence[Glyph]) -> list[Glyph]:
    """Text printed several times, to look bold or to cast a shadow, keeps its last printing."""
    left, top, right, size = _columns(glyphs, "left", "top", "right", "size")
    # The two letters of "ll" are a whole width apart.
    reach = np.where(right == left, 0.01, np.minimum(0.7 * (right - left), 0.2 * size))
    corners, row, slack = np.array([left, top]), np.round(top / 4), 0.15 * size
    at, near = near_pairs(corners, reach, np.minimum(slack, 8), corners)
    again = (near > at) & (abs(left[near] - left[at]) < reach[at]) & (abs(row[near] - row[at]) <= 1)
    again &= (abs(top[near] - top[at]) < slack[at]) & (abs(size[near] - size[at]) < slack[at])
    pairs = zip(at[again].tolist(), near[again].tolist(), strict=True)
    copies = {glyphs[one] for one, other in pairs if glyphs[one].text == glyphs[other].text}
    return [glyph for glyph in glyphs if glyph not in copies] if copies else list(glyphs)


def _without_watermarks(glyphs: Sequence[Glyph], page_size: float) -> list[Glyph]:
    """A watermark is large or faint, and text is printed across it. `page_size` is that of most text."""
    runs = list(runs_of(glyphs))
    suspects = [
        run
        for run in runs
        if run[0].size / page_size >= 2.5
        or not any(glyph.contrast >= _FAINT_BELOW and not glyph.text.isspace() for glyph in run)
    ]
    if not (suspects := list(filter(_text, suspects))):
        return list(glyphs)
    under, marks = _under([glyph for run in suspects for glyph in run], glyphs), set()
    for run in suspects:
        contrast = max(glyph.contrast for glyph in run if not glyph.text.isspace())
        faint, text = contrast < _FAINT_BELOW, _text(run)
        crossing = sum(
            other.text.isalnum() and (other.size < 0.6 * glyph.size or other.contrast > contrast + 0.25)
            for glyph in run
            for other in under[glyph]
        )
        stands_out = faint and run[0].size / page_size >= 3 and not any(map(str.isdigit, text))
        if stands_out or crossing >= (1 if faint else 3):
            marks.add((text, round(run[0].size)))
    if not marks:
        return list(glyphs)
    return [glyph for run in runs if (_text(run), round(run[0].size)) not in marks for glyph in run]


def _doubt_overprinted(glyphs: Sequence[Glyph]) -> None:
    """Where letters are printed over others, a person cannot tell which are meant either."""
    letters = [glyph for glyph in glyphs if glyph.text.isalnum()]
    under = _under(letters, letters)
    for run in runs_of(glyphs) if under else ():
        own = set(run)
        hit = [
            (glyph, other)
            for glyph in run
            for other in under.get(glyph, ())
            if other not in own and other.text.isdigit() == glyph.text.isdigit()
        ]
        for glyph, other in hit if len(hit) > 1 or len(run) == 1 else ():
            glyph.sure = other.sure = False


def _text(run: list[Glyph]) -> str:
    return "".join(glyph.text for glyph in run).strip()
