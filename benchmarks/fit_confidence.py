"""Fit the weights in models_registry/layout/confidence.py.

    python benchmarks/fit_confidence.py DIR

Half the cases come from a labelled folder and half from the sample generator. Each is a document matched
against a random base, which has from one to many examples of some classes and none of the others.
"""

import random
import sys
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from documents.privacy import summarise
from documents.reading import read_pdf
from documents.samples import TEMPLATES, make_sample
from models_registry.layout.confidence import doubts
from models_registry.layout.methods import MemoryBase

CASES = 10_000
PENALTY = 3e-4
FOLDS = 8


def cases(files):
    """Yield each case's doubts, whether the best class was right, and the document's class."""
    lots, by_class = random.Random(0), {}
    for name, data in files:
        by_class.setdefault(name, []).append(MemoryBase().fingerprint(summarise(read_pdf(data))))
    while True:
        base, queries, known = MemoryBase(), [], lots.choice([0.3, 0.6, 0.8, 0.9])
        for label, (name, members) in enumerate(by_class.items()):
            lots.shuffle(members)
            count = min(lots.choice([1, 1, 1, 2, 2, 3, 5, 10, 40]), max(1, len(members) - 1))
            count *= lots.random() < known
            for member in members[:count]:
                base.add(len(base.details), label, member)
            queries += [(label, name, member) for member in members[count : count + 4]]
        for label, name, query in queries:
            if near := base.matcher.neighbourhood(query):
                yield doubts(near.evidence()), near.ranking[0] == label, name


def log_loss(logits, right):
    return np.mean(np.logaddexp(0, logits) - right * logits)


def fit(table, right):
    def cost(w):
        logits = w[0] - table @ w[1:]
        error = (expit(logits) - right) / len(right)
        slope = np.r_[error.sum(), PENALTY * w[1:] - table.T @ error]
        return log_loss(logits, right) + PENALTY * w[1:] @ w[1:] / 2, slope

    bounds = [(None, None)] + [(0, None)] * table.shape[1]
    return minimize(cost, np.zeros(len(bounds)), jac=True, bounds=bounds).x


def logits_left_out(table, right, names):
    """Each case's logit under weights that were fitted without its class."""
    folds, logits = np.unique(names, return_inverse=True)[1] % FOLDS, np.zeros(len(right))
    for fold in range(FOLDS):
        w = fit(table[folds != fold], right[folds != fold])
        logits[folds == fold] = w[0] - table[folds == fold] @ w[1:]
    return logits


def main(folder):
    real = ((path.parent.name, path.read_bytes()) for path in sorted(folder.glob("*/*")))
    generated = ((path, make_sample(path, seed).data) for path in TEMPLATES for seed in range(25))
    table, right, names = map(
        np.array, zip(*islice(cases(real), CASES), *islice(cases(generated), CASES), strict=True)
    )
    weights = fit(table, right)
    print("intercept", weights[0].round(1), "weights", weights[1:].round(1).tolist())

    unseen = logits_left_out(table, right, names)
    for title, logits in (("all classes", weights[0] - table @ weights[1:]), ("classes left out", unseen)):
        sure = expit(logits) >= 0.9
        print(
            f"{title}: log loss {log_loss(logits, right):.3f}, right at 0.9 or more {right[sure].mean():.1%}"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
