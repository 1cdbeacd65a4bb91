"""Refuses criteria that can be read, but that this audit could not judge or that look like slips."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from reportgen.errors import InputError, flag
from reportgen.findings.changes.drop import leading_metric
from reportgen.inputs.names import name_key, suggestion
from reportgen.metrics.catalogue import traits_of
from reportgen.result.data import ModelInfo
from reportgen.result.scores import MetricInfo
from reportgen.verdict.requirements import Bound, Criterion, Difference, NoFindings, metric_of

_PSI_LIKE_A_PERCENTAGE, _DISPARITY_LIKE_A_PERCENTAGE = 5, 10
"""From these sizes, a bound is taken for a percentage that lacks its % sign."""


def check_requirements(
    criteria: Iterable[Criterion],
    metrics: Sequence[MetricInfo],
    models: Sequence[ModelInfo],
    reviewed: str,
    slice_columns: Collection[str],
    protected: Collection[str] = (),
    *,
    has_reference: bool = False,
) -> None:
    """Raises InputError for a criterion that names what the audit lacks, or whose bound could not fail or be
    met."""
    for criterion in criteria:
        problem = f"The requirement {criterion.rule!r}"
        if isinstance(criterion, NoFindings):
            if criterion.beyond:
                _check_margin(problem, criterion.beyond, leading_metric(metrics))
            continue
        info = metric_of(criterion, metrics)
        if isinstance(criterion, Difference):
            margin = criterion.resolved([model.name for model in models], reviewed, has_reference)[1]
            _check_margin(problem, margin, info)
            continue
        for sign, bound in criterion.limits:
            _check_bound(problem, replace(criterion, operator=sign, bound=bound), info)
        if criterion.is_on_drift and criterion.bound >= _PSI_LIKE_A_PERCENTAGE:
            raise InputError(f"{problem} looks like a percentage. Did you mean {criterion.bound / 100:g}?")
        if criterion.is_on_groups:
            _check_groups(problem, criterion, protected)
        if (
            criterion.column
            and slice_columns
            and name_key(criterion.column) not in map(name_key, slice_columns)
        ):
            hint = suggestion(criterion.column, sorted(slice_columns), f"{flag('by')} columns")
            raise InputError(f"{problem} names a column that is not in {flag('by')}. {hint}")


def _check_bound(problem: str, criterion: Bound, info: MetricInfo) -> None:
    """Raises InputError if the bound is out of range, cannot fail, or looks like a slip in its units.

    `problem` begins each message, and names the requirement.
    """
    bound, name = criterion.bound, info.name
    hint = f"Did you mean {bound:g}%?" if 1 <= bound <= 100 and not criterion.is_percent else ""
    if info.highest is not None and bound > info.highest:
        raise InputError(
            f"{problem} is out of range: {name} is at most {info.highest:g}. {hint or 'Lower it.'}"
        )
    if info.lowest is not None and bound < info.lowest:
        raise InputError(f"{problem} is out of range: {name} is at least {info.lowest:g}. Raise it.")
    if info.perfect is not None and info.direction and info.sign * (bound - info.perfect) > 0:
        raise InputError(
            f"{problem} is out of range: a perfect model scores {info.perfect:g} on {name}, and "
            f"{info.direction} is better."
        )
    is_floor = criterion.operator in (">", ">=")
    if bound == (info.lowest if is_floor else info.highest):
        raise InputError(
            f"{problem} cannot fail, since {bound:g} is the limit of {name}. Set a bound inside its range."
        )
    if criterion.is_percent and is_floor and info.highest == 1 and 0 < bound < 0.01:
        raise InputError(
            f"{problem} asks for only {bound:g}, which would hardly ever fail. Did you mean {100 * bound:g}, "
            f"without the % sign? If you do mean {bound:g}, write that."
        )
    if bound >= traits_of(info).percent_from and not criterion.is_percent:
        raise InputError(
            f"{problem} looks like a percentage, but {name} is a plain number, and a bound of {bound:g} "
            f"would hardly ever fail. Did you mean {bound:g}%? If you do mean {bound:g}, write "
            f"{100 * bound:g}%."
        )


def _check_groups(problem: str, criterion: Bound, protected: Collection[str]) -> None:
    """Raises InputError if a bound on a disparity has no protected column, or bounds a gap on one side
    only."""
    if not protected or name_key(criterion.column or next(iter(protected))) not in map(name_key, protected):
        raise InputError(
            f"{problem} compares groups. Name their column with {flag('protected')}, and give "
            f"{flag('favourable')}."
        )
    if criterion.bound >= _DISPARITY_LIKE_A_PERCENTAGE and not criterion.is_percent:
        raise InputError(f"{problem} looks like a percentage. Did you mean {criterion.bound:g}%?")
    if criterion.metric.lower().endswith("gap") and criterion.at_most is None:
        size = abs(criterion.bound)
        raise InputError(
            f"{problem} would pass any gap in the other direction, since a gap has a sign. Write "
            f'"{criterion.metric} between {-size:g} and {size:g}".'
        )


def _check_margin(problem: str, margin: float, info: MetricInfo) -> None:
    """Raises InputError if a comparison's margin looks like percentage points."""
    if abs(margin) >= (1 if info.highest == 1 else traits_of(info).percent_from):
        raise InputError(
            f"{problem} has a margin of {abs(margin):g}, which looks like percentage points. A margin is in "
            f"the metric's own units: write {abs(margin) / 100:g}."
        )
