"""What a run keeps for later ones, and whether its labelled rows stand for the others."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.analysis.monitoring.distributions import Values, distribution_of
from reportgen.analysis.monitoring.drift import drift_of
from reportgen.analysis.monitoring.relation import relation_of
from reportgen.analysis.scoring import ScoredModel, bootstrap_for
from reportgen.inputs.columns.watch import not_watched
from reportgen.inputs.dataset import Dataset, Rows
from reportgen.inputs.fingerprint import canonical
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.changes import Profile, Sketch
from reportgen.result.drift import PENDING_WORTH_NOTING, Pending
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.plan import Plan
from reportgen.tasks import task_of
from reportgen.wording import _

_MOST_RESAMPLES, _FEWEST_RESAMPLES = 150, 8
_STEPS_IN_A_DEVIATION = 100
_FEWEST_PENDING = 20


@dataclass(frozen=True, eq=False)
class Today:
    """The reviewed model's predictions, whether or not their truth is known."""

    name: str
    rows: Rows
    classes: tuple[str, ...]
    plan: Plan

    @property
    def model(self) -> Predictions:
        return self.rows.predictions[self.name]

    @property
    def bootstrap(self) -> Bootstrap:
        return bootstrap_for(self.rows, self.plan)

    @property
    def output(self) -> Values:
        stated = task_of(self.model).stated(self.model)
        if stated is not None:
            return pd.Series(stated)
        return pd.Series(pd.Categorical.from_codes(np.asarray(self.model.pred), pd.Index(self.classes)))


def today_of(dataset: Dataset, scored: Rows, plan: Plan) -> Today:
    rows = dataset.everyone or scored
    if dataset.cluster_choice == "repeats" and (name := dataset.cluster_name or "") in rows.watched:
        # The column turned out to mark the repeats of a case, so its values are ids.
        rows = replace(
            rows,
            watched={other: values for other, values in rows.watched.items() if other != name},
            unwatched=rows.unwatched | {name: not_watched(name, _("it is an id"))},
        )
    return Today(dataset.reviewed, rows, dataset.target.classes, plan)


def profile_of(today: Today, card: ScoredModel | None, scored: Rows) -> Profile:
    """`card` is of the `scored` rows, which have a truth."""
    return Profile(
        output=distribution_of(today.name, today.output, today.bootstrap),
        watched=[
            distribution_of(name, values, today.bootstrap) for name, values in today.rows.watched.items()
        ],
        relation=relation_of(card.predictions, card.bootstrap) if card else None,
        sketch=_sketch(card, scored) if card else None,
        signature=_signature(scored) if card else [],
    )


def _signature(rows: Rows) -> list[int]:
    """Of the rows with a rarer outcome, since the same customers in another month mostly share the others."""
    if rows.case is None:
        return []
    codes = pd.factorize(rows.truth)[0]
    telling = (codes != np.bincount(codes).argmax()) | (codes.max() == 0)
    if telling.sum() < _FEWEST_PENDING:
        return []
    keys = pd.util.hash_array(
        rows.case[telling].astype(np.uint64) + np.asarray(canonical(rows.truth[telling]))
    )
    return list(
        (2 * np.unpackbits(keys.view(np.uint8)).reshape(-1, 64).sum(axis=0, dtype=int) - len(keys)).tolist()
    )


def _sketch(card: ScoredModel, rows: Rows) -> Sketch | None:
    """One resample for ten rows at most, so that no row can be solved for."""
    plan = card.bootstrap.plan
    count = min(len(rows) // SMALLEST_GROUP, _MOST_RESAMPLES, plan.resamples)
    if count < _FEWEST_RESAMPLES:
        return None
    if rows.case is not None and (np.diff(rows.case) < 0).any():
        rows = rows.take(order := np.argsort(rows.case, kind="stable"))
        design = card.bootstrap.design.take(order)
        if design.unit == "clusters" and design.codes is not None:
            design = replace(design, codes=pd.factorize(design.codes)[0])
        card = ScoredModel(
            card.predictions.take(order), Bootstrap(design, replace(plan, resamples=count)), card.metrics
        )
    if rows.case is None and _is_sorted_by_output(card.predictions):
        return None
    design, digest = card.bootstrap.design, hashlib.sha256(repr((plan.seed, plan.method)).encode())
    for values in (rows.truth, design.weight, design.codes):
        digest.update(b"-" if values is None else canonical(values))
    steps, resamples = {}, {}
    for metric, draws in card.draws.items():
        moves = draws.replicates[:count] - draws.value
        if np.isfinite(moves).all() and (step := moves.std() / _STEPS_IN_A_DEVIATION) > 0:
            steps[metric.name], resamples[metric.name] = step, (moves / step).round().astype(int).tolist()
    return Sketch(cases=digest.hexdigest()[:32], steps=steps, resamples=resamples)


def _is_sorted_by_output(model: Predictions) -> bool:
    """Then a row's place tells its rank and not its case, and two such files would look paired."""
    stated = task_of(model).stated(model)
    output = np.asarray(model.pred if stated is None else stated, dtype=float)
    steps = np.diff(output)[np.diff(model.truth) == 0]
    return bool(len(steps) > len(model) / 2 and min((steps > 0).sum(), (steps < 0).sum()) <= model.n_classes)


def pending_of(today: Today) -> Pending | None:
    rows = today.rows
    if rows.is_labelled is None:
        return None
    sides = [np.flatnonzero(rows.is_labelled == side) for side in (True, False)]
    waiting = today.bootstrap.design.count(sides[1])
    pending = Pending(rows=waiting, share=waiting / rows.cases)
    fewest = min(today.bootstrap.design.count(side) for side in sides)
    if pending.share < PENDING_WORTH_NOTING or fewest < _FEWEST_PENDING:
        return pending
    columns: dict[str, Any] = {today.name: today.output, **rows.watched}
    for name, slicing in rows.by.items():
        columns.setdefault(
            name, pd.Series(pd.Categorical.from_codes(slicing.codes, pd.Index(slicing.labels)))
        )
    labelled, others = (Bootstrap(today.bootstrap.design.take(side), today.plan) for side in sides)
    contrasts = [
        drift_of(
            distribution_of(name, values.iloc[sides[0]], labelled),
            name,
            values.iloc[sides[1]],
            others,
            len(columns),
        ).model_copy(update={"is_output": not place})
        for place, (name, values) in enumerate(columns.items())
    ]
    return pending.model_copy(update={"contrasts": contrasts})
