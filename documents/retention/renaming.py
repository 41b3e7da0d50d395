"""Keeping holds, disposal batches and imports in step with a unit that is renamed or merged."""

from core.models import Unit
from documents.retention.custody.models import Hold
from documents.retention.custody.scheduling import lock_custody
from documents.retention.custody.standing import follow_unit_name
from documents.retention.disposal.models import Item
from documents.retention.history.imports import hand_imports_over


def follow_unit(old: str, new: str) -> None:
    lock_custody()
    follow_unit_name(old, new)
    if merged := Unit.objects.filter(name=old).first():
        target = Unit.objects.get(name=new)
        for hold in Hold.objects.filter(units=merged):
            hold.units.add(target)
        Item.objects.filter(unit=merged).update(unit=target)
        hand_imports_over(merged, target)
