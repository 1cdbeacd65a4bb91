"""The charts of the refits' scores, and the curves by training rows or by a setting."""

from collections.abc import Iterator

from reportgen.render.charts.chart import (
    Axis,
    Chart,
    Line,
    Rule,
    Shade,
    columns,
    extent,
    line,
    named_ticks,
    plot,
)
from reportgen.render.charts.palette import INK, MUTED
from reportgen.render.sections.stability.layout import LOSSES, curve_heading
from reportgen.render.shared import lookup
from reportgen.render.shared.chart_wording import in_units, interval_label, model_label, name_for, open_ends
from reportgen.render.shared.model_colours import colour_of
from reportgen.result.audit import Result
from reportgen.result.base import Histogram, Range
from reportgen.result.digits import number, percent, with_span
from reportgen.result.stability import TRAINING_ROWS, BiasVarianceCurve, RecipeStudy, RefitScore, Stability
from reportgen.tasks import task_of
from reportgen.wording import _, clip_middle, lower_first, quoted, rows, sentences

MOST_RECIPES = 6  # charted; the tables hold them all


def refit_charts(result: Result, stability: Stability) -> Iterator[Chart]:
    """Yields for each recipe the histogram of its scores, and that of its rows' instability."""
    metric = lookup.leading_metric(result, (refit.metric for refit in result.refits if refit.histogram))
    shown = stability.recipes[:MOST_RECIPES]
    scores = {study.model: result.refit(metric, study.model) for study in shown if metric}
    histograms = [refit.histogram for refit in scores.values() if refit and refit.histogram]
    # One axis for all recipes, so that higher and narrower can be seen.
    limits = extent(edge for histogram in histograms for edge in histogram.edges)
    for study in shown:
        refit = scores.get(study.model)
        if refit and refit.histogram:
            yield _scores_chart(result, refit, refit.histogram, limits)
        if study.instability:
            yield _instability_chart(result, study.model, study.instability)


def _scores_chart(result: Result, refit: RefitScore, histogram: Histogram, limits: Range) -> Chart:
    """Returns the histogram of one recipe's scores, with their mean and their middle 95%."""
    label, ends = result.metric(refit.metric).label, refit.oob_range or refit.holdout_range
    mean = refit.holdout_mean if refit.oob_mean is None else refit.oob_mean
    short = clip_middle(label, 40)
    axis = _("{label}, out of bag", label=short) if refit.oob_range else _("{label}, held out", label=short)
    return Chart(
        name_for("refit_scores", result, refit.model),
        _("Scores of {name}", name=quoted(refit.model)),
        _("One score for each refit. The middle 95% is a spread, not an interval."),
        _(
            "Histogram of {label} across refits, with mean {mean}.",
            label=lower_first(label),
            mean=number(mean),
        ),
        plot(
            Axis(axis, limits),
            Axis(_("Refits"), whole=True),
            columns(histogram, colour_of(result, refit.model)),
            *([] if mean is None else [Rule(mean, _("mean"))]),
            *([Shade(ends, _("middle 95%"))] if ends else []),
        ),
    )


def _instability_chart(result: Result, model: str, histogram: Histogram) -> Chart:
    """Returns the histogram of how far each row's prediction moves between one recipe's refits."""
    task = task_of(result)
    return Chart(
        name_for("instability", result, model),
        _("Unstable {cases} of {name}", name=quoted(model)),
        sentences(
            _("The further right, the more a row's prediction depends on the training sample."),
            open_ends(histogram),
        ),
        _("{rows} by how much their prediction varies.", rows=rows(sum(histogram.counts))),
        plot(
            Axis(in_units(_(task.instability), result), in_percent=not task.predicts_numbers),
            Axis(_("Rows"), whole=True),
            columns(histogram, colour_of(result, model)),
        ),
    )


def paired_charts(result: Result, stability: Stability) -> Iterator[Chart]:
    """Yields for each pair of recipes the histogram of their differences, refit by refit."""
    metric = lookup.leading_metric(result, (pair.metric for pair in stability.comparisons if pair.histogram))
    pairs = [pair for pair in stability.comparisons if pair.metric == metric][:MOST_RECIPES]
    for place, pair in enumerate(pairs, 1):
        if pair.histogram is None:
            continue
        label = lower_first(result.metric(pair.metric).label)
        yield Chart(
            "refit_difference" if place == 1 else f"refit_difference_{place}",
            _("{model} minus {against}", model=quoted(pair.model), against=quoted(pair.against)),
            sentences(
                _("Both were trained on the same {cases} in each refit. The vertical line is a tie."),
                _("The first wins {share}, with ties counting half.", share=percent(pair.win_share))
                if pair.win_share is not None
                else None,
            ),
            _(
                "Histogram of paired differences in {label}; expected {estimate}.",
                label=label,
                estimate=with_span(pair),
            ),
            plot(
                Axis(_("Difference in {label}", label=clip_middle(label, 40))),
                Axis(_("Refits"), whole=True),
                columns(pair.histogram, colour_of(result, pair.model)),
                Rule(0, _("tie")),
                *([Shade(pair.ends, interval_label(result))] if pair.ends else []),
            ),
        )


def learning_chart(result: Result) -> Chart | None:
    """Returns the chart of each recipe's score by its training rows, or None if none has such a curve."""
    shown = [record for record in result.more_data if record.curve]
    if not shown:
        return None
    label = result.metric(shown[0].metric).label
    curves = {
        record.model: record.curve
        for record in shown[:MOST_RECIPES]
        if record.curve and record.metric == shown[0].metric
    }
    band = interval_label(result)
    sizes = sorted({size for curve in curves.values() for size in curve.x})
    return Chart(
        "learning_curve",
        _("Learning curve"),
        _("Each size is three times the last. Where the line is still moving, more {cases} would help."),
        _("{label} by the number of training rows.", label=label),
        plot(
            Axis(_("Training rows"), ticks=tuple((size, f"{size:,.0f}") for size in sizes), is_log=True),
            Axis(label),
            *(
                line(curve, colour_of(result, model), "solid", "dot", model_label(result, model), band)
                for model, curve in curves.items()
            ),
        ),
    )


def curve_chart(result: Result, study: RecipeStudy, curve: BiasVarianceCurve) -> Chart:
    """Returns the chart of a recipe's bias and variance by its training rows, or by one of its settings."""
    places = tuple(range(len(curve.points)))
    totals = tuple(point.total for point in curve.points)
    variances = tuple(point.net_variance for point in curve.points)
    biases = tuple(point.bias for point in curve.points)
    best = min(curve.points, key=lambda point: point.total).label if curve.points else _("none")
    ticks = named_ticks([clip_middle(point.label, 10) for point in curve.points], room=38)
    if curve.over == TRAINING_ROWS:
        kind, over = "bias_variance_by_rows", _("training rows")
    else:
        curves_by_setting = [other for other in study.curves if other.over != TRAINING_ROWS]
        number_of_setting = curves_by_setting.index(curve) + 1
        kind, over = f"bias_variance_by_setting{number_of_setting}", curve.over
    return Chart(
        name_for(kind, result, study.model),
        _("{model} by {over}", model=quoted(study.model), over=clip_middle(over, 40)),
        _("The total is bias plus variance."),
        _(
            "Total error, bias and net variance by {over}. The total is least at {best}.",
            over=over,
            best=best,
        ),
        plot(
            Axis(clip_middle(curve_heading(curve), 40), ticks=ticks),
            Axis(_(LOSSES[curve.loss]), extent((0, *(1.05 * y for y in totals + biases + variances)))),
            Line(places, totals, colour=colour_of(result, study.model), marker="dot", label=_("total")),
            Line(places, biases, colour=INK, dashes="dashed", label=_("bias")),
            Line(places, variances, colour=MUTED, dashes="dotted", label=_("variance")),
        ),
    )
