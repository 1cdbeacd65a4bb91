"""The reviewed model's scores as rows of a table, for the section and for page one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reportgen.metrics.catalogue import traits_of
from reportgen.render.shared.bars import Scale, whole_scale
from reportgen.render.table import Row, interval_cells, interval_columns, row_of, table
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.performance import Baseline
from reportgen.result.scores import MetricInfo
from reportgen.wording import _, capital


@dataclass(frozen=True)
class ScoreRow:
    """One metric of the model under review, with its baseline and the scale of its bar."""

    info: MetricInfo
    interval: Interval
    baseline: Baseline | None
    scale: Scale

    @property
    def mark(self) -> float | None:
        """Where the bar's upright line stands: at the baseline, or at the value to aim at."""
        if self.baseline:
            return self.baseline.value
        if self.info.direction:
            return None
        return traits_of(self.info).perfect if self.info.perfect is None else self.info.perfect

    @property
    def better(self) -> str | None:
        """The words for which values are better, or None if that is not known."""
        if self.info.direction:
            return _("higher is better") if self.info.direction == "higher" else _("lower is better")
        if self.mark is None:
            return None
        return _("nearer {ideal:g} is better", ideal=self.mark) if self.mark else _("nearer zero is better")

    @property
    def meaning(self) -> str:
        """What the metric measures, and which way is better unless that is the usual, higher."""
        plain = self.given if self.info.plain == self.info.label else self.info.plain
        if plain and self.better and self.info.direction != "higher":
            return capital(_("{plain}; {better}", plain=plain, better=self.better))
        return capital(plain or self.better or "")

    @property
    def given(self) -> str | None:
        """The words for what a user's own function received, or None for a built-in metric."""
        if not self.info.given:
            return None
        names = {
            "labels": _("the predicted labels"),
            "scores": _("the scores"),
            "numbers": _("the predictions"),
        }
        return _("worked out from {names}", names=names[self.info.given])


def score_rows(result: Result, first: Sequence[str] = ()) -> list[ScoreRow]:
    """Returns the reviewed model's metrics: the headline, then those in `first`, then the rest."""
    infos = {info.name: info for info in result.metrics}
    rows = []
    for name in dict.fromkeys([result.headline.name, *first, *infos]):
        interval = result.score(name) or _expected(result, name)
        if name in infos and interval:
            baseline = result.baseline(name)
            scale = whole_scale(interval, baseline.value if baseline else None, infos[name])
            rows.append(ScoreRow(infos[name], interval, baseline, scale))
    return rows


def is_telling(result: Result, metric: str) -> bool:
    """Returns False for a metric at a threshold that nobody chose, unless the user asked for the metric."""
    if not result.has_default_threshold or "metric" in result.provenance.settings:
        return True
    asked = {result.headline.name, *(requirement.metric for requirement in result.requirements)}
    return metric in asked or traits_of(result.metric(metric)).needs != "labels"


def telling_rows(result: Result, first: Sequence[str] = ()) -> list[ScoreRow]:
    """Returns those of `score_rows` that tell a committee something."""
    return [row for row in score_rows(result, first) if is_telling(result, row.info.name)]


def further_rows(result: Result, on_page_one: Sequence[ScoreRow]) -> list[ScoreRow]:
    """Returns the rows for the body, which does not repeat those of page one."""
    return [row for row in telling_rows(result) if row not in on_page_one]


def _expected(result: Result, metric: str) -> Interval | None:
    """Returns the estimate that stands in for a score in a run without outcomes."""
    if result.data.scored != "unlabelled":
        return None
    return next((expected for expected in result.expected if expected.metric == metric), None)


def skipped_metrics(result: Result) -> list[tuple[str, list[str]]]:
    """Returns each reason why the model under review lacks some metrics, with the names of those."""
    by_reason: dict[str, list[str]] = {}
    for model in result.models:
        if model.name == result.reviewed:
            for metric, reason in model.skipped_metrics.items():
                by_reason.setdefault(reason, []).append(metric)
    return sorted(by_reason.items(), key=lambda item: item[0].lower())


@table(
    "scores",
    model=str,
    metric=str,
    label=str,
    value=float,
    low=float,
    high=float,
    method=str,
    unreliable=str,
    baseline=float,
    baseline_description=str,
    **interval_columns("lead"),
)
def scores_table(result: Result) -> Iterator[Row]:
    """Yields each metric of the model under review, with its baseline and its lead over that baseline."""
    for row in score_rows(result):
        baseline = row.baseline
        yield {
            **row_of(row.interval),
            "model": result.reviewed,
            "metric": row.info.name,
            "label": row.info.label,
            "baseline": baseline.value if baseline else None,
            "baseline_description": baseline.description if baseline else None,
            **interval_cells("lead", baseline.lead if baseline else None),
        }
