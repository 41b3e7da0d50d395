"""Find everything in a text that must be masked."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence

from documents.privacy.addresses import find_addresses
from documents.privacy.names import find_names
from documents.privacy.patterns import find_digits, find_emails, find_home_folders, find_vehicles
from documents.privacy.repeats import People
from documents.privacy.spans import Span, merge_spans
from documents.privacy.terms import find_terms
from documents.privacy.vocabulary import PARTICLES
from documents.privacy.words import Words


def find_spans(text: str, added: Sequence[str] = (), released: Sequence[str] = ()) -> list[Span]:
    """What to mask, sorted and not overlapping.

    `added` terms are masked too. `released` terms are kept, except their digits and e-mail addresses.
    """
    search = Search(Words(text), added, released)
    return search.finish(People(search.names()))


def with_digits(text: str, spans: Iterable[Span]) -> list[Span]:
    """Add the digits that stand between sorted spans."""
    found, place = [], 0
    for span in spans:
        found += [*find_digits(text, place, span.start), span]
        place = span.end
    return found + find_digits(text, place, len(text))


class Search:
    """One text's finds, in two steps, so that the texts of a document can share the people they name."""

    def __init__(
        self, words: Words, added: Sequence[str], released: Sequence[str], names: Iterable[Span] = ()
    ) -> None:
        self.words = words
        self.text = text = words.text
        self.kept = merge_spans(find_terms(text, released))
        self.certain = [*find_emails(text), *find_terms(text, added)]
        self.things = merge_spans([*find_addresses(words), *find_vehicles(text), *find_home_folders(text)])
        self.people = merge_spans([*find_names(words), *names])

    def names(self) -> list[str]:
        """The people found, without streets named after someone and without released finds."""
        taken = merge_spans([*self.things, *self.kept, *(s for s in self.certain if s.kind == "email")])
        return [self.text[start:end] for start, end, _ in self._without(self.people, taken)]

    def finish(self, people: People) -> list[Span]:
        return with_digits(self.text, self.without_digits(people))

    def without_digits(self, people: People) -> list[Span]:
        """All the other finds, sorted and not overlapping."""
        names = self._join(merge_spans([*self.people, *people.find_in(self.words)]))
        automatic = self._without(merge_spans([*self.things, *names]), self.kept)
        return merge_spans([*self.certain, *automatic])

    def _join(self, names: list[Span]) -> list[Span]:
        """Make one span of neighbours, since where one name ends and the next begins cannot be told."""
        joined: list[Span] = []
        for span in names:
            between = self.text[joined[-1].end : span.start] if joined else "."
            if between.strip().lower() in PARTICLES or not between.strip(" \n_-"):
                joined[-1] = joined[-1]._replace(end=span.end)
            else:
                joined.append(span)
        return joined

    def _without(self, spans: list[Span], holes: list[Span]) -> Iterator[Span]:
        """What is left of each span, if it still holds a word, once the sorted holes are cut out."""
        ends = [hole.end for hole in holes]
        for span in spans:
            at = bisect_right(ends, span.start)
            if at == len(holes) or holes[at].start >= span.end:
                yield span
                continue
            start = span.start
            while at < len(holes) and holes[at].start < span.end:
                yield from self._trim(span._replace(start=start, end=holes[at].start))
                start = holes[at].end
                at += 1
            yield from self._trim(span._replace(start=start))

    def _trim(self, span: Span) -> Iterator[Span]:
        rest = Words(self.text[span.start : span.end])
        inside = [i for i, key in enumerate(rest.keys) if key not in PARTICLES]
        if inside:
            yield Span(span.start + rest.starts[inside[0]], span.start + rest.ends[inside[-1]], span.kind)
