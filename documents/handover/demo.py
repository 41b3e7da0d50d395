"""An export profile for the demo."""

from core.jobs import drain
from documents.handover.profiles import first_profile


def fill_handover_demo() -> None:
    drain("read")
    first_profile(None)
