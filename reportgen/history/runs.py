"""What a stored run is called, how much it knows, and whether another run merely repeats it."""

import math

from reportgen.result.audit import Result
from reportgen.result.breaks import BROKEN_INPUT


def is_repeat(now: Result, before: Result) -> bool:
    """Returns whether the two runs have the same data and the same figures."""
    if not now.has_data_of(before) or now.differences_from(before) or now.threshold != before.threshold:
        return False
    # In another order the same rows are split otherwise, and a recipe's figures move by that alone.
    if now.data.scored in ("holdout", "none") and now.provenance.data_hash != before.provenance.data_hash:
        return _own_settings(now) == _own_settings(before)
    pairs = ((now.score(info.name), before.score(info.name)) for info in now.metrics)
    return all(
        math.isclose(score.value or 0, earlier_score.value or 0)
        for score, earlier_score in pairs
        if score and earlier_score
    )


def _own_settings(run: Result) -> dict[str, object]:
    """Returns the settings that bear on the run's own figures, and not only on what it is compared with."""
    settings = run.provenance.settings
    return {name: settings[name] for name in settings.keys() - {"reference", "watch"}}


def has_break(run: Result) -> bool:
    """Returns whether the run had a broken input, and so is no standard for later runs."""
    is_reported = any(finding.code == BROKEN_INPUT and finding.waived is None for finding in run.findings)
    return is_reported and not all(found.may_be_intended for found in run.breaks)


def name_of(run: Result) -> str:
    """Returns the run's period, or else its date."""
    return run.review.period or run.provenance.created[:10]  # YYYY-MM-DD


def source_of(run: Result) -> str:
    """Returns what a report calls an earlier run: its period or date, or a reference's source."""
    return name_of(run) if run.review.period or run.provenance.has_history else run.data.source


def independent_units(result: Result) -> float:
    """Returns how many independent rows the run had, on the safe side for blocks and weights."""
    sampling = result.data.sampling
    if sampling is None or (sampling.unit == "rows" and not sampling.weighted):
        return max(1, result.rows)
    if sampling.unit == "clusters" and result.profile and result.profile.output:
        return max(1, result.profile.output.rows)
    return max(1, min(sampling.units, sampling.effective_rows))
