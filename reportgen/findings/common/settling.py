"""Works out what an undecided check needs: how many rows, or what else is lacking."""

from collections.abc import Sequence

from reportgen.findings.common.rule import Needs
from reportgen.result.audit import Result
from reportgen.result.data import FEWEST_UNITS, units_in_words
from reportgen.stats.intervals.compare import rounded_rows
from reportgen.stats.intervals.power import Doubt, growth_to_settle
from reportgen.wording import _

_LEAST_GROWTH = 1.2
"""A check that bad luck alone left open still needs some more rows."""


def to_settle(doubts: Sequence[Doubt], result: Result, rows: int | None = None) -> Needs:
    """Returns what would settle all the doubts at once. They rest on `rows`, by default the whole sample."""
    intervals = [doubt.interval for doubt in doubts]
    if any(interval.value is None or interval.ends is None for interval in intervals):
        return reliable_interval(result)
    growth = growth_to_settle(doubts, result.provenance.confidence)
    if growth < _LEAST_GROWTH and any(interval.unreliable for interval in intervals):
        return reliable_interval(result)  # the intervals are short enough already
    return times_the_rows(growth, result, rows)


def times_the_rows(growth: float, result: Result, rows: int | None = None) -> Needs:
    """Returns the need for `growth` times as many rows, or says that no real sample would be enough."""
    rows = rows or result.rows_in_all
    needed = rounded_rows(rows * max(growth, _LEAST_GROWTH))
    if needed:
        return Needs(rows=needed)
    return Needs(
        other=_("The figure is too near the limit for more {cases} to settle it: judge it yourself.")
    )


def in_both_runs(needs: Needs) -> Needs:
    """Returns the needs of a comparison with an earlier run, whose noise more rows today cannot lessen."""
    if needs.rows is None:
        return needs
    return Needs(needs.rows, _("More {cases} are needed in both runs, in the same proportion."))


def reliable_interval(result: Result) -> Needs:
    """Returns what a check needs when an interval is missing or cannot be trusted."""
    sampling = result.data.sampling
    if sampling and sampling.units < FEWEST_UNITS:
        return Needs(other=_("It needs at least {units}.", units=units_in_words(FEWEST_UNITS, sampling.unit)))
    return Needs(other=_("It needs more of the {cases} that are too scarce here for a reliable interval."))


def rows_of_the_table(result: Result) -> int:
    """Returns the training rows and the held-out ones together, on which a check of a recipe rests."""
    apart = result.data.training_rows if result.data.scored == "test" else None
    return result.rows_in_all + (apart or 0)
