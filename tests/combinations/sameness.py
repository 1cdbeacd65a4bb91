"""Whether two audits of the same facts agree, apart from the luck of resampling."""

import math

SEEDS = 5
END_TOLERANCE = 0.15
"""As a share of the interval's width."""


def figures(result):
    """Returns every estimate, by a key that holds no column's name."""
    scores = {
        ("estimate", one.model, one.metric, one.slice and one.slice.value): one for one in result.estimates
    }
    differences = {("difference", one.against, one.metric): one for one in result.comparisons}
    groups = {("fairness", one.group, one.measure): one for one in result.fairness}
    return scores | differences | groups


def conclusions(result):
    """Returns each requirement's verdict, and the gravest severity of each kind of warning."""
    warnings = {
        (one.code, one.model): one.severity for one in result.findings[::-1] if one.severity != "note"
    }
    return warnings | {place: one.verdict for place, one in enumerate(result.requirements)}


def different_values(one, other):
    """Returns the figures whose values differ."""
    ours, theirs = figures(one), figures(other)
    return {
        key: [side[key].value if key in side else "absent" for side in (ours, theirs)]
        for key in ours.keys() | theirs.keys()
        if key not in ours or key not in theirs or not _are_equal(ours[key], theirs[key], key)
    }


def _are_equal(one, other, key):
    """No luck enters a value, except that a median is rounded by its interval to hide a row's error."""
    if one.value is None or other.value is None:
        return one.value == other.value
    is_rounded = "median_absolute_error" in key and one.ends
    rounding = (one.high - one.low) / 10 if is_rounded else 0
    return math.isclose(one.value, other.value, rel_tol=1e-6, abs_tol=rounding + 1e-9)


def differences_beyond_luck(audit_one, audit_other):
    """Returns the conclusions and interval ends on which two audits differ under every seed that is tried.

    Each argument takes a seed and returns a result. What luck decides goes both ways as the seed changes.
    """
    ours, theirs = [], []
    for seed in range(SEEDS):
        ours.append(audit_one(seed))
        theirs.append(audit_other(seed))
        differences = _different_conclusions(ours, theirs) | _different_ends(ours, theirs)
        if not differences:
            break
    return differences


def _different_conclusions(ours, theirs):
    ours, theirs = list(map(conclusions, ours)), list(map(conclusions, theirs))
    keys = ours[0].keys() | theirs[0].keys()
    seen = {key: [{drawn.get(key) for drawn in side} for side in (ours, theirs)] for key in keys}
    return {key: sides for key, sides in seen.items() if sides[0].isdisjoint(sides[1])}


def _different_ends(ours, theirs):
    """Only for the headline, since an end moves with the seed by about a twentieth of the width."""
    ours, theirs = ([result.score(result.headline.name).ends for result in side] for side in (ours, theirs))
    for one in ours:
        for other in theirs:
            if one == other or (one and other and _are_close(one, other)):
                return {}
    return {"ends": (ours[0], theirs[0])}


def _are_close(one, other):
    margin = END_TOLERANCE * max(one[1] - one[0], other[1] - other[0]) + 1e-9
    return all(abs(ours - theirs) <= margin for ours, theirs in zip(one, other, strict=True))
