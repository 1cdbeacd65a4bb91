"""The design effect: how much clusters, time blocks and uneven weights widen an interval."""

import numpy as np

from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.stats.intervals.quantiles import critical, student
from reportgen.stats.resampling.bootstrap import Bootstrap, Draws
from reportgen.stats.resampling.custom import Custom
from reportgen.stats.resampling.influence import first_order
from reportgen.stats.resampling.statistic import kish

EVENTS_HALF_TRUSTED = 3.0
"""With so few events, the measured design effect and the guessed one count equally."""
CENTRING_BIAS = 0.5
"""Centring lowers neighbours' correlation by 1 / blocks. Giving it all back widens quiet series too much."""


def guessed_effect(bootstrap: Bootstrap, rows_per_unit: Array | float = np.inf) -> Floats:
    """Returns Kish's design effect 1 + (m − 1)ρ, for m rows a unit and ρ as the rows' losses show it.

    Give `rows_per_unit` where the metric counts only some of a unit's rows.
    """
    together = np.clip(rows_per_unit, 1, max(bootstrap.rows_per_unit, 1))
    return np.asarray(1 + bootstrap.design.correlation * (together - 1))


def design_effect(
    bootstrap: Bootstrap,
    tail: float,
    *,
    measured: Array | float,
    trust: Array | float,
    rows: Array | float,
    units: Array | float,
) -> Floats:
    """Returns the factor on the variance of `rows` independent rows, when they lie in `units` units.

    `measured` is that factor by the jackknife. Few events cannot show how far rows go together, so as `trust`
    falls from 1 to 0 a low measure moves to the guess. Few units widen it further, by Student's t.
    """
    guess = guessed_effect(bootstrap, rows / units)
    effect = np.maximum(measured, trust * measured + (1 - trust) * guess)
    if bootstrap.design.codes is None:
        return np.asarray(effect)
    all_units = bootstrap.effective_units
    # The geometric mean of the units that hold these rows and of all the units, less one.
    freedom = np.sqrt(np.minimum(units, all_units) * all_units) - 1
    return np.asarray(effect * (student(tail, freedom) / critical(tail)) ** 2)


def trust_in(events: Array | float, half_at: float | None = None) -> Floats:
    """Returns the weight, from 0 to 1, of a figure measured on so many events. It is ½ at `half_at`."""
    return np.asarray(events / (events + (half_at or EVENTS_HALF_TRUSTED)))


def between_units(draws: Draws, tail: float) -> float:
    """Returns the factor on the variance for what the resampled units still share with each other.

    Neighbouring blocks of time share a slow drift. In a panel, the units share the other grouping, whose
    variance is added less the part that both hold (Cameron, Gelbach and Miller 2011).
    """
    design = draws.bootstrap.design
    if design.codes is None or design.losses is None:
        return 1.0
    influence = (
        design.losses if isinstance(draws.sides[0].statistic, Custom) else first_order(draws.statistic)
    )
    if not (largest := np.abs(influence).max()) > 0:
        return 1.0
    influence = (influence - influence.mean()) / largest
    unit_variance = _variance(influence, design.codes)
    if unit_variance <= 1e-12:
        return 1.0

    def drift(blocks: Ints) -> float:
        return _drift(influence, blocks) if draws.bootstrap.plan.method == "auto" else 0.0

    units_are_blocks = design.unit == "time blocks"
    added = unit_variance * drift(design.codes) if units_are_blocks else 0.0
    if (crossing := design.crossing) is not None:
        # A cell holds the rows that share both a unit and a group of the other kind.
        cells = np.unique(design.codes * (crossing.max() + 1) + crossing, return_inverse=True)[1]
        other_variance = _variance(influence, crossing) * (1 if units_are_blocks else 1 + drift(crossing))
        for_few_groups = student(tail, kish(np.bincount(crossing)) - 1) / student(tail, design.units - 1)
        added += max(other_variance - _variance(influence, cells), 0) * float(for_few_groups) ** 2
    return 1 + added / unit_variance


def _variance(influence: Floats, codes: Ints) -> float:
    """Returns the variance of the total of the centred influence values, if these units are independent."""
    sums = np.bincount(codes, influence)
    return float(sums @ sums) * len(sums) / max(len(sums) - 1, 1)


def _drift(influence: Floats, blocks: Ints) -> float:
    """Returns the share of variance that neighbouring blocks add: twice the correlation of their sums."""
    sums = np.bincount(blocks, influence)
    if len(sums) < 3 or not sums.any():
        return 0.0
    autocorrelation = sums[1:] @ sums[:-1] / (sums @ sums)
    return 2 * float(np.clip(autocorrelation + CENTRING_BIAS / len(sums), 0, 1))
