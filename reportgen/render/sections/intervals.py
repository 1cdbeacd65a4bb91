"""Shows how the intervals behave: the resamples of a score, and the rows that move it most.

The topic has no section. The chart stands under "Performance", and its template is part of "Limits".
"""

import math
from itertools import groupby

from reportgen.render.charts.chart import Axis, Chart, Line, Rule, Strip, columns, plot, rows_axis
from reportgen.render.charts.palette import INK, MODEL_COLOURS
from reportgen.render.display import Display, PageOneOffer, Question
from reportgen.render.shared.chart_wording import between
from reportgen.render.shared.method_names import method_name
from reportgen.render.shared.text import level
from reportgen.result.audit import Result
from reportgen.result.base import Histogram, Interval, Range
from reportgen.result.digits import decimals_for, number, two_figures
from reportgen.result.intervals import FEW_RESAMPLES, INFLUENTIAL_ROWS, UNRELIABLE_INTERVAL, Influence
from reportgen.result.scores import Estimate
from reportgen.wording import _, clip_middle, lower_first, n_, row_numbers, sentences


def bootstrap_chart(result: Result) -> Chart | None:
    """Returns the chart of the headline, or of the next metric if the headline's resamples do not vary."""
    for info in result.metrics:
        estimate = result.fit_estimate(info.name)
        if estimate and estimate.histogram and estimate.value is not None:
            return _chart(result, estimate, estimate.histogram, estimate.value)
    return None


def _chart(result: Result, estimate: Estimate, histogram: Histogram, value: float) -> Chart:
    """Returns the histogram of the estimate's resamples, above its percentile, BCa and reported intervals."""
    label, confidence = result.metric(estimate.metric).label, level(result.provenance.confidence)
    named = {_("percentile"): estimate.percentile, "BCa": estimate.bca, _("reported"): estimate.ends}
    intervals = {method: ends for method, ends in named.items() if ends}
    spans = [
        Line(ends, (row, row), colour=MODEL_COLOURS[0] if method == _("reported") else INK, marker="cap")
        for row, (method, ends) in enumerate(intervals.items())
    ]
    return Chart(
        "bootstrap",
        _("Resamples of {label}, with {level} intervals", label=lower_first(label), level=confidence),
        sentences(
            _("This is the score of one fit on the {cases} held out, and not the expected score.")
            if result.judges_recipes
            else None,
            _("Each resample is a new sample, drawn with replacement from these {cases}."),
            why_they_differ(estimate, confidence),
        ),
        sentences(
            _("Histogram of {label} across resamples.", label=lower_first(label)),
            *(f"{method}: {between(ends)}." for method, ends in intervals.items()),
        ),
        plot(
            Axis(clip_middle(label, 60)),
            Axis(_("Resamples"), whole=True),
            columns(histogram),
            Rule(value, _("estimate, {value}", value=number(value, decimals_for(estimate)))),
            beneath=Strip(rows_axis(list(intervals)), tuple(spans)) if intervals else None,
        ),
    )


def why_they_differ(estimate: Interval, confidence: str) -> str:
    """Returns one sentence on how this estimate's three intervals are related."""
    if estimate.percentile is None:
        return ""
    if estimate.bca is None:
        return _(
            "The percentile interval is the middle {level} of the resamples, BCa cannot be found from them, "
            "and {reported}.",
            level=confidence,
            reported=_how_reported(estimate),
        )
    moved = max(abs(end - other) for end, other in zip(estimate.bca, estimate.percentile, strict=True))
    low, high = estimate.percentile
    is_negligible = moved < 0.01 * (high - low)
    return _(
        "The percentile interval is the middle {level} of the resamples; BCa corrects it for bias and skew, "
        "which here {effect}; {reported}.",
        level=confidence,
        effect=_("changes next to nothing")
        if is_negligible or not moved
        else _("moves an end by {amount}", amount=two_figures(moved)),
        reported=_how_reported(estimate),
    )


def _how_reported(estimate: Interval) -> str:
    """Returns the clause on how the reported interval relates to the percentile and BCa intervals."""
    method = (estimate.method or "").split(" (")[0]  # without a variant, such as "(grouped)"
    if estimate.ends is None:
        return _("neither can be trusted here, so no interval is reported")
    if method != "percentile" and _are_equal(estimate.ends, estimate.bca):
        return _("the reported interval is BCa's")
    if _are_equal(estimate.ends, estimate.percentile):
        return _("the reported interval is the percentile one")
    if estimate.allowance == "a long tail":
        return _("the reported interval also allows for errors larger than any in these {cases}")
    if method in ("bca", "percentile") or estimate.allowance:
        return _("the reported interval also allows for what resampling these {cases} cannot show")
    return _(
        "the reported interval comes from another method ({method}), since both can be too narrow on a "
        "small or skewed sample",
        method=method_name(estimate.method),
    )


def _are_equal(ends: Range, others: Range | None) -> bool:
    """Returns whether two intervals have the same ends, but for rounding."""
    return others is not None and all(map(math.isclose, ends, others))


def influential_rows(influence: Influence) -> str:
    """Returns the rows with their effects, as in "row 4 (−0.02); rows 7 and 9 (+0.01 each)"."""
    parts = []
    for change, alike in groupby(influence.rows, lambda row: two_figures(row.change, signed=True)):
        numbers = list(dict.fromkeys(row.row for row in alike))  # the copies of a counted row share one
        parts.append(
            n_(
                "{rows} ({change})",
                "{rows} ({change} each)",
                len(numbers),
                rows=row_numbers(numbers),
                change=change,
            )
        )
    return _("; ").join(parts)


DISPLAY = Display(
    charts=lambda result: [bootstrap_chart(result)],
    page_one=PageOneOffer(
        findings_under=dict.fromkeys([FEW_RESAMPLES, UNRELIABLE_INTERVAL, INFLUENTIAL_ROWS], Question.QUALITY)
    ),
)
