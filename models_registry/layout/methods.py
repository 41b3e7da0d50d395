"""The matchers that an administrator can choose, and a base held in memory for evaluations."""

from collections.abc import Iterable

from models_registry.layout.match import Caution, FetchDetails, Fingerprint, Match, Matcher
from models_registry.layout.profile import ProfileMatcher
from models_registry.layout.published import PublishedMatcher

PROFILE, PUBLISHED = "profile", "published"
DEFAULT_HASHES = {PROFILE: ProfileMatcher.hashes, PUBLISHED: 20}


def make_matcher(
    method: str, fetch_details: FetchDetails, hashes: int | None = None, seed: int = 1
) -> Matcher:
    """Make a method's matcher. Only method A takes a number of hashes."""
    if method == PUBLISHED:
        return PublishedMatcher(fetch_details, hashes or DEFAULT_HASHES[PUBLISHED], seed)
    return ProfileMatcher(fetch_details, seed)


class MemoryBase:
    """The shipped matchers without a database. Make each fingerprint once and use it in many bases."""

    def __init__(
        self,
        method: str = PROFILE,
        examples: Iterable[tuple[int, int, Fingerprint]] = (),
        hashes: int | None = None,
    ) -> None:
        self.details: dict[int, bytes] = {}
        self.matcher = make_matcher(method, lambda _wanted: self.details, hashes)
        self.fingerprint = self.matcher.fingerprint
        for example, label, fingerprint in examples:
            self.add(example, label, fingerprint)

    def add(self, example: int, label: int, fingerprint: Fingerprint) -> None:
        self.details[example] = fingerprint.detail
        self.matcher.add(example, label, fingerprint.signature)

    def match(self, query: Fingerprint, caution: Caution = Caution.BALANCED) -> Match:
        return self.matcher.match(query, caution)
