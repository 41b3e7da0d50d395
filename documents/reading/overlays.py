"""Text in layers: what is covered and watermarks are left out, and what is overprinted is doubted."""

from collections.abc import Sequence
from itertools import groupby
from statistics import median

from documents.reading.glyphs import Glyph, Grid, runs_of

_FAINT_BELOW = 0.55


def without_hidden(glyphs: Sequence[Glyph]) -> list[Glyph]:
    """Text that a cell's edge cuts in mid-word is kept whole, unless something else is printed there."""
    if all(glyph.contrast and not glyph.in_layer for glyph in glyphs):
        return list(glyphs)
    shown = Grid([glyph for glyph in glyphs if glyph.contrast and not glyph.in_layer])

    def replaced(glyph: Glyph) -> bool:
        return any(other.size < 2 * glyph.size for other in shown.under(glyph))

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
            later = [g for g in printed if any(o.text == g.text and o not in patched for o in shown.under(g))]
            patched.update(printed)
            dropped.update(later)
        # The tail of a bracket or a comma may show under what covers its line.
        if not dropped or any(glyph.text.isalnum() for glyph in printed if glyph not in dropped):
            kept += [glyph for glyph in run if glyph not in dropped]
    return kept


def without_watermarks(glyphs: Sequence[Glyph], page_size: float) -> list[Glyph]:
    """A watermark is large or faint, and text is printed across it. `page_size` is that of most text."""
    grid, marks = Grid(glyphs), set()
    runs = {(_text(run), round(run[0].size), at): run for at, run in enumerate(runs_of(glyphs))}
    for (text, size, _at), run in runs.items():
        contrast = max((glyph.contrast for glyph in run if not glyph.text.isspace()), default=1)
        faint, large = contrast < _FAINT_BELOW, run[0].size / page_size
        if not faint and large < 2.5:
            continue
        crossing = sum(
            other.text.isalnum() and (other.size < 0.6 * glyph.size or other.contrast > contrast + 0.25)
            for glyph in run
            for other in grid.under(glyph)
        )
        stands_out = faint and large >= 3 and not any(map(str.isdigit, text))
        if stands_out or crossing >= (1 if faint else 3):
            marks.add((text, size))
    return [glyph for key, run in runs.items() if key[:2] not in marks for glyph in run]


def doubt_overprinted(glyphs: Sequence[Glyph]) -> None:
    """Where letters are printed over others, a person cannot tell which are meant either."""
    grid = Grid(glyphs)
    for run in runs_of(glyphs):
        own = set(run)
        hit = [
            (glyph, other)
            for glyph in run
            if glyph.text.isalnum()
            for other in grid.under(glyph)
            if other not in own and other.text.isalnum() and other.text.isdigit() == glyph.text.isdigit()
        ]
        for glyph, other in hit if len(hit) > 1 or len(run) == 1 else ():
            glyph.sure = other.sure = False


def usual_size(glyphs: Sequence[Glyph]) -> float:
    return median(glyph.size for glyph in glyphs) if glyphs else 1


def _text(run: list[Glyph]) -> str:
    return "".join(glyph.text for glyph in run).strip()
