"""The chart of what each recipe's error is made of, and of how far its predictions move."""

from itertools import accumulate

from reportgen.render.chart_wording import in_units, model_label
from reportgen.render.charts.chart import Axis, Bars, Chart, Line, Plot, rows_axis
from reportgen.render.model_colours import colour_of
from reportgen.render.refit_charts import LOSSES, MOST_RECIPES
from reportgen.render.tables import error_parts
from reportgen.result.audit import Result
from reportgen.result.base import Histogram
from reportgen.result.digits import number, percent
from reportgen.result.stability import Decomposition
from reportgen.tasks import task_of
from reportgen.wording import _, quoted, sentences


def bias_variance_chart(result: Result) -> Chart | None:
    """Return the chart of the first few recipes, or None if no recipe's error could be split."""
    parts = sorted(error_parts(result), key=lambda one: one.model != result.reviewed)[:MOST_RECIPES]
    if not parts:
        return None
    movement = _movement_plot(result, [one.model for one in parts])
    return Chart(
        "bias_variance",
        _("Bias and variance"),
        sentences(
            _(
                "The dark part of a bar is the error made with any training sample of this size. The light "
                "part is the luck of training, which averaging removes."
            ),
            any((one.net_variance or 0) < 0 for one in parts)
            and _("Where its share is negative, that luck puts right more than it spoils."),
            movement and _("The higher a line, the more predictions depend on that luck."),
        ),
        sentences(*map(_in_words, parts)),
        (_parts_plot(result, parts), *([movement] if movement else [])),
    )


def _in_words(parts: Decomposition) -> str:
    return _(
        "{model}: bias and noise {bias}, variance {variance}.",
        model=quoted(parts.model),
        bias=number(parts.bias),
        variance=number(parts.net_variance),
    )


def _parts_plot(result: Result, parts: list[Decomposition]) -> Plot:
    biases = tuple(one.bias or 0.0 for one in parts)
    variances = tuple(one.net_variance or 0.0 for one in parts)
    colours = tuple(colour_of(result, one.model) for one in parts)
    shares = tuple(percent(round((one.net_variance or 0) / (one.total or 1), 2)) for one in parts)
    longest = max(*biases, *(one.total or 0.0 for one in parts))
    return Plot(
        Axis(_(LOSSES[parts[0].loss]), (0, 1.25 * longest)),  # with room for the shares
        rows_axis([model_label(result, one.model) for one in parts]),
        (
            Bars((0.0,) * len(parts), biases, colours, label=_("bias and noise")),
            Bars(biases, variances, colours, is_pale=True, label=_("variance, with its share"), notes=shares),
        ),
        title=_("What the error is made of"),
    )


def _movement_plot(result: Result, models: list[str]) -> Plot | None:
    studies = result.stability.recipes if result.stability else []
    histograms = {study.model: study.instability for study in studies}
    lines = [_share_beyond(result, model, found) for model in models if (found := histograms.get(model))]
    if not lines:
        return None
    highest = max(share for one in lines for share in one.y)
    return Plot(
        Axis(
            in_units(_(task_of(result).instability), result), in_percent=not task_of(result).predicts_numbers
        ),
        Axis(_("{Cases} at or beyond it"), (0, 1.05 * highest or 0.01), in_percent=True),
        tuple(lines),
        title=_("How far predictions move"),
    )


def _share_beyond(result: Result, model: str, histogram: Histogram) -> Line:
    """Return the share of rows at or beyond each inner edge of the histogram, where it is known exactly."""
    total = sum(histogram.counts)
    shares = [1 - below / total for below in accumulate(histogram.counts, initial=0)]
    inner = slice(1, -1) if len(histogram.counts) > 1 else slice(None)
    return Line(
        tuple(histogram.edges[inner]),
        tuple(shares[inner]),
        colour=colour_of(result, model),
        dashes="solid" if model == result.reviewed else "dashed",
        label=model_label(result, model),
    )
