"""What saved views do when a unit is renamed and when documents are erased."""

from collections.abc import Sequence
from contextlib import suppress

from django.http import QueryDict

from core.errors import RefusedError
from core.models import Unit
from core.text import fold
from documents.deletion.people import in_every_spelling, person_terms
from documents.fields.columns.models import SavedView
from documents.fulltext.engines import holding
from documents.fulltext.words import Term, holds_terms, indexed_words, parse_query
from documents.models import Document, SearchEntry


def follow_unit(old: str, new: str) -> None:
    """Put a renamed unit's new name in the views that filter by it.

    A filter such as "Filial", which finds other units too, is left alone.
    """
    others = [fold(name) for name in Unit.objects.exclude(name=old).values_list("name", flat=True)]
    for view in SavedView.objects.select_for_update().filter(query__contains="unit="):
        query = QueryDict(view.query, mutable=True)
        part = fold(query.get("unit", ""))
        alone = part in fold(old) and not any(part in name for name in others)
        if part and (alone or part == fold(old)):
            query["unit"] = view.names["unit"] = new
            view.query = query.urlencode()
            view.save()


def forget_texts(going: Sequence[Document]) -> None:
    """Blank the views that search for something which only these documents hold, such as a person's name."""
    if not (views := list(SavedView.objects.exclude(texts=[]))):
        return
    searches = {
        text: list(map(in_every_spelling, parse_query(text))) for view in views for text in view.texts
    }
    entries = SearchEntry.objects.filter(document__in=going).values_list("words", flat=True)
    held = {
        text for words in entries.iterator(50) for text, terms in searches.items() if _holds(words, terms)
    }
    staying = Document.with_binned.exclude(pk__in=[document.pk for document in going])
    gone = {text for text in held if not staying.filter(pk__in=holding(searches[text])).exists()}
    blanked = SavedView.objects.filter(pk__in=[view.pk for view in views if gone.intersection(view.texts)])
    blanked.update(name="", query="", names={}, texts=[], erased=True)


def views_naming(person: str, *, any_order: bool = False) -> list[SavedView]:
    """Anyone's views whose name or filters mention a person, for a request under the LGPD."""
    with suppress(RefusedError):
        terms = person_terms(person, any_order=any_order)
        views = SavedView.objects.select_related("owner").order_by("pk")
        return [view for view in views if _holds(indexed_words(_all_text(view)), terms)]
    return []


def _all_text(view: SavedView) -> str:
    return "\n".join([view.name, *view.texts, QueryDict(view.query).get("unit", "")])


def _holds(words: str, terms: Sequence[Term]) -> bool:
    return bool(terms) and holds_terms(words, terms)
