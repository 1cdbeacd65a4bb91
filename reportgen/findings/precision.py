"""Findings on how far the intervals themselves can be trusted."""

import math
from collections.abc import Iterator

from reportgen.findings.rule import CannotCheck, Concern, Rule
from reportgen.findings.sample import ENOUGH
from reportgen.findings.sizes import (
    counted,
    is_bounded,
    is_scored,
    leading,
    level,
    listed,
    plain_name,
)
from reportgen.result.audit import Result
from reportgen.result.base import Interval, Severity
from reportgen.result.digits import decimals_for, number, percent, with_span
from reportgen.result.performance import Estimate
from reportgen.settings import MAX_RESAMPLES
from reportgen.stats.reliability import FEWEST_UNITS

VARIANCE_CARRIED = 0.9
RELATIVE_CHANGE = 0.2
ABSOLUTE_CHANGE = 0.05
FEWEST_IN_A_TAIL = 10


def _influential_rows(result: Result) -> Iterator[Concern]:
    influence = result.influence
    if influence is None:
        raise CannotCheck("The effect of single rows was not measured, or no row moves the metric.")
    metric, estimate = result.metric(influence.metric), result.estimate(influence.metric)
    if estimate is None or estimate.value is None or influence.value_without is None:
        raise CannotCheck("The metric is undefined without its most influential rows.")
    change = abs(influence.value_without - estimate.value)
    if is_bounded(metric):
        # Only a weight lets one row outweigh another here; a few errors among few rows are few-rows' concern.
        matters = bool(result.data.sampling and result.data.sampling.weighted) and change >= ABSOLUTE_CHANGE
    else:
        scale = metric.shortfall(estimate.value) if metric.direction else abs(estimate.value)
        matters = change >= RELATIVE_CHANGE * scale
    if not matters or influence.variance_share < VARIANCE_CARRIED:
        return
    decimals = max(decimals_for(estimate), 1 - math.floor(math.log10(change))) if change else None
    rows = [str(row.row) for row in influence.rows]
    yield Concern(
        "warning",
        result.reviewed,
        f"The result hangs on {counted(len(rows), 'row')}: if left out, the model's {plain_name(metric)} "
        f"would be {number(influence.value_without, decimals)} instead of "
        f"{number(estimate.value, decimals)}.",
        f"Check {'row' if len(rows) == 1 else 'rows'} {listed(rows, most=10)} for mistakes in the data. If "
        "there are none, such cases are part of the model's risk, and more data is needed to measure it.",
        f"These rows carry {percent(influence.variance_share)} of the jackknife variance of {metric.label}, "
        f"which is {with_span(estimate)}. Leaving out row {rows[0]} alone changes it by "
        f"{number(influence.rows[0].change, signed=True)}; the average row, by "
        f"{number(influence.typical_change)}.",
        explained_by=("few-rows",) if result.rows < ENOUGH["warning"].rows else (),
    )


def _own_estimates(result: Result) -> list[Estimate]:
    return [e for e in result.estimates if e.model == result.reviewed and not e.slice and e.value is not None]


def _doubt(estimate: Estimate) -> str | None:
    return estimate.unreliable if estimate.ends else f"there is no interval, because {estimate.reason}"


def _unreliable_interval(result: Result) -> Iterator[Concern]:
    _, headline = leading(result)
    by_doubt: dict[str, list[str]] = {}
    for estimate in _own_estimates(result):
        if doubt := _doubt(estimate):
            by_doubt.setdefault(doubt, []).append(result.metric(estimate.metric).label)
    if not by_doubt:
        return
    evidence = " ".join(f"{listed(labels)}: {doubt}." for doubt, labels in by_doubt.items())
    severity: Severity = "warning" if _doubt(headline) else "note"
    which = "The range of the main result" if _doubt(headline) else "The ranges of some lesser measures"
    sampling = result.data.sampling
    if sampling and sampling.unit != "rows" and sampling.units < FEWEST_UNITS:
        group = "group" if sampling.unit == "clusters" else "period"
        yield Concern(
            severity,
            None,
            f"{which} cannot be trusted, because the rows come from only {counted(sampling.units, group)}.",
            f"Collect data from more {group}s; more rows from the same ones will not help.",
            evidence,
        )
        return
    yield Concern(
        severity,
        result.reviewed,
        f"{which} cannot be trusted: too few of the rows show how much the result can vary.",
        "Allow for a true figure outside the range, and audit on more rows before a close decision.",
        evidence,
        explained_by=("influential-rows", "few-rows", "suspiciously-perfect", "certain-miss"),
    )


def _few_resamples(result: Result) -> Iterator[Concern]:
    resamples, tail = result.provenance.resamples, (1 - result.provenance.confidence) / 2
    needed = round(FEWEST_IN_A_TAIL / tail)
    if resamples >= needed:
        return
    beyond = number(resamples * tail, 1)
    evidence = f"Of {resamples:,} resamples, about {beyond} lie beyond each end at {level(result)}."
    worst = max(_own_estimates(result), key=_relative_noise, default=None)
    noise = _relative_noise(worst) if worst else 0.0
    if worst and noise:
        evidence += (
            f" An end of {result.metric(worst.metric).label} has a Monte Carlo error of {percent(noise)} of "
            "the interval's width."
        )
    step = 10 ** math.floor(math.log10(needed))
    yield Concern(
        "warning" if noise else "note",
        None,
        f"The ends of {'the' if noise else 'some'} ranges are rough: the calculation was repeated too few "
        "times, and another seed would move them.",
        f"Run the audit again with --resamples {min(math.ceil(needed / step) * step, MAX_RESAMPLES)}"
        + (" or more." if needed < MAX_RESAMPLES else " and a lower --confidence."),
        evidence,
    )


def _relative_noise(interval: Interval) -> float:
    low, high = interval.ends or (0, 0)
    return (interval.monte_carlo_error or 0) / (high - low) if high > low else 0.0


RULES: tuple[Rule, ...] = (
    Rule(
        "influential-rows",
        "Does the result stand without the few rows that move it most?",
        f"The most influential 1% of the rows (three to ten of them) carry {VARIANCE_CARRIED:.0%} of the "
        "headline's variance, and leaving them out changes its distance from a perfect score by "
        f"{RELATIVE_CHANGE:.0%} or more. For a metric with a fixed range, such as accuracy, this takes "
        f"uneven weights and a change of {ABSOLUTE_CHANGE}.",
        _influential_rows,
        is_scored,
        explained_by=("certain-miss",),
    ),
    Rule(
        "unreliable-interval",
        "Can the ranges be taken at their word?",
        "An interval of the model under review is missing or is marked unreliable: there are few clusters or "
        "time blocks, a few rows carry the loss or the weight, or many resamples leave the metric undefined. "
        "A warning for the headline, a note for other metrics.",
        _unreliable_interval,
        is_scored,
    ),
    Rule(
        "few-resamples",
        "Were the ranges worked out precisely enough?",
        f"Fewer than {FEWEST_IN_A_TAIL} resamples are expected beyond each end of an interval, as with "
        "under 400 at 95% or under 2,000 at 99%. A warning when an interval of the model under review is "
        "read from them; a note when all come from closed formulas.",
        _few_resamples,
        is_scored,
    ),
)
