"""Shares out the site's threads among requests that wait for long, so that some are always free.

The shares add up to five sixths of the threads.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

T = TypeVar("T")

THREADS = 24
POLL_SECONDS = 0.05


class Share:
    """A number of threads for one kind of waiting.

    A request may queue for one, but only until `patience` seconds after the last was given out.
    """

    def __init__(self, size: int, patience: float = 0) -> None:
        self.size, self._patience = size, patience
        self._free, self._given_at = threading.BoundedSemaphore(size), 0.0

    def take(self) -> bool:
        while not self._free.acquire(timeout=max(0, self._given_at + self._patience - time.monotonic())):
            if time.monotonic() >= self._given_at + self._patience:
                return False
        self._given_at = time.monotonic()
        return True

    def give_back(self) -> None:
        self._free.release()

    @contextmanager
    def held(self) -> Iterator[bool]:
        """Say whether the request got a thread. If not, it must answer at once."""
        taken = self.take()
        try:
            yield taken
        finally:
            if taken:
                self.give_back()


RESULTS = Share(THREADS // 2)
PREVIEWS = Share(THREADS // 6, patience=5)  # A page of new thumbnails asks for dozens at once.
STREAMS = Share(THREADS // 6)


def wait_for(current: T, refresh: Callable[[], T], is_ready: Callable[[T], bool], seconds: float) -> T:
    """Refresh a value until it is ready or the time is up. While too many others wait, give it as it is."""
    if not seconds:
        return current
    started = time.monotonic()
    with RESULTS.held() as allowed:
        while allowed and not is_ready(current) and (waited := time.monotonic() - started) < seconds:
            time.sleep(min(POLL_SECONDS, 0.01 + waited / 5))  # On an idle site a result comes very soon.
            current = refresh()
    return current


def limit_streams(get_response: Callable[[HttpRequest], Any]) -> Callable[[HttpRequest], Any]:
    """Refuse a download that is made as it is sent, such as a ZIP, while too many are under way.

    Each keeps its thread for as long as its receiver takes. The server sends a finished file by itself.
    """

    def middleware(request: HttpRequest) -> Any:
        response = get_response(request)
        if not response.streaming or hasattr(response, "file_to_stream"):
            return response
        if not STREAMS.take():
            message = _("Too many large downloads are under way. Try again when one has finished.")
            return HttpResponse(render_to_string("503.html", {"message": message}), status=503)
        response._resource_closers.append(STREAMS.give_back)
        return response

    return middleware
