"""Shows how the score moves from period to period within the scored rows."""

from collections.abc import Iterator

from reportgen.render.charts.chart import Axis, Chart, extent, guide, interval_line, named_ticks, plot
from reportgen.render.display import Display, MainChart, PageOneOffer, Section
from reportgen.render.shared import lookup
from reportgen.render.shared.chart_wording import between, interval_label
from reportgen.render.table import Row, columns_of, row_of, table
from reportgen.result.audit import Result
from reportgen.result.digits import with_span
from reportgen.result.timeline import PERFORMANCE_SHIFT, Period
from reportgen.wording import N_, _, clip_middle, n_

_SHIFTS = {
    "better": N_("The model does clearly better on the later {cases}: the {label} changes by {change}."),
    "worse": N_("The model does clearly worse on the later {cases}: the {label} changes by {change}."),
    "indistinguishable": N_(
        "The later {cases} are not clearly different from the earlier ones: the {label} changes by {change}."
    ),
    None: N_("The later {cases} were set against the earlier ones: the {label} changes by {change}."),
}


def conclusion(result: Result) -> str | None:
    """Returns how the score on the later rows compares with that on the earlier ones."""
    record = result.timeline
    if record is None:
        return None
    label = lookup.label(result, record.metric)
    if record.shift.value is None:
        return _("The later {cases}' {label} could not be compared with the earlier {cases}'.", label=label)
    outcome = None if record.shift.unreliable else record.outcome
    shift = _(_SHIFTS[outcome], label=label, change=with_span(record.shift, signed=True))
    if record.outcome == "worse":
        return shift + lookup.caveat_on_gaps(result, PERFORMANCE_SHIFT, [record.shift])
    return shift


def timeline_chart(result: Result) -> Chart | None:
    """Returns the chart of the score in each period, against the score on all rows."""
    timeline = result.timeline
    if timeline is None:
        return None
    label = result.metric(timeline.metric).label
    scores = interval_line(
        list(enumerate(timeline.periods)), label=_("each period"), band_label=interval_label(result)
    )
    estimate = result.estimate(timeline.metric)
    overall = estimate.value if estimate else None
    whole = (0, len(timeline.periods) - 1)
    starts = [clip_middle(period.label, 16) for period in timeline.periods]
    return Chart(
        "timeline",
        _("{label} by period", label=label),
        _("The band is each period's own interval, so a few periods will stray by chance."),
        _(
            "{label} in {periods}, ranging from {range}.",
            label=label,
            periods=n_("{n} period", "{n} periods", len(timeline.periods)),
            range=between(extent(scores.y)),
        ),
        plot(
            Axis(_("Start of period"), whole, named_ticks(starts, room=38)),
            Axis(label),
            scores,
            *([] if overall is None else [guide(whole, (overall, overall), _("all {cases}"))]),
        ),
    )


def _main_chart(result: Result) -> Chart | None:
    """Returns the chart if the score has shifted, which matters more than any other chart."""
    return timeline_chart(result) if lookup.fired(result, PERFORMANCE_SHIFT) else None


@table("timeline", metric=str, **columns_of(Period))
def timeline_table(result: Result) -> Iterator[Row]:
    """Yields the score in each period. Its label says when the period starts."""
    record = result.timeline
    if record:
        for period in record.periods:
            yield {"metric": record.metric, **row_of(period)}


DISPLAY = Display(
    body=Section("timeline", N_("Performance over time"), conclusion),
    charts=lambda result: [timeline_chart(result)],
    tables=[timeline_table],
    page_one=PageOneOffer(main_chart=MainChart(_main_chart, order=10)),
)
