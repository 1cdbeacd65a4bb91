"""Shows what a model relies on: the importance of its inputs, their effects, and their direction."""

from collections.abc import Iterator

from reportgen.render.charts.chart import Chart
from reportgen.render.display import Display, PageOneOffer, Question, Reply, Section
from reportgen.render.sections.importance import wording
from reportgen.render.sections.importance.charts import charts
from reportgen.render.table import Row, interval_cells, interval_columns, table
from reportgen.result.audit import Result
from reportgen.result.digits import two_figures
from reportgen.result.importance import DirectionCheck, stretches_in_words
from reportgen.wording import N_, _, sentences

MOST_ROWS_PRINTED = 30
NO_LOSS = 0
_CHARTS_IN_BODY = 2


def _conclusion(result: Result) -> str | None:
    """Returns the body's opening. With directions alone there is none, as their table is in the appendix."""
    return wording.conclusion(result) if result.reliance or result.effects else None


def _details_conclusion(result: Result) -> str | None:
    """Returns the appendix's opening, which also says what the body would have said if that is left out."""
    details = wording.details_conclusion(result)
    return sentences(wording.conclusion(result), details) if details and not _conclusion(result) else details


def leading_charts(result: Result) -> list[Chart]:
    """Returns the charts for the body: the importances, and the effect of the leading input."""
    return list(charts(result))[:_CHARTS_IN_BODY]


def further_charts(result: Result) -> list[Chart]:
    """Returns the other effects, for the appendix."""
    return list(charts(result))[_CHARTS_IN_BODY:]


def size_in_words(check: DirectionCheck) -> str:
    """Returns how far the prediction goes the wrong way, for a table's cell."""
    return "" if check.size is None else two_figures(check.size)


def where_in_words(check: DirectionCheck) -> str:
    """Returns where the prediction goes the wrong way, or why that is not known, for a table's cell."""
    return (
        _("not checked: {reason}", reason=check.reason) if check.reason else stretches_in_words(check.where)
    )


@table(
    "importance",
    model=str,
    features=list,
    metric=str,
    value=float,
    low=float,
    high=float,
    matters=bool,
    leads_in=float,
)
def _importance_table(result: Result) -> Iterator[Row]:
    return (one.model_dump() for one in result.importance)


@table("effects", model=str, feature=str, label=str, point=float, category=str, effect=float)
def _effects_table(result: Result) -> Iterator[Row]:
    for effect in result.effects:
        for curve in effect.curves:
            for place, value in enumerate(curve.values):
                yield {
                    "model": curve.model,
                    "feature": effect.feature,
                    "label": effect.label,
                    "point": effect.points[place] if effect.points else None,
                    "category": effect.categories[place] if effect.categories else None,
                    "effect": value,
                }


@table(
    "directions",
    model=str,
    feature=str,
    direction=str,
    rows=int,
    is_reversed=bool,
    **interval_columns("share"),
    size=float,
    where=str,
    reason=str,
)
def _directions_table(result: Result) -> Iterator[Row]:
    for check in result.directions:
        where = stretches_in_words(check.where) or None
        yield check.model_dump() | interval_cells("share", check.share) | {"where": where}


DISPLAY = Display(
    body=Section("importance", N_("What drives the model"), _conclusion),
    appendix=Section("importance_details", N_("Every input"), _details_conclusion),
    charts=charts,
    tables=[_importance_table, _effects_table, _directions_table],
    page_one=PageOneOffer(replies=[Reply(Question.QUALITY, wording.on_page_one)]),
)
