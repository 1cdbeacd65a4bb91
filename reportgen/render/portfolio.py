"""The page for several models: what it concludes, and its file."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from reportgen.render.formats.direction import isolated
from reportgen.render.formats.files import page_as
from reportgen.render.formats.templating import fill
from reportgen.render.formats.workbook import portfolio_sheets, workbook
from reportgen.render.shared.bars import scale_for
from reportgen.result.base import Interval
from reportgen.result.digits import with_span
from reportgen.result.portfolio import Point, Portfolio, Standing
from reportgen.wording import N_, _, in_language, listed, n_, sentences

_TRENDS = {
    "dropped": (N_("Has dropped"), "worse"),
    "worse": (N_("Worse than the run before"), "warning"),
    "steady": (N_("No clear change"), None),
    "better": (N_("Better than the run before"), "better"),
}
"""Each trend's words, and the tag whose colour they take."""
_HEIGHT = 24


def render_portfolio(portfolio: Portfolio, suffix: str, *, paper: str, templates: Path | None) -> bytes:
    """Returns the portfolio as a .json, .xlsx, .html, .pdf or .docx file."""
    if suffix == ".json":
        return portfolio.model_dump_json().encode() + b"\n"
    if suffix == ".xlsx":
        return workbook(portfolio_sheets(portfolio), portfolio.created)
    with in_language(portfolio.language):
        html = fill(
            "portfolio.html",
            templates,
            portfolio=portfolio,
            conclusion=conclusion(portfolio),
            rows=[Row(model) for model in portfolio.models],
            paper=paper,
        )
        return page_as(suffix, isolated(html, [portfolio]), portfolio.created, paper, templates)


def conclusion(portfolio: Portfolio) -> str:
    """Returns the page's opening: how many models need attention, and why."""
    models = portfolio.models
    troubled = sum(any(model.concerns) for model in models)
    if troubled:
        first = n_(
            "{n} of {all:,} models needs attention.",
            "{n} of {all:,} models need attention.",
            troubled,
            all=len(models),
        )
    else:
        first = _("No model has failed, is overdue or has an open warning.")
    return sentences(first, *_reasons(models))


def _reasons(models: list[Standing]) -> Iterator[str]:
    """Yields a sentence that names the models of each kind that a reader must know of."""
    kinds = {
        N_("Failed: {models}."): [one for one in models if one.verdict == "fail"],
        N_("Critical findings: {models}."): [
            one for one in models if one.is_critical and one.verdict != "fail"
        ],
        N_("Not readable: {models}."): [one for one in models if one.problem],
        N_("Overdue: {models}."): [one for one in models if one.overdue],
        N_("Other open points: {models}."): [
            one
            for one in models
            if any(one.concerns)
            and not (one.verdict == "fail" or one.is_critical or one.problem or one.overdue)
        ],
        N_("With only one run, and so no trend: {models}."): [one for one in models if one.runs == 1],
        N_("Without requirements: {models}."): [one for one in models if one.audited and not one.verdict],
    }
    for sentence, these in kinds.items():
        if these:
            yield _(sentence, models=listed([one.name for one in these], 4))


@dataclass(frozen=True)
class Row:
    """One model's line of the table."""

    model: Standing

    @property
    def score(self) -> str:
        """The latest score with its interval, and its period if the latest run has none."""
        last = self.model.scores[-1]
        text = with_span(_interval(last))
        is_latest = last.period == (self.model.period or (self.model.audited or "")[:10])
        return text if is_latest else _("{score} in {period}", score=text, period=last.period)

    @property
    def periods(self) -> str:
        """The title of the small chart of the scores."""
        scores = self.model.scores
        return _("Scores from {first} to {last}", first=scores[0].period, last=scores[-1].period)

    @property
    def trend(self) -> tuple[str, str | None] | None:
        """The trend in words, and the tag whose colour they take."""
        if self.model.trend is None:
            return None
        words, tag = _TRENDS[self.model.trend]
        return _(words), tag

    @property
    def spark(self) -> tuple[str, str] | None:
        """The SVG points of the scores' line, and of their intervals' band, which shows what is noise."""
        points = self.model.scores
        if len(points) < 2:
            return None
        scale = scale_for(map(_interval, points))

        def at(place: int, value: float | None) -> str:
            height = scale.at(points[place].value if value is None else value) / 100
            return f"{100 * place / (len(points) - 1):.1f},{_HEIGHT * (1 - height):.1f}"

        line = [at(place, point.value) for place, point in enumerate(points)]
        upper = [at(place, point.high) for place, point in enumerate(points)]
        lower = [at(place, point.low) for place, point in enumerate(points)]
        return " ".join(line), " ".join([*upper, *reversed(lower)])


def _interval(point: Point) -> Interval:
    return Interval(value=point.value, low=point.low, high=point.high)
