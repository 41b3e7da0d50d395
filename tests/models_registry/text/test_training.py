import io
import random
import subprocess
import sys

import numpy as np
import pytest

from models_registry.text.dataset import TooLittleDataError
from models_registry.text.model import OutdatedModelError, TextModel
from models_registry.text.network import Encoder, Network
from models_registry.text.settings import Settings

pytest.importorskip("tensorflow")
from models_registry.text.training import RECIPES, build_network, train

SUBJECTS = {
    40: "ponte asfalto drenagem viaduto concreto",
    7: "papel caneta toner grampo envelope",
    12: "viagem passagem hotel diaria bagagem",
}
FILLER = "contrato processo valor prazo partes objeto empenho edital vigencia fonte assinatura secretaria"


def write(labels, seed=0):
    draw = random.Random(seed)
    texts = [draw.sample(SUBJECTS[label].split(), 3) + draw.sample(FILLER.split(), 8) for label in labels]
    return [" ".join(draw.sample(words, len(words))) for words in texts]


@pytest.fixture(scope="module")
def run():
    labels, epochs = [40, 7, 12] * 50, []
    return train(write(labels), labels, Settings(max_epochs=4), epochs.append), epochs


@pytest.fixture
def model(run):
    return run[0]


def test_unseen_texts_get_their_labels(model):
    probabilities = model.probabilities(write([7, 12, 40] * 10, seed=1))
    assert model.labels == [7, 12, 40]
    assert probabilities.argmax(axis=1).tolist() == [0, 1, 2] * 10
    assert probabilities.sum(axis=1) == pytest.approx(1)


def test_each_epoch_is_reported_and_the_lstm_itself_learns(run):
    epochs = run[1]
    assert [epoch["epoch"] for epoch in epochs] == [1, 2, 3, 4]
    assert set(epochs[-1]) == {"epoch", "loss", "val_loss", "accuracy", "val_accuracy"}
    assert epochs[-1]["val_accuracy"] == 1


def test_a_text_with_no_known_word_is_an_even_guess(model):
    assert model.probabilities(["", "█ ___", "xilofone zebra"]) == pytest.approx(np.full((3, 3), 1 / 3))


def test_a_single_known_word_is_not_enough_for_confidence(model):
    assert model.probabilities(["xilofone zebra ponte"]).max() < 0.8


def test_a_texts_answer_does_not_depend_on_its_batch(model):
    alone, together = (model.probabilities(["ponte papel", *others]) for others in ([], write([7, 40])))
    assert alone[0] == pytest.approx(together[0], abs=1e-6)


def test_weighty_words_are_those_that_speak_for_the_label(model):
    text = "Contrato: ponte e asfalto, prazo, valor do papel"
    assert set(model.weighty_words(text, 40, 2)) == {"ponte", "asfalto"}
    assert model.weighty_words(text, 7, 1) == ["papel"]
    assert model.weighty_words("", 7, 3) == []


def test_a_stored_model_serves_the_same_with_numpy_alone(model, tmp_path):
    (tmp_path / "model").write_bytes(model.to_bytes())
    script = """
import sys
from models_registry.text import caution, dataset, metrics, model, settings
served = model.TextModel.from_bytes(open(sys.argv[1], "rb").read())
served.weighty_words("ponte papel", 40, 1)
heavy = {"tensorflow", "keras", "sklearn", "scipy"} & set(sys.modules)
print(served.probabilities(["ponte papel"])[0, 0], *heavy)
"""
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path / "model"], text=True)
    probability, *imported = output.split()
    assert float(probability) == pytest.approx(model.probabilities(["ponte papel"])[0, 0])
    assert imported == []


def test_another_format_version_is_refused():
    file = io.BytesIO()
    np.savez(file, version=999)
    with pytest.raises(OutdatedModelError):
        TextModel.from_bytes(file.getvalue())


@pytest.mark.parametrize("architecture", RECIPES)
def test_the_numpy_forward_pass_matches_keras(architecture):
    recipe, draw = RECIPES[architecture], np.random.default_rng(0)
    keras_model = build_network(recipe, words=4, labels=3)
    keras_model.set_weights([draw.normal(0, 0.1, weights.shape) for weights in keras_model.get_weights()])
    encoder = Encoder(["aa", "bb", "cc", "dd"], 6, recipe.pooled)
    documents = [["aa", "dd", "cc"] * 3, ["bb"], ["cc", "unknown", "aa"]]
    expected = np.array(keras_model(encoder.pad([encoder.encode(words) for words in documents])))
    scores = Network(encoder, keras_model.get_weights(), recipe.layer, recipe.activation).scores(documents)
    assert scores == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("architecture", ["published", "bilstm-2x128-relu", "convolutional"])
def test_a_preset_trains_and_is_stored_without_a_linear_part(architecture):
    labels = [40, 7] * 15
    model = train(write(labels), labels, Settings(architecture, max_epochs=1))
    stored = TextModel.from_bytes(model.to_bytes())
    assert stored.linear is None
    assert stored.probabilities(write([7])).tolist() == model.probabilities(write([7])).tolist()


def test_thirty_texts_of_two_labels_train_the_same_from_one_seed():
    labels = [40, 7] * 15
    first, second = (
        train(write(labels), labels, Settings.small()).probabilities(write([7, 40], seed=1)) for _ in range(2)
    )
    assert first.argmax(axis=1).tolist() == [0, 1]
    assert first == pytest.approx(second, abs=1e-4)


def test_a_label_with_a_single_text_is_learned():
    labels = [40, 7] * 15 + [12]
    texts = write(labels)
    assert train(texts, labels, Settings.small()).probabilities(texts[-1:]).argmax() == 1


def test_texts_without_words_do_not_count():
    with pytest.raises(TooLittleDataError):
        train(["123 █"] * 40, [1, 2] * 20, Settings.small())
