"""Following how often archivists agree with the suggestions, over time."""

from django.db.models import QuerySet
from django.utils.formats import date_format
from django.utils.timezone import localtime
from django.utils.translation import gettext as _

from core.charts import Chart, line_chart, show_share
from documents.retention.modelling.scoring import as_served
from documents.retention.models import RetentionDecision
from models_registry.models import ModelState
from models_registry.text.drift import EARLIER, RECENT, Agreement, Fall, find_fall

STEPS_DRAWN = 20


def judged() -> QuerySet[RetentionDecision]:
    """The standing decisions at which an archivist saw the record and a suggestion."""
    return RetentionDecision.objects.filter(standing=True, unseen=False, suggested__isnull=False).exclude(
        source=""
    )


def fall_in_agreement(state: ModelState) -> Fall | None:
    """The recent fall in agreement, if there is one.

    While there are few decisions to compare with, the live model's test says what to expect.
    """
    rows = judged().order_by("-pk").values_list("rule", "suggested")[: RECENT + EARLIER]
    expected = None
    if state.live and state.live.figures:
        tested = as_served(state.live.figures, state.cautious)
        expected = Agreement(round(tested["accuracy"] * tested["count"]), tested["count"])
    return find_fall([rule == suggested for rule, suggested in rows][::-1], expected)


def trend() -> Chart | None:
    """Chart the agreement in equal steps of the newest decisions. None until there are two steps."""
    rows = list(
        judged().order_by("-pk").values_list("rule", "suggested", "created_at")[: STEPS_DRAWN * RECENT]
    )
    steps = [rows[start : start + RECENT] for start in range(0, len(rows) - RECENT + 1, RECENT)][::-1]
    if len(steps) < 2:
        return None
    days = [date_format(localtime(step[0][2]), "SHORT_DATE_FORMAT") for step in steps]
    shares = [sum(rule == suggested for rule, suggested, _at in step) / RECENT for step in steps]
    title = _("Agreement, in steps of %(count)d decisions") % {"count": RECENT}
    return line_chart(title, days, {_("Agreed"): shares}, show=show_share, top=1)
