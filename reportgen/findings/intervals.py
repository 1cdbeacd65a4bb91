"""Findings on how far the intervals themselves can be trusted."""

import math
from collections.abc import Iterator

from reportgen.findings.common.rule import CannotCheck, Concern, Priority, Rule
from reportgen.findings.common.sizes import is_bounded, is_scored, leading, level, plain_name
from reportgen.findings.data.few_rows import ENOUGH
from reportgen.result.audit import Result
from reportgen.result.base import Interval, Severity
from reportgen.result.calibration import CERTAIN_MISS
from reportgen.result.data import FEW_ROWS, FEWEST_UNITS
from reportgen.result.digits import decimals_for, number, percent, with_span
from reportgen.result.intervals import FEW_RESAMPLES, INFLUENTIAL_ROWS, UNRELIABLE_INTERVAL
from reportgen.result.performance import SUSPICIOUSLY_PERFECT
from reportgen.result.scores import Estimate
from reportgen.settings import MAX_RESAMPLES
from reportgen.wording import N_, _, listed, n_, quoted, row_numbers, rows, sentences

VARIANCE_CARRIED = 0.9
"""The influential rows must carry this share of the headline's variance."""
RELATIVE_CHANGE = 0.2
"""Leaving them out must change the distance from a perfect score by this share."""
ABSOLUTE_CHANGE = 0.05
"""For a metric with a fixed range, it must change the score by this much."""
FEWEST_IN_A_TAIL = 10
"""With fewer resamples beyond an end of an interval, that end moves much from seed to seed."""


def _influential_rows(result: Result) -> Iterator[Concern]:
    """Yields a warning if a few rows decide the headline."""
    influence = result.influence
    if influence is None:
        raise CannotCheck(_("The effect of single {cases} was not measured, or no row moves the metric."))
    metric, estimate = result.metric(influence.metric), result.fit_estimate(influence.metric)
    if estimate is None or estimate.value is None or influence.value_without is None:
        raise CannotCheck(_("The metric is undefined without its most influential {cases}."))
    change = abs(influence.value_without - estimate.value)
    if is_bounded(metric):
        # Only a weight lets one row outweigh another here; a few errors among few rows are few-rows' concern.
        matters = bool(result.data.sampling and result.data.sampling.weighted) and change >= ABSOLUTE_CHANGE
    else:
        scale = metric.shortfall(estimate.value) if metric.direction else abs(estimate.value)
        matters = change >= RELATIVE_CHANGE * scale
    if not matters or influence.variance_share < VARIANCE_CARRIED:
        return
    # Enough decimals to show two figures of the change, so that the two scores do not print alike.
    decimals = max(decimals_for(estimate), 1 - math.floor(math.log10(change))) if change else None
    places = [str(row.row) for row in influence.rows]
    message = N_(
        "The result hangs on {rows}: if left out, the model's {what} would be {value_without} instead of "
        "{value}."
    )
    if result.judges_recipes:
        message = N_(
            "One fit's score on the {cases} held out hangs on {rows}: if left out, its {what} would be "
            "{value_without} instead of {value}."
        )
    yield Concern(
        severity="warning",
        model=result.reviewed,
        message=_(
            message,
            rows=rows(len(places)),
            what=plain_name(metric),
            value_without=number(influence.value_without, decimals),
            value=number(estimate.value, decimals),
        ),
        advice=_(
            "Check {rows} for mistakes in the data. If there are none, such cases are part of the model's "
            "risk, and more data is needed to measure it.",
            rows=row_numbers(list(dict.fromkeys(places))),
        ),
        evidence=_(
            "These {cases} carry {share} of the jackknife variance of {label}, which is {estimate}. Leaving "
            "out row {places} alone changes it by {change}; the average row, by {typical_change}.",
            share=percent(influence.variance_share),
            label=metric.label,
            estimate=with_span(estimate),
            places=places[0],
            change=number(influence.rows[0].change, signed=True),
            typical_change=number(influence.typical_change),
        ),
        explained_by=(FEW_ROWS,) if result.rows < ENOUGH["warning"].rows else (),
    )


def _own_estimates(result: Result) -> list[Estimate]:
    """Returns the defined estimates of the model under review on all the scored rows."""
    return [e for e in result.estimates if e.model == result.reviewed and not e.slice and e.value is not None]


def _doubt(estimate: Estimate) -> str | None:
    """Returns why the estimate's interval is missing or unreliable, or None if it is sound."""
    return (
        estimate.unreliable
        if estimate.ends
        else _("there is no interval, because {reason}", reason=estimate.reason)
    )


def _unreliable_interval(result: Result) -> Iterator[Concern]:
    """Yields a warning if the headline's interval is in doubt, or a note if only other metrics' are."""
    _metric, headline = leading(result)
    by_doubt: dict[str, list[str]] = {}
    for estimate in _own_estimates(result):
        doubt = _doubt(estimate)
        if doubt:
            by_doubt.setdefault(doubt, []).append(result.metric(estimate.metric).label)
    if not by_doubt:
        return
    lesser = [quoted(result.metric(e.metric).plain) for e in _own_estimates(result) if _doubt(e)]
    evidence = " ".join(f"{listed(labels, 5)}: {doubt}." for doubt, labels in by_doubt.items())
    severity: Severity = "warning" if _doubt(headline) else "note"
    claim = (
        _("The interval of the main result cannot be trusted.")
        if _doubt(headline)
        else n_(
            "The interval of {first} cannot be trusted.",
            "The intervals of {n} lesser measures, such as {first}, cannot be trusted.",
            len(lesser),
            first=lesser[0],
        )
    )
    sampling = result.data.sampling
    if sampling and sampling.unit != "rows" and sampling.units < FEWEST_UNITS:
        if sampling.unit == "clusters":
            source = n_("{n} group", "{n} groups", sampling.units)
            advice = _("Collect data from more groups; more {cases} from the same ones will not help.")
        else:
            source = n_("{n} period", "{n} periods", sampling.units)
            advice = _("Collect data from more periods; more {cases} from the same ones will not help.")
        cause = _("The {cases} come from only {source}.", source=source)
        if result.judges_recipes:  # `sampling` describes the held-out rows alone
            cause = _("The {cases} come from too few groups.")
        yield Concern(
            severity=severity,
            model=None,
            message=sentences(claim, cause),
            advice=advice,
            evidence=evidence,
        )
        return
    yield Concern(
        severity=severity,
        model=result.reviewed,
        message=sentences(claim, _("Too few of the {cases} show how much the result can vary.")),
        advice=_(
            "Allow for a true figure outside the interval, and audit on more {cases} before a close decision."
        ),
        evidence=evidence,
        explained_by=(INFLUENTIAL_ROWS, FEW_ROWS, SUSPICIOUSLY_PERFECT, CERTAIN_MISS),
    )


def _few_resamples(result: Result) -> Iterator[Concern]:
    """Yields a concern if the resamples are too few for the confidence that was asked for."""
    resamples, tail = result.provenance.resamples, (1 - result.provenance.confidence) / 2
    needed = round(FEWEST_IN_A_TAIL / tail)
    if resamples >= needed:
        return
    beyond = number(resamples * tail, 1)
    evidence = _(
        "Of {resamples:,} resamples, about {beyond} lie beyond each end at {level}.",
        resamples=resamples,
        beyond=beyond,
        level=level(result),
    )
    worst = max(_own_estimates(result), key=_relative_noise, default=None)
    noise = _relative_noise(worst) if worst else 0.0
    if worst and noise:
        evidence += " " + _(
            "An end of {label} has a Monte Carlo error of {share} of the interval's width.",
            label=result.metric(worst.metric).label,
            share=percent(noise),
        )
    # The advice rounds the number up to one figure.
    step = 10 ** math.floor(math.log10(needed))
    enough = min(math.ceil(needed / step) * step, MAX_RESAMPLES)
    yield Concern(
        severity="warning" if noise else "note",
        model=None,
        message=_(
            "The ends of the intervals are rough: there were too few resamples, and another seed would move "
            "them."
        )
        if noise
        else _(
            "The ends of some intervals are rough: there were too few resamples, and another seed would "
            "move them."
        ),
        advice=_("Run the audit again with more resamples (--resamples {enough} or more).", enough=enough)
        if needed < MAX_RESAMPLES
        else _(
            "Run the audit again with more resamples (--resamples {enough}) and a lower level of "
            "confidence (--confidence).",
            enough=enough,
        ),
        evidence=evidence,
    )


def _relative_noise(interval: Interval) -> float:
    """Returns the Monte Carlo error of an end as a share of the interval's width."""
    low, high = interval.ends or (0, 0)
    return (interval.monte_carlo_error or 0) / (high - low) if high > low else 0.0


RULES: tuple[Rule, ...] = (
    Rule(
        code=INFLUENTIAL_ROWS,
        question=N_("Does the result stand without the few {cases} that move it most?"),
        fires_when=(
            f"The most influential 1% of the rows (three to ten of them) carry {VARIANCE_CARRIED:.0%} of "
            "the headline's variance, and leaving them out changes its distance from a perfect score by "
            f"{RELATIVE_CHANGE:.0%} or more. For a metric with a fixed range, such as accuracy, this takes "
            f"uneven weights and a change of {ABSOLUTE_CHANGE}."
        ),
        check=_influential_rows,
        applies=is_scored,
        explained_by=(CERTAIN_MISS,),
        priority=Priority.BACKGROUND,
    ),
    Rule(
        code=UNRELIABLE_INTERVAL,
        question=N_("Are the confidence intervals reliable?"),
        fires_when=(
            "An interval of the model under review is missing or is marked unreliable: there are few "
            "clusters or time blocks, a few rows carry the loss or the weight, or many resamples leave the "
            "metric undefined. A warning for the headline, a note for other metrics."
        ),
        check=_unreliable_interval,
        applies=is_scored,
        priority=Priority.BACKGROUND,
    ),
    Rule(
        code=FEW_RESAMPLES,
        question=N_("Were the intervals computed precisely enough?"),
        fires_when=(
            f"Fewer than {FEWEST_IN_A_TAIL} resamples are expected beyond each end of an interval, as with "
            "under 400 at 95% or under 2,000 at 99%. A warning when an interval of the model under review "
            "is read from them; a note when all come from closed formulas."
        ),
        check=_few_resamples,
        applies=is_scored,
        priority=Priority.BACKGROUND,
    ),
)
