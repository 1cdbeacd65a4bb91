"""Do the rows' errors go together, so that there is less information than rows?"""

import numpy as np

from reportgen.analysis.scoring import MainMetric
from reportgen.stats.arrays import Array, Floats
from reportgen.stats.resampling.bootstrap import Bootstrap


def centred(values: Array, weight: Floats | None) -> Floats:
    """Each row's pull on the weighted mean of `values`, scaled so that powers of it stay finite."""
    pull = values - np.average(values, weights=weight)
    if np.abs(pull).max() <= 1e-12 * np.abs(values).max():
        return np.zeros(len(values))
    pull = pull if weight is None else pull * weight
    return np.asarray(pull / np.abs(pull).max())


def row_values(main: MainMetric) -> Floats | None:
    """One number a row whose weighted mean moves as the metric does."""
    if main.changes is None:
        return None
    return np.nan_to_num(-main.changes, posinf=0, neginf=0) / main.draws.statistic.row_weights


def effective_rows(bootstrap: Bootstrap, main: MainMetric | None) -> float:
    """Independent, equally weighted rows that would give the metric the same variance; at most the rows."""
    design = bootstrap.design
    if design.is_plain or design.is_counted:
        return bootstrap.effective_units
    values = None if main is None else row_values(main)
    pull = None if values is None else centred(values, design.weight)
    if pull is None or not pull.any() or design.units < 2:
        return bootstrap.effective_units
    by_unit = np.bincount(bootstrap.unit_of_row, pull)
    actual = by_unit @ by_unit * design.units / (design.units - 1)
    independent = pull @ (pull if design.weight is None else pull / design.weight)
    return min(float(design.rows * independent / (actual or independent)), design.count())
