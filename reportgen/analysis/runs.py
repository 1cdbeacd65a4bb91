"""Is the uncertainty that of the seeds or of the rows, and what would averaging the runs buy?"""

import math
from dataclasses import replace

import numpy as np

from reportgen.analysis.refits.moments import Moments
from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.scoring import ScoredModel
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.result.runs import Luck, RunGroup, RunsPart
from reportgen.stats.intervals.compare import POWER, outcome_of, rows_to_settle
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.intervals.quantiles import critical
from reportgen.stats.intervals.rounding import shown
from reportgen.stats.intervals.runs import Variances, has_runs
from reportgen.stats.resampling.bootstrap import Draws, difference
from reportgen.stats.resampling.runs import RunDraws
from reportgen.tasks import task_of

_MOST_RUNS, _MOST_TIMES_THE_ROWS = 200, 50
"""A few runs cannot show that more runs or rows than these would settle a comparison."""


def applies(context: Context) -> bool:
    """Returns whether some model is a group of runs, and some metric is defined."""
    return context.has_runs and context.main_metric is not None


def measure(context: Context) -> RunsPart:
    """Returns each group's spread in the main metric, and the two kinds of luck in the reviewed model's."""
    assert context.main_metric is not None
    metric, ours = context.main_metric.metric, context.main_metric.draws
    groups, luck = [], []
    for name in dict.fromkeys([context.reviewed, *context.rivals]):
        model, is_reviewed = context.rows.predictions[name], name == context.reviewed
        draws = ours if is_reviewed else ScoredModel(model, context.bootstrap, [metric]).draws.get(metric)
        if draws is None or not math.isfinite(draws.value):
            continue
        if isinstance(draws, RunDraws):
            groups.append(_group(name, model, draws, metric))
        if is_reviewed and has_runs(ours):
            luck.append(_luck(ours, None, metric))
        elif not is_reviewed and has_runs(gap := difference(ours, draws)):
            luck.append(_luck_of_gap(context, gap, name, metric))
    return RunsPart(run_groups=groups, luck=luck)


def _group(name: str, model: Predictions, draws: RunDraws, metric: Definition) -> RunGroup:
    """Returns the runs' scores, and that of their average prediction if they have one."""
    group = RunGroup(
        model=name,
        metric=metric.name,
        scores=[shown(run.value, run) for run in draws.runs],
        deviation=float(np.std([run.value for run in draws.runs], ddof=1)),
    )
    if model.pred is None or not task_of(model).is_of_one_value:
        return group
    averaged = ScoredModel(_averaged(model), draws.bootstrap, [metric], is_part=True)
    if metric not in averaged.draws:
        return group
    gain = interval_of(difference(averaged.draws[metric], replace(draws, are_given=True)))
    outcome = outcome_of(gain, metric.better)
    return group.model_copy(update={"averaged": averaged.interval(metric), "gain": gain, "outcome": outcome})


def _averaged(group: Predictions) -> Predictions:
    """Returns the runs' mean number or score. Labels follow from that score, or else from a vote."""
    moments = Moments(group.truth, group)
    for run in group.runs:
        moments.add(slice(None), run)
    mean = moments.averaged(moments.rows)
    if mean.score is not None and mean.score.ndim > 1:
        return replace(mean, pred=mean.score.argmax(axis=1))
    if mean.score is not None and mean.threshold is not None:
        return replace(mean, pred=1 * (mean.score >= mean.threshold))
    return mean


def _luck(draws: Draws, against: str | None, metric: Definition) -> Luck:
    """Returns the two standard errors. That each run errs on rows of its own counts for the seeds."""
    variances = Variances.of(draws)
    return Luck(
        against=against,
        metric=metric.name,
        of_rows=math.sqrt(variances.of_rows - variances.in_both),
        of_seeds=math.sqrt(max(variances.between_runs, variances.in_both)),
    )


def _luck_of_gap(context: Context, draws: Draws, rival: str, metric: Definition) -> Luck:
    """Returns the luck in a difference, and if that is open what would settle it."""
    luck, family = _luck(draws, rival, metric), context.comparisons_with(rival, metric)
    gap, error_rate = interval_of(draws, family), (1 - context.plan.confidence) / family
    if outcome_of(gap, metric.better) != "indistinguishable":
        return luck
    rows = rows_to_settle(gap, 0, context.rows.cases, 1 - error_rate)
    return luck.model_copy(
        update={
            "is_open": True,
            "runs_to_settle": _runs_to_settle(draws, error_rate / 2),
            "rows_to_settle": rows if rows and rows <= _MOST_TIMES_THE_ROWS * context.rows.cases else None,
        }
    )


def _runs_to_settle(draws: Draws, tail: float) -> int | None:
    """Returns how many runs of each group would settle the gap four times in five, or None if none would."""
    variances, safety = Variances.of(draws), 1 + critical(1 - POWER) / critical(tail)
    runs = min(len(side.runs) for side in draws.sides if isinstance(side, RunDraws))
    for more in range(runs + 1, _MOST_RUNS + 1):
        if safety * variances.margin_with(more / runs, tail) < abs(draws.value):
            return more
    return None
