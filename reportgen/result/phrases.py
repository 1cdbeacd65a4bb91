"""Phrases for slices and tallies, which topics share. A topic's own phrases are beside its records."""

from reportgen.result.data import DataSummary
from reportgen.result.digits import decimals_for, expected, number, percent
from reportgen.result.scores import MISSING, Slice, Tallied
from reportgen.wording import _, listed, n_, quoted


def where(part: Slice) -> str:
    """Returns a condition in words, such as 'region is “north”'."""
    if part.value == MISSING:
        return _("{column} is missing", column=part.column)
    return _("{column} is “{value}”", column=part.column, value=part.value)


def all_of(conditions: list[Slice]) -> str:
    """Returns several conditions in words, joined by 'and'."""
    return listed(map(where, conditions))


def against_expected(tally: Tallied, data: DataSummary) -> str:
    """Returns words that set what happened against what was expected: two counts, two shares or two means."""
    if tally.typical_error is not None:
        places = decimals_for(tally)
        means = {"predicted": number(tally.predicted, places), "observed": number(tally.observed, places)}
        return _("they average {predicted}, and the true values {observed}", **means)
    if tally.actual_total is not None:
        if data.weight:
            rates = {"predicted": number(tally.predicted), "observed": number(tally.observed)}
            return _("it expects a rate of {predicted}, and the actual one is {observed}", **rates)
        actual = expected(tally.actual_total) if tally.events is None else f"{tally.events:,}"
        return _(
            "the total of {truth} was {actual} where it expected {expected}",
            truth=quoted(data.truth),
            actual=actual,
            expected=expected(tally.expected_events or 0),
        )
    if tally.label is not None:
        shares = {"predicted": percent(tally.predicted), "observed": percent(tally.observed)}
        return _(
            "it expects {label} in {predicted} of {cases}, and it makes up {observed}",
            label=quoted(tally.label),
            **shares,
        )
    if data.is_weighted or tally.events is None:
        shares = {"predicted": percent(tally.predicted), "observed": percent(tally.observed)}
        return _("it expects {events} in {predicted} of {cases}, and they make up {observed}", **shares)
    return n_(
        "there was {n} {event} where it expected {expected}",
        "there were {n} {events} where it expected {expected}",
        tally.events,
        expected=expected(tally.expected_events or 0),
    )
