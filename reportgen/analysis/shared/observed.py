"""What happened in some rows, against what the model predicted for them."""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.shared.scoring import ScoredModel, bootstrap_within, rows_of_each
from reportgen.inputs.dataset import Rows
from reportgen.metrics.errors import MAE
from reportgen.metrics.predictions import Predictions
from reportgen.result.scores import Tallied
from reportgen.stats.arrays import Ints
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.tasks import BINARY, task_of

_STANDS_OUT = 2.5


def tallied(predictions: Predictions, bootstrap: Bootstrap, family: int = 1) -> Tallied | None:
    """None for a model whose outputs cannot be added up, such as labels."""
    task, design = task_of(predictions), bootstrap.design
    if (metric := task.bias_metric) is None or metric.lack(predictions):
        return None
    stated, card = task.stated(predictions), ScoredModel(predictions, bootstrap, [metric])
    assert stated is not None
    times = np.ones(len(predictions)) if design.times is None else design.times
    return Tallied(
        **dict(card.interval(metric)),
        n=design.count(),
        observed=np.average(predictions.truth, weights=design.weight),
        predicted=np.average(stated, weights=design.weight),
        events=round(float(times @ predictions.truth)) if task.has_classes else None,
        expected_events=float(times @ stated) if task.has_classes else None,
        typical_error=None if task.has_classes else MAE.value(predictions, design.weight),
        adjusted=card.interval(metric, family).ends,
        family=family,
    )


def tallied_by(cell: Ints, rows: Rows, predictions: Predictions, whole: Bootstrap) -> list[Tallied]:
    """In each group of rows, with codes from 0."""
    groups = rows_of_each(cell, int(cell.max()) + 1)
    found = (
        tallied(predictions.take(members), bootstrap_within(rows, members, predictions, whole), len(groups))
        for members in groups
    )
    return list(filter(None, found))


def worst_class(
    predictions: Predictions, bootstrap: Bootstrap, classes: Sequence[str], family: int = 1
) -> Tallied | None:
    """Among several classes' probabilities, the one that is most clearly off; if none is, the least known."""
    score, weight = predictions.score, bootstrap.design.weight
    if score is None or score.ndim == 1 or not predictions.is_probability:
        return None
    rows = bootstrap.effective_rows
    stated = np.average(score, axis=0, weights=weight)
    seen = np.bincount(predictions.truth, weight, len(stated)) / bootstrap.design.rows
    z = np.abs(np.sqrt(seen) - np.sqrt(stated)) * 2 * np.sqrt(rows)
    code = int(z.argmax() if z.max() >= _STANDS_OUT else np.where(seen > 0, stated, np.inf).argmin())
    one = Predictions(
        BINARY.name, 1 * (predictions.truth == code), score=score[:, code], n_classes=2, is_probability=True
    )
    found = tallied(one, bootstrap, family * len(stated))
    return found and found.model_copy(update={"label": classes[code]})
