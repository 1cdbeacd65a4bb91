"""Rows that have a prediction and no outcome yet: do they differ from the rows that have one?"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from reportgen.analysis.drift.psi import drift_of, of_the_model
from reportgen.analysis.shared.distributions import Values, distribution_of
from reportgen.analysis.shared.outputs import Outputs
from reportgen.result.data import ModelInfo
from reportgen.result.drift import PENDING_WORTH_NOTING, Drift, Pending
from reportgen.stats.arrays import Ints
from reportgen.stats.resampling.bootstrap import Bootstrap

_FEWEST_ROWS_TO_CONTRAST = 20


def pending_of(outputs: Outputs, models: Sequence[ModelInfo], *, by_weight: bool) -> Pending | None:
    """Returns how many rows await an outcome, and if they are many, how they differ. None if no row does."""
    rows, design = outputs.rows, outputs.bootstrap.design
    if rows.is_labelled is None:
        return None
    labelled, waiting = np.flatnonzero(rows.is_labelled), np.flatnonzero(~rows.is_labelled)
    share = design.count(waiting) / rows.cases
    if by_weight:
        share = float(np.average(~rows.is_labelled, weights=design.weight))
    smaller_side = min(design.count(labelled), design.count(waiting))
    are_many = share >= PENDING_WORTH_NOTING and smaller_side >= _FEWEST_ROWS_TO_CONTRAST
    contrasts = _contrasts(outputs, models, labelled, waiting) if are_many else []
    return Pending(rows=design.count(waiting), share=share, contrasts=contrasts)


def _contrasts(outputs: Outputs, models: Sequence[ModelInfo], labelled: Ints, waiting: Ints) -> list[Drift]:
    """Returns the drift from the labelled rows to the others: of the output, --watch and --by."""
    columns: dict[str, Values] = dict(outputs.rows.watched)
    for name, slicing in outputs.rows.by.items():
        columns.setdefault(
            name, pd.Series(pd.Categorical.from_codes(slicing.codes, pd.Index(slicing.labels)))
        )
    design, plan = outputs.bootstrap.design, outputs.bootstrap.plan
    of_labelled, of_waiting = Bootstrap(design.take(labelled), plan), Bootstrap(design.take(waiting), plan)

    def contrast(name: str, values: Values) -> Drift:
        before = distribution_of(name, values.iloc[labelled], of_labelled)
        return drift_of(before, name, values.iloc[waiting], of_waiting, len(columns) + 1)

    of_runs = [contrast(name, values) for name, values in outputs.series(models).items()]
    return [of_the_model(outputs.name, of_runs), *(contrast(*column) for column in columns.items())]
