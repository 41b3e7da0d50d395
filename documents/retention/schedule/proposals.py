"""Proposing which rules of a new edition take an old edition's records.

An equal code is no evidence, and is never used.
"""

import re

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import RefusedError
from core.models import User
from core.tables import Sheet
from core.text import fold
from documents.retention.models import Destination, Edition, Equivalence, Rule
from documents.retention.schedule.columns import find_layout, words

TABLE_READ = Action("equivalences.uploaded", gettext_lazy("Uploaded a table of equivalences"))
MIN_LIKENESS = 0.3
_OLD = re.compile(r"\b(?:old|previous|former|from|antig[oa]|anterior|origem)\b")
_NEW = re.compile(r"\b(?:new|to|nov[oa]|atual|para)\b")


def match_wording(old: list[Rule], new: list[Rule], limit: int = 3) -> dict[int, list[Rule]]:
    """For each old rule, the new ones whose subject and full path read most alike."""
    # Imported here because it takes a second, and only this page needs it.
    from sklearn.feature_extraction.text import TfidfVectorizer

    if not old or not new:
        return {}
    texts = [fold(f"{rule.subject} {rule.full_path}") for rule in (*old, *new)]
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True).fit_transform(texts)
    matches = {}
    for index, rule in enumerate(old):
        scores = (vectors[len(old) :] @ vectors[index].T).toarray().ravel()
        best = (-scores).argsort(kind="stable")[:limit]
        matches[rule.pk] = [new[i] for i in best if scores[i] >= MIN_LIKENESS]
    return matches


def read_pairs(sheets: list[Sheet]) -> list[tuple[str, str]]:
    """Read pairs of old and new code. The old ones are on the left unless the header says otherwise."""
    for sheet in sheets:
        if (layout := find_layout(sheet.rows)) and layout.is_equivalence_table:
            old, new = [column for column, name in enumerate(layout.fields) if name == "code"][:2]
            if _NEW.search(words(layout.titles[old])) or _OLD.search(words(layout.titles[new])):
                old, new = new, old
            rows = [row for row in sheet.rows[layout.start :] if len(row) > max(old, new)]
            return [(row[old].strip(), row[new].strip()) for row in rows]
    raise RefusedError(
        "no_header", _("No table of equivalences was found. It needs the columns Old code and New code.")
    )


@transaction.atomic
def propose_from_table(
    sheets: list[Sheet], old: Edition, new: Edition, by: User | None
) -> tuple[int, dict[str, list[str]]]:
    """Store proposals, leaving reviewed ones alone. Returns their number, and the codes that were split."""
    sources = {rule.code: rule for rule in old.rules.filter(heading=False)}
    targets = {rule.code: rule for rule in new.rules.filter(heading=False)}
    options: dict[Rule, set[Rule]] = {}
    for code, new_code in read_pairs(sheets):
        # The official table lists a code that was split once more for each part, as 010a, 010b.
        source = sources.get(code) or sources.get(re.sub(r"(?<=[0-9])[a-z]$", "", code))
        if source and new_code in targets:
            options.setdefault(source, set()).add(targets[new_code])
    if not options:
        raise RefusedError("no_pairs", _("No row of that table joins a code of these two editions."))
    for source, rules in options.items():
        pair = Equivalence.objects.get_or_create(old=source, edition=new)[0]
        if not pair.reviewed_by_id:
            pair.new = max(rules, key=_length)
            pair.save()
    TABLE_READ.record(by, old.pk, to=new.pk, proposals=len(options))
    split = {rule.code: sorted(r.code for r in rules) for rule, rules in options.items() if len(rules) > 1}
    return len(options), split


def _length(rule: Rule) -> tuple[bool, int, bool, str]:
    months = (rule.current_months or 0) + (rule.intermediate_months or 0)
    return rule.destination == Destination.PERMANENT, months, rule.suspended_by_holds, rule.code
