from django.utils.translation import gettext as _

from core.errors import ConflictError
from documents.models import Document


def lock_document(document: Document) -> None:
    """Lock a document's row until the transaction ends, and reload the object."""
    try:
        document.refresh_from_db(from_queryset=Document.objects.select_for_update())
    except Document.DoesNotExist:
        raise removed() from None


def removed() -> ConflictError:
    return ConflictError("removed", _("That document has been moved to the bin or erased."))
