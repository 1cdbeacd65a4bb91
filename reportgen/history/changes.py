"""What has changed since the last run."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import kolmogi

from reportgen.analysis.monitoring.profile import Today
from reportgen.findings.common.review import settles
from reportgen.history.comparison import (
    Against,
    are_paired,
    comparable_metrics,
    independent_units,
    is_repeat,
    name_of,
)
from reportgen.history.drift import drift_since
from reportgen.history.earlier import Earlier
from reportgen.metrics.definition import Definition
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.changes import PERFORMANCE_DROP, Change, Profile, SinceLastRun
from reportgen.stats.intervals.compare import at_level, independent_difference
from reportgen.wording import _, listed, quoted, rows, sentences

FIXED_POINT_SHARE = 0.4
"""Of the error rate, for the comparison with the first runs, which comes on top of that with the last."""
_SHARED_CASES = 0.8


def with_changes(
    result: Result, earlier: Earlier, metrics: Sequence[Definition], today: Today | None, scored: Today | None
) -> Result:
    """`today` holds all the predictions, and `scored` those that have a truth."""
    fixed, last = earlier.fixed_point(result), _run_to_compare(result, earlier)
    fields: dict[str, Any] = {}
    if last and earlier.last:
        fields["since_last_run"] = _since(result, [last], metrics, scored).model_copy(
            update={
                "same_data": result.has_data_of(earlier.last),
                "repeated": is_repeat(result, earlier.last),
                "repeats_older": _older_twin(result, earlier),
                "had_dropped": any(finding.code == PERFORMANCE_DROP for finding in last.findings),
                "damaged": earlier.damaged,
                "notes": _on_the_history(result, earlier, last) + _notes(result, last),
            }
        )
    elif earlier.damaged:
        reason = _("No stored run could be opened: {names}.", names=listed(earlier.damaged, 3))
        fields["since_last_run"] = SinceLastRun(
            previous_created=result.provenance.created, incomparable=reason, damaged=earlier.damaged
        )
    else:
        fields["later_periods"] = earlier.later_periods
    if earlier.reference:
        since = _since(result, fixed, metrics, scored, FIXED_POINT_SHARE if last else 1)
        known = {
            "is_reference": True,
            "is_training": earlier.reference_is_training,
            "name": earlier.reference.review.period or earlier.reference.data.source,
        }
        fields["since_reference"] = since.model_copy(
            update=known | _on_a_fixed_test_set(result, earlier.reference)
        )
    elif fixed and not (last and len(fixed) == 1 and fixed[0].has_data_of(last)):
        fixed = fixed[:1] if are_paired(result, fixed[0]) else fixed
        fields["since_reference"] = _since(result, fixed, metrics, scored, FIXED_POINT_SHARE)
    point = fixed or [run for run in [last] if run and run.is_like(result) and not is_repeat(result, run)]
    if today and (earlier.reference or earlier.entries):
        fields["drift"], fields["uncompared"] = drift_since(result, earlier, point[:1], today)
    if today and point and not point[0].differences_from(result):
        fields["expected"] = Against(result, point, metrics).expected(today)
    return result.model_copy(update=fields)


def _older_twin(now: Result, earlier: Earlier) -> str | None:
    return next((name_of(run) for run in earlier.with_data_of(now) if is_repeat(now, run)), None)


def _on_a_fixed_test_set(now: Result, reference: Result) -> dict[str, Any]:
    """The same predictions have changed by exactly nothing; and leaving hard cases out is no gain."""
    if is_repeat(now, reference):
        same: dict[str, Any] = {"value": 0, "low": 0, "high": 0, "method": "identical"}
        pairs = [(info, now.score(info.name)) for info in now.metrics if reference.score(info.name)]
        changes = [
            Change(
                **same,
                metric=info.name,
                before=own.value,
                now=own.value,
                outcome=info.direction and "indistinguishable",
                unadjusted=(0, 0),
                model=Interval(**same),
            )
            for info, own in pairs
            if own and own.value is not None
        ]
        return {"changes": changes}
    own, its = ((run.profile or Profile()).signature for run in (now, reference))
    if own and its and now.rows < reference.rows and np.corrcoef(own, its)[0, 1] > _SHARED_CASES:
        why = _(
            "It has the same cases, but lacks {rows} of them. Score them all.",
            rows=rows(reference.rows - now.rows),
        )
        return {"incomparable": why, "changes": []}
    return {}


def _since(
    now: Result,
    runs: Sequence[Result],
    metrics: Sequence[Definition],
    scored: Today | None,
    strictness: float = 1,
) -> SinceLastRun:
    first = runs[0]
    since = SinceLastRun(
        previous_created=first.provenance.created,
        name=first.review.period,
        runs=len(runs),
        incomparable=why_incomparable(now, first, metrics),
        is_paired=len(runs) == 1 and are_paired(now, first),
        model_before=None if _is_called_alike(now, first) else first.model_label,
        notes=_notes(now, first),
    )
    if since.incomparable or is_repeat(now, first) or now.data.scored == "unlabelled":
        return since
    shifts = {
        "changes": Against(now, runs, metrics).changes(scored, strictness),
        "prevalence_shift": _prevalence_shift(now, first),
    }
    return since.model_copy(update=shifts | _score_shift(now, first))


def with_finding_changes(result: Result, earlier: Earlier) -> Result:
    since = result.since_last_run
    if since is None or since.incomparable or (last := _run_to_compare(result, earlier)) is None:
        return result
    now, before = ({finding.code for finding in run.findings} for run in (result, last))
    # A finding whose check gave no answer this time is not known to be gone.
    unchecked = {check.code for check in result.checks if not settles(check)}
    gone = set() if result.data.scored == "unlabelled" else before - now - unchecked
    changes = {"new_findings": sorted(now - before), "gone_findings": sorted(gone)}
    return result.model_copy(update={"since_last_run": since.model_copy(update=changes)})


def _run_to_compare(result: Result, earlier: Earlier) -> Result | None:
    """The latest run with sound outcomes that this one does not repeat: a rerun clears no drop."""

    def serves(run: Result) -> bool:
        return run.stands_for_its_rows and not is_repeat(result, run)

    if earlier.last is None or serves(earlier.last):
        return earlier.last
    return next(filter(serves, earlier.latest_first()), earlier.last)


def why_incomparable(now: Result, before: Result, metrics: Sequence[Definition]) -> str | None:
    """The differences that give the metrics another meaning."""
    current, earlier = now.definition(), before.definition()
    differences = [
        _(
            "The {name} was {value} and is now {value2}.",
            name=_(name),
            value=_shown(earlier[name]),
            value2=_shown(current[name]),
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
    if now.threshold == before.threshold:
        return None
    return _(
        "The threshold was {before} and is now {now}, so metrics that use it are not compared.",
        before=_shown(before.threshold),
        now=_shown(now.threshold),
    )


def _shown(value: object) -> str:
    return _("not set") if value is None else repr(value)


def _on_the_history(now: Result, earlier: Earlier, before: Result) -> list[str]:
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
    return now.model_label.casefold() == before.model_label.casefold()


def _notes(now: Result, before: Result) -> list[str]:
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
    if lacking := [condition for condition in now.data.where if condition not in before.data.where]:
        notes.append(
            _("The earlier rows were not limited to {conditions}.", conditions=listed(map(quoted, lacking)))
        )
    if {c.label for c in now.data.classes} != {c.label for c in before.data.classes}:
        notes.append(_("The two runs do not have the same classes."))
    if now.data.sampling and (now.data.cluster, now.data.time) != (before.data.cluster, before.data.time):
        notes.append(_("The two runs resampled by different clusters or times."))
    return notes


def _prevalence_shift(now: Result, before: Result) -> Interval | None:
    if now.data.prevalence is None or before.data.prevalence is None:
        return None
    earlier = at_level(before.data.prevalence, before.provenance.confidence, now.provenance.confidence)
    return independent_difference(now.data.prevalence, earlier)


def _score_shift(now: Result, before: Result) -> dict[str, float]:
    """The two-sample Kolmogorov-Smirnov distance, read from the stored percentiles."""
    current, earlier = now.data.prediction_quantiles, before.data.prediction_quantiles
    if len(current) < 2 or len(earlier) < 2:
        return {}
    points = np.union1d(current, earlier)
    shares = [np.searchsorted(q, points, side="right") / len(q) for q in (current, earlier)]
    chance = kolmogi(1 - now.provenance.confidence) * math.sqrt(
        1 / independent_units(now) + 1 / independent_units(before)
    )
    return {
        "score_shift": float(np.abs(shares[0] - shares[1]).max()),
        # Percentiles place each distribution only to within one step.
        "score_shift_floor": min(1.0, float(chance) + 1 / len(current)),
    }
