"""What the history page shows of many runs."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from reportgen.metrics.catalogue import traits_of
from reportgen.render.charts.chart import Axis, Chart, Line, Rule, extent, interval_line, named_ticks, plot
from reportgen.render.charts.palette import FAILED, MODEL_COLOURS
from reportgen.render.shared.chart_wording import between
from reportgen.render.shared.text import day, minute, word
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.changes import PERFORMANCE_DROP
from reportgen.result.digits import with_span
from reportgen.wording import _, clip_middle, listed, lower_first, n_, sentences

_MOST_METRICS = 5
_MOST_DOTS, _MOST_VERSIONS = 60, len(MODEL_COLOURS) - 1


@dataclass(frozen=True, eq=False)
class Run:
    number: int
    result: Result
    links: Mapping[str, str]
    comparable: bool
    """It asks the same question as the latest run."""
    score: Interval | None
    """On the latest run's headline metric."""
    is_restated: bool = False

    @property
    def estimate(self) -> Interval | None:
        """For a run without outcomes."""
        return (
            self.result.expected[0]
            if self.result.data.scored == "unlabelled" and self.result.expected
            else None
        )

    @property
    def psi(self) -> Interval | None:
        own = (
            Interval(value=one.psi, low=one.low, high=one.high) for one in self.result.drift if one.is_output
        )
        return next(own, None)

    @property
    def oe_ratio(self) -> Interval | None:
        return self.result.calibration.overall if self.result.calibration else None

    @property
    def is_sudden(self) -> bool:
        """It is clearly worse than the run just before it."""
        since = self.result.since_last_run
        return since is not None and any(change.outcome == "worse" for change in since.changes)

    @property
    def has_dropped(self) -> bool:
        return any(finding.code == PERFORMANCE_DROP for finding in self.result.findings)

    @property
    def is_sliding(self) -> bool:
        """Its headline falls short of the fixed point by half its margin or more."""
        since = self.result.since_reference or self.result.since_last_run
        part = (
            next((c.model for c in since.changes if c.metric == self.result.headline.name), None)
            if since
            else None
        )
        if part is None or part.value is None or part.ends is None:
            return False
        return -self.result.headline.sign * part.value >= (part.ends[1] - part.ends[0]) / 4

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

    @cached_property
    def charted(self) -> list[Run]:
        return [run for run in self.runs if run.comparable and not run.is_restated]

    @cached_property
    def outdated(self) -> list[Run]:
        """Runs that were made before the one that now precedes them, and so were never compared with it."""
        found = []
        for before, run in pairwise(run for run in self.charted if run.result.stands_for_its_rows):
            period, made = before.result.review.period, before.result.provenance.created
            since = run.result.since_last_run
            is_known = since and (since.name, since.previous_created) == (period, made)
            if period and run.result.review.period and made >= run.result.provenance.created and not is_known:
                found.append(run)
        return found

    @cached_property
    def drops_began(self) -> list[Run]:
        """Each first flagged run, or the earliest before it from which the model slid without a break."""
        runs, began = [run for run in self.charted if run.score], []
        for place, run in enumerate(runs):
            if run.has_dropped and not (place and runs[place - 1].has_dropped):
                while (
                    not run.is_sudden
                    and place
                    and runs[place - 1].is_sliding
                    and runs[place - 1].result.is_like(run.result)
                ):
                    place -= 1
                began += [runs[place]] * (runs[place] not in began)
        return began

    @property
    def conclusion(self) -> str:
        latest, score = self.latest, self.runs[-1].score
        date, label = (
            latest.review.period or day(latest.provenance.created),
            lower_first(latest.headline.label),
        )
        return sentences(
            _(
                "The latest run, of {date}, scores {estimate} in {label}.",
                date=date,
                estimate=with_span(score),
                label=label,
            )
            if score
            else _("The latest run, of {date}, has no outcomes yet.", date=date)
            if latest.data.scored == "unlabelled"
            else _("The latest run, of {date}, has no score.", date=date),
            *self._judgement,
            _(
                "A drop began about {when}.",
                when=self.drops_began[-1].result.review.period
                or day(self.drops_began[-1].result.provenance.created),
            )
            if self._is_in_a_drop
            else None,
        )

    @property
    def _judgement(self) -> Iterator[str]:
        """Of the latest run."""
        latest, since = self.latest, self.latest.since_last_run
        if self.runs[-1] in self.outdated:
            yield _("It has not been compared with the period before it, which was audited later.")
            return
        change = next((c for c in since.changes if c.metric == latest.headline.name), None) if since else None
        if change and change.outcome:
            yield {
                "better": _("That is clearly better than the run before."),
                "worse": _("That is clearly worse than the run before."),
                "indistinguishable": _("That is not clearly different from the run before."),
            }[change.outcome]
            ends = (change.model and change.model.ends) or (0,)
            is_behind = all(latest.headline.sign * end < 0 for end in ends)
            if is_behind and change.outcome != "worse" and self.runs[-1].has_dropped:
                yield _("Allowing for the change in the cases, it is worse.")
        if latest.verdict:
            yield _("Its verdict is “{verdict}”.", verdict=word(latest.verdict))

    @property
    def _is_in_a_drop(self) -> bool:
        return bool(self.drops_began) and [run for run in self.charted if run.score][-1].has_dropped

    @property
    def next_step(self) -> str:
        if not self.outdated:
            return self._advice
        again = _(
            "Audit {periods} again, so that each period is compared with the one before it.",
            periods=listed([str(run.result.review.period) for run in self.outdated], 5),
        )
        return again if self.runs[-1] in self.outdated else sentences(self._advice, again)

    @property
    def _advice(self) -> str:
        if self._is_in_a_drop:
            return _("Find what changed in the model or its inputs when the drop began.")
        if self.runs[-1].warnings or self.latest.verdict in ("fail", "inconclusive"):
            return _("Before relying on the model, read page one of the latest run's report.")
        if self.latest.verdict:
            return _("Audit it again as new {cases} come in.")
        return _("Decide what it must achieve, and state that as requirements (--require).")

    @property
    def tally(self) -> str:
        standing = [run for run in self.runs if not run.is_restated]
        verdicts = Counter(run.result.verdict for run in standing)
        passed, failed, open_ = verdicts["pass"], verdicts["fail"], verdicts["inconclusive"]
        parts = (
            passed and _("{passed:,} passed", passed=passed),
            failed and _("{failed:,} failed", failed=failed),
            open_ and _("{open:,} ended inconclusive", open=open_),
        )
        counts, runs = listed(part for part in parts if part), n_("{n} run", "{n} runs", len(standing))
        date = self.runs[0].result.review.period or day(self.runs[0].result.provenance.created)
        return (
            _("{runs} since {date}: {counts}.", runs=runs, date=date, counts=counts)
            if counts
            else _("{runs} since {date}.", runs=runs, date=date)
        )

    def charts(self) -> Iterator[Chart]:
        """The marks are explained under the first."""
        for place, chart in enumerate(self._charts()):
            yield replace(chart, caption="") if place else chart

    def _charts(self) -> Iterator[Chart]:
        runs, threshold = self.charted, self.latest.threshold
        for info in self.latest.metrics[:_MOST_METRICS]:
            uses_threshold = info.given == "labels" or (not info.given and traits_of(info).needs == "labels")
            scores = [
                None if uses_threshold and run.result.threshold != threshold else run.result.score(info.name)
                for run in runs
            ]
            yield from self._chart(info.name, info.label, runs, scores)
        yield from self._chart("oe", _("O/E"), runs, [run.oe_ratio for run in runs])
        yield from self._chart("psi", _("PSI of the output"), runs, [run.psi for run in runs])
        yield from self._chart(
            "prevalence", _("Share of {events}"), runs, [run.result.data.prevalence for run in runs]
        )

    def _chart(
        self, name: str, label: str, runs: list[Run], scores: list[Interval | None]
    ) -> Iterator[Chart]:
        points: list[tuple[float, Interval]] = [(x, score) for x, score in enumerate(scores) if score]
        trend = interval_line(points, dots=len(runs) <= _MOST_DOTS, band_label=_("interval"))
        if not trend.x:
            return
        failed = [
            (x, y) for x, y in zip(trend.x, trend.y, strict=True) if runs[int(x)].result.verdict == "fail"
        ]
        crosses = Line(
            tuple(x for x, _other in failed),
            tuple(y for _other, y in failed),
            colour=FAILED,
            dashes="none",
            marker="cross",
            label=_("failed") if failed else "",
        )
        times = [minute(run.result.provenance.created) for run in runs]
        one_day = times[0][:10] == times[-1][:10]
        names = [
            run.result.review.period or (t[11:] if one_day else t[:10])
            for run, t in zip(runs, times, strict=True)
        ]
        began = [Rule(place, _("a drop began")) for place, run in enumerate(runs) if run in self.drops_began]
        versions = [run.result.review.model_version for run in runs]
        changed = [(x, new) for x, (old, new) in enumerate(pairwise(versions), 1) if new and new != old]
        new_versions = [
            Rule(x, ("v" if new[0].isdigit() else "") + clip_middle(new, 12), colour, "dotted")
            for (x, new), colour in zip(changed, MODEL_COLOURS[1:], strict=False)
            if len(changed) <= _MOST_VERSIONS
        ]
        yield Chart(
            f"history_{name}",
            label,
            sentences(
                _("The band is each run's own interval."),
                _("A cross is a run that failed.") if failed else None,
                _("An upright line is where a drop began.") if began else None,
                _("A dotted line is the first run of a new version.") if new_versions else None,
            ),
            _(
                "{label} over {runs}, ranging from {range}.",
                label=label,
                runs=n_("{n} run", "{n} runs", len(trend.x)),
                range=between(extent(trend.y)),
            ),
            plot(
                Axis(_("Runs, in order"), (0, len(runs) - 1), named_ticks(names, 38)),
                Axis(label),
                trend,
                crosses,
                *began,
                *new_versions,
            ),
        )


def trends_of(runs: Sequence[tuple[Result, Mapping[str, str], bool]]) -> Trends | None:
    if not runs:
        return None
    latest = runs[-1][0]
    return Trends(
        [
            Run(
                number,
                result,
                links,
                not result.differences_from(latest),
                result.score(latest.headline.name),
                is_restated,
            )
            for number, (result, links, is_restated) in enumerate(runs, 1)
        ]
    )
