"""What happened in some rows, against what the model predicted for them."""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.shared.scoring import ScoredModel, bootstrap_within, rows_of_each
from reportgen.inputs.dataset import Rows
from reportgen.metrics.errors import MAE
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.rates import are_counts
from reportgen.result.scores import Tallied
from reportgen.stats.arrays import Ints
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.tasks import BINARY, task_of

_STANDS_OUT = 2.5
"""A class stands out if its count is so many standard deviations from the expected one."""


def tallied(predictions: Predictions, bootstrap: Bootstrap, family: int = 1) -> Tallied | None:
    """Returns what happened against what was predicted: observed over expected, or the mean error.

    It is None for a model whose outputs cannot be added up, such as labels.
    """
    task, design = task_of(predictions), bootstrap.design
    metric = task.bias_metric
    if metric is None or metric.lack(predictions):
        return None
    scored = ScoredModel(predictions, bootstrap, [metric])
    stated = np.mean([np.asarray(task.stated(run)) for run in predictions.each_run], axis=0)
    times = np.ones(len(predictions)) if design.times is None else design.times
    observed = np.average(predictions.truth, weights=design.weight)
    seen = 1.0  # the share of the events by the horizon that came while their rows were followed
    if design.follow_up is not None:
        by_horizon = observed * design.count()
        seen = min(times @ predictions.truth / by_horizon, 1) if by_horizon else design.follow_up.known_share
    tally = Tallied(
        **dict(scored.interval(metric)),
        n=design.count(),
        observed=observed,
        predicted=np.average(stated, weights=bootstrap.uncensored.design.weight),
        events=round(float(times @ predictions.truth)) if task.has_classes else None,
        expected_events=float(times @ stated) * seen if task.has_classes else None,
        typical_error=None if MAE.lack(predictions) else MAE.value(predictions, design.weight),
        adjusted=scored.interval(metric, family).ends,
        family=family,
    )
    if design.exposure is None:
        return tally
    exposure = times * design.exposure
    actual, is_count = float(exposure @ predictions.truth), are_counts(predictions.truth, design.exposure)
    totals = {"exposure": float(exposure.sum()), "actual_total": actual}
    totals["expected_events"] = float(exposure @ stated)
    return tally.model_copy(update=totals | {"events": round(actual) if is_count else None})


def tallied_by(cell: Ints, rows: Rows, predictions: Predictions, whole: Bootstrap) -> list[Tallied]:
    """Returns the tally of each group of rows, adjusted for their number. `cell` has codes from 0."""
    groups = rows_of_each(cell, int(cell.max()) + 1)
    tallies = (
        tallied(predictions.take(members), bootstrap_within(rows, members, predictions, whole), len(groups))
        for members in groups
    )
    return list(filter(None, tallies))


def worst_class(
    predictions: Predictions, bootstrap: Bootstrap, classes: Sequence[str], family: int = 1
) -> Tallied | None:
    """Returns the tally of the class whose probability is most clearly off.

    If none stands out, it is that of the class with the fewest expected rows, of which least is known. It is
    None unless the model gives the probabilities of several classes.
    """
    score, weight = predictions.score, bootstrap.design.weight
    if score is None or score.ndim == 1 or not predictions.is_probability:
        return None
    rows = bootstrap.effective_rows
    expected = np.average(score, axis=0, weights=weight)
    observed = np.bincount(predictions.truth, weight, len(expected)) / bootstrap.design.rows
    # The square root of a Poisson count has a standard deviation of a half.
    z = np.abs(np.sqrt(observed) - np.sqrt(expected)) * 2 * np.sqrt(rows)
    rarest = np.where(observed > 0, expected, np.inf).argmin()  # among the classes that occur
    code = int(z.argmax() if z.max() >= _STANDS_OUT else rarest)
    is_of_class = 1 * (predictions.truth == code)
    runs = [
        Predictions(
            BINARY.name, is_of_class, score=np.asarray(run.score)[:, code], n_classes=2, is_probability=True
        )
        for run in predictions.each_run
    ]
    one_against_rest = Predictions.of_runs(runs) if predictions.runs else runs[0]
    tally = tallied(one_against_rest, bootstrap, family * len(expected))
    return tally.model_copy(update={"label": classes[code]}) if tally else None
