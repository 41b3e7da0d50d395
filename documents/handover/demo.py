"""An export profile for the demo's policies."""

from core.jobs import drain
from documents.fields.doctypes.models import DocumentType
from documents.handover.models import Profile
from documents.handover.profiles import first_profile, new_profile, save_profile


def fill_handover_demo() -> None:
    """One profile for everything, and one that gives a row for each cover of a policy."""
    drain("read")
    if Profile.objects.exists():
        return
    first_profile(None)
    if policy := DocumentType.objects.filter(members__name="coberturas").first():
        profile = new_profile(policy, "coberturas")
        profile.format = Profile.Format.CSV
        save_profile(profile, by=None)
