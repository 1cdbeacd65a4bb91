"""Do the columns of scores belong to other classes than those they were matched to?"""

import numpy as np

from reportgen.metrics.predictions import Predictions
from reportgen.result.base import SMALLEST_GROUP
from reportgen.stats.resampling.design import Design

CLEAR_LEAD = 3.5
"""In standard errors. Every column of a cycle must reach it, so chance alone almost never makes one."""
LEAST_RATIO = 1.25
"""Of the mean probabilities. Cross-validation alone can leave a guess some 5% lower in its own class."""


def misplaced_columns(model: Predictions, design: Design) -> dict[int, int]:
    """Returns, for each column that is out of order, the class that it really scores.

    A column's scores should be highest, on average, in the rows of its own class. One column that peaks in
    another class may just be weak. Columns that peak in each other's classes, in a cycle, were swapped.
    """
    if model.score is None or model.score.ndim < 2:
        return {}
    weight = np.ones(len(model)) if design.weight is None else design.weight
    mass = np.bincount(model.truth, weight, model.n_classes)
    rows = design.counts(model.truth, model.n_classes)
    # Kish's effective size, so that a few heavy rows do not pass for many.
    squares = weight**2 if design.times is None else weight**2 / design.times
    effective_rows = mass**2 / np.bincount(model.truth, squares, model.n_classes).clip(1e-300)
    is_judged = rows >= SMALLEST_GROUP

    peaks = {}
    for own_class in np.flatnonzero(is_judged).tolist():
        column = model.score[:, own_class]
        means = np.bincount(model.truth, weight * column, model.n_classes) / mass.clip(1e-300)
        peak = int(np.where(is_judged, means, -np.inf).argmax())
        if peak == own_class:
            continue
        if model.is_probability and means[peak] < LEAST_RATIO * means[own_class]:
            continue
        spread = np.sqrt(np.average((column - means[model.truth]) ** 2, weights=weight))
        scale = np.sqrt(1 / effective_rows[peak] + 1 / effective_rows[own_class])
        if means[peak] - means[own_class] > CLEAR_LEAD * spread * scale:
            peaks[own_class] = peak
    return _cycles_in(peaks)


def _cycles_in(links: dict[int, int]) -> dict[int, int]:
    """Returns the links that lie on a cycle, by dropping loose ends until there are none."""
    while True:
        targets = set(links.values())
        kept = {start: end for start, end in links.items() if end in links and start in targets}
        if len(kept) == len(links):
            return kept
        links = kept
