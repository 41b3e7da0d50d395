"""The two background reports on the base: likely mislabels, and questions against errors."""

from django.utils.translation import gettext_lazy as _

import documents.curation.rebuild
import documents.curation.redacting  # noqa: F401
from documents.curation.caution import measure_trade
from documents.curation.examples import check_labels
from documents.runs import Options, ReportKind
from models_registry.models import Evaluation


def _describe_mislabels(run: Evaluation) -> str:
    result = run.result or {}
    counts = {"found": len(result["suspects"]), "examples": result["examples"]}
    return _("To look at: %(found)d. Examples: %(examples)d.") % counts


def _describe_trade(run: Evaluation) -> str:
    return _("Documents: %(documents)d. Templates: %(classes)d.") % run.result


MISLABELS: ReportKind[Options] = ReportKind(
    "mislabels",
    _("Likely mislabels"),
    lambda _options, progress: check_labels(progress),
    page="mislabels",
    describe=_describe_mislabels,
)
TRADE: ReportKind[Options] = ReportKind(
    "caution_trade",
    _("Questions against errors"),
    lambda _options, progress: measure_trade(progress),
    page="caution",
    describe=_describe_trade,
)
