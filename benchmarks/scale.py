"""Time per document as the base grows from 1,000 to 100,000 examples of 2,000 generated templates.

    python benchmarks/scale.py

It times the product's own `base.match` on a new SQLite installation: fingerprint, index, fetching the
neighbours' features and deciding. Templates come in families of five near-twins, and all share some wording.
"""

import random
import statistics
import time
import uuid
from functools import cache

from spellchecker import SpellChecker

from benchmarks.running import throwaway_installation
from core.redacted import Picture, RedactedLine, RedactedText, Summary

TEMPLATES, FAMILY, SIZES, QUERIES = 2000, 5, (1000, 100_000), 2000
# Real words, since redaction takes runs of unknown ones for names.
VOCABULARY = [word for word, _ in SpellChecker("pt").word_frequency.dictionary.most_common(6000)]


def phrase(lots, words=7):
    """Frequent words are much more frequent than rare ones, as in real text."""
    return " ".join(VOCABULARY[int(len(VOCABULARY) ** lots.random()) - 1] for _ in range(words))


@cache
def template(number):
    family, own = random.Random(f"family {number // FAMILY}"), random.Random(f"template {number}")
    rows = [(phrase(family), family.choice([40, 40, 200, 360])) for _ in range(24)]
    rows += [(phrase(random.Random(f"legal {family.randrange(30)}")), 40) for _ in range(6)]
    for _ in range(3):
        rows[own.randrange(len(rows))] = (phrase(own), own.choice([40, 200]))
    return rows, Picture(1, 200, 80, (40, 20, 140, 60), f"logo {number // (4 * FAMILY)}")


def document(number, lots):
    rows, logo = template(number)
    rows = [(f"{text} {phrase(lots, 2)}" if row % 5 == 4 else text, x) for row, (text, x) in enumerate(rows)]
    rows[15:15] = [(phrase(lots, 4), 60) for _ in range(lots.randrange(5))]
    lines = [
        RedactedLine(RedactedText(text), 1, x, 70 + 14 * row, "Arial", 9 if row else 14)
        for row, (text, x) in enumerate(rows)
    ]
    return Summary(tuple(lines), (), (logo,))


def main():
    from django.db import transaction

    from core.commands import prepare_database
    from models_registry import base
    from models_registry.classes import ensure_class
    from models_registry.layout.profile import ProfileMatcher
    from models_registry.models import Example, Signature

    prepare_database()
    lots, details, seconds = random.Random(0), {}, []
    scan = ProfileMatcher(lambda _wanted: details, scan_all=True)
    with transaction.atomic():
        classes = [ensure_class(f"t{number}") for number in range(TEMPLATES)]
    order = lots.sample(range(TEMPLATES), TEMPLATES)
    for size in SIZES:
        while len(details) < size:
            with transaction.atomic():  # In bulk, as enrolling one by one would take much longer.
                state, signatures = base.advance(), []
                numbers = [order[(len(details) + step) % TEMPLATES] for step in range(1000)]
                examples = [
                    Example(document_id=uuid.uuid4(), template_class=classes[n], summary={}) for n in numbers
                ]
                for number, example in zip(numbers, Example.objects.bulk_create(examples), strict=True):
                    made = scan.fingerprint(document(number, lots))
                    details[example.pk] = made.detail
                    scan.add(example.pk, example.template_class_id, made.signature)
                    row = {
                        "values": made.signature.tobytes(),
                        "detail": made.detail,
                        "revision": state.revision,
                    }
                    signatures.append(Signature(example=example, scheme=state.scheme, **row))
                Signature.objects.bulk_create(signatures)
        numbers = lots.choices(order[:size], k=QUERIES)
        queries = [document(number, lots) for number in numbers]
        started = time.process_time()
        base.match(queries[0])
        loading, times, same, right = time.process_time() - started, [], 0, 0
        for number, query in zip(numbers, queries, strict=True):
            started = time.process_time()
            found = base.match(query)[0]
            times.append(time.process_time() - started)
            scanned = scan.match(scan.fingerprint(query))
            same += (found.verdict, found.candidates[0].label) == (
                scanned.verdict,
                scanned.candidates[0].label,
            )
            right += found.candidates[0].label == classes[number].pk
        seconds.append(statistics.mean(times))
        print(
            f"{size} examples: {seconds[-1] * 1000:.2f} ms a document, loaded in {loading:.1f} s, "
            f"{same / QUERIES:.2%} as a full scan, {right / QUERIES:.2%} right"
        )
    print(f"ratio {seconds[-1] / seconds[0]:.2f}")


if __name__ == "__main__":
    with throwaway_installation():
        main()
