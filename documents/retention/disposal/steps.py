"""What every step of a batch begins and ends with."""

from django.utils.translation import gettext as _

from core.access import require_every_unit
from core.audit import Action
from core.errors import ConflictError, ForbiddenError
from core.models import User
from documents.retention.custody.scheduling import lock_custody
from documents.retention.disposal.models import Batch, batches_for


def check_archivist(user: User | None) -> None:
    if user is None or not user.is_active or not user.decides_retention:
        raise ForbiddenError("not_archivist", _("Only an archivist or an administrator can do this."))


def begin_step(batch: Batch, *states: Batch.State, by: User, seen: int | None) -> None:
    """Lock and reload a batch, and refuse unless the user may act on it and it is in one of `states`.

    Call inside a transaction. `seen` is the batch's version on the person's page.
    """
    check_archivist(by)
    lock_custody()
    batch.refresh_from_db()
    if by.is_confined and not batches_for(by).filter(pk=batch.pk).exists():
        require_every_unit(by)
    if seen not in (None, batch.version):
        raise ConflictError(
            "stale_batch", _("This batch changed after you opened it. This is how it stands.")
        )
    if batch.state not in states:
        raise ConflictError("wrong_step", _("The batch is not at that step."))


def end_step(batch: Batch, action: Action, by: User | None, **details: object) -> None:
    batch.version += 1
    batch.save()
    action.record(by, batch.pk, **details)
