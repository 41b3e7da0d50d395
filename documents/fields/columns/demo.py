"""The demo's saved view."""

from django.http import QueryDict

from documents.fields.columns.models import ENDING_SOON
from documents.fields.columns.saving import create_view


def fill_views_demo() -> None:
    create_view(ENDING_SOON, QueryDict("from.@end=today&to.@end=today%2B30&sort=@end"), shared=True, by=None)
