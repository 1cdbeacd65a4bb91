"""Item scores as predictions, from the columns that `shapes/samples.py` has prepared."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen.inputs.column import Column
from reportgen.inputs.columns.given import Outputs
from reportgen.inputs.columns.score_types import quantities
from reportgen.inputs.columns.task import Hints
from reportgen.inputs.columns.truths import Truths
from reportgen.metrics.marks import Marks, joined_marks
from reportgen.metrics.predictions import Predictions
from reportgen.stats.arrays import Floats
from reportgen.tasks import ITEM_SCORES


def read_marks(truths: Truths, models: Sequence[Outputs], hints: Hints) -> dict[str, Predictions]:
    """Returns each system's marks. `hints.form` lists their kinds, in the order of the systems' columns."""
    no_truth = np.zeros(len(truths.known), dtype=np.intp)
    columns = [iter(model.scores) for model in models]
    by_system: list[list[Predictions]] = [[] for _model in models]
    for kind in hints.form:
        means, samples, squares = _next_summaries(columns)
        form = _on_the_scale_of(kind, means, squares)
        form = replace(form, fewest_samples=int(samples.min()), most_samples=int(samples.max()))
        parts = {"samples": samples, "squares": squares}
        if kind.is_checked:  # the score is then on the scale of people's marks
            people, checks, their_squares = _next_summaries(columns)
            form = _on_the_scale_of(form, people[checks > 0], their_squares[checks > 0])
            parts["checked"] = np.where(checks > 0, people, np.nan)
        for place, kinds in enumerate(by_system):
            own = {name: values[place] for name, values in parts.items()}
            kinds.append(Predictions(ITEM_SCORES.name, no_truth, means[place], parts=own, form=form))
    return {model.name: joined_marks(kinds) for model, kinds in zip(models, by_system, strict=True)}


def _next_summaries(columns: Sequence[Iterator[Column]]) -> Floats:
    """Returns the mean, number and mean square of the next kind's samples, each as (systems, items)."""
    summaries = [(quantities(next(own)), next(own).numbers(), next(own).numbers()) for own in columns]
    return np.array(summaries).transpose(1, 0, 2)


def _on_the_scale_of(kind: Marks, means: Floats, squares: Floats) -> Marks:
    """Returns the kind of marks, with the scale that these show."""
    # A mark from 0 to 1 is no less than its square, and equals it only at 0 and at 1.
    is_from_0_to_1 = bool(((means >= 0) & (means <= 1) & (squares <= means + 1e-12)).all())
    is_binary = is_from_0_to_1 and np.allclose(means, squares, rtol=0, atol=1e-12)
    return replace(kind, is_from_0_to_1=is_from_0_to_1, is_right_or_wrong=is_binary and not kind.is_contest)
