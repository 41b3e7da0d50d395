"""Limits on the API and public forms. The counts live in this process's memory, so they cost no write."""

import math
import threading
import time
from collections import Counter

from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import gettext as _

from core.errors import TooOftenError
from core.models import User
from core.tokens import digest_of, user_for_token

WRONG_TOKENS_A_MINUTE = 60


class Tally:
    """Keeps a count for each key. All start again each minute, so that memory stays bounded."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._counts: Counter[str] = Counter()
        self._ends = 0.0

    def add(self, key: str) -> None:
        with self._lock:
            self._turn()
            self._counts[key] += 1

    def wait(self, key: str, most: int) -> int:
        """Give the seconds until a key that has reached `most` may go on; 0 for one that has not."""
        with self._lock:
            left = self._turn()
            return math.ceil(left) if self._counts[key] >= most else 0

    def _turn(self) -> float:
        if (now := time.monotonic()) >= self._ends:
            self._counts, self._ends = Counter(), now + 60
        return self._ends - now


class AddressLimit:
    """Lets one address do a thing so many times a minute."""

    def __init__(self, most: int) -> None:
        self.most, self._tally = most, Tally()

    def count(self, request: HttpRequest) -> None:
        address = request.META.get("REMOTE_ADDR", "")
        if wait := self._tally.wait(address, self.most):
            message = _("Too many requests came from your address. Try again in a minute.")
            raise TooOftenError("too_many_requests", message, wait)
        self._tally.add(address)


class Doorkeeper:
    """Checks API tokens, and limits each token's requests and each address's wrong tokens."""

    def __init__(self) -> None:
        self._wrong, self._requests = Tally(), Tally()
        self._worked: set[str] = set()

    def admit(self, secret: str, address: str) -> User | None:
        """Find the token's user, or None. Raises TooOftenError when a limit is reached."""
        digest = digest_of(secret)
        # Many callers may share an address, and one with a stale token must not stop those at work.
        if digest not in self._worked and (wait := self._wrong.wait(address, WRONG_TOKENS_A_MINUTE)):
            message = _("Too many wrong tokens came from your address. Try again in a minute.")
            raise TooOftenError("too_many_wrong_tokens", message, wait)
        if (most := settings.API_REQUESTS_A_MINUTE) and (wait := self._requests.wait(digest, most)):
            message = _("This token has used up its requests for this minute.")
            raise TooOftenError("too_many_requests", message, wait)
        if user := user_for_token(secret):
            self._worked.add(digest)
            self._requests.add(digest)
        else:
            self._worked.discard(digest)
            self._wrong.add(address)
        return user


doorkeeper = Doorkeeper()
