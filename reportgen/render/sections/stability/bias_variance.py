"""The chart of what each recipe's error is made of, and of how far its predictions move."""

from collections import Counter
from itertools import accumulate

from reportgen.render.charts.chart import Axis, Bars, Chart, Line, Plot, rows_axis
from reportgen.render.sections.stability.charts import MOST_RECIPES
from reportgen.render.sections.stability.layout import LOSSES, studies
from reportgen.render.shared.chart_wording import in_units, model_label
from reportgen.render.shared.model_colours import colour_of
from reportgen.result.audit import Result
from reportgen.result.base import Histogram
from reportgen.result.digits import number, percent
from reportgen.result.stability import Decomposition
from reportgen.tasks import task_of
from reportgen.wording import _, quoted, sentences


def bias_variance_chart(result: Result) -> Chart | None:
    """Returns the chart of the first few recipes, or None if no recipe's error could be split."""
    reviewed_first = sorted(_comparable_parts(result), key=lambda recipe: recipe.model != result.reviewed)
    parts = reviewed_first[:MOST_RECIPES]
    if not parts:
        return None
    movement = _movement_plot(result, [recipe.model for recipe in parts])
    return Chart(
        "bias_variance",
        _("Bias and variance"),
        sentences(
            _(
                "The dark part of a bar is bias and noise, which any training sample of this size leaves. "
                "The light part is variance, which differs between samples."
            )
            if parts[0].measured_on != "training runs"
            else _(
                "The dark part of a bar is bias and noise, which any seed leaves. The light part is "
                "variance from the seed, and not from the training data."
            ),
            _("Where its share is negative, variance corrects more errors than it causes.")
            if any((recipe.net_variance or 0) < 0 for recipe in parts)
            else None,
            _("The higher a line, the more predictions vary between fits.") if movement else None,
        ),
        sentences(*map(_in_words, parts)),
        (_parts_plot(result, parts), *([movement] if movement else [])),
    )


def _comparable_parts(result: Result) -> list[Decomposition]:
    """Returns each recipe's bias and variance in one and the same loss, so that their bars can be compared.

    Of the first recipe's losses, it is the one that most recipes have, and in a tie the finest. Log loss is
    never chosen.
    """
    known = [
        parts
        for parts in result.decompositions
        if parts.total and parts.net_variance is not None and parts.loss != "log"
    ]
    recipes_with = Counter(parts.loss for parts in known)
    # A recipe's losses are stored from the coarsest to the finest.
    finest_first = [parts.loss for parts in reversed(known) if parts.model == known[0].model]
    loss = max(finest_first, key=lambda loss: recipes_with[loss], default=None)
    return [parts for parts in known if parts.loss == loss]


def _in_words(parts: Decomposition) -> str:
    """Returns one recipe's bar as a sentence, for readers who cannot see the chart."""
    return _(
        "{model}: bias and noise {bias}, variance {variance}.",
        model=quoted(parts.model),
        bias=number(parts.bias),
        variance=number(parts.net_variance),
    )


def _parts_plot(result: Result, parts: list[Decomposition]) -> Plot:
    """Returns a bar for each recipe, of its bias and then its net variance."""
    biases = tuple(recipe.bias or 0.0 for recipe in parts)
    variances = tuple(recipe.net_variance or 0.0 for recipe in parts)
    colours = tuple(colour_of(result, recipe.model) for recipe in parts)
    shares = tuple(percent(round((recipe.net_variance or 0) / (recipe.total or 1), 2)) for recipe in parts)
    longest = max(*biases, *(recipe.total or 0.0 for recipe in parts))
    return Plot(
        Axis(_(LOSSES[parts[0].loss]), (0, 1.25 * longest)),  # with room for the shares
        rows_axis([model_label(result, recipe.model) for recipe in parts]),
        (
            Bars((0.0,) * len(parts), biases, colours, label=_("bias and noise")),
            Bars(biases, variances, colours, is_pale=True, label=_("variance, with its share"), notes=shares),
        ),
        title=_("What the error is made of"),
    )


def _movement_plot(result: Result, models: list[str]) -> Plot | None:
    """Returns for each recipe the share of rows whose prediction moves by at least each amount."""
    histograms = {study.model: study.instability for study in studies(result) if study.instability}
    lines = [_share_beyond(result, model, histograms[model]) for model in models if model in histograms]
    if not lines:
        return None
    task, highest = task_of(result), max(share for drawn in lines for share in drawn.y)
    return Plot(
        Axis(in_units(_(task.instability), result), in_percent=not task.predicts_numbers),
        Axis(_("{Cases} at or beyond it"), (0, 1.05 * highest or 0.01), in_percent=True),
        tuple(lines),
        title=_("How far predictions move"),
    )


def _share_beyond(result: Result, model: str, histogram: Histogram) -> Line:
    """Returns the line of the share of rows at or beyond each inner edge of the histogram.

    The outer edges are left out, since an open outer bar also holds what lies beyond its edge.
    """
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
