import time
from collections import Counter
from collections.abc import Hashable


class RateLimit:
    """Counted in each process's memory: it costs a request nothing, and holds while Redis is down."""

    def __init__(self, period_s: int) -> None:
        self.period_s = period_s
        self.period = 0
        self.requests: Counter[Hashable] = Counter()

    def seconds_to_wait(self, sender: Hashable, most_requests: int) -> int:
        """Count a request. Zero means that it may go ahead."""
        period, second = divmod(int(time.time()), self.period_s)
        if period != self.period:
            self.period, self.requests = period, Counter()
        self.requests[sender] += 1
        return self.period_s - second if self.requests[sender] > most_requests else 0
