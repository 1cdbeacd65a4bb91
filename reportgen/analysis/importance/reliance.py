"""Measures the importance of each input of one model, and notes what had to be left out."""

import logging
import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from itertools import islice

from reportgen.analysis.importance.losses import Loss, Scorer
from reportgen.analysis.importance.runner import NoAnswer, OutOfTime, Runner
from reportgen.analysis.importance.stand_ins import stand_ins
from reportgen.analysis.importance.workload import (
    MOST_INPUTS,
    Sample,
    Workload,
    generator,
    screened,
    workload_of,
)
from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.near_copies import input_groups
from reportgen.analysis.shared.progress import with_progress
from reportgen.analysis.shared.scoring import score_of
from reportgen.inputs.models.input_table import Change, Columns, shuffled
from reportgen.inputs.names import name_key
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import Interval
from reportgen.result.importance import Importance, ProtectedReliance, Reliance
from reportgen.wording import _, listed, n_, quoted, rows

_PASSES_FOR_CURVES = 8
"""About so many more predictions of each row go into the intact score, the spare inputs and the curves."""

log = logging.getLogger("reportgen")


class Shuffler:
    """Shuffles the inputs of one model on one sample of rows. Every input gets the same shuffles."""

    def __init__(self, runner: Runner, context: Context, workload: Workload) -> None:
        self.runner, self.sample = runner, Sample.of(context, workload.rows)
        sample, rng = self.sample, generator(context, 2)
        self._donors = [shuffled(sample.rows, sample.weight, rng) for _shuffle in range(workload.shuffles)]
        (intact,) = runner.predictions([Change(sample.rows)], with_labels=True)
        self.scorer = Scorer(_metric_for(context, intact, sample), intact, sample.bootstrap)

    def losses(self, groups: Sequence[Columns]) -> Iterator[Loss | NoAnswer]:
        """Yields the loss without each group of columns, or else why there is none."""
        done = 0
        try:
            for loss in self._losses(groups):
                yield loss
                done += 1
        except NoAnswer as refusal:
            if len(groups) - done == 1 or isinstance(refusal, OutOfTime):
                yield from [refusal] * (len(groups) - done)
                return
            # Several inputs shared the call that failed, and the model may accept most of them.
            for group in groups[done:]:
                yield from self.losses([group])

    def _losses(self, groups: Sequence[Columns]) -> Iterator[Loss]:
        """Yields the loss without each group, until the model gives no answer."""
        places, shuffles = self.sample.rows, self._donors
        changes = [Change(places, group, places[donors]) for group in groups for donors in shuffles]
        metric = self.scorer.metric
        is_of_scores = metric.needs in ("scores", "probabilities") and not metric.needs_risk_threshold
        predictions = self.runner.predictions(changes, with_labels=metric.is_users or not is_of_scores)
        for _group in groups:
            yield self.scorer.loss(list(islice(predictions, len(shuffles))), shuffles)


def _metric_for(context: Context, intact: Predictions, sample: Sample) -> Definition:
    """Returns the first metric with a better side that the model has a score on, or else the task's own."""
    for metric in (*context.metrics, context.task.headline(has_scores=intact.score is not None)):
        is_usable = metric.better and not metric.lack(intact) and not metric.needs_follow_up
        if is_usable and math.isfinite(score_of(metric, intact, sample.weight)):
            return metric
    raise NoAnswer(_("it has no score on these rows"))


def reliance_of(runner: Runner, context: Context, seconds: float) -> tuple[Reliance, list[Importance]]:
    """Returns how the model was measured in about `seconds`, and its importances with the largest first."""
    protected = [_on_protected(runner, context, column) for column in context.dataset.protected.references]
    reliance = Reliance(model=runner.model, inputs=runner.table.width, protected=protected)
    try:
        passes = min(runner.table.width, MOST_INPUTS) + _PASSES_FOR_CURVES
        workload = workload_of(runner, context, passes, seconds)
        if math.isfinite(runner.rows_in_time):
            reliance = reliance.model_copy(update={"prediction_limit": int(runner.rows_in_time)})
        asked = {name_key(name) for one in protected for name in (one.column, *one.stand_ins)}
        places = [place for place, name in enumerate(runner.table.names) if name_key(name) in asked]
        return _measured(runner, context, workload, reliance, places)
    except NoAnswer as refusal:
        log.warning("%s: the importance of its inputs is left out, because %s.", runner.model, refusal)
        sentence = _("Its inputs were not measured, because {reason}.", reason=refusal)
        return reliance.model_copy(update={"left_out": [sentence]}), []


def _on_protected(runner: Runner, context: Context, column: str) -> ProtectedReliance:
    """Returns whether the model reads the protected column, and if not, which inputs give it away."""
    table = runner.table
    if name_key(column) in map(name_key, table.names):
        return ProtectedReliance(column=column, is_read=True)
    places = stand_ins(table, context.rows.by[column].codes, context.plan.seed)
    is_read = False if table.is_frame else None
    return ProtectedReliance(column=column, is_read=is_read, stand_ins=[table.names[one] for one in places])


def _measured(
    runner: Runner, context: Context, workload: Workload, reliance: Reliance, protected: Collection[int]
) -> tuple[Reliance, list[Importance]]:
    """Returns what `reliance_of` does, or raises `NoAnswer` if no input could be measured."""
    table = runner.table
    if runner.rows_in_time < 2 * workload.rows:  # not even the intact rows and one input
        raise OutOfTime
    chosen = screened(runner, context, MOST_INPUTS) if table.width > MOST_INPUTS else range(table.width)
    # Should the time run out, those that were asked about, and then the likeliest leaders, are done.
    priority = {place: rank for rank, place in enumerate(dict.fromkeys([*sorted(protected), *chosen]))}
    groups = input_groups(table, context.plan.seed, list(priority))
    groups.sort(key=lambda group: min(priority.get(place, table.width) for place in group))

    shuffler, quiet = Shuffler(runner, context, workload), context.settings.quiet
    shown = with_progress(shuffler.losses(groups), len(groups), quiet=quiet, work="Shuffling", unit="inputs")
    with closing(shown):
        outcomes = dict(zip(groups, shown, strict=True))
    losses = {group: loss for group, loss in outcomes.items() if isinstance(loss, Loss)}
    refusals = {group: refusal for group, refusal in outcomes.items() if isinstance(refusal, NoAnswer)}
    if not losses:
        raise refusals[groups[0]]

    scorer, (leaders, refits, led) = shuffler.scorer, _leaders_in_refits(context, runner.model)
    importances = {
        group: Importance(
            **dict(interval),
            model=runner.model,
            features=[table.names[place] for place in group],
            metric=scorer.metric.name,
            matters=matters,
            leads_in=led[group] / refits if refits else None,
        )
        for group, (interval, matters) in zip(losses, scorer.intervals([*losses.values()]), strict=True)
    }
    figures = {
        "metric": scorer.metric.info,
        "score": scorer.score,
        "rows": len(shuffler.sample.rows),
        "shuffles": workload.shuffles,
        "spare_together": _together(shuffler, [group for group, one in importances.items() if one.is_spare]),
        "refits": refits,
        "leaders": leaders,
        "is_complete": not refusals and all(one.value is not None for one in importances.values()),
        "left_out": list(_left_out(runner, context, workload, groups, refusals)),
    }
    ranked = sorted(importances.values(), key=lambda one: (one.value is None, -(one.value or 0)))
    return reliance.model_copy(update=figures), ranked


def _leaders_in_refits(context: Context, model: str) -> tuple[int, int, Counter[Columns]]:
    """Returns how many inputs lead in a refit, how many refits were asked, and how often each input led."""
    if model not in context.split.recipes or context.refits is None:
        return 0, 0, Counter()
    results = context.refits.schedule.results[model].main
    if results.series.leaders is None or len(results.leaders) < 2:
        return 0, 0, Counter()
    led = Counter(group for leaders in results.leaders for group in leaders)
    return results.series.leaders.count, len(results.leaders), led


def _together(shuffler: Shuffler, spare: Sequence[Columns]) -> Interval | None:
    """Returns the loss without all the spare inputs at once. Many small losses may add up to a clear one."""
    if len(spare) < 2:
        return None
    (loss,) = shuffler.losses([tuple(place for group in spare for place in group)])
    return shuffler.scorer.intervals([loss])[0][0] if isinstance(loss, Loss) else None


def _left_out(
    runner: Runner,
    context: Context,
    workload: Workload,
    groups: Sequence[Columns],
    refusals: dict[Columns, NoAnswer],
) -> Iterator[str]:
    """Yields a sentence for each way in which less than everything was measured."""
    if workload.rows < context.rows.cases:
        sizes = {"sample": f"{workload.rows:,}", "rows": rows(context.rows.cases)}
        if workload.is_slow:
            yield _("The model is slow, so a random {sample} of the {rows} were used.", **sizes)
        else:
            yield _("To bound the time, a random {sample} of the {rows} were used.", **sizes)
    if unmeasured := runner.table.width - sum(map(len, groups)):
        yield n_(
            "{n} input was not measured, because it moved the predictions least in a trial on few rows.",
            "{n} inputs were not measured, because they moved the predictions least in a trial on few rows.",
            unmeasured,
        )
    for reason in dict.fromkeys(map(str, refusals.values())):
        places = [place for group, refusal in refusals.items() if str(refusal) == reason for place in group]
        names = listed((quoted(runner.table.names[place]) for place in places), 5)
        yield _("Not measured, because {reason}: {inputs}.", reason=reason, inputs=names)
