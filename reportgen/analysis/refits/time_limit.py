"""Keeps fits within --time-budget.

A fit that hangs can be ended only from outside its process, so under a budget every fit runs in a worker.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from multiprocessing import TimeoutError as JoblibTimeout
from typing import TypeVar

from reportgen.errors import InputError, flag

GRACE = 5.0
"""Seconds beyond the budget, after which a fit is taken to hang."""
T = TypeVar("T")


class FitHung(Exception):
    """A refit was still running when the budget and its grace had passed."""


@dataclass
class TimeLimit:
    """The seconds that the refits may take, and the further seconds after which one is taken to hang."""

    seconds: float
    grace: float
    started: float = field(default_factory=time.monotonic)

    def start_clock(self) -> None:
        """Counts from now, so that starting the workers uses none of the budget."""
        self.started = time.monotonic()

    @property
    def is_spent(self) -> bool:
        return time.monotonic() - self.started > self.seconds

    @property
    def seconds_to_wait(self) -> float:
        """How long to wait for the next result: what is left of the budget, and the grace."""
        seconds_left = self.started + self.seconds - time.monotonic()
        return max(seconds_left, 0) + self.grace


def within(budget: float | None, work: Callable[[], T], model: str) -> T:
    """Returns `work()`, for fits without which there is no report. They may take twice the budget.

    Work that cannot be pickled, or that fails in the worker, is done in this process, with no limit.
    """
    if budget is None:
        return work()
    # Imported late, because an audit of predictions loads this module but does not need joblib.
    from joblib import delayed

    from reportgen.analysis.refits.workers import local_workers

    try:
        with local_workers(lambda _task: work(), count=1) as workers:
            workers.parallel.timeout = 2 * (budget + GRACE)
            answers: list[T] = list(workers.parallel([delayed(workers.run_task)(0)]))
            return answers[0]
    except JoblibTimeout:
        raise did_not_end(model) from None
    except InputError:
        raise
    except Exception:
        return work()


def did_not_end(model: str) -> InputError:
    """Returns the error for a recipe that hung before it had been fitted often enough to report on."""
    return InputError(
        f"A fit of the recipe {model} did not end within {flag('time_budget')}, so there is nothing to "
        "report. Raise the budget, or make the recipe quicker, as by scaling its columns or limiting its "
        "iterations."
    )
