from django.db import models
from django.utils.translation import gettext_lazy as _

from core.models import User

ON_A_PAGE = 0


class Act(models.TextChoices):
    OPENED = "opened", _("Opened")
    PICTURED = "pictured", _("Loaded a page’s picture")
    FETCHED = "fetched", _("Fetched its data")
    EXPORTED = "exported", _("Exported in a table")
    DOWNLOADED = "downloaded", _("Downloaded the file")


class Read(models.Model):
    """A user's first read of a document in one way within an hour. It outlives the document."""

    document_id = models.UUIDField()
    # No constraint, so that recording a read never waits for a lock on its user.
    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_constraint=False, db_index=False)
    token_id = models.PositiveBigIntegerField()  # An API token's id, or ON_A_PAGE.
    act = models.CharField(max_length=10, choices=Act)
    hour = models.PositiveIntegerField()  # Since 1970.
    at = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["document_id", "user", "hour", "act", "token_id"], name="one_read_an_hour"
            )
        ]
        indexes = [models.Index(fields=["user", "at"], name="reads_by_user")]

    def __str__(self) -> str:
        return str(self.pk)
