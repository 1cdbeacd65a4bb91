"""When a model's next run is due, by the rhythm of its earlier ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from statistics import median_low

from reportgen.result.periods import form_of, order_of

_SAME_SITTING = timedelta(minutes=30)
"""Runs as close as this are repeats or a backfill, and say nothing of a schedule."""
_WEEKEND = timedelta(days=2)
_MONTHS_IN = {"": 1, "Q": 3, "H": 6}
_YEARS = range(1900, 2200)


@dataclass(frozen=True)
class Rhythm:
    """How often a model is audited, and when it should be next."""

    gap: timedelta
    due: datetime
    grace: timedelta

    def is_missed_at(self, now: datetime) -> bool:
        """Returns whether the next run is later than runs commonly are."""
        return now > self.due + self.grace


def rhythm_of(runs: Sequence[tuple[str | None, datetime]]) -> Rhythm | None:
    """Returns the rhythm of the runs, each a period and the time of its making; None if they show none.

    Periods of the calendar come first, so that auditing an old period again makes no model look up to date.
    """
    dated = [(span, made) for period, made in runs if period and (span := span_of(period))]
    if dated and runs[-1][0]:
        return _by_periods(dated)
    times = sorted(made for _period, made in runs)
    gaps = [later - earlier for earlier, later in pairwise(times) if later - earlier > _SAME_SITTING]
    return _rhythm(gaps, times[-1]) if len(gaps) >= 2 else None


def _by_periods(runs: Sequence[tuple[tuple[datetime, datetime], datetime]]) -> Rhythm:
    """Returns the rhythm of the periods, with the delay after which a period has usually been audited."""
    ends = [end for (_start, end), _made in runs]
    (start, end), _made = runs[-1]
    gaps = [later - earlier for earlier, later in pairwise(ends) if later > earlier] or [end - start]
    # Outcomes may take a year to arrive. Only runs that were made one by one show that; a backfill does not.
    delays = [
        made - span[1] for (_span, before), (span, made) in pairwise(runs) if made - before >= min(gaps) / 2
    ]
    return _rhythm(gaps, end + max(median_low(delays[-3:] or [timedelta()]), timedelta()))


def _rhythm(gaps: Sequence[timedelta], last: datetime) -> Rhythm:
    """Returns the rhythm of these gaps. Its grace is half a gap, or a weekend where those were left out."""
    gap = median_low(gaps)
    return Rhythm(gap, last + gap, gap / 2 + min(max(gaps) - gap, _WEEKEND) * (gap < _WEEKEND))


def span_of(period: str) -> tuple[datetime, datetime] | None:
    """Returns the start of a year, half, quarter, month, week or day, and of the next; None for any other."""
    numbers, (_count, letter) = order_of(period), form_of(period)
    if len(numbers) == 1 and len(period) in (6, 8) and period.isdecimal():  # as in 202703 or 20270301
        numbers = tuple(int(part) for part in (period[:4], period[4:6], period[6:]) if part)
    if numbers[0] not in _YEARS or len(numbers) > 3:
        return None
    try:
        if letter == "W":
            start = datetime.fromisocalendar(numbers[0], numbers[1], 1).replace(tzinfo=UTC)
            return start, start + timedelta(weeks=1)
        if len(numbers) == 3:
            start = datetime(numbers[0], numbers[1], numbers[2], tzinfo=UTC)
            return start, start + timedelta(days=1)
        months = _MONTHS_IN[letter] if len(numbers) == 2 else 12
        first = (numbers[1] - 1) * months if len(numbers) == 2 else 0
        years, following = divmod(first + months, 12)
        start = datetime(numbers[0], first + 1, 1, tzinfo=UTC)
        return start, datetime(numbers[0] + years, following + 1, 1, tzinfo=UTC)
    except ValueError:
        return None
