"""Running a request or a command again when PostgreSQL has ended it to break a deadlock.

The order in `core.locks` leaves none among Triagem's own transactions, but another program knows no order.
A job needs nothing from here: a deadlock is an outage, which costs it no attempt.
"""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from core.locks import lasting_effects, sqlstate

logger = logging.getLogger(__name__)

T = TypeVar("T")

DEADLOCK = "40P01"
REPEATS = 3
PAUSE_SECONDS = 0.1  # Times the repeat's number. Without it, the work can overtake the other side again.


def run_through_deadlocks(work: Callable[[], T]) -> T:
    before = lasting_effects()
    try:
        return work()
    except Exception as error:
        return repeat_after(error, work, before)


def repeat_after(
    error: Exception, work: Callable[[], T], before: int, may_repeat: Callable[[], bool] = lambda: True
) -> T:
    """Run `work` again if `error` is a deadlock, and otherwise raise it.

    `before` is `lasting_effects()` from before the first try. Work that has added to it is not repeated.
    """
    for repeat in range(1, REPEATS + 1):
        if sqlstate(error) != DEADLOCK or lasting_effects() != before or not may_repeat():
            break
        logger.warning("A deadlock rolled some work back, and it is run again")
        time.sleep(PAUSE_SECONDS * repeat)
        try:
            return work()
        except Exception as again:
            error = again
    raise error
