"""The experiments: method A's published tables and a comparison of methods, on the base's examples."""

from dataclasses import asdict

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.charts import show_share
from documents.reports.confusion import Grouping
from documents.reports.examples import part, sample_examples
from documents.reports.period import Period, PeriodOptions
from documents.reports.tables import Share, Table
from documents.runs import Progress, ReportKind, Result
from models_registry.layout.methods import DEFAULT_HASHES, PROFILE, PUBLISHED, MemoryBase
from models_registry.layout.research import NAIVE_BAYES, SEEDS, Selectivity, compare_methods, hash_selectivity
from models_registry.models import Evaluation

METHODS = {
    PROFILE: gettext_lazy("Default matcher"),
    PUBLISHED: gettext_lazy("Method A, 20 hashes"),
    NAIVE_BAYES: gettext_lazy("TF-IDF naive Bayes"),
}


def study_base(options: PeriodOptions, progress: Progress) -> Result:
    sample = sample_examples(Period(), part(progress, 0, 0.1))
    fingerprint = MemoryBase(PUBLISHED).fingerprint
    selectivity = hash_selectivity([fingerprint(s).signature for s in sample.summaries], sample.labels)
    figures = compare_methods(sample.summaries, sample.labels, part(progress, 0.2, 1))
    return {
        "available": sample.available,
        "used": len(sample.labels),
        "splits": SEEDS,
        "untestable": [row.label for row in selectivity if row.documents == 1],
        "selectivity": [asdict(row) for row in selectivity],
        "figures": [
            {"method": method, "hashes": hashes, **asdict(found)} for method, hashes, found in figures
        ],
    }


def research_tables(result: Result) -> dict[str, Table]:
    measures = [_("Accuracy"), _("Mean over templates"), _("Errors"), _("Answers tested")]
    sweep = [[row["hashes"], *_measures(row)] for row in result["figures"] if row["method"] == PUBLISHED]
    methods = [[str(METHODS[row["method"]]), *_measures(row)] for row in _compared(result)]
    return {
        "comparison": Table(_("Comparison of methods"), [_("Method"), *measures], methods),
        "sweep": Table(_("Method A by number of hashes"), [_("Hashes"), *measures], sweep),
        "selectivity": _selectivity_table([Selectivity(**row) for row in result["selectivity"]]),
    }


def _selectivity_table(classes: list[Selectivity]) -> Table:
    names = Grouping()
    header = [_("Template"), _("Examples"), _("A: common to all"), _("B: most shared"), _("C: distinct")]
    header += [_("D: seen elsewhere"), "E = D/C", _("F: tie"), _("G: tie-break")]
    rows = [
        [
            *(names.group(row.label).name, row.documents),
            *(row.common, row.most_shared, row.distinct, row.seen_elsewhere),
            *map(Share, (row.overlap, row.tie, row.tie_break)),
        ]
        for row in sorted(classes, key=lambda row: (-row.tie_break, -row.overlap))
    ]
    return Table(_("Hash selectivity"), header, rows)


def _measures(row: Result) -> list[object]:
    return [Share(row["accuracy"]), Share(row["class_mean"]), row["errors"], row["tested"]]


def _compared(result: Result) -> list[Result]:
    rows = [row for row in result["figures"] if row["hashes"] in (None, DEFAULT_HASHES[PUBLISHED])]
    return sorted(rows, key=lambda row: list(METHODS).index(row["method"]))


def _describe(run: Evaluation) -> str:
    rows = _compared(run.result or {})
    return " · ".join(f"{METHODS[row['method']]}: {show_share(row['accuracy'])}" for row in rows)


RESEARCH = ReportKind("research", gettext_lazy("Experiments"), study_base, "research", _describe)
