"""A mark for each item and system, as language-model harnesses write them. There is no truth."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from reportgen.errors import InputError, flag
from reportgen.metrics.definition import Definition
from reportgen.metrics.marks import MEAN_SCORE, as_answers, mean_score_of, pass_at
from reportgen.metrics.predictions import Predictions
from reportgen.result.data import DataSummary
from reportgen.stats.arrays import Array, Bools, Floats
from reportgen.tasks.base import Task
from reportgen.wording import N_, _, quoted

_TRIES = (5, 10, 100)
"""The values of k for which pass@k is reported by default."""


class ItemScores(Task):
    name = "item_scores"
    has_truth = False
    is_of_one_value = False
    supporting_metrics = tuple(pass_at(tries).name for tries in _TRIES)
    kind = N_("item scores")
    output = N_("Mark"), N_("Marks")
    member_error = N_("Average system's share of failures")
    vote_error = N_("Items that most of them fail")

    def headline(self, *, has_scores: bool) -> Definition:
        return MEAN_SCORE

    def default_metrics(self) -> list[Definition]:
        return [MEAN_SCORE, *map(pass_at, _TRIES)]

    def version_of(self, metric: Definition, model: Predictions) -> Definition:
        if metric is not MEAN_SCORE:
            return metric
        own = self.own_metrics(model)
        if all(each.is_measure for each in own):
            names = ", ".join(each.name for each in own)
            raise InputError(f"{metric.name} needs {flag('item_score')}. The measures are {names}.")
        return next(each for each in own if not each.is_measure)

    def own_metrics(self, model: Predictions) -> list[Definition]:
        return [mean_score_of(kind) for kind in (model.form, *model.form.others)]

    def subject(self, data: DataSummary, model: str | None) -> str:
        if model is None:
            return _("The system has a mark for each {case}.")
        return _(
            "Every system has a mark for each {case}. The one under review is {model}.",
            model=quoted(model),
        )

    def errors(self, model: Predictions) -> list[Floats]:
        assert model.pred is not None
        return [model.pred]

    def truth_series(self, truth: Array) -> Array:
        return truth

    def stated(self, model: Predictions) -> Floats | None:
        return model.pred

    def row_losses(self, model: Predictions) -> Floats:
        """Returns a cost as it is; and how far a mark is below 1, or on another scale below the best mark."""
        marks = _as_people_would_mark(model) if model.form.is_checked else np.asarray(model.pred, dtype=float)
        if model.form.is_lower_better:
            return marks
        return np.asarray((1 if model.form.is_from_0_to_1 else marks.max()) - marks)

    def misses(self, model: Predictions) -> Bools:
        return self.row_losses(model) > 0.5 if model.form.is_right_or_wrong else super().misses(model)

    def confidence_in_error(self, model: Predictions) -> Floats:
        marks = np.asarray(model.pred, dtype=float)
        return marks if model.form.is_lower_better else -marks

    def beside_truth(self, model: Predictions, classes: Sequence[Any]) -> dict[str, Array]:
        """Returns each item's mean mark, any mark by people, and its samples if some item has several."""
        checked = {"checked": model.parts["checked"]} if model.form.is_checked else {}
        samples = {"samples": model.parts["samples"].astype(np.intp)} if model.form.most_samples > 1 else {}
        return {"mark": np.asarray(model.pred)} | checked | samples

    def to_compare(self, model: Predictions) -> Predictions | None:
        """Returns whether each item is solved, which takes at least half of its samples being right."""
        if not model.form.is_right_or_wrong or model.form.is_checked:
            return None
        # Where lower is better a mark of 1 is a failure, and this gives 1 − the mark.
        share_right = np.abs(np.asarray(model.pred) - model.form.is_lower_better)
        return as_answers(share_right >= 0.5)


def _as_people_would_mark(model: Predictions) -> Floats:
    """Returns people's marks, and for the other items what the checked ones lead one to expect of them.

    That is a line through the judge's marks, which may be on another scale. It never reverses their order.
    """
    judge, people = np.asarray(model.pred, dtype=float), model.parts["checked"]
    is_checked = ~np.isnan(people)
    if not is_checked.any():
        return judge
    centred, known = judge - judge[is_checked].mean(), people[is_checked]
    spread = centred[is_checked] @ centred[is_checked]
    slope = max(centred[is_checked] @ known / spread, 0) if np.ptp(judge[is_checked]) else 0
    return np.where(is_checked, people, (known.mean() + slope * centred).clip(known.min(), known.max()))
