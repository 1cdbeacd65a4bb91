"""One metric with its confidence interval, without a report."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from reportgen.analysis.shared.scoring import bootstrap_for
from reportgen.errors import InputError, naming_keywords, users_code
from reportgen.inputs.assemble import read_dataset
from reportgen.inputs.column import Column, Spelling, as_array, check_pairing
from reportgen.inputs.columns.dates import read_times
from reportgen.inputs.columns.given import Columns, Outputs, columns_beside, pandas_objects
from reportgen.inputs.columns.kept_rows import weighted_rows
from reportgen.inputs.columns.outcomes import read_outcomes
from reportgen.inputs.columns.sampling import kept_weights, means_no_clusters, read_clusters, read_weights
from reportgen.inputs.columns.task import Hints
from reportgen.inputs.models.metrics import check_metrics, named_metric, suited_to
from reportgen.inputs.models.own_metric import Metric, from_scorer, is_scorer, scores_numbers
from reportgen.inputs.readers.table import Table
from reportgen.inputs.tensors import without_tensors
from reportgen.metrics.definition import Definition, Lack
from reportgen.result.base import Interval, TaskName
from reportgen.run.options import settings_from
from reportgen.settings import ScoreType, Settings
from reportgen.stats.arrays import Array, Bools, Ints
from reportgen.stats.intervals.interval import unrounded_interval_of
from reportgen.stats.resampling.bootstrap import Bootstrap, difference
from reportgen.stats.resampling.custom import Custom
from reportgen.stats.resampling.design import Design, make_design
from reportgen.stats.resampling.plan import Plan
from reportgen.stats.resampling.statistic import Statistic
from reportgen.tasks import ITEM_SCORES, MULTILABEL, QUANTILES, RATES, TASKS, series_to_watch


@users_code()
@naming_keywords(("positive", "threshold", "classes", "score_type", "cluster", "task", "cost", "exposure"))
def interval(
    metric: str | Metric | Callable[..., Any],
    *arrays: Any,
    against: Any = None,
    cluster: Any = None,
    time: Any = None,
    weight: Any = None,
    exposure: Any = None,
    positive: Any = None,
    threshold: float | None = None,
    classes: Any = None,
    score_type: ScoreType | None = None,
    task: TaskName | None = None,
    cost: str | Mapping[str, float] | None = None,
    method: Literal["auto", "bca", "percentile"] = "auto",
    resamples: int = 2000,
    confidence: float = 0.95,
    seed: int = 0,
    jobs: int | None = None,
) -> Interval:
    """A metric and its confidence interval.

    Parameters
    ----------
    metric
        A name such as `"roc_auc"`, a `Metric`, a scikit-learn scorer, or any function of arrays.
    *arrays
        The truth and one model's labels, scores or numbers, checked as `audit` checks them. Rows that lack
        either are left out, with a warning. A plain function gets resampled rows of your own arrays.
    against
        Another model's output, in place of the last array. The result is then the paired difference.
    cluster, time, weight
        Rows that belong together, when each happened, and sampling weights. A function gets the weights as
        `sample_weight`.
    exposure
        For a named metric of rates: the truth is a count over this exposure, and the prediction a rate.
    positive, threshold, classes, task
        The class that a score is about, its cut, the class of each score column, and the kind of problem.
    score_type
        What the scores are, where it is not plain: `"logit"`, `"percent"`, `"rank"` or `"reversed"`.
    cost
        For the metric `"cost"`, what each mistake costs: `{"fn": 5, "fp": 1}`.
    method, resamples, confidence, seed, jobs
        See the notes. The number of threads, `jobs`, changes no figure.

    Returns
    -------
    Interval
        With `value`, `low`, `high` and `method`, and `unreliable` where it may be too short.

    Notes
    -----
    `"percentile"` gives the α/2 and 1 − α/2 quantiles of the resampled values. `"bca"` takes them at
    Φ(z₀ + (z₀ + z) / (1 − a (z₀ + z))), with the bias z₀ from the resamples and the acceleration a from the
    jackknife (Efron 1987). `"auto"` picks by the rule in docs/intervals.md. For a proportion that is the
    score interval, all p with (p̂ − p)² ≤ z² p (1 − p) / n (Wilson 1927); for AUC with few rows of a class,
    the same inversion with the variance of Newcombe (2006); and for a mean on few rows, the quantiles of
    (θ* − θ) / se* (Davison and Hinkley 1997).

    Examples
    --------
    >>> interval("accuracy", [0, 1] * 50, [0, 1] * 45 + [1, 0] * 5)
    Interval(value=0.9, low=0.8256, high=0.9448, method='wilson')
    """
    arrays, against, cluster, exposure = map(without_tensors, (arrays, against, cluster, exposure))
    sampling = {"cluster": None if means_no_clusters(cluster) else cluster, "time": time, "weight": weight}
    settings = settings_from(
        sampling
        | {"positive": positive, "threshold": threshold, "classes": classes, "task": task, "cost": cost or {}}
        | {"score_type": score_type}
        | {"method": method, "resamples": resamples, "confidence": confidence, "seed": seed, "jobs": jobs}
    )
    given = {f"array {place}": values for place, values in enumerate(arrays, start=1)}
    given |= {"against": against, "exposure": exposure, **sampling}
    check_pairing([pair for name, values in given.items() for pair in pandas_objects(name, values)])

    if exposure is not None and not isinstance(metric, str):
        raise InputError("exposure= goes with the name of a metric of rates, such as 'gini' or 'oe_ratio'.")
    if isinstance(metric, str):
        definition = named_metric(metric)
        options = _as_options(definition, arrays, against, exposure)
        if options:
            design, statistics = _as_in_an_audit(metric, settings.model_copy(update=options))
        else:
            design, statistics = _of_metric(definition, arrays, against, settings)
    elif is_scorer(metric):
        of_numbers = (task is not None and TASKS[task].predicts_numbers) or scores_numbers(metric)
        design, statistics = _of_metric(
            from_scorer(metric, of_numbers=of_numbers).definition(), arrays, against, settings
        )
    elif isinstance(metric, Metric):
        design, statistics = _of_metric(metric.definition(), arrays, against, settings)
    elif callable(metric):
        design, statistics = _of_function(metric, arrays, against, settings)
    else:
        raise InputError("The first argument is a metric's name or a function: interval('f1', y, p).")
    plan = Plan(settings.method, settings.resamples, settings.confidence, settings.seed, settings.jobs)
    draws = Bootstrap(design, plan).run(statistics)
    return unrounded_interval_of(draws[0] if against is None else difference(*draws))


def _as_options(
    metric: Definition, arrays: Sequence[Any], against: Any, exposure: Any
) -> dict[str, Any] | None:
    """Returns the arrays as an audit's options, for rates or several values a row, and otherwise None."""
    task = TASKS[metric.tasks[0]] if exposure is None else RATES
    # A truth with more than one column holds a set of labels for each row.
    is_of_sets = len(arrays) == 2 and getattr(arrays[0], "shape", (0, 0))[1:] > (1,)
    is_of_sets = is_of_sets and metric.name in MULTILABEL.supporting_metrics
    if task.is_of_one_value and task is not RATES and not is_of_sets:
        return None
    if len(arrays) != 1 + task.has_truth:
        raise InputError(
            f"{metric.name} takes {'the truth and the predictions' if task.has_truth else 'the marks'}."
        )
    models = {"predictions": arrays[-1]} | ({} if against is None else {"against": against})
    if task is ITEM_SCORES:
        return {"item_score": models}
    if task is RATES:
        return {"truth": arrays[0], "pred": models, "exposure": exposure}
    if task is QUANTILES:
        return {"truth": arrays[0], "quantile": models}
    has_fractions = metric.needs == "scores" or (np.asarray(arrays[1]).dtype.kind == "f")
    return {"truth": arrays[0], "score" if has_fractions else "pred": models, "task": MULTILABEL.name}


def _as_in_an_audit(name: str, settings: Settings) -> tuple[Design, list[Statistic]]:
    """Returns the resampling design and each model's statistic, with the input read as an audit reads it."""
    rows = read_dataset(settings).rows
    metric = check_metrics([name], [], rows.predictions)[0]
    design = bootstrap_for(rows, Plan()).design
    return design, [metric.formula(model, design.weight) for model in rows.predictions.values()]


def _of_metric(
    metric: Definition, arrays: Sequence[Any], against: Any, settings: Settings
) -> tuple[Design, list[Statistic]]:
    """Returns the resampling design and each model's statistic, for a task with one value a row."""
    if len(arrays) != 2:
        raise InputError(
            f"{metric.name} takes the truth and the predictions: interval({metric.name!r}, y, p)."
        )
    columns = columns_beside(arrays[0], Spelling())
    truth = columns.one(arrays[0], "truth")
    given = {"predictions": arrays[1]} | ({} if against is None else {"against": against})
    models = [_as_outputs(m, metric, truth, settings) for m in columns.outputs(given, None)]
    hints = Hints(
        task=TASKS[settings.task] if settings.task else None,
        positive=settings.positive,
        classes=settings.classes,
        threshold=settings.threshold,
        score_type=settings.score_type,
        implied="numbers" if metric.needs == "numbers" else "classes",
        needs_positive=not metric.treats_classes_alike or any(len(m.scores) == 1 for m in models),
        needs_two_classes=False,
    )
    outcomes = read_outcomes(weighted_rows(truth, models, _rows_without_weight(columns, settings)), hints)
    lacking = sum(part.rows for part in outcomes.dropped if part.reason in ("no truth", "no prediction"))
    if lacking:
        warnings.warn(f"{lacking:,} row(s) without a truth or a prediction were left out.", stacklevel=3)

    metric = suited_to(replace(outcomes.target, costs=settings.costs), metric)
    predictions = list(outcomes.predictions.values())
    for model in predictions:
        lack = metric.lack(model)
        if lack not in (None, Lack.ZERO_TRUTH):  # a truth of zero gives an interval with a reason instead
            fix = (
                "Give a threshold"
                if lack is Lack.THRESHOLD
                else "Choose another metric, or give what it needs"
            )
            raise InputError(f"{metric.name} cannot be given: {metric.why_not(model)}. {fix}.")
    design = _design(columns, outcomes.kept, settings, series_to_watch(predictions))
    return design, [metric.formula(model, design.weight) for model in predictions]


def _as_outputs(model: Outputs, metric: Definition, truth: Column, settings: Settings) -> Outputs:
    """Returns the model's one column as scores or as predictions, whichever it holds.

    It holds scores if the metric or a threshold needs them, or if it has fractions that are no true labels.
    """
    if len(model.scores) > 1 or settings.score_type or metric.needs in ("scores", "probabilities"):
        return model
    (column,) = model.scores
    if metric.needs == "labels" and settings.threshold is not None:
        return model
    if metric.needs == "labels" and column.values.dtype.kind not in "biu" and column.is_numeric:
        values = column.parsed.values
        has_fractions = (np.abs(values - values.round()) > 0).any()
        if has_fractions and not np.isin(values[:100], truth.parsed.values).all():
            return model
    return Outputs(model.name, pred=column)


def _of_function(
    function: Callable[..., Any], arrays: Sequence[Any], against: Any, settings: Settings
) -> tuple[Design, list[Statistic]]:
    """Returns the resampling design and the statistics of a plain function: one, or two with `against`."""
    if not arrays:
        raise InputError("A function needs the arrays to resample, as in interval(np.var, x).")
    class_options = (settings.positive, settings.threshold, settings.classes, settings.score_type)
    if any(option is not None for option in class_options):
        raise InputError(
            "positive, threshold, classes and score_type are for a named metric. Apply them in your function."
        )
    given = arrays if against is None else [*arrays, against]
    arguments = [_as_argument(values) for values in given]
    lengths = [len(values) for values in arguments]
    if len(set(lengths)) > 1:
        raise InputError(
            f"The arrays have different lengths, {lengths}. Give one value for each row in each."
        )
    if lengths[0] < 2:
        raise InputError("An interval needs at least two rows. Give more.")
    columns = Columns(Table("the first array", [], {}, lengths[0]))
    weightless = _rows_without_weight(columns, settings)
    kept = np.arange(lengths[0]) if weightless is None else np.flatnonzero(~weightless)
    if len(kept) < 2:
        raise InputError("Fewer than two rows have a weight above zero. Check the weights.")
    arguments = [values[kept] for values in arguments]

    numeric = [values for values in arguments if values.ndim == 1 and values.dtype.kind in "biuf"]
    design = _design(columns, kept, settings, (np.nan_to_num(values.astype(float)) for values in numeric))
    # For a paired difference the function is called twice, with `against` in place of the last array.
    sides = [arguments] if against is None else [arguments[:-1], [*arguments[:-2], arguments[-1]]]
    return design, [Custom(function, side, design.weight) for side in sides]


def _as_argument(values: Any) -> Array:
    """Returns one of a plain function's arguments as an array whose rows can be resampled."""
    array = as_array(values, "An argument")
    if not array.ndim:
        raise InputError(
            "Each argument after the function must be an array. Bind others with functools.partial."
        )
    # `as_array` keeps a list's items as objects. If they are all of one kind, NumPy may choose their type.
    mixed_kinds = ("mixed", "mixed-integer")
    if isinstance(values, list | tuple) and pd.api.types.infer_dtype(array.ravel()) not in mixed_kinds:
        return np.array(values)
    return np.asarray(array)


def _rows_without_weight(columns: Columns, settings: Settings) -> Bools | None:
    """Returns whether each row has a weight of zero, or None if there are no weights."""
    return None if settings.weight is None else read_weights(columns.one(settings.weight, "weight")) == 0


def _design(columns: Columns, kept: Ints, settings: Settings, watch: Iterable[Array]) -> Design:
    """Returns how the `kept` rows are resampled, given their clusters, times and weights."""
    clusters = [column.take(kept) for column in columns.several(settings.cluster, "cluster")]
    cluster = read_clusters(clusters) if clusters else None
    time = weight = None
    if settings.time is not None:
        time = read_times(columns.one(settings.time, "time").take(kept))[0]
    if settings.weight is not None:
        weight = kept_weights(columns.one(settings.weight, "weight"), kept)
    return make_design(len(kept), cluster=cluster, time=time, weight=weight, watch=watch)
