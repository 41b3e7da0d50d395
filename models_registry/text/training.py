"""Trains a retention model. The only module that imports TensorFlow: keep it to the training process."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import keras
import numpy as np
import tensorflow as tf

from models_registry.text.calibration import fit_scales
from models_registry.text.dataset import MIN_TEXTS_OF_A_TERM, check_enough, split_validation
from models_registry.text.linear_fitting import fit_linear
from models_registry.text.model import TextModel, read_words
from models_registry.text.network import PADDING, PADDING_PENALTY, Encoder, Network
from models_registry.text.settings import Settings

Documents = Sequence[Sequence[str]]
OnEpoch = Callable[[dict], None]
MAX_BATCH, MIN_BATCH, MIN_STEPS = 64, 4, 30
ENOUGH_WORDS = 8
# The scales of the LSTM and the linear model that calibration starts from.
USUAL_BLEND = [0.4, 2.5]


@dataclass(frozen=True)
class Recipe:
    words: int
    dimensions: int
    units: tuple[int, ...]
    pooled: bool
    dropout: float
    learning_rate: float
    patience: int
    layer: str = "lstm"
    activation: str = "tanh"


RECIPES = {
    "blend": Recipe(20_000, 64, (64,), pooled=True, dropout=0.3, learning_rate=0.005, patience=1),
    "published": Recipe(50_000, 100, (256, 256), pooled=False, dropout=0, learning_rate=0.001, patience=3),
}
_METHOD_B = RECIPES["published"]
RECIPES |= {
    "lstm-256-relu": replace(_METHOD_B, units=(256,), activation="relu"),
    "lstm-256-tanh": replace(_METHOD_B, units=(256,)),
    "lstm-2x128-tanh": replace(_METHOD_B, units=(128, 128)),
    "bilstm-2x128-relu": replace(_METHOD_B, units=(128, 128), layer="bidirectional", activation="relu"),
    "convolutional": replace(_METHOD_B, units=(128,), layer="convolution", pooled=True, dropout=0.3),
}
WINDOW = 5  # The words that a convolution sees at once.


def train(
    texts: Sequence[str], labels: Sequence[int], settings: Settings, on_epoch: OnEpoch = lambda _: None
) -> TextModel:
    """Learn from redacted texts. Those without words are left out. An error in `on_epoch` ends the run."""
    # Interned, a word costs one pointer each time it occurs.
    read = ([sys.intern(word) for word in read_words(text)] for text in texts)
    kept = [(words, int(label)) for words, label in zip(read, labels, strict=True) if words]
    check_enough([label for _, label in kept])
    documents = [words for words, _ in kept]
    names, targets = np.unique([label for _, label in kept], return_inverse=True)
    learn, held = split_validation(targets, settings.seed)
    learning, validation = [documents[at] for at in learn], [documents[at] for at in held]

    network = _fit_network(learning, targets[learn], validation, targets[held], settings, on_epoch)
    scores, usual, linear = [network.scores(validation)], [1.0], None
    if settings.architecture == "blend":
        linear, linear_scores = fit_linear(documents, targets, learn, held, settings.seed)
        scores, usual = [*scores, linear_scores], USUAL_BLEND
    enough = min(ENOUGH_WORDS, int(np.percentile([len(set(words)) for words in documents], 10)))
    return TextModel(names.tolist(), network, linear, fit_scales(scores, targets[held], usual), enough)


def build_network(recipe: Recipe, words: int, labels: int) -> keras.Model:
    """Build the Keras network that `Network.forward` mirrors.

    It gives logits; the loss applies the softmax.
    """
    ids = keras.Input((None,), dtype="int32")
    steps = keras.layers.Embedding(words + 1, recipe.dimensions)(ids)
    steps = keras.layers.Dropout(recipe.dropout)(steps)
    for depth, units in enumerate(recipe.units, 1):
        if recipe.layer == "convolution":
            steps = keras.layers.Conv1D(units, WINDOW, padding="causal", activation="tanh")(steps)
        else:
            every_step = recipe.pooled or depth < len(recipe.units)
            lstm = keras.layers.LSTM(units, recipe.activation, return_sequences=every_step)
            steps = (keras.layers.Bidirectional(lstm) if recipe.layer == "bidirectional" else lstm)(steps)
    if recipe.pooled:
        padded = keras.ops.expand_dims(keras.ops.cast(keras.ops.equal(ids, PADDING), "float32"), -1)
        summary = keras.ops.max(steps - PADDING_PENALTY * padded, axis=1)
    else:
        summary = steps
    return keras.Model(ids, keras.layers.Dense(labels)(keras.layers.Dropout(recipe.dropout)(summary)))


def _fit_network(
    documents: Documents,
    targets: np.ndarray,
    validation: Documents,
    validation_targets: np.ndarray,
    settings: Settings,
    on_epoch: OnEpoch,
) -> Network:
    recipe = RECIPES[settings.architecture]
    keras.utils.set_random_seed(settings.seed)
    random = np.random.default_rng(settings.seed)
    counts = Counter(word for words in documents for word in words)
    length = 160 if recipe.pooled else round(counts.total() / len(documents))
    spread = Counter(word for words in documents for word in set(words))
    shared = [word for word, _ in counts.most_common() if spread[word] >= MIN_TEXTS_OF_A_TERM]
    encoder = Encoder(shared[: recipe.words], length, recipe.pooled)
    rows = [encoder.encode(words) for words in documents]
    model = build_network(recipe, len(encoder.words), int(targets.max()) + 1)
    optimiser = keras.optimizers.Adam(
        recipe.learning_rate, clipnorm=1 if recipe.activation == "relu" else None
    )
    optimiser.build(model.trainable_variables)

    @tf.function(input_signature=[tf.TensorSpec((None, None), tf.int32), tf.TensorSpec((None,), tf.int64)])
    def step(ids: tf.Tensor, truth: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            logits = model(ids, training=True)
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(truth, logits))
        optimiser.apply(tape.gradient(loss, model.trainable_variables))
        return logits

    best = Network(encoder, model.get_weights(), recipe.layer, recipe.activation)
    best_loss, best_epoch = np.inf, 0
    seen = np.zeros((len(rows), int(targets.max()) + 1), np.float32)
    for epoch in range(1, settings.max_epochs + 1):
        for batch in _batches(rows, recipe.pooled, random):
            seen[batch] = step(encoder.pad([rows[at] for at in batch]), targets[batch])
        network = Network(encoder, model.get_weights(), recipe.layer, recipe.activation)
        loss, accuracy = _measure(seen, targets)
        val_loss, val_accuracy = _measure(network.scores(validation), validation_targets)
        figures = {"loss": loss, "val_loss": val_loss, "accuracy": accuracy, "val_accuracy": val_accuracy}
        on_epoch({"epoch": epoch, **figures})
        if val_loss < best_loss:
            best, best_loss, best_epoch = network, val_loss, epoch
        elif epoch - best_epoch >= recipe.patience:
            break
    return best


def _batches(
    rows: Sequence[np.ndarray], by_length: bool, random: np.random.Generator
) -> Iterator[np.ndarray]:
    """Yield the positions of each batch, in random order.

    Small sets get small batches, to have enough steps. Like lengths together waste less on padding.
    """
    size = int(np.clip(len(rows) // MIN_STEPS, MIN_BATCH, MAX_BATCH))
    order = random.permutation(len(rows))
    if by_length:
        order = np.argsort([len(row) for row in rows] * random.uniform(0.8, 1.2, len(rows)))
    for start in random.permutation(range(0, len(rows), size)):
        yield order[start : start + size]


def _measure(logits: np.ndarray, targets: np.ndarray) -> tuple[float, float]:
    losses = np.logaddexp.reduce(logits, axis=1) - logits[np.arange(len(targets)), targets]
    return float(losses.mean()), float((logits.argmax(axis=1) == targets).mean())
