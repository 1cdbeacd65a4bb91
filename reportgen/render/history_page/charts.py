"""The charts of the history page: each figure from run to run."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from reportgen.metrics.catalogue import traits_of
from reportgen.render.charts.chart import (
    Axis,
    Chart,
    Line,
    Mark,
    Rule,
    Shade,
    extent,
    guide,
    interval_line,
    named_ticks,
    plot,
)
from reportgen.render.charts.palette import FAILED, MODEL_COLOURS
from reportgen.render.history_page.runs import Run
from reportgen.render.shared.chart_wording import between
from reportgen.render.shared.text import minute
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.drift import PSI_THAT_MATTERS
from reportgen.result.scores import MetricInfo
from reportgen.wording import _, clip_middle, n_, quoted, sentences

_MOST_METRICS, _MOST_COLUMNS = 5, 20
_MOST_DOTS = 60
_VERSION_COLOURS = MODEL_COLOURS[1:]


def trend_charts(runs: Sequence[Run], latest: Result, drops_began: Sequence[Run]) -> Iterator[Chart]:
    """Yields a chart of the first metrics and of any that fell, then of O/E, the share of events and PSI."""
    fallen = {info.name for run in runs for info in run.fallen}
    metrics = [
        info for place, info in enumerate(latest.metrics) if place < _MOST_METRICS or info.name in fallen
    ]
    series = [(info.name, info.label, _scores(runs, latest, info)) for info in metrics]
    series += [
        ("oe", _("O/E"), [run.oe_ratio for run in runs]),
        ("prevalence", _("Share of {events}"), [run.result.data.prevalence for run in runs]),
        ("psi", _("PSI of the output"), [run.psi for run in runs]),
    ]
    for name, label, figures in series:
        if (trend := _trend(figures)).x:
            yield _chart(name, label, trend, runs, drops_began)
    yield from _column_charts(runs)


def _trend(figures: Sequence[Interval | None]) -> Line:
    """Returns the line through each run's figure, with its band."""
    points: list[tuple[float, Interval]] = [(place, figure) for place, figure in enumerate(figures) if figure]
    return interval_line(points, dots=len(figures) <= _MOST_DOTS, band_label=_("interval"))


def _column_charts(runs: Sequence[Run]) -> Iterator[Chart]:
    """Yields a chart of each watched column's PSI: those that broke first, and then by their largest."""
    of_runs = [run.psi_by_column for run in runs]
    columns = dict.fromkeys(column for psi in of_runs for column in psi)
    trends = {column: _trend([psi.get(column) for psi in of_runs]) for column in columns}
    broken = {column: [column in run.broken for run in runs] for column in columns}
    ranked = sorted(columns, key=lambda column: (not any(broken[column]), -max(trends[column].y)))
    for place, column in enumerate(ranked[:_MOST_COLUMNS], start=1):
        label = _("PSI of {column}", column=quoted(clip_middle(column, 20)))
        limit = guide((0, len(runs) - 1), (PSI_THAT_MATTERS, PSI_THAT_MATTERS), _("a shift that matters"))
        marks: list[Mark] = [limit, *_spans(broken[column], _("seems broken"))]
        yield _framed(f"column_{place}", label, "", trends[column], marks, runs)


def _spans(is_marked: Sequence[bool], label: str) -> list[Shade]:
    """Returns a tint over each unbroken series of marked runs."""
    spans = []
    for is_shaded, series in groupby(range(len(is_marked)), key=lambda place: is_marked[place]):
        places = list(series)
        if is_shaded:
            spans.append(Shade((places[0] - 0.4, places[-1] + 0.4), label))
    return spans


def _scores(runs: Sequence[Run], latest: Result, info: MetricInfo) -> list[Interval | None]:
    """Returns each run's score. One that rests on another threshold than the latest run's is left out."""
    reads = info.given or traits_of(info).needs  # only a user's own metric records what it was given
    uses_threshold = reads == "labels"
    return [
        None if uses_threshold and run.result.threshold != latest.threshold else run.result.score(info.name)
        for run in runs
    ]


def _chart(name: str, label: str, trend: Line, runs: Sequence[Run], drops_began: Sequence[Run]) -> Chart:
    """Returns the chart of one trend, marked with the failed runs, the drops and the new versions."""
    failures, new_versions = _failures(trend, runs), _new_versions(runs)
    drops = [Rule(place, _("a drop began")) for place, run in enumerate(runs) if run in drops_began]
    dropped = _spans([run.has_dropped for run in runs], _("a drop"))
    caption = sentences(
        _("The band is each run's own interval."),
        _("A cross is a run that failed.") if failures.x else None,
        _("Runs with a drop are tinted.") if dropped else None,
        _("A vertical line is where a drop began.") if drops else None,
        _("A dotted line is the first run of a new version.") if new_versions else None,
    )
    return _framed(name, label, caption, trend, [failures, *drops, *dropped, *new_versions], runs)


def _framed(
    name: str, title: str, caption: str, trend: Line, marks: Sequence[Mark], runs: Sequence[Run]
) -> Chart:
    """Returns the chart of a trend and its marks, along the runs."""
    return Chart(
        f"history_{name}",
        title,
        caption,
        _(
            "{label} over {runs}, ranging from {range}.",
            label=title,
            runs=n_("{n} run", "{n} runs", len(trend.x)),
            range=between(extent(trend.y)),
        ),
        plot(
            Axis(_("Runs, in order"), (0, len(runs) - 1), named_ticks(_tick_names(runs), room=38)),
            Axis(title),
            trend,
            *marks,
        ),
    )


def _failures(trend: Line, runs: Sequence[Run]) -> Line:
    """Returns a cross on each point of the trend whose run failed its requirements."""
    failed = {x: y for x, y in zip(trend.x, trend.y, strict=True) if runs[int(x)].result.verdict == "fail"}
    label = _("failed") if failed else ""
    return Line(
        tuple(failed), tuple(failed.values()), colour=FAILED, dashes="none", marker="cross", label=label
    )


def _new_versions(runs: Sequence[Run]) -> list[Rule]:
    """Returns a line at the first run of each new version, or none if they outnumber the colours."""
    versions = [run.result.review.model_version for run in runs]
    changes = [(place, new) for place, (old, new) in enumerate(pairwise(versions), 1) if new and new != old]
    if len(changes) > len(_VERSION_COLOURS):
        return []
    rules = []
    for (place, version), colour in zip(changes, _VERSION_COLOURS, strict=False):
        prefix = "v" if version[0].isdigit() else ""
        rules.append(Rule(place, prefix + clip_middle(version, 12), colour, "dotted"))
    return rules


def _tick_names(runs: Sequence[Run]) -> list[str]:
    """Returns each run's period, or else its day, or its time if the first and the last share a day."""
    made = [minute(run.result.provenance.created).partition(" ") for run in runs]
    days, times = [date for date, _gap, _time in made], [time for _date, _gap, time in made]
    fallbacks = times if days[0] == days[-1] else days
    return [run.result.review.period or fallback for run, fallback in zip(runs, fallbacks, strict=True)]
