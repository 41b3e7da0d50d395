"""What keeps a training from starting or finishing, in words for the person who asked."""

import platform
from collections.abc import Sequence

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.errors import RefusedError
from documents.retention.modelling.scoring import split_texts, stored_meaning
from models_registry import training_process
from models_registry.models import TrainingText
from models_registry.text.dataset import MIN_LABELS, MIN_TEXTS, TooLittleDataError, check_enough
from models_registry.training_process import Problem

# With this many texts, holding a tenth out cannot leave too few, and reading them all would be slow.
PLENTY = 500

PROBLEMS = {
    Problem.NO_TENSORFLOW: gettext_lazy(
        "Training needs TensorFlow, which is missing or cannot be loaded on the worker's machine. There,"
        ' python -c "import tensorflow" tells which, and triagem retention train says how to install it.'
    ),
    Problem.TOO_LITTLE_DATA: gettext_lazy(
        "Too few texts were left to learn from once the held-out ones were set aside."
        " Confirm more records, or import history."
    ),
    Problem.TIME: gettext_lazy("The training went over its time limit."),
    Problem.MEMORY: gettext_lazy("The training went over its memory limit."),
    Problem.KILLED: gettext_lazy("The training's process was stopped before it could finish."),
    Problem.ERROR: gettext_lazy("The training met an error. The log has its kind and place."),
}


def shortage(labels: Sequence[int]) -> str:
    """Why texts with these labels are too few, or nothing."""
    try:
        check_enough(labels)
    except TooLittleDataError as error:
        return _(
            "Too little to learn from. Training needs at least %(least_texts)d texts under %(least_rules)d"
            " rules, besides those held out for testing. Texts now: %(texts)d. Rules: %(rules)d."
            " Confirm more records, or import history."
        ) % {"least_texts": MIN_TEXTS, "least_rules": MIN_LABELS, "texts": error.texts, "rules": error.labels}
    return ""


def why_no_tensorflow() -> str:
    """Why this installation lacks TensorFlow and what would bring it, or nothing if it has it."""
    if training_process.has_tensorflow():
        return ""
    if not training_process.is_tensorflow_made_for_machine():
        return _(
            "Training needs TensorFlow, which is not made for this kind of computer (%(machine)s). Everything"
            " else works. To train, run Triagem on 64-bit Linux (Intel, AMD or ARM, in Docker too), on"
            " Windows with an Intel or AMD processor, or on a Mac with Apple silicon."
        ) % {"machine": f"{platform.system()} {platform.machine()}"}
    if not training_process.is_tensorflow_made_for_python():
        return _(
            "Training needs TensorFlow, which cannot be installed with Triagem on Python %(used)s. Everything"
            " else works. To train, install Triagem again with Python %(newest)s; your data stays as it is."
        ) % {"used": platform.python_version(), "newest": ".".join(map(str, training_process.NEWEST_PYTHON))}
    return _(
        "Training needs TensorFlow, which is not installed. Everything else works. To train, run"
        ' pip install ".[lstm]" in Triagem’s folder, on the site’s machine and on each that trains.'
    )


def obstacle() -> str:
    """Why no training can start now, or nothing."""
    if reason := why_no_tensorflow():
        return reason
    meaning = stored_meaning()
    if len(set(meaning.values())) >= MIN_LABELS:
        usable = TrainingText.objects.filter(label__in=meaning)
        if usable[:PLENTY].count() == PLENTY:
            return ""
    return shortage(split_texts()[0].labels)


def check_ready() -> None:
    if message := obstacle():
        raise RefusedError("cannot_train", message)
