"""Measuring recognised words on the page: their boxes, font sizes and sharpness. Runs in the child."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from core.text import aligned_key
from documents.reading.agreement import Settled
from documents.reading.boxes import UNSURE, Word
from documents.reading.retouching import Pixels

# In ems, of an ordinary sans-serif.
_CAPITAL, _SMALL_LETTER, _DESCENT, _BEARING, _SPACE = 0.72, 0.53, 0.21, 0.05, 0.27
_PITCH = 0.6  # Of a typewriter's letters.
_ENOUGH_WORDS = 10
_SAME_SIZE = 0.08
_DASH = 0.012  # Its ink, in square ems.

_EM = 24  # Pixels. Larger writing bears more blur.
_FINE, _COARSE = 0.7, 2  # Pixels.
_SHARP_FROM = 2.05  # Small print reaches it at about 100 dots an inch.


class _Inked(NamedTuple):
    word: Settled
    left: int
    top: int
    right: int
    bottom: int
    baseline: float
    size: float  # Zero for punctuation, which does not tell.


def measure(settled: list[Settled], image: Image.Image) -> list[Word]:
    """Give words the boxes and font sizes that they would have as text, in pixels.

    A number beside ink that no reading accounts for is unsure: that may be its sign.
    """
    grey = np.asarray(image)
    inked = [one for word in settled if (one := _tightened(word, grey))]
    inked = _as_typewritten([part for word in inked for part in _parted(word, grey)])
    runs = [_joined(run) for run in _runs(inked)]
    unread = grey < 140
    for word in (word for run in runs for word in run):
        unread[max(word.top - 2, 0) : word.bottom + 2, max(word.left - 2, 0) : word.right + 2] = False
    sizes = [median([word.size for word in run if word.size] or [0]) for run in runs]
    common = _common_sizes([size for size, run in zip(sizes, runs, strict=True) for _word in run if size])
    words = []
    for own, run in zip(sizes, runs, strict=True):
        size = common.get(own) or median(common.values() or [20])
        baseline = median([word.baseline for word in run if word.size] or [run[0].bottom + size / 4])
        top, bottom = baseline - (1 - _DESCENT) * size, baseline + _DESCENT * size
        for word in run:
            beside = unread[
                max(round(baseline - 0.6 * size), 0) : max(round(baseline - 0.1 * size), 0),
                max(round(word.left - 0.7 * size), 0) : round(word.right + 0.7 * size),
            ]
            stray = re.search(r"\d", word.word.text) and beside.sum() > _DASH * size**2
            left, right = word.left - _BEARING * size, word.right + _BEARING * size
            confidence = 1.0 if word.word.sure and not stray else UNSURE
            words.append(Word(word.word.text, left, top, right, bottom, size, confidence, recognised=True))
    return words


def doubt_blurred(words: list[Word], image: Image.Image) -> list[Word]:
    """Mark a blurred page's numbers as unsure: there every reading may take the same 0 for a 6."""
    if not words or _sharpness(words, image) >= _SHARP_FROM:
        return words
    return [w._replace(confidence=UNSURE) if any(map(str.isdigit, w.text)) else w for w in words]


def _sharpness(words: list[Word], image: Image.Image) -> float:
    """How much steeper the letters' edges are than they would be if they were blurred."""
    grey = np.asarray(image, np.float32)
    written = np.zeros(grey.shape, bool)
    for word in words:
        left, top, right, bottom = (max(round(edge), 0) for edge in word[1:5])
        written[top : bottom + 1, left : right + 1] = True
    scale = max(median(word.size for word in words) / _EM, 1)
    fine, coarse = (
        np.percentile(abs(ndimage.gaussian_filter1d(grey, scale * blur, axis=1, order=1)[written]), 95)
        for blur in (_FINE, _COARSE)
    )
    return float(fine / max(coarse, 1))


def _tightened(word: Settled, grey: Pixels) -> _Inked | None:
    """Shrink a word's box to the ink in it, since Tesseract's is often too large."""
    left, top, right, bottom = (max(round(edge), 0) for edge in word.box)
    piece = grey[top:bottom, left:right]
    if not piece.size or piece.min() > 200:
        return None
    ink = piece < (int(piece.min()) + 255) // 2
    weights = ink.sum(axis=1)
    # The heaviest band of rows leaves out accents and bits of the next line.
    edges = np.flatnonzero(np.diff(weights > 0, prepend=False, append=False)).reshape(-1, 2).tolist()
    first, last = max(edges, key=lambda band: weights[band[0] : band[1]].sum())
    columns = np.flatnonzero(ink[first:last].any(axis=0)).tolist()
    plain = "".join(
        k.upper() if c.isupper() else k for c, k in zip(word.text, aligned_key(word.text), strict=True)
    )
    above = _CAPITAL if re.search(r"[A-Z\dbdfhkl/()]", plain) else 0.65 if "t" in plain else _SMALL_LETTER
    below = (
        _DESCENT if re.search(r"[gjpqyçÇ()\[\]@]", word.text) else 0.13 if re.search("[,;$]", plain) else 0
    )
    size = (last - first) / (above + below) if re.search(r"[A-Za-z\d]", plain) else 0
    box = (left + columns[0], top + first, left + columns[-1] + 1, top + last)
    return _Inked(word, *box, top + last - below * size, size)


def _parted(inked: _Inked, grey: Pixels) -> list[_Inked]:
    """Cut a word at the spaces that Tesseract often misses: between groups of digits, and beside a dash."""
    text, piece = inked.word.text, grey[inked.top : inked.bottom, inked.left : inked.right]
    columns = (piece < (int(piece.min()) + 255) // 2).any(axis=0)
    marks = (
        np.flatnonzero(np.diff(columns, prepend=False, append=False)).reshape(-1, 2) + inked.left
    ).tolist()
    cuts = []  # The first character and the first mark of each further word.
    if text.lstrip("+-").isdigit() and len(marks) == len(text) > 3:
        pitches = np.diff(np.mean(marks, axis=1))
        cuts = [(at, at) for at, pitch in enumerate(pitches, 1) if pitch > 1.3 * np.median(pitches)]
        cuts = [(at, mark) for at, mark in cuts if (len(text) - at) % 3 == 0]
    elif len(marks) > 2 and not re.search(r"\d", text):
        ends = ((text[0], 1, 1), (text[-1], len(text) - 1, len(marks) - 1))
        cuts = [
            (at, m)
            for char, at, m in ends
            if char == "-" and marks[m][0] - marks[m - 1][1] > _SPACE * inked.size
        ]
    return [
        inked._replace(word=inked.word._replace(text=text[a:b]), left=marks[m][0], right=marks[n - 1][1])
        for (a, m), (b, n) in pairwise([(0, 0), *cuts, (len(text), len(marks))])
        if a < b
    ]


def _as_typewritten(words: list[_Inked]) -> list[_Inked]:
    """Size a typewritten page's words by their pitch, since its letters are low and its spaces wide."""
    plain = [word for word in words if len(word.word.text) > 3 and word.word.text.isalpha()]
    pitches = np.array([(word.right - word.left) / (len(word.word.text) - 0.2) for word in plain])
    pitch = float(np.median(pitches)) if len(plain) >= _ENOUGH_WORDS else 0
    if not pitch or (abs(pitches / pitch - 1) < 0.04).mean() < 0.65:
        return words

    def fitted(word: _Inked) -> _Inked:
        spare = len(word.word.text) * pitch - (word.right - word.left)
        if not -0.4 * pitch < spare < 1.2 * pitch:
            return word
        margin = max(round(spare / 2 - _BEARING * pitch / _PITCH), 0)
        size = pitch / _PITCH if word.size else 0
        return word._replace(left=word.left - margin, right=word.right + margin, size=size)

    return list(map(fitted, words))


def _joined(run: list[_Inked]) -> list[_Inked]:
    """Join the words that have no room for a space between them."""
    size, words = max(word.size for word in run), run[:1]
    for word in run[1:]:
        if (
            (last := words[-1]).word.sure
            and word.word.sure
            and 0 <= word.left - last.right < 0.6 * _SPACE * size
        ):
            words[-1] = last._replace(
                word=last.word._replace(text=last.word.text + word.word.text), right=word.right
            )
        else:
            words.append(word)
    return words


def _runs(words: list[_Inked]) -> Iterator[list[_Inked]]:
    """Neighbouring words of one line and about one size."""
    runs: list[list[_Inked]] = []
    for word in sorted(words, key=lambda word: word.left):
        run = next((run for run in reversed(runs) if _follows(run, word)), None)
        if run:
            run.append(word)
        else:
            runs.append([word])
    yield from sorted(runs, key=lambda run: (run[0].baseline // 10, run[0].left))


def _follows(run: list[_Inked], word: _Inked) -> bool:
    if word.left - run[-1].right > max(word.size, run[0].size, run[-1].size):
        return False
    last = next((one for one in reversed(run) if one.size), run[-1])
    if last.size and word.size:
        return abs(last.baseline - word.baseline) < 0.3 * word.size and 0.7 < last.size / word.size < 1.4
    return last.top - 3 < word.bottom and word.top < last.bottom + 3


def _common_sizes(sizes: list[float]) -> dict[float, float]:
    """Map each estimate to the commonest one near it, since a page has few sizes of type."""
    common: dict[float, float] = {}
    left = np.array(sizes)
    while left.size:
        distinct = np.unique(left)
        mode = distinct[np.argmax([(abs(left / size - 1) < _SAME_SIZE / 2).sum() for size in distinct])]
        near = abs(left / mode - 1) < _SAME_SIZE
        common |= dict.fromkeys(left[near].tolist(), float(mode))
        left = left[~near]
    return common
