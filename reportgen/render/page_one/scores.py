"""Page one's table of scores: which metrics it has, and what they are set against."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reportgen.render.sections.performance.scores import ScoreRow, telling_rows
from reportgen.result.audit import Result
from reportgen.result.verdicts import Requirement
from reportgen.tasks import task_of
from reportgen.wording import _, clip_middle

_MOST_COMPARATORS = 3


@dataclass(frozen=True)
class Comparator:
    """A column of scores to compare the model with."""

    heading: str
    values: dict[str, float]
    """By the metric's name."""


def main_scores(result: Result, requirements: Sequence[Requirement]) -> list[ScoreRow]:
    """Returns the rows of the table: the headline, the required metrics, and then the others."""
    required = [requirement.metric for requirement in requirements if requirement.metric]
    rows = telling_rows(result, first=[*required, *task_of(result).supporting_metrics])
    # Without a threshold, a fourth score would only be another way to measure the same probabilities.
    return rows[: 3 + len(requirements)] if result.has_default_threshold else rows


def comparators(result: Result, rows: Sequence[ScoreRow]) -> list[Comparator]:
    """Returns the first few columns to set the model's scores against.

    They are the best rival, the earlier runs and a guess, in that order, where these have a score for any of
    the rows.
    """
    metrics = [row.info.name for row in rows]
    heading = _("Level") if result.items else _("Baseline")  # marks have a baseline only in a contest
    guess = Comparator(heading, {baseline.metric: baseline.value for baseline in result.baselines})
    columns = [*_best_rival(result, metrics), *_earlier_runs(result), guess]
    return [column for column in columns if column.values.keys() & metrics][:_MOST_COMPARATORS]


def _best_rival(result: Result, metrics: Sequence[str]) -> Iterator[Comparator]:
    """Yields the column of the best model other than the one under review, if there is one."""
    best_first = [ranked.model for ranked in result.ranking] + [model.name for model in result.models]
    rival = next((name for name in best_first if name != result.reviewed), None)
    if rival:
        scores = {metric: result.score(metric, rival) for metric in metrics}
        known = {metric: score.value for metric, score in scores.items() if score and score.value is not None}
        yield Comparator(clip_middle(rival, 18), known)


def _earlier_runs(result: Result) -> Iterator[Comparator]:
    """Yields the columns of the reference, or else the first runs, and of the last run."""
    fixed, last = result.since_reference, result.since_last_run
    if fixed:
        heading = _("Reference") if fixed.is_reference else _("First runs")
        yield Comparator(heading, {change.metric: change.before for change in fixed.changes})
    if last:
        yield Comparator(_("Last run"), {change.metric: change.before for change in last.changes})
