"""The reviewed model's scores as rows of a table, and what they are set against."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.metrics.catalogue import traits_of
from reportgen.metrics.confusion import RECALL, SPECIFICITY
from reportgen.render.bars import Scale, whole_scale
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.performance import Baseline
from reportgen.result.scores import MetricInfo
from reportgen.result.verdicts import Requirement
from reportgen.tasks import task_of
from reportgen.wording import _, capital, clip_middle

_HARDLY_ANY = 0.25


@dataclass(frozen=True)
class Headline:
    info: MetricInfo
    interval: Interval
    baseline: Baseline | None
    scale: Scale

    @property
    def mark(self) -> float | None:
        """Where the bar's upright line stands."""
        if self.baseline or self.info.direction:
            return self.baseline.value if self.baseline else None
        return traits_of(self.info).perfect if self.info.perfect is None else self.info.perfect

    @property
    def better(self) -> str | None:
        if self.info.direction is None:
            if (ideal := self.mark) is None:
                return None
            return _("nearer {ideal:g} is better", ideal=ideal) if ideal else _("nearer zero is better")
        return _("higher is better") if self.info.direction == "higher" else _("lower is better")

    @property
    def meaning(self) -> str:
        plain = self.given if self.info.plain == self.info.label else self.info.plain
        if self.info.direction == "higher" or not self.better:
            return capital(plain or self.better or "")
        return capital(_("{plain}; {better}", plain=plain, better=self.better) if plain else self.better)

    @property
    def given(self) -> str | None:
        """What a user's own function received."""
        names = {
            "labels": _("the predicted labels"),
            "scores": _("the scores"),
            "numbers": _("the predictions"),
        }
        return self.info.given and _("worked out from {names}", names=names[self.info.given])


@dataclass(frozen=True)
class Against:
    """A column of scores to compare with, by metric."""

    heading: str
    values: dict[str, float]


def headlines(result: Result, first: tuple[str, ...] = ()) -> list[Headline]:
    """The reviewed model's metrics: the headline, then those in `first`, then the rest."""
    infos = {info.name: info for info in result.metrics}
    rows = []
    for name in dict.fromkeys([result.headline.name, *first, *infos]):
        expected = (
            one for one in result.expected if one.metric == name and result.data.scored == "unlabelled"
        )
        if name in infos and (interval := result.score(name) or next(expected, None)):
            baseline = result.baseline(name)
            scale = whole_scale(interval, baseline.value if baseline else None, infos[name])
            rows.append(Headline(infos[name], interval, baseline, scale))
    return rows


def has_idle_threshold(result: Result) -> bool:
    """Nobody chose it, and it puts nearly every row with the commoner class."""
    share = result.data.prevalence.value if result.data.prevalence else None
    if share is None or result.threshold is None or "threshold" in result.provenance.settings:
        return False
    found = result.score((RECALL if share < 0.5 else SPECIFICITY).name)
    return min(share, 1 - share) < _HARDLY_ANY and found is not None and (found.value or 0) < _HARDLY_ANY


def main_scores(result: Result, requirements: Sequence[Requirement]) -> list[Headline]:
    """For page one. What rests on an idle threshold is left out, unless it was asked for."""
    asked = tuple(one.metric or "" for one in requirements)
    rows = headlines(result, (*asked, *task_of(result).supporting_metrics))
    if not has_idle_threshold(result):
        return rows
    asked += (result.headline.name,)
    return [row for row in rows if row.info.name in asked or traits_of(row.info).needs != "labels"][
        : 3 + len(requirements)
    ]


def comparators(result: Result, rows: Sequence[Headline]) -> list[Against]:
    """The best rival, the earlier runs, and a guess: at most three."""
    found = []
    rivals = [one.model for one in result.ranking] + [model.name for model in result.models]
    if rival := next((name for name in rivals if name != result.reviewed), None):
        scores = {row.info.name: result.score(row.info.name, rival) for row in rows}
        known = {name: one.value for name, one in scores.items() if one and one.value is not None}
        found.append(Against(clip_middle(rival, 18), known))
    fixed = result.since_reference
    for since, heading in (
        (fixed, _("Reference") if fixed and fixed.is_reference else _("First runs")),
        (result.since_last_run, _("Last run")),
    ):
        if since:
            found.append(Against(heading, {change.metric: change.before for change in since.changes}))
    found.append(Against(_("A guess"), {one.metric: one.value for one in result.baselines}))
    return [one for one in found if any(row.info.name in one.values for row in rows)][:3]
