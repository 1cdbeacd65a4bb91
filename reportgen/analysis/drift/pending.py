"""Rows that have a prediction and no outcome yet: do they differ from the rows that have one?"""

import numpy as np
import pandas as pd

from reportgen.analysis.drift.psi import drift_of
from reportgen.analysis.shared.distributions import Values, distribution_of
from reportgen.analysis.shared.outputs import Outputs
from reportgen.result.drift import PENDING_WORTH_NOTING, Drift, Pending
from reportgen.stats.arrays import Ints
from reportgen.stats.resampling.bootstrap import Bootstrap

_FEWEST_ROWS_TO_CONTRAST = 20


def pending_of(outputs: Outputs) -> Pending | None:
    """Returns how many rows await an outcome, and if they are many, how they differ. None if no row does."""
    rows, design = outputs.rows, outputs.bootstrap.design
    if rows.is_labelled is None:
        return None
    labelled, waiting = np.flatnonzero(rows.is_labelled), np.flatnonzero(~rows.is_labelled)
    share = design.count(waiting) / rows.cases
    smaller_side = min(design.count(labelled), design.count(waiting))
    are_many = share >= PENDING_WORTH_NOTING and smaller_side >= _FEWEST_ROWS_TO_CONTRAST
    contrasts = _contrasts(outputs, labelled, waiting) if are_many else []
    return Pending(rows=design.count(waiting), share=share, contrasts=contrasts)


def _contrasts(outputs: Outputs, labelled: Ints, waiting: Ints) -> list[Drift]:
    """Returns the drift from the labelled rows to the others: of the output, --watch and --by."""
    columns: dict[str, Values] = {outputs.name: outputs.series, **outputs.rows.watched}
    for name, slicing in outputs.rows.by.items():
        columns.setdefault(
            name, pd.Series(pd.Categorical.from_codes(slicing.codes, pd.Index(slicing.labels)))
        )
    design, plan = outputs.bootstrap.design, outputs.bootstrap.plan
    of_labelled, of_waiting = Bootstrap(design.take(labelled), plan), Bootstrap(design.take(waiting), plan)
    contrasts = []
    for name, values in columns.items():
        before = distribution_of(name, values.iloc[labelled], of_labelled)
        drift = drift_of(before, name, values.iloc[waiting], of_waiting, len(columns))
        contrasts.append(drift.model_copy(update={"is_output": name == outputs.name}))
    return contrasts
