"""The form for caution, and the words for its levels and for the matching methods."""

from decimal import Decimal

from django import forms
from django.utils.translation import gettext_lazy as _

from models_registry.layout.match import Caution
from models_registry.layout.methods import PROFILE, PUBLISHED

METHODS = {PROFILE: _("Default matcher"), PUBLISHED: _("Method A, as published")}
METHOD_NOTES = {
    PROFILE: _("Compares wording, headings, positions, type and pictures. It asks far fewer questions."),
    PUBLISHED: _("Compares 20 hashes of the first 6,000 bytes. Its confidence is not a probability."),
}
LEVELS = {
    Caution.BOLD: _("Bold"),
    Caution.RELAXED: _("Relaxed"),
    Caution.BALANCED: _("Balanced"),
    Caution.STRICT: _("Strict"),
}
LEVEL_NOTES = {
    Caution.BOLD: _(
        "Asks only when in real doubt. A new version of a template often passes for the old one."
    ),
    Caution.RELAXED: _("Asks less than usual. For when a misfiled document is easy to put right."),
    Caution.BALANCED: _("Few questions and few errors. Recommended."),
    Caution.STRICT: _("Accepts only when almost certain. Expect many more questions."),
}


class CautionForm(forms.Form):
    caution = forms.TypedChoiceField(choices=[(c.value, name) for c, name in LEVELS.items()], coerce=Caution)
    percent = forms.DecimalField(
        label=_("Spot checks, as a percentage of accepted documents"),
        help_text=_("Drawn by lot and sent to review. With 0, the live error rate is no longer measured."),
        min_value=Decimal(0),
        max_value=Decimal(100),
        decimal_places=2,
    )
