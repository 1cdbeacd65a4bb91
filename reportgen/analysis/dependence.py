"""Do the rows' errors go together, so that there is less information than rows?"""

import numpy as np
from scipy.special import chdtrc

from reportgen.analysis.scoring import Focus
from reportgen.result.data import RepeatedId
from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.stats.bootstrap import Bootstrap
from reportgen.stats.losses import residuals, row_losses
from reportgen.stats.predictions import Predictions


def centred(values: Array, weight: Floats | None) -> Floats:
    """Each row's pull on the weighted mean of `values`, scaled so that powers of it stay finite."""
    pull = values - np.average(values, weights=weight)
    if np.abs(pull).max() <= 1e-12 * np.abs(values).max():
        return np.zeros(len(values))
    pull = pull if weight is None else pull * weight
    return np.asarray(pull / np.abs(pull).max())


def row_values(focus: Focus) -> Floats | None:
    """One number a row whose weighted mean moves as the metric does."""
    if focus.changes is None:
        return None
    return np.nan_to_num(-focus.changes, posinf=0, neginf=0) / focus.draws.statistic.row_weights


def effective_rows(bootstrap: Bootstrap, focus: Focus | None) -> float:
    """Independent, equally weighted rows that would give the metric the same variance; at most the rows."""
    design = bootstrap.design
    if design.is_plain:
        return design.rows
    values = None if focus is None else row_values(focus)
    pull = None if values is None else centred(values, design.weight)
    if pull is None or not pull.any() or design.units < 2:
        return bootstrap.effective_units
    by_unit = np.bincount(bootstrap.unit_of_row, pull)
    actual = by_unit @ by_unit * design.units / (design.units - 1)
    independent = pull @ (pull if design.weight is None else pull / design.weight)
    return float(design.rows * independent / max(actual, independent))


def repeated_ids(
    predictions: Predictions, id_like: dict[str, Ints], weight: Floats | None
) -> list[RepeatedId]:
    """For each column, whether the errors go with it: their size, or for regression also their sign."""
    if not id_like:
        return []
    series = [row_losses(predictions)] + (
        [residuals(predictions)] if predictions.task == "regression" else []
    )
    pulls = [centred(values, weight) for values in series]
    found = []
    for column, codes in id_like.items():
        group = np.unique(codes, return_inverse=True)[1]
        p_value, effect = min(_design_effect(pull, group) for pull in pulls)
        found.append(
            RepeatedId(
                column=column,
                groups=group.max() + 1,
                design_effect=effect,
                p_value=min(1.0, p_value * len(pulls)),
            )
        )
    return found


def _design_effect(pull: Floats, group: Ints) -> tuple[float, float]:
    """The chance of so large a design effect among independent rows, and the effect.

    The effect is 1 plus the products of pairs within groups. Under independence these are uncorrelated,
    which gives its variance, and it is taken to follow the scaled chi-square with that variance.
    """
    squares = pull * pull
    total, within = squares.sum(), np.bincount(group, squares)
    pairs = within @ within - squares @ squares
    if pairs <= 1e-12 * total**2:
        return 1.0, 1.0
    sums = np.bincount(group, pull)
    effect, freedom = sums @ sums / total, total**2 / pairs
    return float(chdtrc(freedom, freedom * effect)), float(effect)
