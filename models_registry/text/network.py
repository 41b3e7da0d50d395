"""The LSTM's forward pass in NumPy, so that serving needs no TensorFlow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

PADDING = 0
BATCH = 128
# An LSTM's outputs lie between -1 and 1, so a padded step lowered by this never wins the pooling.
PADDING_PENALTY = 2.0


@dataclass(frozen=True)
class Encoder:
    """Turns words into rows of the embedding. Unknown words are dropped."""

    words: list[str]
    length: int
    pooled: bool

    @cached_property
    def ids(self) -> dict[str, int]:
        return {word: at for at, word in enumerate(self.words, start=1)}

    def encode(self, words: Sequence[str]) -> np.ndarray:
        return np.array([self.ids[word] for word in words if word in self.ids][: self.length], np.int32)

    def pad(self, rows: Sequence[np.ndarray]) -> np.ndarray:
        """Pad rows to one width: at the end for a pooled network, and else at the start.

        Pooling ignores padding, but a network that answers from its last step must end on a word.
        """
        width = max(1, *map(len, rows)) if self.pooled else self.length
        batch = np.full((len(rows), width), PADDING, np.int32)
        for line, row in zip(batch, rows, strict=True):
            start = 0 if self.pooled else width - len(row)
            line[start : start + len(row)] = row
        return batch


@dataclass(frozen=True)
class Network:
    encoder: Encoder
    # In Keras's order: the embedding; each layer's kernels and bias; the output's two.
    weights: list[np.ndarray]
    layer: str = "lstm"  # Or "bidirectional" or "convolution".
    activation: str = "tanh"

    def scores(self, documents: Sequence[Sequence[str]]) -> np.ndarray:
        """Logits, one row a document."""
        rows = [self.encoder.encode(words) for words in documents]
        scores = np.zeros((len(rows), len(self.weights[-1])), np.float32)
        order = np.argsort([len(row) for row in rows])
        for start in range(0, len(rows), BATCH):
            batch = order[start : start + BATCH]
            scores[batch] = self.forward(self.encoder.pad([rows[at] for at in batch]))
        return scores

    def forward(self, ids: np.ndarray) -> np.ndarray:
        embedding, *layers, kernel, bias = self.weights
        steps = embedding[ids.T]
        squash = np.tanh if self.activation == "tanh" else _relu
        size = {"lstm": 3, "bidirectional": 6, "convolution": 2}[self.layer]
        for at in range(0, len(layers), size):
            own = layers[at : at + size]
            if self.layer == "convolution":
                steps = _convolve(steps, *own)
            elif self.layer == "lstm":
                steps = _lstm(steps, squash, *own)
            else:
                backwards = _lstm(steps[::-1], squash, *own[3:])
                # The last layer answers with each direction's final state.
                backwards = backwards if at + size == len(layers) else backwards[::-1]
                steps = np.concatenate([_lstm(steps, squash, *own[:3]), backwards], axis=2)
        if self.encoder.pooled:
            return (steps - PADDING_PENALTY * (ids.T == PADDING)[:, :, None]).max(axis=0) @ kernel + bias
        return steps[-1] @ kernel + bias


def _convolve(steps: np.ndarray, kernel: np.ndarray, bias: np.ndarray) -> np.ndarray:
    padded = np.pad(steps, [(len(kernel) - 1, 0), (0, 0), (0, 0)])
    return np.tanh(sum(padded[at : at + len(steps)] @ part for at, part in enumerate(kernel)) + bias)


def _relu(values: np.ndarray) -> np.ndarray:
    return np.maximum(values, 0)


def _lstm(
    steps: np.ndarray,
    squash: Callable[[np.ndarray], np.ndarray],
    kernel: np.ndarray,
    recurrent: np.ndarray,
    bias: np.ndarray,
) -> np.ndarray:
    outputs = np.empty((*steps.shape[:2], len(recurrent)), np.float32)
    state = cell = np.zeros(outputs.shape[1:], np.float32)
    for at, step in enumerate(steps):
        admit, keep, candidate, emit = np.split(step @ kernel + state @ recurrent + bias, 4, axis=1)
        cell = _sigmoid(keep) * cell + _sigmoid(admit) * squash(candidate)
        outputs[at] = state = _sigmoid(emit) * squash(cell)
    return outputs


def _sigmoid(values: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * values)  # This form cannot overflow.
