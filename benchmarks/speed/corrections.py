"""How soon a correction takes effect, beside a refit of paperless-ngx's recipe."""

import json
import statistics
import time

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.neural_network import MLPClassifier
from sklearn.utils.class_weight import compute_sample_weight

from benchmarks.running import progress
from benchmarks.speed.lab import report, spread, timed

CORRECTIONS = 40


def correction(lab):
    """A correction is in effect when its request returns. A copy uploaded straight after it shows that."""
    count = 5 if lab.quick else CORRECTIONS
    corrected, seconds, followed = lab.files[:count], [], 0
    lab.learn(lab.files[count : 200 if lab.quick else None])
    lab.skip_indexing()
    with lab.serve() as site:
        documents = lab.upload_all(site, corrected)
        lab.wait_while("core_job")
        for number, (file, document) in enumerate(
            zip(progress(corrected, "correcting"), documents, strict=True)
        ):
            started = time.perf_counter()
            status, _ = site.api(
                lab.token, f"/documents/{document['id']}/review", body={"class": f"new-{number}"}
            )
            seconds.append(time.perf_counter() - started)
            assert status == 200
            copy = lab.upload(site, file, number, wait=60)
            # Some files have a twin in the base, whose label now conflicts with the new one.
            followed += copy["class"] == f"new-{number}" or copy["reason"] == "conflicting_labels"
            lab.wait_while("core_job")

    rows = lab.query("SELECT CAST(summary AS text), template_class_id FROM models_registry_example")
    texts = ["\n".join(line[0] for line in json.loads(summary)["lines"]) for summary, _ in rows]
    refit = statistics.median(timed(_refit, texts, [label for _, label in rows], seed) for seed in range(3))
    report(f"a refit on the {len(texts)} examples' texts", f"{refit:.1f} s")
    report("a correction", spread(seconds))
    sooner, slowest = refit / statistics.median(seconds), refit / max(seconds)
    report("against the refit", f"{sooner:.0f} times sooner; the slowest, {slowest:.0f} times")
    report("copies that took the new class, or showed the conflict", f"{followed} of {count}")


def _refit(texts, labels, seed):
    counts = CountVectorizer(ngram_range=(1, 2), min_df=0.01).fit_transform(texts)
    weights = compute_sample_weight("balanced", labels)
    MLPClassifier(tol=0.01, random_state=seed).fit(counts, labels, sample_weight=weights)
