"""Predictions from cross-validation: scores by fold, and what repeats show of a model's variance."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from reportgen.analysis.refits.bias_variance import decomposition_of, instability
from reportgen.analysis.refits.moments import Moments, losses_for
from reportgen.analysis.refits.savings import saving_by_averaging
from reportgen.analysis.scoring import rows_of_each, score_of
from reportgen.errors import InputError, flag
from reportgen.inputs.dataset import Dataset, Rows, take_rows
from reportgen.metrics.definition import Definition
from reportgen.result.base import Interval
from reportgen.result.folds import Folds, FoldScores
from reportgen.result.stability import RecipeStudy, Stability
from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.retraining import corrected_t, with_margins_of
from reportgen.stats.intervals.rounding import shown_without_resamples
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.design import make_design
from reportgen.stats.resampling.plan import Plan
from reportgen.wording import _

MOST_FOLDS_SCORED = 500
"""Beyond this, as with leave-one-out, a fold's score says nothing."""
_MOST_DECOMPOSED = 6


class CrossValidation:
    def __init__(self, dataset: Dataset, rows: Rows) -> None:
        assert rows.fold is not None
        self.dataset, self.rows, self.labels = dataset, rows, rows.fold.labels
        are_few = len(self.labels) <= MOST_FOLDS_SCORED
        self.members = rows_of_each(rows.fold.codes, len(self.labels)) if are_few else []
        found = rows.cluster if dataset.cluster_choice == "repeats" else None
        known = found if rows.case is None else rows.case
        self.case = np.arange(len(rows)) if known is None else pd.factorize(known)[0]
        if rows.case is None and pd.MultiIndex.from_arrays([self.case, rows.fold.codes]).has_duplicates:
            self.case = np.arange(
                len(rows)
            )  # several rows of one person in a fold are no repeats of the folds
        self.cases = int(self.case.max()) + 1
        if len(dataset.fold_names) > 1 and self.cases == len(rows) and rows.case is None:
            raise InputError(
                "With repeated cross-validation each case is there several times. Name the column that "
                f"identifies it with {flag('id')}."
            )
        self.by_fold = cache(self._by_fold)

    def _by_fold(self, model: str, metric: Definition) -> Floats:
        predictions, weight = self.rows.predictions[model], self.rows.weight
        return np.array(
            [score_of(metric, predictions.take(rows), take_rows(weight, rows)) for rows in self.members]
        )

    def _shown_by_fold(self, model: str, metric: Definition) -> list[float | None]:
        statistic = metric.formula(self.rows.predictions[model], self.rows.weight)
        return [shown_without_resamples(score, statistic) for score in self.by_fold(model, metric).tolist()]

    def with_training(
        self, of_rows: Interval, model: str, against: str, metric: Definition, tail: float
    ) -> Interval:
        """Folds share training rows, so no margin is shorter than that of the corrected t over them."""
        scored = len(self.rows) / len(self.labels)
        differences = self.by_fold(model, metric) - self.by_fold(against, metric)
        by_folds = corrected_t(differences, scored / max(self.cases - scored, 1), tail, fewest=2)
        return with_margins_of(of_rows, by_folds)

    def fields(self, metrics: list[Definition], plan: Plan) -> dict[str, Any]:
        """Of the Result. Every metric of the reviewed model, and the first of the others."""
        reviewed, models = self.dataset.reviewed, self.rows.predictions
        scores = [
            FoldScores(
                model=name,
                metric=metric.name,
                values=self._shown_by_fold(name, metric),
            )
            for name, model in models.items()
            for metric in (metrics if name == reviewed else metrics[:1])
            if self.members and not metric.lack(model)
        ]
        repeats = len(self.rows) / self.cases
        labels = list(self.labels) if self.members else []
        folds = Folds(columns=list(self.dataset.fold_names), labels=labels, repeats=repeats, scores=scores)
        names = [
            name
            for name in dict.fromkeys([reviewed, *models])
            if models[name].pred is not None and not models[name].parts
        ]
        is_repeated = repeats >= 1.5 and names and self._has_one_truth_a_case()
        return {"folds": folds} | (self._stability(names[:_MOST_DECOMPOSED], plan) if is_repeated else {})

    def _has_one_truth_a_case(self) -> bool:
        first = np.unique(self.case, return_index=True)[1]
        return bool((self.rows.truth[first][self.case] == self.rows.truth).all())

    def _stability(self, names: list[str], plan: Plan) -> dict[str, Any]:
        rows, turn = self.rows, np.asarray(pd.Series(self.case).groupby(self.case).cumcount(), dtype=np.intp)
        turns = rows_of_each(turn, int(turn.max()) + 1)
        first = turns[0][np.argsort(self.case[turns[0]])]
        weight, share = take_rows(rows.weight, first), 1 - len(rows) / len(self.labels) / self.cases
        bootstrap = Bootstrap(
            make_design(self.cases, cluster=take_rows(rows.cluster, first), weight=weight), plan
        )
        decompositions, studies = [], []
        for name in names:
            moments = Moments(rows.truth[first], rows.predictions[name], weight=weight)
            for members in turns:
                moments.add(self.case[members], rows.predictions[name].take(members))
            decompositions += [
                decomposition_of(name, moments, loss, "repeated folds") for loss in losses_for(moments.like)
            ]
            studies.append(
                RecipeStudy(
                    model=name,
                    requested=len(self.labels),
                    made=len(self.labels),
                    scheme=_("These are the fits of your own cross-validation."),
                    in_bag_share=share,
                    in_bag_theory=share,
                    instability=instability(moments),
                    copies_rows=False,
                    from_folds=True,
                    bagging=saving_by_averaging(moments, bootstrap),
                )
            )
        return {"decompositions": decompositions, "stability": Stability(recipes=studies)}
