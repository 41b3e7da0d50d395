import itertools
import json

import numpy as np
import pytest

from core.jobs import drain
from documents.retention.modelling import jobs
from documents.retention.models import Edition, Rule
from models_registry import versions
from models_registry.models import TrainingText
from models_registry.text.model import OutdatedModelError, TextModel
from models_registry.text.settings import Settings

WORDS = ("recibo", "contrato", "escritura")
FILLERS = ["".join(letters) for letters in itertools.product("bcdfg", "aeiou", "lmnrs")]


class WordModel:
    """Stands in for a trained model: its bytes say which probabilities each first word gives."""

    def __init__(self, data):
        if data == b"outdated":
            raise OutdatedModelError
        stored = json.loads(data)
        self.labels, self.table = stored["labels"], stored["table"]

    def probabilities(self, texts):
        even = [1 / len(self.labels)] * len(self.labels)
        return np.array([self.table.get(text.partition(" ")[0], even) for text in texts])

    def weighty_words(self, text, label, count):
        return text.split()[:1]


@pytest.fixture
def rules(db):
    """Kept for two years, for ten, and for ever."""
    edition = Edition.objects.create(name="Test")
    periods = [(24, "elimination"), (120, "elimination"), (120, "permanent")]
    return [
        Rule.objects.create(edition=edition, code=word, subject=word, current_months=months, destination=end)
        for word, (months, end) in zip(WORDS, periods, strict=True)
    ]


@pytest.fixture
def texts(rules):
    return TrainingText.objects.bulk_create(
        TrainingText(key=f"{rule.code}{filler}", text=f"{rule.code} {filler}", label=rule.pk)
        for rule in rules
        for filler in FILLERS
    )


@pytest.fixture
def train(rules, texts, monkeypatch):
    """Run the real job around a model that is right, apart from the words given other probabilities."""
    monkeypatch.setattr(TextModel, "from_bytes", WordModel)
    monkeypatch.setattr("models_registry.training_process.has_tensorflow", lambda: True)
    versions._read.cache_clear()

    def run(during=lambda: None, **table):
        table = dict(zip(WORDS, np.eye(3).tolist(), strict=True)) | table

        def train_apart(texts, labels, settings, on_epoch, on_tick):
            on_epoch({"epoch": 1, "loss": 0.5, "val_loss": 0.6, "accuracy": 0.8, "val_accuracy": 0.7})
            during()
            on_tick()
            return json.dumps({"labels": [rule.pk for rule in rules], "table": table}).encode()

        monkeypatch.setattr(jobs, "train_apart", train_apart)
        version = jobs.under_way() or jobs.start_training(Settings(), by=None)
        drain("train")
        version.refresh_from_db()
        return version

    return run


@pytest.fixture
def outdate():
    def run(version):
        version.file = versions.store_file(version, b"outdated")
        version.save()

    return run
