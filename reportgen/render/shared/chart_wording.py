"""Names and phrases that the charts of several topics share."""

import math

from reportgen.render.charts.chart import Axis
from reportgen.render.shared.model_colours import models_in_order
from reportgen.render.shared.text import level
from reportgen.result.audit import Result
from reportgen.result.base import Histogram
from reportgen.result.digits import from_to, number, three_figures
from reportgen.tasks import task_of
from reportgen.wording import _, clip_middle, quoted


def between(ends: tuple[float, float]) -> str:
    """Returns a range, such as the least and the greatest value, in words.

    Its ends are exact, unlike an interval's, so they get the decimals that show two figures of its width.
    """
    places = three_figures(ends[1] - ends[0]) - 1 if ends[1] > ends[0] else None
    return from_to(ends, places)


def open_ends(histogram: Histogram) -> str:
    """Returns the sentence that a histogram with open outer bars needs, or else nothing."""
    return _("The outer bars also hold all that lies beyond.") if histogram.is_open else ""


def histogram_axis(label: str, histogram: Histogram) -> Axis:
    """Returns the x axis of a histogram with equal bins. Its ticks mark open outer bars as such."""
    edges = histogram.edges
    if not histogram.is_open or len(edges) < 3:
        return Axis(label)
    width = edges[1] - edges[0]
    decimals = -math.floor(math.log10(width) + 1e-6)  # a width of 0.0999… from rounding counts as 0.1
    if not math.isclose(round(width, decimals), width, rel_tol=1e-3):
        decimals += 1  # a width has at most two figures
    first = (edges[0] + width / 2, f"< {number(edges[1], decimals)}")
    last = (edges[-1] - width / 2, f"≥ {number(edges[-2], decimals)}")
    return Axis(label, open_ends=(first, last))


def interval_label(result: Result) -> str:
    """Returns the legend's name for a band."""
    return _("{level} interval", level=level(result.provenance.confidence))


def in_units(label: str, result: Result | None) -> str:
    """Returns an axis's label with the truth's name, if that is a number whose units the axis has."""
    if result is None or not task_of(result).predicts_numbers or task_of(result).has_exposure:
        return label
    return _("{label}, in units of {truth}", label=label, truth=quoted(clip_middle(result.data.truth, 24)))


def model_label(result: Result, model: str) -> str:
    """Returns the legend's name for a model. No two models of a result have the same."""
    names = models_in_order(result)
    if len(names) == 1:
        return _("model")
    short = clip_middle(model, 20)
    is_ambiguous = sum(clip_middle(name, 20) == short for name in names) > 1
    return f"{short} ({names.index(model) + 1})" if is_ambiguous else short


def name_for(kind: str, result: Result, model: str | None) -> str:
    """Returns the name of a chart of one model: `kind` for the one under review, then `kind_2` and so on.

    The number is the model's place among the models, since its own name may not be fit for a file.
    """
    names = models_in_order(result)
    if model not in names:
        return f"{kind}_models"
    return kind if model == result.reviewed else f"{kind}_{names.index(model) + 1}"
