"""The report that replays the installation's history: each text gets a suggestion, and is then learned."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from django.db.models.functions import Coalesce, TruncDate
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.charts import line_chart, show_share
from documents.models import CLASSIFIED, Document
from documents.reports.tables import Share, Table
from documents.retention.modelling.labels import order_of
from documents.retention.modelling.readiness import shortage
from documents.retention.modelling.scoring import stored_meaning
from documents.runs import Options, Progress, ReportKind, Result
from models_registry import training_process
from models_registry.models import TrainingText
from models_registry.text.model import TextModel
from models_registry.text.settings import Settings

if TYPE_CHECKING:
    from models_registry.text.replay import Outcome, Trained

MOST_TEXTS = 20_000
# A turn is one text until this many are decided, and then this share of them, so the cost stays near linear.
TURNS = 200
STEPS_DRAWN = 10


def replay_history(_options: Options, progress: Progress) -> Result:
    """Replay the texts in date order, and count how the suggestions did.

    A training for every 200 texts would take hours, so there is one, where the newest 30% begin.
    """
    # Imported here to keep SciPy out of the web process.
    from documents.retention.suggestions.knowledge import current_knowledge
    from models_registry.text.replay import NEWEST_FROM, History, Trained, replay, tally

    known = current_knowledge()
    places = {label: known.places[pk] for label, pk in stored_meaning().items() if pk in known.places}
    dated = TrainingText.objects.filter(label__in=places).annotate(
        day=Coalesce("date", TruncDate("created_at"))
    )
    rows = list(
        dated.order_by("-day", "-created_at", "-pk").values_list("text", "label", "document_id")[:MOST_TEXTS]
    )
    if not rows:
        return {"steps": []}
    texts, stored, documents = zip(*reversed(rows), strict=True)
    classed = Document.objects.filter(status__in=CLASSIFIED, pk__in=dated.values("document_id"))
    templates = dict(classed.values_list("pk", "template_class"))
    labels, cut = [places[label] for label in stored], round(NEWEST_FROM * len(rows))
    model = _train(texts[:cut], labels[:cut], progress)

    def live(outcomes: Sequence["Outcome"]) -> "Trained | None":
        progress(len(outcomes) / len(rows))
        return Trained(model, cut) if model and len(outcomes) >= cut else None

    shorter, wording = order_of(known.rules)[0], known.adviser.wording
    history = History(texts, np.array(labels), shorter, [templates.get(pk) for pk in documents], wording)
    outcomes = replay(history, live, cautious=known.cautious, together=lambda done: 1 + done // TURNS)
    edges = np.unique(np.linspace(0, len(rows), STEPS_DRAWN + 1).round().astype(int))
    return {
        "trained": model is not None,
        "all": tally(outcomes),
        "newest": tally(outcomes[cut:]),
        "steps": [tally(outcomes[start:end]) for start, end in pairwise(edges)],
    }


def _train(texts: Sequence[str], labels: Sequence[int], progress: Progress) -> TextModel | None:
    if training_process.has_tensorflow() and not shortage(labels):
        with suppress(training_process.TrainingError):
            settings = asdict(Settings())
            data = training_process.train_apart(
                texts, labels, settings, lambda _epoch: None, lambda: progress(0)
            )
            return TextModel.from_bytes(data)
    return None


def shown(result: Result) -> dict[str, Any]:
    """A replay's result as a table and a chart."""
    if not result["steps"]:
        return {"table": None}
    sides = {_("All texts"): result["all"], _("The newest 30%"): result["newest"]}
    sides = {title: side for title, side in sides.items() if side["texts"]}
    shares = {
        _("Right"): "right",
        _("Unlike anything decided"): "unfamiliar",
        _("Confidence from 90%"): "sure",
    }
    counts = {_("Wrong with that confidence"): "sure_and_wrong", _("Too-short errors"): "too_short"}
    rows: list[list[Any]] = [[_("Texts"), *(side["texts"] for side in sides.values())]]
    rows += [
        [title, *(Share(one[key] / one["texts"]) for one in sides.values())] for title, key in shares.items()
    ]
    rows += [[title, *(side[key] for side in sides.values())] for title, key in counts.items()]
    decided = [str(count) for count in np.cumsum([step["texts"] for step in result["steps"]])]
    lines = {title: [step[key] / step["texts"] for step in result["steps"]] for title, key in shares.items()}
    return {
        "trained": result["trained"],
        "table": Table(_("The archivist’s loop on your history"), [_("Measure"), *sides], rows),
        "chart": line_chart(
            _("As the history grows"), decided, lines, x_title=_("Texts"), show=show_share, top=1
        ),
    }


LOOP = ReportKind("retention_loop", gettext_lazy("The archivist’s loop"), replay_history, page="models")
