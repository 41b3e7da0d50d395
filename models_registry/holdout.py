"""Setting a tenth of the labelled texts aside for testing. No model ever learns from them."""

import hashlib
import re
from dataclasses import dataclass, field

from core.text import fold
from models_registry.models import TrainingText

ONE_IN = 10
_WORD = re.compile(r"[^\W\d_]+")


@dataclass
class Labelled:
    texts: list[str] = field(default_factory=list)
    labels: list[int] = field(default_factory=list)

    def fingerprint(self) -> str:
        """A digest that is equal for the same texts and labels, in any order."""
        pairs = zip(self.labels, self.texts, strict=True)
        digests = sorted(hashlib.sha256(f"{label} {text}".encode()).digest() for label, text in pairs)
        return hashlib.sha256(b"".join(digests)).hexdigest()


def is_held_out(text: str) -> bool:
    """Whether a text is kept for testing. Its words alone decide, so copies fall on the same side.

    Changing this would test stored versions on texts that they learned from.
    """
    return _lot(text) % ONE_IN == 0


def side_of(row: TrainingText) -> bool:
    """Whether a stored text is held out. Store the answer before its words change, so that it stays."""
    return is_held_out(row.text) if row.held_out is None else row.held_out


def split(meaning: dict[int, int]) -> tuple[Labelled, Labelled]:
    """The texts to learn from and those held out, under the labels that `meaning` gives them."""
    learning, held_out = Labelled(), Labelled()
    sides: dict[int, bool] = {}  # A new text joins an earlier twin that kept its side.
    rows = TrainingText.objects.order_by("id").values_list("text", "label", "held_out")
    for text, label, kept in rows.iterator():
        if label in meaning:
            lot = _lot(text)
            if kept is not None:
                sides[lot] = kept
            side = held_out if sides.get(lot, lot % ONE_IN == 0) else learning
            side.texts.append(text)
            side.labels.append(meaning[label])
    return learning, held_out


def _lot(text: str) -> int:
    """A number drawn from a text's words, the same in every process."""
    words = " ".join(_WORD.findall(fold(text)))
    return int.from_bytes(hashlib.sha256(words.encode()).digest()[:8])
