"""Doubting the digits of a page that is out of focus or has too few pixels. Runs in the child."""

from statistics import median

import numpy as np
from PIL import Image
from scipy import ndimage

from documents.reading.boxes import UNSURE, Word

_EM = 24  # Pixels. Larger writing bears more blur.
_FINE, _COARSE = 0.7, 2  # Pixels.
_SHARP_FROM = 2.05  # Small print reaches it at about 100 dots an inch.


def doubt_blurred(words: list[Word], image: Image.Image) -> list[Word]:
    """There every reading may take the same 0 for a 6, so their agreement proves little."""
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
