"""A trained retention model, served and stored with NumPy alone."""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from models_registry.text.linear import Linear, Vectoriser
from models_registry.text.network import Encoder, Network
from models_registry.text.preprocessing import tokens

# Raise it when the file's layout, the preprocessing or the features change.
FORMAT_VERSION = 1
MAX_WORDS = 5_000
MAX_WORDS_WEIGHED = 200


class OutdatedModelError(ValueError):
    """The file has another format version: the model must be trained again."""


def read_words(text: str) -> list[str]:
    return tokens(text)[:MAX_WORDS]


@dataclass(frozen=True, eq=False)
class TextModel:
    labels: list[int]
    network: Network
    linear: Linear | None
    scales: np.ndarray  # One for the network's scores, then one for the linear model's.
    enough_words: int  # With fewer known words than this, confidence shrinks towards an even guess.

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """Calibrated probabilities: one row a text, one column for each of `labels`."""
        documents = [read_words(text) for text in texts]
        known = np.array([len(self._known(words)) for words in documents])
        scores = self._scores(documents) * np.minimum(1, known / self.enough_words)[:, None]
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def weighty_words(self, text: str, label: int, count: int) -> list[str]:
        """The words whose removal most weakens the label against the others, strongest first."""
        words = read_words(text)[: 2 * MAX_WORDS_WEIGHED]
        candidates = self._known(words)[:MAX_WORDS_WEIGHED]
        scores = self._scores([words, *([word for word in words if word != out] for out in candidates)])
        column = self.labels.index(label)
        margins = scores[:, column] - np.logaddexp.reduce(np.delete(scores, column, axis=1), axis=1)
        losses = margins[0] - margins[1:]
        return [candidates[at] for at in np.argsort(-losses, kind="stable")[:count] if losses[at] > 0]

    def _known(self, words: Sequence[str]) -> list[str]:
        known = self.linear.vectoriser.ids[0] if self.linear else self.network.encoder.ids
        return [word for word in dict.fromkeys(words) if word in known]

    def _scores(self, documents: Sequence[Sequence[str]]) -> np.ndarray:
        scores = self.scales[0] * self.network.scores(documents).astype(np.float64)
        return scores + self.scales[1] * self.linear.scores(documents) if self.linear else scores

    def to_bytes(self) -> bytes:
        encoder = self.network.encoder
        header = {
            "labels": self.labels,
            "enough_words": self.enough_words,
            "encoder": {"words": encoder.words, "length": encoder.length, "pooled": encoder.pooled},
            "cell": [self.network.layer, self.network.activation],
            "layers": len(self.network.weights),
            "terms": self.linear.vectoriser.terms if self.linear else None,
        }
        arrays = {f"network_{at}": weights for at, weights in enumerate(self.network.weights)}
        if self.linear:
            arrays |= {"idf": self.linear.vectoriser.idf, "weights": self.linear.weights}
            arrays |= {"bias": self.linear.bias}
        arrays |= {"header": np.frombuffer(json.dumps(header).encode(), np.uint8), "scales": self.scales}
        file = io.BytesIO()
        np.savez_compressed(file, version=FORMAT_VERSION, **arrays)  # type: ignore[arg-type]
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            version = int(arrays.get("version", 0))
            if version != FORMAT_VERSION:
                raise OutdatedModelError(f"The model has format {version}, not {FORMAT_VERSION}.")
            header = json.loads(arrays["header"].tobytes())
            weights = [arrays[f"network_{at}"] for at in range(header["layers"])]
            linear = None
            if header["terms"] is not None:
                linear = Linear(Vectoriser(header["terms"], arrays["idf"]), arrays["weights"], arrays["bias"])
            network = Network(Encoder(**header["encoder"]), weights, *header["cell"])
            return cls(header["labels"], network, linear, arrays["scales"], header["enough_words"])
