"""What has changed since the last run."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import kolmogi

from reportgen.analysis.monitoring.distributions import drift_of
from reportgen.analysis.monitoring.profile import Today
from reportgen.findings.review import settles
from reportgen.history.comparison import Against, are_paired, comparable_metrics
from reportgen.history.earlier import Earlier
from reportgen.inputs.names import name_key
from reportgen.metrics.definition import Definition
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.monitoring import Change, Distribution, Drift, Profile, SinceLastRun
from reportgen.stats.intervals.compare import at_level, independent_difference
from reportgen.tasks import task_of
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
                "repeated": _is_repeat(result, earlier.last),
                "repeats_older": _older_twin(result, earlier),
                "had_dropped": any(finding.code == "performance-drop" for finding in last.findings),
                "damaged": earlier.damaged,
                "notes": _on_the_history(result, earlier, last) + _notes(result, last),
            }
        )
    elif earlier.damaged:
        reason = _("No stored run could be opened: {names}.", names=listed(earlier.damaged, 3))
        fields["since_last_run"] = SinceLastRun(
            previous_created=result.provenance.created, incomparable=reason, damaged=earlier.damaged
        )
    if earlier.reference:
        since = _since(result, fixed, metrics, scored, FIXED_POINT_SHARE if last else 1)
        name = earlier.reference.review.period or earlier.reference.data.source
        known = {"is_reference": True, "name": name} | _on_a_fixed_test_set(result, earlier.reference)
        fields["since_reference"] = since.model_copy(update=known)
    elif fixed and not (last and len(fixed) == 1 and fixed[0].has_data_of(last)):
        fixed = fixed[:1] if are_paired(result, fixed[0]) else fixed
        fields["since_reference"] = _since(result, fixed, metrics, scored, FIXED_POINT_SHARE)
    point = fixed or [run for run in [last] if run and run.is_like(result) and not _is_repeat(result, run)]
    if today and point and point[0].definition() == result.definition():
        fields["drift"] = _drift(result, point[0], today, watches_all=earlier.watches_all)
        fields["expected"] = Against(result, point, metrics).expected(today)
    return result.model_copy(update=fields)


def _name_of(run: Result) -> str:
    return run.review.period or run.provenance.created[:10]


def _older_twin(now: Result, earlier: Earlier) -> str | None:
    return next((_name_of(run) for run in earlier.with_data_of(now) if _is_repeat(now, run)), None)


def _on_a_fixed_test_set(now: Result, reference: Result) -> dict[str, Any]:
    """The same predictions have changed by exactly nothing; and leaving hard cases out is no gain."""
    if _is_repeat(now, reference):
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
        model_before=None if first.model_label == now.model_label else first.model_label,
        notes=_notes(now, first),
    )
    if since.incomparable or _is_repeat(now, first) or now.data.scored == "unlabelled":
        return since
    shifts = {
        "changes": Against(now, runs, metrics).changes(scored, strictness),
        "prevalence_shift": _prevalence_shift(now, first),
    }
    return since.model_copy(update=shifts | _score_shift(now, first))


def _drift(now: Result, before: Result, today: Today, *, watches_all: bool) -> list[Drift]:
    """Another model's outputs say nothing of the cases."""
    profile, found = before.profile or Profile(), []
    output = profile.output or _from_quantiles(before)
    if output and before.has_model_of(now) and task_of(now).has_truth:
        found.append(
            drift_of(output, today.name, today.output, today.bootstrap).model_copy(update={"is_output": True})
        )
    earlier = {name_key(one.column): one for one in profile.watched}
    for name, values in today.rows.watched.items():
        if one := earlier.pop(name_key(name), None):
            found.append(drift_of(one, name, values, today.bootstrap))
    for one in earlier.values() if watches_all else ():  # a column that has gone is empty in every row
        found.append(drift_of(one, one.column, pd.Series(np.full(len(today.rows), np.nan)), today.bootstrap))
    against = before.review.period or (
        _name_of(before) if before.provenance.has_history else before.data.source
    )
    return [
        one.model_copy(update={"against": against})
        for one in sorted(found, key=lambda one: one.noise - one.psi)
    ]


def _from_quantiles(run: Result) -> Distribution | None:
    """Results before schema version 3 kept only these."""
    quantiles = np.array(run.data.prediction_quantiles)
    if len(quantiles) < 2:
        return None
    edges = np.unique(quantiles[10:-1:10][quantiles[10:-1:10] > quantiles[0]])
    shares = np.diff(np.r_[0, np.searchsorted(quantiles, edges) / 100, 1])
    return Distribution(column=run.reviewed, edges=edges.tolist(), shares=[*shares, 0, 0], rows=_units(run))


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
        return run.stands_for_its_rows and not _is_repeat(result, run)

    if earlier.last is None or serves(earlier.last):
        return earlier.last
    return next(filter(serves, earlier.latest_first()), earlier.last)


def _is_repeat(now: Result, before: Result) -> bool:
    if not now.has_data_of(before) or (now.definition(), now.threshold) != (
        before.definition(),
        before.threshold,
    ):
        return False
    # In another order the same rows are split otherwise, and a recipe's figures move by that alone.
    if now.data.scored in ("holdout", "none") and now.provenance.data_hash != before.provenance.data_hash:
        return now.provenance.settings == before.provenance.settings
    pairs = ((now.score(info.name), before.score(info.name)) for info in now.metrics)
    return all(math.isclose(a.value or 0, b.value or 0) for a, b in pairs if a and b)


def why_incomparable(now: Result, before: Result, metrics: Sequence[Definition]) -> str | None:
    """The differences that give the metrics another meaning."""
    current, earlier = now.definition(), before.definition()
    differences = [
        _(
            "The {name} was {value} and is now {value2}.",
            name=_(name),
            value=_shown(earlier[name]),
            value2=_shown(value),
        )
        for name, value in current.items()
        if value != earlier[name]
    ]
    if differences:
        return sentences(*differences)
    if now.data.scored == "unlabelled" or comparable_metrics(now, before, metrics):
        return None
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
    if _is_repeat(now, before):
        notes.append(_("This run repeats all earlier ones, so there is nothing to compare it with."))
    elif before is not earlier.last and earlier.last and _is_repeat(now, earlier.last):
        notes.append(_("This run repeats the last one, so it is compared with the latest run that differs."))
    elif before is not earlier.last:
        notes.append(_("Later runs lack outcomes, so this one is compared with the latest that has them."))
    return notes


def _notes(now: Result, before: Result) -> list[str]:
    notes = list(filter(None, [_on_the_threshold(now, before)]))
    if now.model_label != before.model_label:
        notes.append(
            _(
                "That run reviewed another model: {before}, against {now} now.",
                before=before.model_label,
                now=now.model_label,
            )
        )
    if now.has_data_of(before) and not (_is_repeat(now, before) or are_paired(now, before)):
        notes.append(
            _("Both runs scored the same data, so the intervals of the changes are wider than needed.")
        )
    watched = [
        {name_key(one.column): one.column for one in (run.profile or Profile()).watched}
        for run in (now, before)
    ]
    if lacking := [name for key, name in watched[0].items() if key not in watched[1]]:
        notes.append(_("That run did not watch {columns}.", columns=listed(map(quoted, lacking), 5)))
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
    chance = kolmogi(1 - now.provenance.confidence) * math.sqrt(1 / _units(now) + 1 / _units(before))
    return {
        "score_shift": float(np.abs(shares[0] - shares[1]).max()),
        # Percentiles place each distribution only to within one step.
        "score_shift_floor": min(1.0, float(chance) + 1 / len(current)),
    }


def _units(result: Result) -> float:
    """Independent observations of the score, taken on the safe side for clusters, blocks and weights."""
    sampling = result.data.sampling
    if sampling is None or (sampling.unit == "rows" and not sampling.weighted):
        return max(1, result.rows)
    return max(1, min(sampling.units, sampling.effective_rows))
