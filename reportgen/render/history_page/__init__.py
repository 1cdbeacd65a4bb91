"""What the history page concludes from many runs."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from reportgen.render.charts.chart import Chart
from reportgen.render.history_page.charts import trend_charts
from reportgen.render.history_page.runs import Run
from reportgen.render.sections.breaks import alert
from reportgen.render.shared.text import word
from reportgen.result.audit import Result
from reportgen.result.changes import earlier_run
from reportgen.result.digits import with_span
from reportgen.wording import N_, _, listed, lower_first, n_, quoted, sentences

_AGAINST_THE_RUN_BEFORE = {
    "better": N_("That is clearly better than the run before."),
    "worse": N_("That is clearly worse than the run before."),
    "indistinguishable": N_("That is not clearly different from the run before."),
}
_ON_UNRELIABLE_EVIDENCE = _AGAINST_THE_RUN_BEFORE | {
    "better": N_("That seems better than the run before, but the evidence is unreliable."),
    "worse": N_("That seems worse than the run before, but the evidence is unreliable."),
}
_MOST_NAMED = 3


@dataclass(frozen=True)
class Trends:
    """All the runs of a history. `history.html` sees it as `trends`."""

    runs: list[Run]
    """Oldest first, and never empty."""

    @property
    def latest(self) -> Result:
        """The result of the latest run."""
        return self.runs[-1].result

    @cached_property
    def charted(self) -> list[Run]:
        """The runs that can be compared with the latest, and that no other run has restated."""
        return [run for run in self.runs if run.comparable and not run.is_restated]

    @cached_property
    def outdated(self) -> list[Run]:
        """The runs that were made before the one that now precedes them, and so never compared with it."""
        complete = [run for run in self.charted if run.result.stands_for_its_rows]
        return [run for before, run in pairwise(complete) if _was_made_without(run.result, before.result)]

    @cached_property
    def drops_began(self) -> list[Run]:
        """The run at which each drop began, oldest first."""
        runs = [run for run in self.charted if run.score]
        began = []
        for place, run in enumerate(runs):
            continues_a_drop = place > 0 and runs[place - 1].has_dropped
            if run.has_dropped and not continues_a_drop:
                began.append(_start_of_drop(run, runs[:place]))
        return list(dict.fromkeys(began))

    @property
    def conclusion(self) -> str:
        """The page's opening: any broken input, the latest score and its verdict, and any drop."""
        drop = _("A drop began about {when}.", when=self.drops_began[-1].date) if self._is_in_a_drop else None
        return sentences(alert(self.latest), self._latest_score(), *self._judgement_of_latest(), drop)

    def _latest_score(self) -> str:
        """Returns the latest run's headline, or why it has none."""
        run = self.runs[-1]
        if run.score:
            return _(
                "The latest run, of {date}, scores {estimate} in {label}.",
                date=run.date,
                estimate=with_span(run.score),
                label=lower_first(run.result.headline.label),
            )
        if run.result.data.scored == "unlabelled":
            return _("The latest run, of {date}, has no outcomes yet.", date=run.date)
        return _("The latest run, of {date}, has no score.", date=run.date)

    def _judgement_of_latest(self) -> Iterator[str]:
        """Yields how the latest run compares with the one before it, and its verdict."""
        run = self.runs[-1]
        if run in self.outdated:
            yield _("It has not been compared with the period before it, which was audited later.")
            return
        change = run.headline_change(run.result.since_last_run)
        if change and change.outcome:
            yield _(
                (_ON_UNRELIABLE_EVIDENCE if change.unreliable else _AGAINST_THE_RUN_BEFORE)[change.outcome]
            )
            if run.fell(change) and change.outcome != "worse" and run.has_dropped:
                yield _("Allowing for the change in the cases, it is worse.")
        if drop := run.drop:
            yield _(
                "Against {earlier} there is a drop in {metrics}.",
                earlier=earlier_run(drop[0]),
                metrics=listed([lower_first(metric.label) for metric in run.fallen], _MOST_NAMED),
            )
        if run.result.verdict:
            yield _verdict_and_reason(run.result, run.result.verdict)

    @property
    def _is_in_a_drop(self) -> bool:
        """Whether the last run that has a score found a drop."""
        scored = [run for run in self.charted if run.score]
        return bool(scored) and scored[-1].has_dropped

    @property
    def next_step(self) -> str:
        """The answer to "What should be done?"."""
        if not self.outdated:
            return self._advice()
        again = _(
            "Audit {periods} again, so that each period is compared with the one before it.",
            periods=listed([run.date for run in self.outdated], 5),
        )
        return again if self.runs[-1] in self.outdated else sentences(self._advice(), again)

    def _advice(self) -> str:
        """Returns what the latest run calls for."""
        if broken := self.runs[-1].broken:
            return _("Mend the feed of {columns}.", columns=listed(map(quoted, broken), _MOST_NAMED))
        if self._is_in_a_drop:
            return _("Find what changed in the model or its inputs when the drop began.")
        if self.runs[-1].warnings or self.latest.verdict in ("fail", "inconclusive"):
            return _("Before relying on the model, read page one of the latest run's report.")
        if self.latest.verdict:
            return _("Audit it again as new {cases} come in.")
        return _("Decide what it must achieve, and state that as requirements (--require).")

    @property
    def tally(self) -> str:
        """The sentence on how many runs there are, and on their verdicts."""
        standing = [run for run in self.runs if not run.is_restated]
        verdicts = Counter[str | None](run.result.verdict for run in standing)
        phrases = {
            "pass": _("{passed:,} passed", passed=verdicts["pass"]),
            "fail": _("{failed:,} failed", failed=verdicts["fail"]),
            "inconclusive": _("{open:,} ended inconclusive", open=verdicts["inconclusive"]),
        }
        counts = listed(phrase for verdict, phrase in phrases.items() if verdicts[verdict])
        runs, date = n_("{n} run", "{n} runs", len(standing)), self.runs[0].date
        if counts:
            return _("{runs} since {date}: {counts}.", runs=runs, date=date, counts=counts)
        return _("{runs} since {date}.", runs=runs, date=date)

    def charts(self) -> Iterator[Chart]:
        """Yields the page's charts. They share their marks, so only the first has a caption."""
        for place, chart in enumerate(trend_charts(self.charted, self.latest, self.drops_began)):
            yield replace(chart, caption="") if place else chart


def _verdict_and_reason(run: Result, verdict: str) -> str:
    """Returns the run's verdict, with the requirements that kept it from passing."""
    unmet = [quoted(each.description) for each in run.requirements if each.verdict == verdict != "pass"]
    if not unmet:
        return _("Its verdict is “{verdict}”.", verdict=word(verdict))
    message = (
        N_("Its verdict is “{verdict}”, since it does not meet {requirements}.")
        if verdict == "fail"
        else N_("Its verdict is “{verdict}”, since the data do not settle {requirements}.")
    )
    return _(message, verdict=word(verdict), requirements=listed(unmet, _MOST_NAMED))


def _was_made_without(run: Result, before: Result) -> bool:
    """Returns whether `run` was made no later than the run of the period `before`, and not compared with it.

    That happens when periods are audited out of order, or when the earlier one is audited again.
    """
    if not (run.review.period and before.review.period):
        return False
    since = run.since_last_run
    if since and since.name == before.review.period and since.previous_created == before.provenance.created:
        return False
    return before.provenance.created >= run.provenance.created


def _start_of_drop(flagged: Run, earlier: Sequence[Run]) -> Run:
    """Returns the run at which a drop began.

    A sudden drop began at the run that was flagged. A gradual one began at the first of the unbroken series
    of sliding runs that leads up to it.
    """
    start = flagged
    if not flagged.is_sudden:
        for run in reversed(earlier):
            if not (run.is_sliding and run.result.is_like(flagged.result)):
                break
            start = run
    return start


def trends_of(runs: Sequence[tuple[Result, Mapping[str, str], bool]]) -> Trends | None:
    """Returns the trends of the runs, which are oldest first, or None if there are none.

    Each run is a result, the links to its reports, and whether it was restated.
    """
    if not runs:
        return None
    latest, _links, _is_restated = runs[-1]
    shown = []
    for number, (result, links, is_restated) in enumerate(runs, start=1):
        comparable = not result.differences_from(latest)
        shown.append(Run(number, result, links, comparable, result.score(latest.headline.name), is_restated))
    return Trends(shown)
