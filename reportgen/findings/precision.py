"""Findings on how far the intervals themselves can be trusted."""

import math
from collections.abc import Iterator

from reportgen.findings.rule import CannotCheck, Concern, Rule
from reportgen.findings.sizes import (
    counted,
    is_bounded,
    is_scored,
    leading,
    level,
    listed,
    plain_name,
    shortfall,
)
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.digits import decimals_for, number, percent, with_span
from reportgen.result.performance import Comparison, Estimate, SliceGap

VARIANCE_CARRIED = 0.9
RELATIVE_CHANGE = 0.2
ABSOLUTE_CHANGE = 0.05
MOST_UNDEFINED = 0.05
FEWEST_IN_A_TAIL = 10
FEWEST_IN_AN_ADJUSTED_TAIL = 1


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
        scale = shortfall(estimate.value, metric) if metric.direction else abs(estimate.value)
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
    )


def _own_estimates(result: Result) -> list[Estimate]:
    return [e for e in result.estimates if e.model == result.reviewed and not e.slice and e.value is not None]


def _doubt(estimate: Estimate) -> str | None:
    if estimate.ends is None:
        return f"there is no interval, because {estimate.reason}"
    if (
        estimate.unreliable is None
        and estimate.undefined_share > MOST_UNDEFINED
        and estimate.monte_carlo_error
    ):
        return f"it is undefined on {percent(estimate.undefined_share)} of the resamples"
    return estimate.unreliable


def _unreliable_interval(result: Result) -> Iterator[Concern]:
    metric, _ = leading(result)
    doubts = {e.metric: doubt for e in _own_estimates(result) if (doubt := _doubt(e))}
    if not doubts:
        return
    by_reason: dict[str, list[str]] = {}
    for name, doubt in doubts.items():
        by_reason.setdefault(doubt, []).append(result.metric(name).label)
    evidence = " ".join(f"{listed(labels)}: {doubt}." for doubt, labels in by_reason.items())
    sampling, is_main = result.data.sampling, metric.name in doubts
    which = "The range given for the main result" if is_main else "Some of the ranges in the later pages"
    if (
        sampling
        and sampling.unit != "rows"
        and any(f"only {sampling.units} " in d or "at least two" in d for d in doubts.values())
    ):
        group = "group" if sampling.unit == "clusters" else "period"
        yield Concern(
            "warning" if is_main else "note",
            None,
            f"{which} cannot be trusted, because the rows come from only {counted(sampling.units, group)}.",
            f"Collect data from more {group}s; more rows from the same ones will not help.",
            evidence,
        )
        return
    yield Concern(
        "warning" if is_main else "note",
        result.reviewed,
        f"{which} may be too narrow: too few of the rows show how much the result can vary.",
        "Treat the true figure as possibly outside the range, and audit on more rows before a close "
        "decision.",
        evidence,
        explained_by=("influential-rows", "few-rows", "suspiciously-perfect", "certain-miss"),
    )


def _few_resamples(result: Result) -> Iterator[Concern]:
    resamples, tail = result.provenance.resamples, (1 - result.provenance.confidence) / 2
    noisy = [e for e in _own_estimates(result) if e.monte_carlo_error and e.ends]
    adjusted: list[Comparison | SliceGap] = [*result.comparisons, *result.slice_gaps]
    family = max((gap.family for gap in adjusted if gap.monte_carlo_error), default=1)
    needed = max(FEWEST_IN_A_TAIL / tail, FEWEST_IN_AN_ADJUSTED_TAIL * family / tail)
    if resamples >= round(needed):
        return
    is_short = resamples < round(FEWEST_IN_A_TAIL / tail)
    beyond = number(resamples * tail, 1)
    evidence = f"Of {resamples:,} resamples, about {beyond} lie beyond each end at {level(result)}"
    if family > 1:
        evidence += f", and {number(resamples * tail / family, 1)} once adjusted for {family:,} comparisons"
    if noisy:
        worst = max(noisy, key=_relative_noise)
        evidence += (
            f". An end of {result.metric(worst.metric).label} has a Monte Carlo error of "
            f"{percent(_relative_noise(worst))} of the interval's width"
        )
    step = 10 ** math.floor(math.log10(needed))
    yield Concern(
        "warning" if is_short and noisy else "note",
        None,
        f"The ends of {'the' if is_short and noisy else 'some'} ranges are rough: the calculation was "
        "repeated too few times, and another run would move them.",
        f"Run the audit again with --resamples {math.ceil(round(needed) / step) * step} or more.",
        evidence + ".",
    )


def _relative_noise(interval: Interval) -> float:
    low, high = interval.ends or (0, 0)
    return (interval.monte_carlo_error or 0) / (high - low) if high > low else 0.0


RULES: tuple[Rule, ...] = (
    Rule(
        "influential-rows",
        "Does the result stand without its few most influential rows?",
        f"The most influential 1% of the rows (three to ten of them) carry {VARIANCE_CARRIED:.0%} of the "
        "headline's variance, and leaving them out changes its distance from a perfect score by "
        f"{RELATIVE_CHANGE:.0%} or more. For a metric with a fixed range, such as accuracy, this takes "
        f"uneven weights and a change of {ABSOLUTE_CHANGE}.",
        _influential_rows,
        is_scored,
        explained_by=("few-rows", "certain-miss"),
    ),
    Rule(
        "unreliable-interval",
        "Can the intervals be taken at their word?",
        "An interval of the model under review is missing, is marked unreliable (few clusters or time "
        "blocks, or a few rows carry the loss), or is read from resamples of which over "
        f"{MOST_UNDEFINED:.0%} leave the metric undefined. A warning for the headline, a note for other "
        "metrics.",
        _unreliable_interval,
        is_scored,
    ),
    Rule(
        "few-resamples",
        "Are there enough resamples for the confidence asked?",
        f"Fewer than {FEWEST_IN_A_TAIL} resamples are expected beyond each end of an interval: under 400 at "
        "95%, under 2,000 at 99%. A warning when an interval is read from them, else a note. Also a note "
        f"when fewer than {FEWEST_IN_AN_ADJUSTED_TAIL} is expected beyond an end that is adjusted for many "
        "models or slices.",
        _few_resamples,
        is_scored,
    ),
)
