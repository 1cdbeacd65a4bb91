"""Shows how a recipe's training runs spread, and whether the seeds or the rows bring more of the luck."""

from collections.abc import Iterator, Sequence

from reportgen.render.display import Display, NextSteps, PageOneOffer, Question, Reply, Section
from reportgen.render.sections.comparison import is_beaten
from reportgen.render.shared import lookup
from reportgen.render.table import (
    Row,
    columns_of,
    interval_cells,
    interval_columns,
    records_table,
    row_of,
    table,
)
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.digits import decimals_for, from_to
from reportgen.result.runs import Luck, RunGroup
from reportgen.result.verdicts import Finding
from reportgen.wording import N_, _, quoted, sentences

_ALIKE = 1.25
"""Neither kind of luck is called the larger unless its standard error is this many times the other's."""


def conclusion(result: Result) -> str | None:
    """Returns how the first group's runs spread, which luck is larger, and what would settle a close call."""
    if not result.run_groups:
        return None
    group = result.run_groups[0]
    spread = _(
        "The {count:,} runs of {model} have a {label} from {range}, and are judged on their mean.",
        count=len(group.scores),
        model=quoted(group.model),
        label=lookup.label(result, group.metric),
        range=run_range(result, group),
    )
    return sentences(spread, *map(_larger_luck, result.luck[:2]), _what_would_settle(result))


def studied_run(result: Result) -> str:
    """Returns the run of the reviewed group that the curves and the confusion matrix are about."""
    return result.runs_of(result.reviewed)[0]


def decimals(result: Result, group: RunGroup) -> int:
    """Returns the decimals of a group's row, which are enough for its mean and to tell its runs apart."""
    spread = Interval(value=group.scores[0], low=min(group.scores), high=max(group.scores))
    mean = result.estimate(group.metric, group.model) or spread
    return max(decimals_for(mean), decimals_for(spread)) if group.deviation else decimals_for(mean)


def run_range(result: Result, group: RunGroup) -> str:
    """Returns the lowest and the highest score of the runs."""
    return from_to((min(group.scores), max(group.scores)), decimals(result, group))


def _larger_luck(luck: Luck) -> str:
    """Returns which kind of luck makes the score, or its difference from a rival's, more uncertain."""
    what = _("its score") if luck.against is None else _("the gap to {other}", other=quoted(luck.against))
    if luck.of_seeds > _ALIKE * luck.of_rows:
        return _("In {what}, the seeds add more variance than the {cases}.", what=what)
    if luck.of_rows > _ALIKE * luck.of_seeds:
        return _("In {what}, the {cases} add more variance than the seeds.", what=what)
    return _("In {what}, the seeds and the {cases} add about as much variance.", what=what)


def _what_would_settle(result: Result) -> str | None:
    """Returns whether more runs or more rows would settle the comparison with the best rival still open."""
    place = {ranked.model: place for place, ranked in enumerate(result.ranking)}
    still_open = [luck for luck in result.luck if luck.is_open]
    if not still_open:
        return None
    luck = min(still_open, key=lambda luck: place.get(luck.against or "", len(place)))
    values = {"other": quoted(luck.against), "runs": luck.runs_to_settle, "rows": luck.rows_to_settle}
    if luck.runs_to_settle and luck.rows_to_settle:
        message = N_(
            "If the gap to {other} is as it seems, about {runs:,} runs of each would settle it, and so would "
            "{rows:,} {cases}."
        )
    elif luck.runs_to_settle:
        message = N_(
            "If the gap to {other} is as it seems, about {runs:,} runs of each would settle it; more {cases} "
            "alone would not."
        )
    elif luck.rows_to_settle:
        message = N_(
            "If the gap to {other} is as it seems, about {rows:,} {cases} would settle it; more runs alone "
            "would not."
        )
    else:
        message = N_("The gap to {other} is too small for more runs alone, or more {cases} alone, to settle.")
    return _(message, **values)


def _on_page_one(result: Result, _shown: Sequence[Finding]) -> Iterator[str]:
    """Yields that the scores are means, which the table of scores does not show."""
    if runs := result.runs_of(result.reviewed):
        yield _(
            "Its scores are means of {count:,} training runs, and allow for variance between seeds.",
            count=len(runs),
        )


@table("runs", **columns_of(RunGroup), runs=int, **interval_columns("mean"))
def runs_table(result: Result) -> Iterator[Row]:
    """Yields a row for each group."""
    for group in result.run_groups:
        mean = interval_cells("mean", result.estimate(group.metric, group.model))
        yield {**row_of(group), "runs": len(group.scores), **mean}


@table("run_scores", model=str, run=str, metric=str, value=float)
def run_scores_table(result: Result) -> Iterator[Row]:
    """Yields each run's own score."""
    for group in result.run_groups:
        for run, value in zip(result.runs_of(group.model), group.scores, strict=True):
            yield {"model": group.model, "run": run, "metric": group.metric, "value": value}


DISPLAY = Display(
    body=Section("runs", N_("Training runs"), conclusion, is_of_one_fit=False),
    tables=[
        runs_table,
        run_scores_table,
        records_table("luck", Luck, lambda result: result.luck),
    ],
    page_one=PageOneOffer(
        replies=[Reply(Question.QUALITY, _on_page_one, order=5)],
        next_steps=NextSteps(
            lambda result: [] if is_beaten(result) else [_what_would_settle(result)], order=40
        ),
    ),
)
