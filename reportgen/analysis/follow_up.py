"""How long were the rows followed, and how did the risk grow in groups of predicted risk?"""

from dataclasses import replace

import numpy as np

from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.histograms import equal_count_bins
from reportgen.analysis.shared.scoring import bootstrap_within, rows_of_each
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import Curve, Interval
from reportgen.result.follow_up import Followed, FollowUpPart, FollowUpSummary
from reportgen.stats.censoring import FollowUp
from reportgen.stats.intervals.wilson import proportions
from reportgen.stats.resampling.bootstrap import Bootstrap

_GROUPS = 4
_STEPS = 40
"""Curves have evenly spaced times, so that none is a row's own."""
_UNITS = (7, 12, 365.25 / 12, 365.25 / 7, 365.25)
"""Days in a week, months in a year, and so on."""
_FAR_TOO_HIGH, _MATCHES = 3, 1.5
"""Another unit is likelier if the risks are off by the first factor, and would be by less than the second."""


def applies(context: Context) -> bool:
    """Returns whether the rows have a follow-up."""
    return context.is_scored and context.rows.follow_up is not None


def measure(context: Context) -> FollowUpPart:
    """Returns what became of all the rows, and of each quarter of them by the score."""
    rows, model, whole = context.rows, context.predictions, context.bootstrap
    assert rows.follow_up is not None and context.dataset.sampling.follow_up_name is not None
    overall, groups = _followed(model, whole), []
    if model.score is not None:
        codes = equal_count_bins(model.score, _GROUPS, rows.times)
        groups = rows_of_each(codes, int(codes.max()) + 1) if codes.any() else []
    summary = FollowUpSummary(
        column=context.dataset.sampling.follow_up_name,
        overall=overall,
        by_risk=[_followed(model.take(part), bootstrap_within(rows, part, model, whole)) for part in groups],
        is_short=rows.follow_up.doubt() is not None,
        depends_on_risk=rows.follow_up.is_stratified,
        likelier_horizon=_likelier_horizon(rows.follow_up, overall.predicted),
    )
    return FollowUpPart(follow_up=summary)


def _followed(model: Predictions, bootstrap: Bootstrap) -> Followed:
    """Returns the counts of these rows, and their risk up to the horizon."""
    follow_up = model.follow_up
    assert follow_up is not None
    (observed,) = proportions(bootstrap, follow_up.is_event, np.zeros(len(model), dtype=np.intp), 1)
    observed = observed.model_copy(update={"unreliable": follow_up.doubt()})
    times = np.linspace(0, follow_up.horizon, _STEPS + 1)
    by_step = np.bincount(
        np.searchsorted(times, follow_up.time), follow_up.scoring_weight * follow_up.is_event
    )
    risk = np.r_[by_step, np.zeros(_STEPS)][: _STEPS + 1].cumsum() / len(model)
    if reason := follow_up.why_unknown():
        observed, times = Interval(value=None, reason=reason), times[times <= follow_up.time.max()]
    stated = model.score if model.is_probability else None
    return Followed(
        n=bootstrap.design.count(),
        events=follow_up.count(follow_up.is_event),
        competing=follow_up.count(follow_up.is_competing),
        censored=follow_up.count(follow_up.is_censored),
        at_risk=follow_up.reached,
        predicted=None if stated is None else np.average(stated, weights=follow_up.weight),
        observed=observed,
        curve=Curve(x=times.tolist(), y=risk[: len(times)].clip(0, 1).tolist()),
    )


def _likelier_horizon(follow_up: FollowUp, predicted: float | None) -> float | None:
    """Returns the horizon in another unit, if the risks are far too high for this one and fit that one."""
    if predicted is None or predicted < _FAR_TOO_HIGH * follow_up.observed_risk:
        return None
    misses = {}
    for horizon in (follow_up.horizon * unit for unit in _UNITS):
        if horizon <= follow_up.time.max() and (risk := replace(follow_up, horizon=horizon).observed_risk):
            misses[horizon] = max(risk / predicted, predicted / risk)
    return min(
        (horizon for horizon in misses if misses[horizon] < _MATCHES), key=misses.__getitem__, default=None
    )
