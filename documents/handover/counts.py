"""How much waits to be handed over, for the sidebar and the home page."""

from core.models import User
from documents.handover.exporting import due_entries
from documents.handover.listing import ready_documents
from documents.handover.models import Profile
from documents.listing import Tally, tally


def new_to_export(user: User) -> Tally:
    """Before there is a profile, every ready document is new."""
    if Profile.objects.exists():
        return tally(due_entries(user).values("document").distinct())
    return tally(ready_documents(user))
