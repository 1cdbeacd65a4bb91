"""--time-budget. A fit can be ended only from outside, so under a budget all run in other processes."""

import time
from collections.abc import Callable
from concurrent.futures import TimeoutError as TimedOut
from dataclasses import dataclass, field
from typing import TypeVar

from reportgen.analysis.refits.workers import LocalWorkers
from reportgen.errors import InputError

GRACE = 5.0
"""Seconds beyond the budget, after which a fit is taken to hang."""
T = TypeVar("T")


@dataclass
class TimeLimit:
    seconds: float
    grace: float
    started: float = field(default_factory=time.monotonic)

    @property
    def is_spent(self) -> bool:
        return time.monotonic() - self.started > self.seconds

    @property
    def patience(self) -> float:
        """How long to wait for the next answer."""
        return max(self.started + self.seconds - time.monotonic(), 0) + self.grace


def within(budget: float | None, work: Callable[[], T], model: str) -> T:
    """Work that must be done, and may take twice the budget. What cannot be sent away is done here."""
    if budget is None:
        return work()
    workers = LocalWorkers(lambda batch: [work() for _task in batch], 1)
    try:
        workers.wait()
        answer: T = workers.submit(range(1)).result(2 * budget + 2 * GRACE)[0]
        return answer
    except TimedOut:
        raise did_not_end(model) from None
    except InputError:
        raise
    except Exception:
        return work()
    finally:
        workers.close()


def did_not_end(model: str) -> InputError:
    return InputError(
        f"A fit of the recipe {model} did not end within --time-budget, so there is nothing to report. Raise "
        "the budget, or make the recipe quicker, as by scaling its columns or limiting its iterations."
    )
