"""A small real model, through the commands."""

import csv
import itertools
import json

from tests.support import Installation

SUBJECTS = {"2 anos": "recibo de entrega de material", "10 anos": "contrato de obra com garantia"}
FILLERS = ["".join(letters) for letters in itertools.product("bcdfg", "aeiou", "lmnr")]


def write(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def test_history_is_imported_learned_and_suggested_from(tmp_path):
    triagem = Installation(tmp_path).migrated()
    refused = triagem.run("retention", "train", check=False)
    assert (refused.returncode, "Texts now: 0" in refused.stderr) == (1, True)

    rows = [(f"<p>{text} {filler}</p>", label) for label, text in SUBJECTS.items() for filler in FILLERS]
    history = write(tmp_path / "history.csv", [("texto", "prazo"), *rows])
    triagem.run("retention", "import", history, "--text-column", "texto", "--label-column", "prazo")
    trained = triagem.run("retention", "train", "--small", "--seed", 3, "--json")
    result = json.loads(trained.stdout)
    assert (result["live"], result["accuracy"], result["settings"]["seed"]) == (True, 1, 3)
    assert result["trained_on"] + result["tested_on"] == len(rows)
    assert "Epoch 1:" in trained.stderr

    asked = [("id", "html"), (1, SUBJECTS["10 anos"]), (2, ""), (3, SUBJECTS["2 anos"])]
    output = triagem.run("retention", "suggest", write(tmp_path / "new.csv", asked), "--no-caution", "--json")
    long, empty, short = map(json.loads, output.stdout.splitlines())
    assert [(line["label"], line["source"]) for line in (long, short)] == [
        ("10 anos", "model"),
        ("2 anos", "model"),
    ]
    assert (empty["source"], empty["confidence"]) == ("fallback", 0)
