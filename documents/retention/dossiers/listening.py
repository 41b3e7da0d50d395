"""What dossiers hear of documents. Importing it registers that, and the kinds of job."""

from documents import hooks
from documents.retention.custody.dossiers import follow_process
from documents.retention.custody.following import follow_issuers
from documents.retention.dossiers import deciding, mixed  # noqa: F401

hooks.IN_PROCESS.append(follow_process)
hooks.AFTER_CLASSIFICATION.append(follow_issuers)
hooks.MAY_DELETE.append(mixed.may_delete)
