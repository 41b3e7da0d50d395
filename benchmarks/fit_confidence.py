"""Fit the weights in models_registry/layout/confidence.py.

    python -m benchmarks.fit_confidence DIR [DIR ...] [--quick]

The cases come from labelled folders and from the sample generator. Each is a document matched against a
random base, which has from one to many examples of some classes and none of the others. Some documents are
first made into newcomers (newcomers.py). A case that an objection settles is left out.
"""

import random
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.newcomers import KINDS, files_in, newcomer, read_classes
from benchmarks.running import ARGUMENTS, QUICK, progress
from documents.samples import TEMPLATES, make_sample
from models_registry.layout.confidence import LAYOUT_DOUBTS, doubts
from models_registry.layout.methods import MemoryBase

CASES, GENERATED_CASES = (400, 170) if QUICK else (4000, 1700)
PENALTY = 4e-5
# Half of these cases are new templates, where a desk at work meets about one in eight.
RIGHT_WEIGHT = 4.0
FOLDS = 8


def cases(classes):
    """Yield each case's doubts, and whether the best class was right."""
    lots, fingerprint = random.Random(0), MemoryBase().fingerprint
    signed = {name: [(one, fingerprint(one)) for one in members] for name, members in classes.items()}
    while True:
        base, queries, known = MemoryBase(), [], lots.choice([0.15, 0.3, 0.6, 0.8, 0.9])
        for label, (name, members) in enumerate(signed.items()):
            lots.shuffle(members)
            count = min(lots.choice([1, 1, 1, 1, 2, 2, 3, 5, 10]), max(1, len(members) - 1))
            count *= lots.random() < known
            for _, member in members[:count]:
                base.add(len(base.details), label, member)
            for summary, query in members[count : count + (3 if count else 2)]:
                queries.append((label, query))
                if count and lots.random() < 0.2:
                    made = newcomer(summary, classes[name], lots.choice(KINDS), lots)
                    queries += [(None, fingerprint(made))] if made else []
        for label, query in queries:
            near = base.matcher.neighbourhood(query)
            if near and not near.twins() and not (evidence := near.evidence()).changes.objection:
                yield doubts(evidence), near.ranking[0] == label


def log_loss(logits, right):
    return np.mean(np.logaddexp(0, logits) - right * logits)


def fit(table, right):
    """One logistic model in which every doubt lowers the chance: its intercept, then its weights."""
    return fit_product([table], right, np.ones(len(right)), 3e-4)[0]


def fit_product(tables, right, weights, penalty=PENALTY):
    """Logistic models, one for each table of doubts, whose product is the chance of being right."""
    tables = [np.c_[np.ones(len(table)), -table] for table in tables]
    cuts = np.cumsum([table.shape[1] for table in tables])[:-1]
    slopes = np.concatenate([np.arange(table.shape[1]) > 0 for table in tables])
    weights = weights / weights.sum()

    def cost(w):
        parts = [expit(table @ part) for table, part in zip(tables, np.split(w, cuts), strict=True)]
        chance = np.prod(parts, axis=0).clip(1e-12, 1 - 1e-12)
        error = np.where(right, -1, chance / (1 - chance)) * weights
        slope = np.concatenate([t.T @ (error * (1 - part)) for t, part in zip(tables, parts, strict=True)])
        loss = -weights @ np.log(np.where(right, chance, 1 - chance))
        return loss + penalty * (slopes * w) @ w / 2, slope + penalty * slopes * w

    bounds = [(0, None) if is_slope else (None, None) for is_slope in slopes]
    return np.split(minimize(cost, np.where(slopes, 1.0, 4.0), jac=True, bounds=bounds).x, cuts)


def logits_left_out(table, right, names):
    """Each case's logit under weights that were fitted without its class."""
    folds, logits = np.unique(names, return_inverse=True)[1] % FOLDS, np.zeros(len(right))
    for fold in range(FOLDS):
        w = fit(table[folds != fold], right[folds != fold])
        logits[folds == fold] = w[0] - table[folds == fold] @ w[1:]
    return logits


def main(folders):
    generated = read_classes(
        (path, make_sample(path, seed).data) for path in TEMPLATES for seed in range(4 if QUICK else 15)
    )
    found = (islice(cases(read_classes(files_in(folder))), CASES) for folder in folders)
    rows = [row for some in found for row in progress(some, "matching", CASES)]
    table, right = map(np.array, zip(*rows, *islice(cases(generated), GENERATED_CASES), strict=True))
    fitted = fit_product(np.split(table, [LAYOUT_DOUBTS], axis=1), right, np.where(right, RIGHT_WEIGHT, 1))
    for title, w in zip(("layout", "issuer"), fitted, strict=True):
        print(title, "intercept", w[0].round(1), "weights", w[1:].round(1).tolist())


if __name__ == "__main__":
    main([Path(folder) for folder in ARGUMENTS])
