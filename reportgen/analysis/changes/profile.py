"""What a run keeps for later ones, and whether its labelled rows stand for the others."""

import hashlib
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.analysis.changes.relation import relation_of
from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.distributions import distribution_of
from reportgen.analysis.shared.scoring import ScoredModel
from reportgen.inputs.dataset import Rows
from reportgen.inputs.fingerprint import canonical
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.changes import Profile, Sketch
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.tasks import task_of

_MOST_RESAMPLES, _FEWEST_RESAMPLES = 150, 8
_STEPS_IN_A_DEVIATION = 100
_FEWEST_IN_A_SIGNATURE = 20


def profile_of(context: Context) -> Profile:
    """Returns the distributions of the output and the watched columns, and what the outcomes were."""
    outputs = context.outputs
    output = distribution_of(outputs.name, outputs.series, outputs.bootstrap)
    watched = [
        distribution_of(name, values, outputs.bootstrap) for name, values in outputs.rows.watched.items()
    ]
    if not context.is_labelled:
        return Profile(output=output, watched=watched)
    return Profile(
        output=output,
        watched=watched,
        relation=relation_of(context.predictions, context.bootstrap),
        sketch=_sketch(context.scored, context.rows),
        signature=_signature(context.rows),
    )


def _signature(rows: Rows) -> list[int]:
    """Of the rows with a rarer outcome, since the same customers in another month mostly share the others."""
    if rows.case is None:
        return []
    codes = pd.factorize(rows.truth)[0]
    telling = (codes != np.bincount(codes).argmax()) | (codes.max() == 0)
    if telling.sum() < _FEWEST_IN_A_SIGNATURE:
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
