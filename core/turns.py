"""Which of a queue's jobs a worker runs next: the most urgent, except for a share that the others get."""

import time
from dataclasses import dataclass, field
from datetime import timedelta

from core.jobs import Claim, claim_job, first_due, run_claim
from core.models import Job

SHARE = 0.1  # Of a busy worker's time.
PATIENCE = timedelta(seconds=10)  # Until a job has waited so long, it gets no share.
LOOK_AGAIN_SECONDS = 1.0  # Of urgent work, after a look that found nobody waiting.
MOST_OWED_SECONDS = 1.0  # So that a long urgent job is not followed by a long wait for the next.


@dataclass
class Turns:
    """Divides one worker's time among the priorities of one queue.

    It counts seconds and not jobs, since a job may take milliseconds or minutes.
    """

    queue: str
    owed: float = 0.0  # To the lower priorities. It is negative after they have had more than their share.
    top: int = 0
    used: dict[int, float] = field(default_factory=dict)  # Of the share, by each priority that waits.

    def run_next(self) -> int:
        """Run one claim, and return the number of its jobs: 0 if none is due."""
        if (claim := self._claim()) is None:
            return 0
        started = time.monotonic()
        run_claim(claim)
        seconds = time.monotonic() - started
        if claim.job.priority < self.top:
            self.used[claim.job.priority] += seconds
            self.owed -= seconds * (1 - SHARE)
        else:
            self.owed = min(self.owed + seconds * SHARE, MOST_OWED_SECONDS)
        return len(claim.jobs)

    def _claim(self) -> Claim | None:
        while job := first_due(self.queue):
            if job.priority > self.top:  # An upload goes before whatever a backlog has earned for others.
                self.owed = min(self.owed, 0)
            self.top = job.priority
            if claim := claim_job((self.owed > 0 and self._passed_over()) or job):
                return claim
        self.owed = 0
        return None

    def _passed_over(self) -> Job | None:
        """Find the next job of the waiting lower priority that has had least of the share."""
        firsts, below = {}, self.top
        while job := first_due(self.queue, below=below, waited=PATIENCE):
            firsts[job.priority], below = job, job.priority
        if not firsts:
            self.owed = -LOOK_AGAIN_SECONDS * SHARE
            return None
        # One that joins starts level with the least served, and cannot claim the time of its absence.
        least = min((self.used[priority] for priority in firsts if priority in self.used), default=0.0)
        self.used = {priority: self.used.get(priority, least) - least for priority in firsts}
        return firsts[min(self.used, key=self.used.__getitem__)]
