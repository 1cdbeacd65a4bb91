"""Which rows does the model get most wrong?

This is no topic: its rows name persons, so they go to the user's own file or frame and never into a result.
"""

from typing import Any

import numpy as np
import pandas as pd

from reportgen.analysis.mistakes.judged_rows import JudgedRows, judged_rows
from reportgen.analysis.shared.context import Context
from reportgen.inputs.identities import Identities
from reportgen.metrics.predictions import Predictions
from reportgen.stats.arrays import Array, Floats, Ints


def mistakes_of(context: Context) -> pd.DataFrame:
    """Returns a row for each case that has a truth and a prediction, the worst first.

    The index is the user's own, or else each row's position in the data.
    """
    identities = context.dataset.identities
    assert identities is not None
    if not context.is_labelled:
        return _named(identities, np.arange(0), dict.fromkeys(("truth", "prediction", "loss"), np.empty(0)))

    judged, task = judged_rows(context), context.task
    model = judged.predictions
    case = _case_of_row(context, judged)
    exposure = judged.rows.exposure
    losses = np.mean([_losses(context, run) for run in model.each_run], axis=0)
    if exposure is not None:  # or a claim in a single day would always lead
        losses *= exposure
    loss = np.bincount(case, losses) / np.bincount(case)
    by_loss = np.lexsort((-losses, case))
    worst = by_loss[np.unique(case[by_loss], return_index=True)[1]]  # the row that stands for each case

    target = context.target
    classes = target.classes if target.class_codes else target.labels or target.classes
    columns = task.beside_truth(model.take(worst), classes)
    if target.score_type == "reversed":  # such scores were negated as they were read
        columns |= {name: -values for name, values in columns.items() if name.endswith("score")}
    if exposure is not None:  # the counts were turned into rates
        columns |= {"truth": (columns["truth"] * exposure[worst]).round(9), "exposure": exposure[worst]}
    tallies = _tallies(context, judged, case, worst)
    columns |= {"loss": loss} | tallies | _sizes(context, judged, case, worst)

    # Labels give many rows one loss. Those that others miss too, and then the confident ones, lead.
    shares_missing = [
        tallies[f"missed_by_{kind}"] / np.maximum(tallies[kind], 1)
        for kind in ("models", "refits")
        if kind in tallies
    ]
    numbers = judged.rows.numbers[worst]
    order = np.lexsort(
        (numbers, -task.confidence_in_error(model)[worst], *(-x for x in shares_missing), -loss)
    )
    return _named(identities, numbers[order], {name: values[order] for name, values in columns.items()})


def _losses(context: Context, model: Predictions) -> Floats:
    """Returns each row's loss: the headline's own if that is a mean over the rows, and else the task's."""
    headline = context.metrics[0]
    if headline.row_loss and not headline.lack(model):
        losses = np.asarray(headline.row_loss(model), dtype=float)
        return np.where(np.isnan(losses), np.inf, losses)  # the model ruled that truth out
    return context.task.row_losses(model)


def _case_of_row(context: Context, judged: JudgedRows) -> Ints:
    """Returns each row's case, from 0. A count's copies are one case, and so are the repeats of the folds."""
    folds = context.cross_validation
    if not folds or folds.repeats <= 1:
        return pd.factorize(judged.rows.numbers)[0]
    follow_up = folds.rows.follow_up
    return (
        folds.case_of_row if follow_up is None else pd.factorize(folds.case_of_row[~follow_up.is_censored])[0]
    )


def _tallies(context: Context, judged: JudgedRows, case: Ints, worst: Ints) -> dict[str, Ints]:
    """Returns how many models, and how many refits, judged each case and missed it, where several did."""
    tallies: dict[str, Ints] = {}
    if judged.models.judging.max() > 1:
        tallies |= {"missed_by_models": judged.models.missing[worst], "models": judged.models.judging[worst]}
    folds = context.cross_validation
    if judged.refits:
        tallies |= {"missed_by_refits": judged.refits.missing[worst], "refits": judged.refits.judging[worst]}
    elif folds and folds.repeats > 1:  # each repeat of the user's own cross-validation is a refit
        missing = np.bincount(case, context.task.misses(judged.predictions))
        tallies |= {"missed_by_refits": missing.astype(np.intp), "refits": np.bincount(case)}
    return tallies


def _sizes(context: Context, judged: JudgedRows, case: Ints, worst: Ints) -> dict[str, Array]:
    """Returns each case's count and weight, if there are any. Neither makes a row more wrong."""
    rows, sampling, sizes = judged.rows, context.dataset.sampling, {}
    if sampling.count_name:
        sizes["count"] = np.bincount(case, rows.times).astype(np.intp)
    follow_up = judged.predictions.follow_up
    weight = rows.weight if follow_up is None else follow_up.weight
    if sampling.weight_name and weight is not None:
        included = [factor[worst] for factor in (rows.times, rows.exposure) if factor is not None]
        sizes["weight"] = weight[worst] / np.prod(included, axis=0)
    return sizes


def _named(identities: Identities, numbers: Ints, figures: dict[str, Array]) -> pd.DataFrame:
    """Returns the figures of the rows with these numbers, after the columns by which the user knows them."""
    positions = identities.positions(numbers)
    places = {}
    if identities.place:
        places["source"] = list(map(identities.place, positions.tolist()))
    columns: dict[str, Any] = {}
    for name, values in identities.ids.items():
        columns[free_name(name, {"row", *figures, *places, *columns})] = values.iloc[positions].array
    index = pd.Index(numbers - 1) if identities.index is None else identities.index.take(positions)
    return pd.DataFrame(columns | {"row": numbers} | figures | places, index=index)


def free_name(name: str, taken: set[str]) -> str:
    """Returns the name of a column of the user's, changed if one of the list's own columns has it."""
    return free_name(f"{name}_id", taken) if name in taken else name
