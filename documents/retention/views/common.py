from typing import TypeVar

from django.db.models import Model, QuerySet
from django.http import Http404

M = TypeVar("M", bound=Model)


def pick(choices: QuerySet[M], pk: str | None) -> M:
    """The one that a parameter names."""
    if pk and pk.isdecimal() and len(pk) < 18 and (found := choices.filter(pk=pk).first()):
        return found
    raise Http404
