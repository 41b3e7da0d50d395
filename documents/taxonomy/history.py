"""Moving documents, examples, decisions and predictions to another class, in a merge or a division."""

from collections.abc import Sequence

from django.db.models import F, Q

from documents.hooks import AFTER_REASSIGNMENT
from documents.models import Decision, Document, Prediction
from models_registry.models import Example, TemplateClass


def reassign(old: TemplateClass, new: TemplateClass, documents: Sequence[str] | None = None) -> None:
    """Replace the class `old` with `new`, on the given documents or on all.

    A prediction's class follows too, or a right answer would become an error. Its candidates keep the ids
    that it gave.
    """
    if documents is None:
        _reassign(old, new, Q(), Q())
    else:
        for start in range(0, len(documents), 500):
            batch = documents[start : start + 500]
            _reassign(old, new, Q(pk__in=batch), Q(document_id__in=batch))
    for hook in AFTER_REASSIGNMENT:
        hook(old, new)


def _reassign(old: TemplateClass, new: TemplateClass, documents: Q, rows: Q) -> None:
    Document.with_binned.filter(documents, template_class=old).update(
        template_class=new, version=F("version") + 1
    )
    for model in (Example, Decision, Prediction):
        model.objects.filter(rows, template_class=old).update(template_class=new)
    undoable = list(Decision.objects.filter(rows, before__template_class_id=old.pk).only("before"))
    for decision in undoable:
        decision.before["template_class_id"] = new.pk
    Decision.objects.bulk_update(undoable, ["before"], batch_size=500)
