"""When the next version check is due."""

import random

FIRST_RETRY_SECONDS = 120
LONGEST_NAP_SECONDS = 600  # a timer stands still while the machine sleeps, so the clock is read this often
_SLEEP_SECONDS = 60
_NETWORK_WAKE_SECONDS = 10


class Schedule:
    """All times are by the wall clock, which does move on during sleep."""

    def __init__(self, first_at: float) -> None:
        self.due_at = first_at
        self._failures = 0

    def nap(self, now: float) -> float:
        return min(max(self.due_at - now, 0), LONGEST_NAP_SECONDS)

    def woke(self, planned_at: float, now: float) -> None:
        if abs(now - planned_at) > _SLEEP_SECONDS:
            self.due_at = now + _NETWORK_WAKE_SECONDS

    def checked(self, now: float, interval: float, *, failed: bool) -> None:
        self._failures = self._failures + 1 if failed else 0
        retry = FIRST_RETRY_SECONDS * 2 ** min(self._failures - 1, 20) * random.uniform(1, 1.2)
        self.due_at = now + (min(retry, interval) if failed else interval)
