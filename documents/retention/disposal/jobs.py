"""What `ready()` imports: the models, the job, and disposal's part in any erasure."""

from documents import hooks
from documents.retention.disposal.batches import follow_erasure
from documents.retention.disposal.execution import EXECUTE

__all__ = ["EXECUTE"]

hooks.ERASE.append(follow_erasure)
