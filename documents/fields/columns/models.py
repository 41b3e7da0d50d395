from django.db import models
from django.db.models import Q, QuerySet
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from core.models import User

LONGEST_NAME = 60
ENDING_SOON = gettext_noop("Ending in 30 days")


class SavedView(models.Model):
    """A list's filters, columns and order under a name. Its documents are those that each reader may see."""

    owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # None for the demo's.
    name = models.CharField(max_length=LONGEST_NAME)
    shared = models.BooleanField(default=False)
    query = models.TextField(blank=True)  # The list's query string. Types and templates are ids in it.
    names = models.JSONField(default=dict)  # What its `type`, `template` and `unit` were called when saved.
    texts = models.JSONField(default=list)  # What it searches for, which may name a person.
    # Its name and filters were blanked, since they named something that only erased documents held.
    erased = models.BooleanField(default=False)

    def __str__(self) -> str:
        return str(self.pk)

    def get_absolute_url(self) -> str:
        return reverse("documents", query={"view": self.pk})

    @property
    def title(self) -> str:
        if self.erased:
            return _("Erased view")
        return _(ENDING_SOON) if (self.owner_id, self.name) == (None, ENDING_SOON) else self.name

    def is_managed_by(self, user: User) -> bool:
        return self.owner_id == user.pk or user.is_admin


def views_for(user: User | None) -> QuerySet[SavedView]:
    """The user's own views, then the shared ones. What a confined user shares stays within their units."""
    shared = Q(shared=True)
    if user and user.is_confined:
        colleagues = User.objects.filter(Q(units=None) | Q(units__name__in=user.unit_names))
        shared &= Q(owner=None) | Q(owner__in=colleagues)
    found = SavedView.objects.filter(Q(owner=user) | shared if user else shared)
    return found.order_by("shared", Lower("name"), "pk")
