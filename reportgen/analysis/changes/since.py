"""What has changed since the last run."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import kolmogi

from reportgen.analysis.changes.metric_changes import MetricChanges, are_paired, comparable_metrics
from reportgen.analysis.shared.context import Context
from reportgen.history.earlier import Earlier
from reportgen.history.runs import independent_units, is_repeat, name_of
from reportgen.metrics.definition import Definition
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.changes import Change, SinceLastRun, has_drop
from reportgen.stats.intervals.compare import at_level, independent_difference
from reportgen.wording import _, listed, quoted, rows, sentences

FIXED_POINT_SHARE = 0.4
"""Of the error rate, for the comparison with the first runs, which comes on top of that with the last."""
_BEARS_OUT = 1.25
"""Outcomes bear out a column's strata if they lie within this many margins of what those imply."""
_SHARED_CASES = 0.8
"""Two runs whose signatures correlate above this are taken to have the same cases."""


def since_last_run(
    context: Context, now: Result, earlier: Earlier, last: Result | None
) -> SinceLastRun | None:
    """Returns the comparison with the stored run `last`, or None if the history is empty."""
    if last and earlier.last:
        older_twins = (name_of(run) for run in earlier.with_data_of(now) if is_repeat(now, run))
        return _since(context, now, [last]).model_copy(
            update={
                "same_data": now.has_data_of(earlier.last),
                "repeated": is_repeat(now, earlier.last),
                "repeats_older": next(older_twins, None),
                "had_dropped": has_drop(last.findings),
                "damaged": earlier.damaged,
                "notes": _on_the_history(now, earlier, last) + _notes(now, last),
            }
        )
    if earlier.damaged:
        reason = _("No stored run could be opened: {names}.", names=listed(earlier.damaged, 3))
        return SinceLastRun(
            previous_created=now.provenance.created, incomparable=reason, damaged=earlier.damaged
        )
    return None


def since_fixed_point(
    context: Context, now: Result, earlier: Earlier, last: Result | None
) -> SinceLastRun | None:
    """Returns the comparison with the reference or the first runs; None if that is just `last` again."""
    reference = earlier.reference
    if reference:
        since = _since(context, now, [reference], FIXED_POINT_SHARE if last else 1).model_copy(
            update={
                "is_reference": True,
                "is_training": earlier.reference_is_training,
                "name": reference.review.period or reference.data.source,
            }
        )
        return _on_a_fixed_test_set(since, now, reference)
    first_runs = earlier.fixed_point(now)
    if not first_runs or (last and len(first_runs) == 1 and first_runs[0].has_data_of(last)):
        return None
    if are_paired(now, first_runs[0]):
        first_runs = first_runs[:1]  # runs on the same cases are not independent, so they cannot be pooled
    return _since(context, now, first_runs, FIXED_POINT_SHARE)


def _on_a_fixed_test_set(since: SinceLastRun, now: Result, reference: Result) -> SinceLastRun:
    """Returns the comparison, corrected for two things that happen when the same cases are scored again.

    The same predictions have changed by exactly nothing, and leaving hard cases out is no gain.
    """
    if is_repeat(now, reference):
        return since.model_copy(update={"changes": _no_changes(now, reference)})
    if now.rows < reference.rows and _have_the_same_cases(now, reference):
        reason = _(
            "It has the same cases, but lacks {rows} of them. Score them all.",
            rows=rows(reference.rows - now.rows),
        )
        return since.model_copy(update={"incomparable": reason, "changes": []})
    return since


def _no_changes(now: Result, reference: Result) -> list[Change]:
    """Returns a change of exactly zero for each metric that both runs have."""
    zero = Interval(value=0, low=0, high=0, method="identical")
    changes = []
    for info in now.metrics:
        score = now.score(info.name)
        if score is None or score.value is None or reference.score(info.name) is None:
            continue
        changes.append(
            Change(
                **dict(zero),
                metric=info.name,
                before=score.value,
                now=score.value,
                outcome="indistinguishable" if info.direction else None,
                unadjusted=(0, 0),
                model=zero,
            )
        )
    return changes


def _have_the_same_cases(now: Result, before: Result) -> bool:
    """Returns whether the signatures of the two runs' ids show that most of their cases are the same."""
    if not (now.profile and now.profile.signature and before.profile and before.profile.signature):
        return False
    return bool(np.corrcoef(now.profile.signature, before.profile.signature)[0, 1] > _SHARED_CASES)


def _since(context: Context, now: Result, runs: Sequence[Result], error_share: float = 1) -> SinceLastRun:
    """Returns the comparison with these runs, pooled. A drop is tested at `error_share` of the error rate."""
    first = runs[0]
    since = SinceLastRun(
        previous_created=first.provenance.created,
        name=first.review.period,
        runs=len(runs),
        incomparable=why_incomparable(now, first, context.metrics),
        is_paired=len(runs) == 1 and are_paired(now, first),
        model_before=None if _is_called_alike(now, first) else first.model_label,
        notes=_notes(now, first),
    )
    if since.incomparable or is_repeat(now, first) or not context.is_labelled:
        return since
    changes, column = _changes(context, MetricChanges(now, runs, context.metrics), error_share)
    score_shift, floor = _score_shift(now, first) or (None, None)
    return since.model_copy(
        update={
            "changes": changes,
            "allows_for": column if _is_split(changes) else None,
            "shifted": column,
            "prevalence_shift": _prevalence_shift(now, first),
            "score_shift": score_shift,
            "score_shift_floor": floor,
        }
    )


def _changes(context: Context, plain: MetricChanges, error_share: float) -> tuple[list[Change], str | None]:
    """Returns each metric's change, and the shifted column that the population's part allows for.

    With a broken input the cases excuse nothing. But a column that now holds only one of its categories
    counts as sound if the outcomes are those of that category and not those of the earlier mix.
    """
    breaks = [found for found in plain.now.breaks if not found.is_waived]
    if context.is_scored and all(found.may_be_population for found in breaks):
        names = [found.column for found in breaks] or context.outputs.rows.watched
        watched = {name: context.rows.watched[name] for name in names}
        adjusted = plain.allowing_for(watched, context.bootstrap)
        changes = adjusted.changes(context.scored, error_share)
        column = adjusted.column
        if not breaks:
            return changes, column
        if column and _fits(changes, _BEARS_OUT) and not _fits(plain.changes(context.scored), 1):
            return changes, column
    return plain.changes(None, error_share), None


def _is_split(changes: Sequence[Change]) -> bool:
    """Returns whether any of the changes has a population's part."""
    return any(change.population is not None for change in changes)


def _fits(changes: Sequence[Change], margins: float) -> bool:
    """Returns whether the model's part of the first split change is within so many margins of zero."""
    part = next((change.model for change in changes if change.population is not None), None)
    ends = part.stretched(margins).ends if part else None
    return ends is not None and ends[0] <= 0 <= ends[1]


def why_incomparable(now: Result, before: Result, metrics: Sequence[Definition]) -> str | None:
    """Returns the sentences on why the two runs' metrics mean different things; None if they do not."""
    current, earlier = now.definition(), before.definition()
    differences = [
        _(
            "The {name} was {before} and is now {now}.",
            name=_(name),
            before=_shown(earlier[name]),
            now=_shown(current[name]),
        )
        for name in now.differences_from(before)
    ]
    if differences:
        return sentences(*differences)
    if now.data.scored == "unlabelled" or comparable_metrics(now, before, metrics):
        return None
    if before.data.scored == "unlabelled":
        return _("It has no outcomes of its own.")
    return sentences(_("The two runs have no metric in common."), _on_the_threshold(now, before))


def _on_the_threshold(now: Result, before: Result) -> str | None:
    """Returns a sentence on the threshold, if it has changed."""
    if now.threshold == before.threshold:
        return None
    return _(
        "The threshold was {before} and is now {now}, so metrics that use it are not compared.",
        before=_shown(before.threshold),
        now=_shown(now.threshold),
    )


def _shown(value: object) -> str:
    """Returns a setting's value as the reader sees it."""
    return _("not set") if value is None else repr(value)


def _on_the_history(now: Result, earlier: Earlier, before: Result) -> list[str]:
    """Returns sentences on the stored runs that were passed over to reach `before`."""
    notes = [
        _("The stored run {name} could not be opened and was passed over.", name=name)
        for name in earlier.damaged
    ]
    if is_repeat(now, before):
        notes.append(_("This run repeats all earlier ones, so there is nothing to compare it with."))
    elif before is not earlier.last and earlier.last and is_repeat(now, earlier.last):
        notes.append(_("This run repeats the last one, so it is compared with the latest run that differs."))
    elif before is not earlier.last:
        notes.append(_("Later runs lack outcomes, so this one is compared with the latest that has them."))
    return notes


def _is_called_alike(now: Result, before: Result) -> bool:
    """Returns whether the two runs give their model the same name and version."""
    return now.model_label.casefold() == before.model_label.casefold()


def _has_condition(run: Result, condition: str, period: str | None) -> bool:
    """Returns whether the run had this condition of today's `period`, or the same one for its own period."""
    own = condition.replace(period, run.review.period) if period and run.review.period else condition
    return condition in run.data.where or own in run.data.where


def _notes(now: Result, before: Result) -> list[str]:
    """Returns sentences on the differences between two runs that a reader of their changes should know."""
    notes = list(filter(None, [_on_the_threshold(now, before)]))
    if not _is_called_alike(now, before):
        notes.append(
            _(
                "That run reviewed another model: {before}, against {now} now.",
                before=before.model_label,
                now=now.model_label,
            )
        )
    if now.has_data_of(before) and not (is_repeat(now, before) or are_paired(now, before)):
        notes.append(
            _("Both runs scored the same data, so the intervals of the changes are wider than needed.")
        )
    lacking = [text for text in now.data.where if not _has_condition(before, text, now.review.period)]
    if lacking:
        notes.append(
            _("The earlier rows were not limited to {conditions}.", conditions=listed(map(quoted, lacking)))
        )
    if {c.label for c in now.data.classes} != {c.label for c in before.data.classes}:
        notes.append(_("The two runs do not have the same classes."))
    if now.data.sampling and (now.data.cluster, now.data.time) != (before.data.cluster, before.data.time):
        notes.append(_("The two runs resampled by different clusters or times."))
    return notes


def _prevalence_shift(now: Result, before: Result) -> Interval | None:
    """Returns the change in the share of the positive class, if both runs have one."""
    if now.data.prevalence is None or before.data.prevalence is None:
        return None
    earlier = at_level(before.data.prevalence, before.provenance.confidence, now.provenance.confidence)
    return independent_difference(now.data.prevalence, earlier)


def _score_shift(now: Result, before: Result) -> tuple[float, float] | None:
    """Returns the Kolmogorov-Smirnov distance between the runs' outputs, and what chance alone stays under.

    The distance is read from the stored percentiles; without them there is none.
    """
    current, earlier = now.data.prediction_quantiles, before.data.prediction_quantiles
    if len(current) < 2 or len(earlier) < 2:
        return None
    points = np.union1d(current, earlier)
    share_now = np.searchsorted(current, points, side="right") / len(current)
    share_before = np.searchsorted(earlier, points, side="right") / len(earlier)
    scale = math.sqrt(1 / independent_units(now) + 1 / independent_units(before))
    by_chance = float(kolmogi(1 - now.provenance.confidence) * scale)
    # Percentiles place each distribution only to within one step.
    return float(np.abs(share_now - share_before).max()), min(1.0, by_chance + 1 / len(current))
