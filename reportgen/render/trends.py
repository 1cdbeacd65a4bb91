"""What the history page shows of many runs."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from reportgen.render.bars import Scale, scale_for
from reportgen.render.chart import Axis, Chart, Line, extent, named_ticks
from reportgen.render.palette import FAILED
from reportgen.render.score_charts import between, interval_line
from reportgen.render.text import day, lower_first, minute, word
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.digits import with_span
from reportgen.wording import _, listed, n_, sentences

_MOST_METRICS = 5
_MOST_DOTS = 60


@dataclass(frozen=True)
class Run:
    number: int
    result: Result
    links: Mapping[str, str]
    comparable: bool
    """It asks the same question as the latest run."""
    score: Interval | None
    """On the latest run's headline metric."""

    @property
    def warnings(self) -> list[str]:
        standing = (f for f in self.result.ranked_findings() if f.waived is None)
        return list(dict.fromkeys(f.code for f in standing if f.severity != "note"))


@dataclass(frozen=True)
class Trends:
    runs: list[Run]
    """Oldest first, and never empty."""

    @property
    def latest(self) -> Result:
        return self.runs[-1].result

    @property
    def scale(self) -> Scale:
        headline = self.latest.headline
        return scale_for(
            (run.score for run in self.runs if run.comparable), (headline.lowest, headline.highest)
        )

    @property
    def conclusion(self) -> str:
        latest, score = self.latest, self.runs[-1].score
        date, label = day(latest.provenance.created), lower_first(latest.headline.label)
        since = latest.since_last_run
        change = next((c for c in since.changes if c.metric == latest.headline.name), None) if since else None
        against = {
            "better": _("That is clearly better than the run before."),
            "worse": _("That is clearly worse than the run before."),
            "indistinguishable": _("That is not clearly different from the run before."),
        }
        return sentences(
            _(
                "The latest run, on {date}, scores {estimate} in {label}.",
                date=date,
                estimate=with_span(score),
                label=label,
            )
            if score
            else _("The latest run, on {date}, has no score.", date=date),
            change and change.outcome and against[change.outcome],
            latest.verdict and _("Its verdict is “{verdict}”.", verdict=word(latest.verdict)),
        )

    @property
    def tally(self) -> str:
        verdicts = Counter(run.result.verdict for run in self.runs)
        passed, failed, open_ = verdicts["pass"], verdicts["fail"], verdicts["inconclusive"]
        parts = (
            passed and _("{passed:,} passed", passed=passed),
            failed and _("{failed:,} failed", failed=failed),
            open_ and _("{open:,} ended inconclusive", open=open_),
        )
        counts, runs = listed(part for part in parts if part), n_("{n} run", "{n} runs", len(self.runs))
        date = day(self.runs[0].result.provenance.created)
        return (
            _("{runs} since {date}: {counts}.", runs=runs, date=date, counts=counts)
            if counts
            else _("{runs} since {date}.", runs=runs, date=date)
        )

    def charts(self) -> Iterator[Chart]:
        runs = [run for run in self.runs if run.comparable]
        for info in self.latest.metrics[:_MOST_METRICS]:
            yield from self._chart(info.label, runs, [run.result.score(info.name) for run in runs])
        yield from self._chart(_("Share of true cases"), runs, [run.result.data.prevalence for run in runs])

    def _chart(self, label: str, runs: list[Run], scores: list[Interval | None]) -> Iterator[Chart]:
        trend = interval_line([(x, s) for x, s in enumerate(scores) if s], dots=len(runs) <= _MOST_DOTS)
        if not trend.x:
            return
        failed = [
            (x, y) for x, y in zip(trend.x, trend.y, strict=True) if runs[int(x)].result.verdict == "fail"
        ]
        crosses = Line(
            tuple(x for x, _other in failed),
            tuple(y for _other, y in failed),
            colour=FAILED,
            dashes="crosses",
        )
        times = [minute(run.result.provenance.created) for run in runs]
        one_day = times[0][:10] == times[-1][:10]
        yield Chart(
            label,
            _("The band is each run's own interval.")
            + (" " + _("A cross is a run that failed.") if failed else ""),
            _(
                "{label} over {runs}, ranging from {range}.",
                label=label,
                runs=n_("{n} run", "{n} runs", len(trend.x)),
                range=between(extent(trend.y)),
            ),
            Axis(
                _("Runs, in order"),
                (0, len(runs) - 1),
                named_ticks([t[11:] if one_day else t[:10] for t in times], 40),
            ),
            Axis(label),
            (trend, crosses),
        )


def trends_of(runs: Sequence[tuple[Result, Mapping[str, str]]]) -> Trends | None:
    if not runs:
        return None
    latest = runs[-1][0]
    return Trends(
        [
            Run(
                number,
                result,
                links,
                result.definition() == latest.definition(),
                result.score(latest.headline.name),
            )
            for number, (result, links) in enumerate(runs, 1)
        ]
    )
