"""Error overlap of the models side by side, and of each ensemble's members; boosters by round."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from reportgen.analysis.ensembles.boosting import boosting_of
from reportgen.analysis.ensembles.members import members_of
from reportgen.analysis.ensembles.outputs import MemberOutputs
from reportgen.analysis.ensembles.overlap import error_overlap
from reportgen.analysis.ensembles.unseen import Unseen, in_row_order
from reportgen.analysis.refits.recipe import first_line, quietly
from reportgen.analysis.refits.sampling import on_rows, some_rows
from reportgen.analysis.scoring import bootstrap_for
from reportgen.analysis.split import Split
from reportgen.inputs.dataset import Target, take_rows
from reportgen.metrics.definition import Definition
from reportgen.result.error_overlap import ErrorOverlap
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.plan import Plan
from reportgen.tasks import task_of

_MOST_MEMBER_OUTPUTS = 1 << 24
_MOST_STAGED_ROWS = 100_000

log = logging.getLogger("reportgen")


def study_ensembles(
    split: Split, target: Target, metrics: Sequence[Definition], plan: Plan, budget: float | None
) -> dict[str, Any]:
    if len(split.sample) < 2 and not split.fitted:
        return {}
    rows, bootstrap = split.scored, bootstrap_for(split.scored, plan)
    outputs = {name: target.task.to_compare(given) for name, given in rows.predictions.items()}
    of_members, boosting = [], []
    for name in split.fitted:
        unseen = Unseen(name, split, target, plan.seed, budget)
        with _unless_the_model_fails(name):
            if len(split.sample) > 1:
                outputs[name] = target.task.to_compare(unseen.predictions)
            of_members.append(_of_members(unseen, bootstrap))
            usable = [m for m in metrics if m.better and m.why_not(split.sample[name]) is None]
            staged = some_rows(len(rows), _MOST_STAGED_ROWS, plan.seed)
            boosting += [
                boosting_of(unseen, staged, metric, on_rows(bootstrap, staged)) for metric in usable[:1]
            ]

    labelled = {name: output for name, output in outputs.items() if output is not None}
    overlaps = [overlap for overlap in of_members if overlap]
    if len(labelled) > 1:
        like, preds = next(iter(labelled.values())), [np.asarray(one.pred) for one in labelled.values()]
        ensemble = MemberOutputs(task_of(like), list(labelled), preds, like.truth, rows.weight)
        cross_fitted = not labelled.keys() <= rows.predictions.keys()
        overlaps.insert(0, error_overlap(ensemble, like.n_classes, bootstrap, cross_fitted=cross_fitted))
    return {"error_overlap": overlaps, "boosting": [found for found in boosting if found]}


@contextmanager
def _unless_the_model_fails(model: str) -> Iterator[None]:
    """The user's code runs here on other rows and through other methods than before, and may refuse."""
    try:
        with quietly():
            yield
    except Exception as error:
        log.warning("%s: its members and rounds are left out of the report. %s", model, first_line(error))


def _of_members(unseen: Unseen, bootstrap: Bootstrap) -> ErrorOverlap | None:
    target, scored = unseen.target, unseen.split.scored
    members = members_of(unseen.estimator, target, on_codes=unseen.on_codes)
    if members is None:
        return None
    rows = some_rows(len(scored), _MOST_MEMBER_OUTPUTS // len(members.names), unseen.seed)
    parts, labels = unseen.parts(rows), []
    for part in parts:
        if (fitted := members_of(part.estimator, target, on_codes=unseen.on_codes)) is None:
            return None
        labels.append(fitted.labels(part.features))
    # Fits that stopped early have fewer members; those that all have are compared.
    outputs = [in_row_order(parts, pieces) for pieces in zip(*labels, strict=False)][: len(members.names)]
    ensemble = MemberOutputs(
        target.task,
        members.names[: len(outputs)],
        outputs,
        scored.truth[rows],
        take_rows(scored.weight, rows),
    )
    return error_overlap(
        ensemble,
        len(target.classes),
        on_rows(bootstrap, rows),
        take_rows(unseen.predictions.pred, rows),
        model=unseen.model,
        vote_is_hypothetical=members.vote_is_hypothetical,
        cross_fitted=unseen.is_cross_fitted,
    )
