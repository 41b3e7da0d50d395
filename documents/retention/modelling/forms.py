"""The forms that start a training and change the models' settings."""

from django import forms
from django.utils.translation import gettext_lazy as _

from models_registry.text.settings import Settings

ARCHITECTURES = {
    "blend": _("LSTM with a linear model"),
    "published": _("Published 2 × 256 LSTM (slow)"),
    "lstm-256-relu": _("Published 1 × 256 LSTM, relu"),
    "lstm-256-tanh": _("Published 1 × 256 LSTM, tanh"),
    "lstm-2x128-tanh": _("Published 2 × 128 LSTM, tanh"),
    "bilstm-2x128-relu": _("Published bidirectional 2 × 128 LSTM, relu"),
    "convolutional": _("Convolutional network"),
}


class TrainingForm(forms.Form):
    architecture = forms.ChoiceField(label=_("Architecture"), choices=ARCHITECTURES)
    seed = forms.IntegerField(label=_("Seed"), min_value=0, max_value=2**32 - 1, initial=Settings().seed)


class SettingsForm(forms.Form):
    cautious = forms.BooleanField(
        label=_("Prefer the longer period when in doubt"),
        help_text=_("Fewer too-short suggestions, for a little accuracy."),
        required=False,
    )
    retrain_after = forms.IntegerField(
        label=_("Train again after this many new decisions"),
        help_text=_("Imported rows count too. With 0, training never starts by itself."),
        min_value=0,
        max_value=1_000_000,
    )
