"""Records as parts of a sentence, which findings and pages share."""

from reportgen.result.audit import Result
from reportgen.result.changes import Change, SinceLastRun
from reportgen.result.digits import decimals_for, expected, number, percent, percent_span
from reportgen.result.performance import LastValue
from reportgen.result.ranges import Held
from reportgen.result.scores import MISSING, Slice, Tallied
from reportgen.wording import N_, _, listed, n_, quoted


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
            "it expects {label} in {predicted} of {cases}, and it makes up {observed}",
            label=quoted(tally.label),
            **shares,
        )
    if result.data.weight or tally.events is None:
        shares = {"predicted": percent(tally.predicted), "observed": percent(tally.observed)}
        return _("it expects {events} in {predicted} of {cases}, and they make up {observed}", **shares)
    return n_(
        "there was {n} {event} where it expected {expected}",
        "there were {n} {events} where it expected {expected}",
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


def range_name(held: Held) -> str:
    levels = [percent(level, exact=True) for level in held.levels]
    if held.slice or held.size:
        return where(held.slice) if held.slice else _(_SIZES[str(held.size)])
    if len(levels) == 1:
        return _("The {level} quantile", level=levels[0])
    return _("The range from {low} to {high}", low=levels[0], high=levels[1])


def holding(held: Held) -> str:
    told = {"promised": percent(held.promised, exact=True), "share": percent_span(held)}
    whole = (
        _("Its {promised} range holds {share} of the true values", **told)
        if len(held.levels) > 1
        else _("Its {promised} quantile is at or above {share} of the true values", **told)
    )
    if held.slice:
        return _("{claim} where {where}.", claim=whole, where=where(held.slice))
    return (
        _("{claim} in {part}.", claim=whole, part=range_name(held))
        if held.size
        else _("{claim}.", claim=whole)
    )


_SIZES = {
    "smallest": N_("the smallest third of the predictions"),
    "middle": N_("the middle third of the predictions"),
    "largest": N_("the largest third of the predictions"),
}


def against_last_value(record: LastValue) -> str:
    times = number(record.own / record.naive, 2) if record.naive else _("many")
    return _(
        {
            "better": N_(
                "It clearly beats repeating the previous value: its average error is {times} times that "
                "one's."
            ),
            "worse": N_(
                "Repeating the previous value does clearly better: the model's average error is {times} "
                "times that one's."
            ),
        }.get(
            str(record.outcome),
            N_(
                "These data do not show that it beats repeating the previous value: its average error is "
                "{times} times that one's."
            ),
        ),
        times=times,
    )


def change_decimals(result: Result, change: Change) -> int:
    """A paired change may have no width, which must not round the scores themselves."""
    score = result.score(change.metric)
    return max(decimals_for(change), decimals_for(score) if score else 0)


LOSS_NAMES = {
    "squared": N_("squared error"),
    "zero_one": N_("error rate"),
    "brier": N_("Brier score"),
    "log": N_("log loss"),
    "ranking": N_("share of misranked pairs"),
}
