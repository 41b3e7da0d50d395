"""What a person may choose about a training run."""

from dataclasses import dataclass
from typing import Self

ARCHITECTURES = (
    "blend",
    "published",
    "lstm-256-relu",
    "lstm-256-tanh",
    "lstm-2x128-tanh",
    "bilstm-2x128-relu",
    "convolutional",
)


@dataclass(frozen=True)
class Settings:
    """A training's architecture, seed and most epochs.

    `blend` is a small LSTM beside a linear model. The rest are networks alone: `published` is 2 x 256.
    """

    architecture: str = "blend"
    seed: int = 0
    max_epochs: int = 50

    def __post_init__(self) -> None:
        if self.architecture not in ARCHITECTURES:
            raise ValueError(f"The architecture must be one of: {', '.join(ARCHITECTURES)}.")
        if self.max_epochs < 1:
            raise ValueError("Training needs at least one epoch.")
        if not 0 <= self.seed < 2**32:
            raise ValueError("The seed must be from 0 to 4294967295.")

    @classmethod
    def small(cls) -> Self:
        """A real model that trains in seconds."""
        return cls(max_epochs=2)
