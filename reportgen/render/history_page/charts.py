"""The charts of the history page: each figure from run to run."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from reportgen.metrics.catalogue import traits_of
from reportgen.render.charts.chart import Axis, Chart, Line, Rule, extent, interval_line, named_ticks, plot
from reportgen.render.charts.palette import FAILED, MODEL_COLOURS
from reportgen.render.history_page.runs import Run
from reportgen.render.shared.chart_wording import between
from reportgen.render.shared.text import minute
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.scores import MetricInfo
from reportgen.wording import _, clip_middle, n_, sentences

_MOST_METRICS = 5
_MOST_DOTS = 60
_VERSION_COLOURS = MODEL_COLOURS[1:]


def trend_charts(runs: Sequence[Run], latest: Result, drops_began: Sequence[Run]) -> Iterator[Chart]:
    """Yields a chart of each of the latest run's first metrics, and of O/E, PSI and the share of events."""
    series = [(info.name, info.label, _scores(runs, latest, info)) for info in latest.metrics[:_MOST_METRICS]]
    series += [
        ("oe", _("O/E"), [run.oe_ratio for run in runs]),
        ("psi", _("PSI of the output"), [run.psi for run in runs]),
        ("prevalence", _("Share of {events}"), [run.result.data.prevalence for run in runs]),
    ]
    for name, label, figures in series:
        points: list[tuple[float, Interval]] = [
            (place, figure) for place, figure in enumerate(figures) if figure
        ]
        trend = interval_line(points, dots=len(runs) <= _MOST_DOTS, band_label=_("interval"))
        if trend.x:
            yield _chart(name, label, trend, runs, drops_began)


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
    return Chart(
        f"history_{name}",
        label,
        sentences(
            _("The band is each run's own interval."),
            _("A cross is a run that failed.") if failures.x else None,
            _("An upright line is where a drop began.") if drops else None,
            _("A dotted line is the first run of a new version.") if new_versions else None,
        ),
        _(
            "{label} over {runs}, ranging from {range}.",
            label=label,
            runs=n_("{n} run", "{n} runs", len(trend.x)),
            range=between(extent(trend.y)),
        ),
        plot(
            Axis(_("Runs, in order"), (0, len(runs) - 1), named_ticks(_tick_names(runs), room=38)),
            Axis(label),
            trend,
            failures,
            *drops,
            *new_versions,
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
