"""A labelled table's rows become texts to learn from."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from core.tables import Table, cell_fault
from documents.privacy import redact_text
from documents.retention.history.labels import LONGEST_LABEL, Resolver, meaning, tidy
from documents.retention.history.rows import Columns, Progress, Tally, usable_rows
from documents.retention.models import Rule
from models_registry.corpus import ImportedText, add_imported, imported_labels


@dataclass
class Prepared:
    """A table's redacted texts with their rules.

    This is the slow part of an import, done before anything is stored.
    """

    tally: Tally
    texts: list[tuple[ImportedText, Rule]]
    under_another_rule: int = 0


def resolve_labels(table: Table, column: str, resolver: Resolver) -> dict[str, Rule]:
    labels = dict.fromkeys(
        tidy(row.shown(column)) for row in table.rows if not (row.overflows or row.is_heading)
    )
    sound = (label for label in labels if 0 < len(label) <= LONGEST_LABEL and not cell_fault(label))
    return {label: resolver.resolve(label) for label in sound}


def prepare_history(table: Table, columns: Columns, resolver: Resolver, progress: Progress) -> Prepared:
    prepared = Prepared(tally := Tally(len(table.rows)), [])
    rules = resolve_labels(table, columns["label"], resolver)
    known: dict[str, int | None] = {**imported_labels()}
    for row, text, date in usable_rows(table, columns, tally, progress):
        label = tidy(row[columns["label"]])
        if label not in rules:
            tally.skip(row, "long_label" if label else "no_label")
            continue
        # From the file's own words, so that neither its format nor a change of rules makes a row new.
        key = hashlib.sha256(f"{meaning(label)}\0{' '.join(text.split())}".encode()).hexdigest()
        if key in known:
            tally.already_there += 1
            prepared.under_another_rule += known[key] not in (None, rules[label].pk)
        else:
            known[key] = None
            prepared.texts.append((ImportedText(key, redact_text(text), date), rules[label]))
    return prepared


def store_history(prepared: Prepared) -> dict[str, Any]:
    """Store the prepared texts and any new rules, and return the import's report.

    Call inside a transaction.
    """
    tally, known = prepared.tally, imported_labels()
    texts = [(text, rule) for text, rule in prepared.texts if text.key not in known]
    tally.added = len(texts)
    tally.already_there += len(prepared.texts) - len(texts)
    new_rules: list[int] = []
    for _text, rule in texts:
        if rule.pk is None:
            rule.pk = rule.edition.rules.filter(code=rule.code).values_list("pk", flat=True).first()
        if rule.pk is None:
            rule.save()
            new_rules.append(rule.pk)
    batch = timezone.now()
    add_imported([(text, rule.pk) for text, rule in texts], batch)
    return {
        **tally.report(),
        "under_another_rule": prepared.under_another_rule,
        "by_rule": Counter(rule.pk for _text, rule in texts).most_common(),
        "new_rules": new_rules,
        "batch": batch.isoformat(),
    }
