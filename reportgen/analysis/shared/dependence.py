"""Do the rows' errors go together, so that there is less information than rows?"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from reportgen.analysis.shared.scoring import MainMetric
from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.stats.resampling.bootstrap import Bootstrap


def centred(values: Array, weight: Floats | None) -> Floats:
    """Returns each row's influence on the weighted mean of `values`, scaled to at most 1 in size."""
    influence = values - np.average(values, weights=weight)
    if np.abs(influence).max() <= 1e-12 * np.abs(values).max():  # constant, but for rounding error
        return np.zeros(len(values))
    influence = influence if weight is None else influence * weight
    return np.asarray(influence / np.abs(influence).max())


class DesignEffect(NamedTuple):
    """Kish's design effect of some groups, with its test against independent rows."""

    effect: float
    """How many times larger the variance of a mean is when groups are resampled, and not rows."""
    p_value: float
    """The chance of so large an effect among independent rows."""
    freedom: float
    """The degrees of freedom of the chi-square."""


def design_effect(influence: Floats, group: Ints, times: Floats | None = None) -> DesignEffect:
    """Returns the design effect of the groups on a centred series, and its test.

    The effect is 1 plus the products of pairs within groups. Under independence these are uncorrelated,
    which gives its variance, and it is taken to follow the scaled chi-square with that variance.
    A row that stands for `times` independent ones holds the sum of their influences.
    """
    squares = influence * influence if times is None else influence * influence / times
    total, within = squares.sum(), np.bincount(group, squares)
    # Over all pairs of different rows in one group, the sum of the products of their squared influences.
    pairs = within @ within - squares @ (squares if times is None else squares / times)
    if pairs <= 1e-12 * total**2:  # no pairs, but for rounding error
        return DesignEffect(1.0, 1.0, 0.0)
    sums = np.bincount(group, influence)
    effect, freedom = sums @ sums / total, total**2 / pairs
    return DesignEffect(float(effect), float(chdtrc(freedom, freedom * effect)), float(freedom))


def row_values(main: MainMetric) -> Floats | None:
    """Returns one number a row whose weighted mean moves as the metric does, or None if unknown."""
    if main.changes is None:
        return None
    weight = main.draws.statistic.row_weights  # a censored row has none, and moves nothing
    return np.nan_to_num(-main.changes, posinf=0, neginf=0) / np.where(weight > 0, weight, 1)


def effective_rows(bootstrap: Bootstrap, main: MainMetric | None) -> float:
    """Returns how many independent, equally weighted rows would give the metric the same variance.

    That is the rows over the design effect: the variance from the resampled units' summed influences, divided
    by the variance that independent rows would give.
    """
    design = bootstrap.design
    if design.is_plain or design.is_counted:
        return bootstrap.effective_units
    values = None if main is None else row_values(main)
    influence = None if values is None else centred(values, design.weight)
    if influence is None or not influence.any() or design.units < 2:
        return bootstrap.effective_units
    by_unit = np.bincount(bootstrap.unit_of_row, influence)
    unit_variance = by_unit @ by_unit * design.units / (design.units - 1)
    weight = 1 if design.weight is None else np.where(design.weight > 0, design.weight, 1)
    row_variance = influence @ (influence / weight)
    return min(float(design.rows * row_variance / (unit_variance or row_variance)), design.count())
