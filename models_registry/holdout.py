"""The share of the labelled texts that no model ever learns from."""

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
        """The same for the same texts and labels, in any order."""
        pairs = zip(self.labels, self.texts, strict=True)
        digests = sorted(hashlib.sha256(f"{label} {text}".encode()).digest() for label, text in pairs)
        return hashlib.sha256(b"".join(digests)).hexdigest()


def is_held_out(text: str) -> bool:
    """Decided by the words alone, so twins stay together.

    Changing this would test stored versions on texts that they learned from.
    """
    words = " ".join(_WORD.findall(fold(text)))
    return int.from_bytes(hashlib.sha256(words.encode()).digest()[:8]) % ONE_IN == 0


def split(meaning: dict[int, int]) -> tuple[Labelled, Labelled]:
    """The texts to learn from and those held out, under the labels that `meaning` gives them."""
    learning, held_out = Labelled(), Labelled()
    for text, label in TrainingText.objects.order_by("id").values_list("text", "label").iterator():
        if label in meaning:
            side = held_out if is_held_out(text) else learning
            side.texts.append(text)
            side.labels.append(meaning[label])
    return learning, held_out
