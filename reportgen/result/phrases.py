"""Records as parts of a sentence, which findings and pages share."""

from reportgen.result.audit import Result
from reportgen.result.digits import decimals_for, expected, number, percent
from reportgen.result.monitoring import SinceLastRun
from reportgen.result.performance import MISSING, Slice, Tallied
from reportgen.wording import _, listed, n_, quoted


def where(part: Slice) -> str:
    if part.value == MISSING:
        return _("{column} is missing", column=part.column)
    return _("{column} is “{value}”", column=part.column, value=part.value)


def all_of(conditions: list[Slice]) -> str:
    return listed(map(where, conditions))


def against_expected(tally: Tallied, result: Result) -> str:
    """'477 true cases came where 386 were expected'; for numbers, the two means."""
    if tally.typical_error is not None:
        places = decimals_for(tally)
        means = {"predicted": number(tally.predicted, places), "observed": number(tally.observed, places)}
        return _("they average {predicted}, and the true values {observed}", **means)
    if tally.label is not None:
        shares = {"predicted": percent(tally.predicted), "observed": percent(tally.observed)}
        return _(
            "it expects {label} in {predicted} of rows, and it makes up {observed}",
            label=quoted(tally.label),
            **shares,
        )
    if result.data.weight or tally.events is None:
        shares = {"predicted": percent(tally.predicted), "observed": percent(tally.observed)}
        return _("it expects true cases in {predicted} of rows, and they make up {observed}", **shares)
    return n_(
        "there was {n} true case where it expected {expected}",
        "there were {n} true cases where it expected {expected}",
        tally.events,
        expected=expected(tally.expected_events or 0),
    )


def earlier_run(since: SinceLastRun) -> str:
    if since.is_reference:
        return _("the reference, {name}", name=since.name)
    when = since.name or since.previous_created[:10]
    if since.runs > 1:
        return _("the first {runs} runs, from {when}", runs=since.runs, when=when)
    return _("the run of {when}", when=when)
