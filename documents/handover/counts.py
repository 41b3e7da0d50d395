"""How much waits to be handed over, for the sidebar and the home page."""

from core.models import User
from documents.listing import Tally


def new_to_export(user: User) -> Tally:
    return Tally()


def open_duplicates(user: User) -> Tally:
    return Tally()
