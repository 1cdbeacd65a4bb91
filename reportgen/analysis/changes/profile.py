"""What a run keeps for later ones to compare with. No row can be recovered from it."""

import hashlib
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.analysis.changes.implied import with_own_scores
from reportgen.analysis.changes.relation import relation_of
from reportgen.analysis.changes.strata import strata_of
from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.distributions import distribution_of
from reportgen.analysis.shared.judged import judged_recipes
from reportgen.analysis.shared.scoring import ScoredModel
from reportgen.inputs.dataset import Rows
from reportgen.inputs.fingerprint import canonical
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.changes import Profile, Sketch
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.threads import map_columns
from reportgen.tasks import task_of

_MOST_RESAMPLES, _FEWEST_RESAMPLES = 150, 8
_STEPS_IN_A_DEVIATION = 100
"""Resamples are stored as whole numbers of steps, with this many steps to a standard deviation."""
_FEWEST_IN_A_SIGNATURE = 20


def profile_of(context: Context) -> Profile:
    """Returns the distributions of the output and the watched columns, and what the outcomes were."""
    outputs = context.outputs
    output, *other_runs = (
        distribution_of(name, values, outputs.bootstrap)
        for name, values in outputs.series(context.dataset.models).items()
    )
    columns = outputs.rows.watched
    watched = map_columns(
        lambda name: distribution_of(name, columns[name], outputs.bootstrap), list(columns), len(outputs.rows)
    )
    if not context.is_labelled:
        return Profile(output=output, other_runs=other_runs, watched=watched)
    model, bootstrap = context.predictions, context.bootstrap
    relation = relation_of(model, bootstrap)
    return Profile(
        output=output,
        other_runs=other_runs,
        watched=watched,
        relation=relation and with_own_scores(relation, model, bootstrap, context.metrics),
        strata=strata_of(model, bootstrap, relation, context.rows.watched, watched) if relation else [],
        sketch=_sketch_of_judged(context),
        signature=_signature(context.rows),
    )


def _signature(rows: Rows) -> list[int]:
    """Returns 64 sums of signs, from hashes of the rows' ids and truths: a SimHash (Charikar 2002).

    Two runs' sums correlate as far as they share cases. Only rows with a rarer outcome count, since the same
    customers in another month mostly share the commonest one.
    """
    if rows.case is None:
        return []
    codes = pd.factorize(rows.truth)[0]
    is_informative = (codes != np.bincount(codes).argmax()) | (codes.max() == 0)
    if is_informative.sum() < _FEWEST_IN_A_SIGNATURE:
        return []
    keys = pd.util.hash_array(
        rows.case[is_informative].astype(np.uint64) + np.asarray(canonical(rows.truth[is_informative]))
    )
    ones_by_bit = np.unpackbits(keys.view(np.uint8)).reshape(-1, 64).sum(axis=0, dtype=int)
    return list((2 * ones_by_bit - len(keys)).tolist())


def _sketch_of_judged(context: Context) -> Sketch | None:
    """Returns the sketch of the fit, or of a judged recipe's cross-validation if no fold failed."""
    recipes = judged_recipes(context)
    if recipes is None:
        return _sketch(context.scored, context.rows)
    scored, rows = recipes.first.expected_scores.as_test_set, recipes.schedule.fold_rows
    return _sketch(scored, rows) if len(scored.predictions) == len(rows) else None


def _sketch(scored: ScoredModel, rows: Rows) -> Sketch | None:
    """Returns a few resamples of each metric, by which a later run on the same cases is paired with this.

    There is one resample for ten rows at most, so that no row can be solved for. Rows with ids are put in the
    order of those, so that each case gets the same draws in any run.
    """
    plan = scored.bootstrap.plan
    count = min(len(rows) // SMALLEST_GROUP, _MOST_RESAMPLES, plan.resamples)
    if count < _FEWEST_RESAMPLES:
        return None
    if rows.case is not None and (np.diff(rows.case) < 0).any():
        order = np.argsort(rows.case, kind="stable")
        rows = rows.take(order)
        design = scored.bootstrap.design.take(order)
        if design.unit == "clusters" and design.codes is not None:
            design = replace(design, codes=pd.factorize(design.codes)[0])
        scored = ScoredModel(
            scored.predictions.take(order), Bootstrap(design, replace(plan, resamples=count)), scored.metrics
        )
    if rows.case is None and _is_sorted_by_output(scored.predictions):
        return None
    # Two runs are paired only if this digest matches, since only then are their resamples the same.
    design, digest = scored.bootstrap.design, hashlib.sha256(repr((plan.seed, plan.method)).encode())
    for values in (rows.truth, design.weight, design.codes):
        digest.update(b"-" if values is None else canonical(values))
    steps, resamples = {}, {}
    for metric, draws in scored.draws.items():
        deviations = draws.replicates[:count] - draws.value
        step = deviations.std() / _STEPS_IN_A_DEVIATION if np.isfinite(deviations).all() else 0
        if step > 0:
            steps[metric.name] = step
            resamples[metric.name] = (deviations / step).round().astype(int).tolist()
    return Sketch(cases=digest.hexdigest()[:32], steps=steps, resamples=resamples)


def _is_sorted_by_output(model: Predictions) -> bool:
    """Returns whether the rows are in the order of the predictions.

    A row's place then tells its rank and not its case, and two such files would look paired.
    """
    stated = task_of(model).stated(model)
    output = np.asarray(model.pred if stated is None else stated, dtype=float)
    steps = np.diff(output)[np.diff(model.truth) == 0]
    # `steps` are between neighbours with the same truth. In a sorted file nearly all go one way.
    against_the_order = min((steps > 0).sum(), (steps < 0).sum())
    return bool(len(steps) > len(model) / 2 and against_the_order <= model.n_classes)
