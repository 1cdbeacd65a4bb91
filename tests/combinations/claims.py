"""Page one's strong words, each with the figures that it needs.

The conditions read the intervals' ends themselves, and not the outcomes that the product derived from them.
A strong word in a sentence that is not listed here is a fault too: a new claim must bring its condition.
"""

import re

STRONG_WORDS = re.compile(
    r"[^.?]{0,80}(clearly|measurable|no fault|too few|too small to matter)[^.]{0,60}", re.I
)
FEW = 5000
"""Rows, beyond which no group is too small to judge."""


def is_above(interval, level):
    return bool(interval and interval.ends and not interval.unreliable and interval.low > level)


def is_below(interval, level):
    return bool(interval and interval.ends and not interval.unreliable and interval.high < level)


def differs(interval, level):
    return is_above(interval, level) or is_below(interval, level)


def is_on_side(result, difference, metric, side):
    """Whether the whole interval of a difference is `better`, or `worse`."""
    is_higher = (result.metric(metric).direction == "higher") == (side == "better")
    return is_above(difference, 0) if is_higher else is_below(difference, 0)


def observed_over_expected(result):
    record = result.calibration or result.rates
    return record and record.overall


def mean_error(result):
    return result.residuals and result.residuals.overall


def is_wrongly_sure(result):
    record = result.calibration
    return bool(record) and (differs(record.slope, 1) or differs(record.intercept, 0))


def ranges_fall_short(result):
    widest = result.ranges and result.ranges.ranges and result.ranges.ranges[0]
    return bool(widest) and is_below(widest, widest.promised)


def is_off(result):
    return (
        differs(observed_over_expected(result), 1)
        or differs(mean_error(result), 0)
        or is_wrongly_sure(result)
        or ranges_fall_short(result)
    )


def worse_slices(result):
    gaps = [gap for gap in result.slice_gaps if gap.metric == result.slice_gaps[0].metric]
    return [gap for gap in gaps if is_on_side(result, gap, gap.metric, "worse")]


def has_no_fault(result, _match):
    headline = result.baseline(result.headline.name)
    return (
        not is_off(result)
        and not worse_slices(result)
        and not any(one.severity != "note" and not result.is_about_rival(one) for one in result.findings)
        and all(check.status != "undecided" for check in result.checks)
        and not (headline and is_on_side(result, headline.lead, headline.metric, "worse"))
    )


def is_against_the_baseline(result, match):
    baseline = result.baseline(result.headline.name)
    return is_on_side(result, baseline.lead, baseline.metric, match["side"])


def headline_changes(result):
    runs = filter(None, (result.since_last_run, result.since_reference))
    return [change for since in runs for change in since.changes if change.metric == result.headline.name]


def has_changed(result, match):
    return any(is_on_side(result, one, one.metric, match["side"]) for one in headline_changes(result))


def has_worsened(result, _match):
    runs = filter(None, (result.since_last_run, result.since_reference))
    changes = [change for since in runs for change in since.changes if result.metric(change.metric).direction]
    return any(is_on_side(result, one, one.metric, "worse") for one in changes)


def beats_rival(result, match):
    """The comparisons are of the model under review with each other one."""
    side, rival = (
        ("better", match["loser"]) if match["winner"] == result.reviewed else ("worse", match["winner"])
    )
    metric = result.ranking[0].metric
    return any(
        is_on_side(result, one, metric, side)
        for one in result.contests()
        if (one.against, one.metric) == (rival, metric)
    )


def has_one_best(result, _match):
    return sum(one.could_be_best for one in result.ranking) == 1


def is_beaten(result, _match):
    return any(is_on_side(result, one, result.ranking[0].metric, "worse") for one in result.contests())


def some_check_passed(*codes):
    return lambda result, _: any(one.code in codes and one.status == "passed" for one in result.checks)


def has_a_small_group(result, _match):
    sizes = [result.rows, *(one.n for one in result.estimates if one.slice)]
    return min(sizes) < FEW or any(column.too_small for column in result.slice_columns)


CLAIMS = {
    r"No fault was found": has_no_fault,
    r"clearly (?P<side>better|worse) than the baseline": is_against_the_baseline,
    r"is not clearly different from that in": lambda r, _: any(
        not differs(c, 0) for c in headline_changes(r)
    ),
    r"is clearly (?P<side>better|worse) than in": has_changed,
    r"has clearly worsened": has_worsened,
    r"“(?P<winner>[^”]+)” is clearly better than “(?P<loser>[^”]+)”": beats_rival,
    r"is clearly the best of": has_one_best,
    r"is clearly not the best": is_beaten,
    r"(probabilities|rates) are clearly too low": lambda r, _: is_above(observed_over_expected(r), 1),
    r"(probabilities|rates) are clearly too high": lambda r, _: is_below(observed_over_expected(r), 1),
    r"predictions are clearly too high": lambda r, _: is_above(mean_error(r), 0),
    r"predictions are clearly too low": lambda r, _: is_below(mean_error(r), 0),
    r"measurable (over|under)confidence": lambda r, _: is_wrongly_sure(r),
    r"which is clearly less than the \S+ promised": lambda r, _: ranges_fall_short(r),
    r"Its predictions are clearly off": lambda r, _: is_off(r),
    r"not clearly off|Are the probabilities right\? Yes|Is it right on average\? Yes": lambda r, _: (
        not is_off(r)
    ),
    r"(is|does) clearly worse where \w+ is “(?P<slice>[^”]+)”": lambda r, match: any(
        gap.slice.value == match["slice"] for gap in worse_slices(r)
    ),
    r"No group by [^.]+? has a clearly worse": lambda r, _: not worse_slices(r),
    r"where the error is clearly larger": lambda r, _: bool(r.found_slices),
    r"It clearly beats repeating": lambda r, _: is_below(r.last_value.lead, 0),
    r"previous value does clearly better": lambda r, _: is_above(r.last_value.lead, 0),
    r"too small to matter": some_check_passed(
        "miscalibrated", "systematic-error", "undercovering-range", "weak-slice"
    ),
    r"not clearly cheaper than the present": lambda r, _: not is_above(r.thresholds.best.saving, 0),
    r"clearly wins more often": lambda r, _: is_above(r.score(r.headline.name), 0.5),
    r"clearly loses more often": lambda r, _: is_below(r.score(r.headline.name), 0.5),
    r"too few": has_a_small_group,
}


def untrue_claims(report):
    """Returns the strong words on page one that the result's figures do not bear out."""
    text, untrue = " ".join(str(report).split()), []
    for pattern, holds in CLAIMS.items():
        untrue += [match[0] for match in re.finditer(pattern, text) if not holds(report.result, match)]
        text = re.sub(pattern, "…", text)
    return untrue + [f"not listed: {match[0]}" for match in STRONG_WORDS.finditer(text)]
