"""Telling RQ workers that there is work. A lost wake-up only delays it until the next sweep."""

import logging
import time
from functools import cache
from typing import TYPE_CHECKING

from django.conf import settings

if TYPE_CHECKING:
    from redis import Redis

logger = logging.getLogger(__name__)

MOST_PENDING = 16
PAUSE_SECONDS = 10

_paused_until = 0.0


def wake(queue: str) -> None:
    global _paused_until
    if not settings.REDIS_URL or time.monotonic() < _paused_until:
        return
    import django_rq
    from redis import RedisError

    try:
        rq_queue = django_rq.get_queue(queue, connection=_connection(settings.REDIS_URL), commit_mode="auto")
        if rq_queue.count < MOST_PENDING:
            rq_queue.enqueue("core.workers.answer_wakeup", queue, result_ttl=0, failure_ttl=3600)
    except RedisError as error:
        # Uploads must not each wait for a connection to time out.
        _paused_until = time.monotonic() + PAUSE_SECONDS
        logger.warning("Redis cannot be reached (%s); workers will find the job by themselves", error)


@cache
def _connection(url: str) -> "Redis":
    from redis import Redis
    from redis.backoff import NoBackoff
    from redis.retry import Retry

    return Redis.from_url(url, socket_connect_timeout=1, socket_timeout=2, retry=Retry(NoBackoff(), 1))
