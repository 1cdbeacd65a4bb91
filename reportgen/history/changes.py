"""What has changed since the last run."""

import math

import numpy as np
from scipy.special import kolmogi

from reportgen.findings.review import settles
from reportgen.history.store import StoredRun
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.verdicts import Change, SinceLastRun
from reportgen.stats.intervals.compare import at_level, independent_difference, outcome_of
from reportgen.wording import _, sentences

# The headline has the audit's whole error rate to itself; all other metrics share this much more of it.
OTHER_METRICS_SHARE = 0.5


def with_changes(result: Result, latest: StoredRun | None) -> Result:
    if latest is None:
        return result
    run = _run_to_compare(result, latest)
    before = run.result
    since = SinceLastRun(
        previous_created=before.provenance.created,
        incomparable=why_incomparable(result, before),
        same_data=_same_data(result, latest.result),
        repeated=_is_repeat(result, latest.result),
        notes=_notes(result, run, went_back=run is not latest),
    )
    if since.incomparable is None and not _is_repeat(result, before):
        shifts = {"changes": _changes(result, before), "prevalence_shift": _prevalence_shift(result, before)}
        since = since.model_copy(update=shifts | _score_shift(result, before))
    return result.model_copy(update={"since_last_run": since})


def with_finding_changes(result: Result, latest: StoredRun | None) -> Result:
    since = result.since_last_run
    if latest is None or since is None or since.incomparable:
        return result
    now = {finding.code for finding in result.findings}
    before = {finding.code for finding in _run_to_compare(result, latest).result.findings}
    # A finding whose check gave no answer this time is not known to be gone.
    unchecked = {check.code for check in result.checks if not settles(check)}
    changes = {"new_findings": sorted(now - before), "gone_findings": sorted(before - now - unchecked)}
    return result.model_copy(update={"since_last_run": since.model_copy(update=changes)})


def _run_to_compare(result: Result, latest: StoredRun) -> StoredRun:
    """The latest run that this one does not merely repeat, so that running again cannot clear a drop."""
    return next((run for run in latest.and_older() if not _is_repeat(result, run.result)), latest)


def _same_data(now: Result, before: Result) -> bool:
    one, other = now.provenance, before.provenance
    return one.data_hash == other.data_hash or one.unordered_hash == other.unordered_hash is not None


def _is_repeat(now: Result, before: Result) -> bool:
    if not _same_data(now, before) or why_incomparable(now, before):
        return False
    # In another order the same rows are split otherwise, and a recipe's figures move by that alone.
    if now.data.scored in ("holdout", "none") and now.provenance.data_hash != before.provenance.data_hash:
        return now.provenance.settings == before.provenance.settings
    return all(math.isclose(a.value or 0, b.value or 0) for a, b in _pairs(now, before).values())


def why_incomparable(now: Result, before: Result) -> str | None:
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
    return None if _pairs(now, before) else _("The two runs have no metric in common.")


def _shown(value: object) -> str:
    return _("not set") if value is None else repr(value)


def _notes(now: Result, run: StoredRun, *, went_back: bool) -> list[str]:
    before = run.result
    notes = [
        _("The stored run {name} could not be opened and was passed over.", name=name) for name in run.damaged
    ]
    if went_back:
        notes.append(_("This run repeats the last one, so it is compared with the latest run that differs."))
    elif _is_repeat(now, before):
        notes.append(_("This run repeats all earlier ones, so there is nothing to compare it with."))
    if _model_of(now) != _model_of(before):
        notes.append(
            _(
                "That run reviewed another model: {before}, against {now} now.",
                before=_model_of(before),
                now=_model_of(now),
            )
        )
    if _same_data(now, before) and not _is_repeat(now, before):
        notes.append(
            _("Both runs scored the same data, so the intervals of the changes are wider than needed.")
        )
    if {c.label for c in now.data.classes} != {c.label for c in before.data.classes}:
        notes.append(_("The two runs do not have the same classes."))
    if (now.data.cluster, now.data.time) != (before.data.cluster, before.data.time):
        notes.append(_("The two runs resampled by different clusters or times."))
    return notes


def _model_of(result: Result) -> str:
    name, version = result.review.model_name or result.reviewed, result.review.model_version
    return _("{name} (version {version})", name=name, version=version) if version else name


def _pairs(now: Result, before: Result) -> dict[str, tuple[Interval, Interval]]:
    both = {m.name: (now.score(m.name), before.score(m.name)) for m in now.metrics}
    return {name: (a, b) for name, (a, b) in both.items() if a and b}


def _changes(now: Result, before: Result) -> list[Change]:
    confidence = now.provenance.confidence
    pairs = _pairs(now, before)
    others = sum(name != now.headline.name and now.metric(name).direction is not None for name in pairs)
    changes = []
    for name, (current, earlier) in pairs.items():
        if current.value is None or earlier.value is None:
            continue
        direction = now.metric(name).direction
        alone = independent_difference(current, at_level(earlier, before.provenance.confidence, confidence))
        shares = name != now.headline.name and direction is not None
        level = 1 - (1 - confidence) * OTHER_METRICS_SHARE / others if shares else confidence
        adjusted = at_level(alone, confidence, level)
        changes.append(
            Change(
                **adjusted.model_dump(),
                metric=name,
                before=earlier.value,
                now=current.value,
                outcome=outcome_of(adjusted, direction),
                family=others if shares else 1,
                unadjusted=alone.ends,
            )
        )
    return changes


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
