"""Charts of refitted recipes, and of ensembles."""

import math
from collections.abc import Iterator
from dataclasses import replace

from reportgen import wording
from reportgen.render import lookup
from reportgen.render.chart import Axis, Bracket, Chart, Line, Rule, columns, extent, line, named_ticks
from reportgen.render.palette import INK, MUTED, colour_of
from reportgen.render.score_charts import between, open_ends
from reportgen.result.audit import Result
from reportgen.result.choice import MoreData
from reportgen.result.digits import number, percent, with_span
from reportgen.result.ensembles import Boosting, ErrorOverlap
from reportgen.result.stability import BiasVarianceCurve, RecipeStudy, Stability
from reportgen.tasks import task_of
from reportgen.wording import N_, _, clip_middle, lower_first, quoted

LOSSES = {
    "squared": N_("Squared error"),
    "zero_one": N_("Error rate"),
    "brier": N_("Brier score"),
    "log": N_("Log loss"),
    "ranking": N_("1 − ROC AUC"),
}
_MOST_RECIPES = 6  # charted; the tables hold them all


def refit_charts(result: Result, stability: Stability) -> Iterator[Chart]:
    """For each recipe its scores and its rows' instability, side by side."""
    metric = lookup.leading_metric(result, (r.metric for r in result.refits if r.histogram))
    shown = stability.recipes[:_MOST_RECIPES]
    scores = {s.model: refit for s in shown if metric and (refit := result.refit(metric, s.model))}
    # One axis for all recipes, so that higher and narrower can be seen.
    limits = extent(edge for refit in scores.values() if refit.histogram for edge in refit.histogram.edges)
    for study in shown:
        colour, name = colour_of(result, study.model), quoted(study.model)
        if (refit := scores.get(study.model)) and refit.histogram:
            label, ends = result.metric(refit.metric).label, refit.oob_range or refit.holdout_range
            mean = refit.holdout_mean if refit.oob_mean is None else refit.oob_mean
            yield Chart(
                _("Scores of {name}", name=name),
                _("One score for each refit. The bracket holds the middle 95%: a spread, not an interval."),
                _(
                    "Histogram of {label} across refits, with mean {mean}.",
                    label=lower_first(label),
                    mean=number(mean),
                ),
                Axis(
                    _("{label}, out of bag", label=clip_middle(label, 28))
                    if refit.oob_range
                    else _("{label}, held out", label=clip_middle(label, 28)),
                    limits,
                ),
                Axis(_("Refits"), whole=True),
                (
                    columns(refit.histogram, colour),
                    *([] if mean is None else [Rule(mean)]),
                    *([Bracket(ends, _("range"))] if ends else []),
                ),
            )
        if study.instability:
            yield Chart(
                _("Unsteady {cases} of {name}", name=name),
                _("The further right, the more a row's prediction depends on the training sample.")
                + open_ends(study.instability),
                _(
                    "{rows} by how much their prediction varies.",
                    rows=wording.rows(sum(study.instability.counts)),
                ),
                Axis(_(task_of(result).instability)),
                Axis(_("Rows"), whole=True),
                (columns(study.instability, colour),),
            )


def paired_charts(result: Result, stability: Stability) -> Iterator[Chart]:
    metric = lookup.leading_metric(result, (c.metric for c in stability.comparisons if c.histogram))
    for pair in [c for c in stability.comparisons if c.metric == metric][:_MOST_RECIPES]:
        if pair.histogram:
            label = result.metric(pair.metric).label
            share = pair.win_share
            wins = (
                ""
                if share is None
                else " " + _("The first wins {share}, with ties counting half.", share=percent(share))
            )
            yield Chart(
                _("{model} minus {against}", model=quoted(pair.model), against=quoted(pair.against)),
                _("Both were trained on the same {cases} in each refit. The upright line is a tie.") + wins,
                _(
                    "Histogram of paired differences in {label}; expected {estimate}.",
                    label=lower_first(label),
                    estimate=with_span(pair),
                ),
                Axis(_("Difference in {label}", label=clip_middle(lower_first(label), 28))),
                Axis(_("Refits"), whole=True),
                (
                    columns(pair.histogram, colour_of(result, pair.model)),
                    Rule(0),
                    *([Bracket(pair.ends, _("interval"))] if pair.ends else []),
                ),
            )


def learning_chart(result: Result, shown: list[MoreData]) -> Chart:
    label = result.metric(shown[0].metric).label
    curves = {
        one.model: one.curve for one in shown[:_MOST_RECIPES] if one.curve and one.metric == shown[0].metric
    }
    sizes = sorted({size for curve in curves.values() for size in curve.x})
    return Chart(
        _("Learning curve"),
        _("Each size is three times the last. Where the line is still moving, more {cases} would help."),
        _("{label} by the number of training rows.", label=label),
        Axis(_("Training rows"), ticks=tuple((math.log(size), f"{size:,.0f}") for size in sizes)),
        Axis(label),
        tuple(
            replace(
                line(
                    curve,
                    colour_of(result, model),
                    label=clip_middle(model, 12) * (len(curves) > 1),
                    dots=True,
                ),
                x=tuple(map(math.log, curve.x)),
            )
            for model, curve in curves.items()
        ),
    )


def curve_chart(result: Result, study: RecipeStudy, curve: BiasVarianceCurve) -> Chart:
    places = tuple(range(len(curve.points)))
    totals = tuple(point.total for point in curve.points)
    variances = tuple(point.net_variance for point in curve.points)
    biases = tuple(point.bias for point in curve.points)
    best = min(curve.points, key=lambda point: point.total).label if curve.points else _("none")
    return Chart(
        _("{model} by {over}", model=quoted(study.model), over=clip_middle(curve.over, 40)),
        _("The total is bias plus variance."),
        _(
            "Total error, bias and net variance by {over}. The total is least at {best}.",
            over=curve.over,
            best=best,
        ),
        Axis(
            clip_middle(curve.over, 32),
            ticks=named_ticks([clip_middle(p.label, 10) for p in curve.points], 38),
        ),
        Axis(_(LOSSES[curve.loss]), extent((0, *(1.05 * y for y in totals + biases + variances)))),
        (
            Line(places, variances, colour=MUTED, dashes="dotted", label=_("variance")),
            Line(places, biases, colour=INK, dashes="dashed", label=_("bias")),
            Line(places, totals, colour=colour_of(result, study.model), label=_("total"), dots=True),
        ),
    )


def size_charts(result: Result, overlap: ErrorOverlap) -> Iterator[Chart]:
    if (real := overlap.error_by_size) and len(real.y) > 2:
        ideal = overlap.independent_by_size
        yield Chart(
            _("Error by number of members"),
            _("The gap between the lines is what shared errors cost."),
            _(
                "The error goes from {value} to {value2} as members are added; independent members would "
                "reach {independent_vote_error}.",
                value=number(real.y[0]),
                value2=number(real.y[-1]),
                independent_vote_error=number(overlap.independent_vote_error),
            ),
            Axis(_("Members"), whole=True),
            Axis(
                _("Mean squared error") if task_of(result).predicts_numbers else _("Error rate of the vote")
            ),
            (
                *([line(ideal, MUTED, "dashed", _("independent"))] if ideal else []),
                line(real, colour_of(result, overlap.model or result.reviewed), label=_("real")),
            ),
        )


def boosting_charts(result: Result, boosting: Boosting) -> Iterator[Chart]:
    label, colour = result.metric(boosting.metric).label, colour_of(result, boosting.model)
    rounds = Axis(_("Round"), whole=True)
    yield Chart(
        _("Score by round"),
        _(
            "On {cases} not used in training. The upright line is the best round, {best_round:,}.",
            best_round=boosting.best_round,
        ),
        _("{label} by boosting round, from {range}.", label=label, range=between(extent(boosting.score.y))),
        rounds,
        Axis(label),
        (line(boosting.score, colour), Rule(boosting.best_round)),
    )
    if curve := boosting.round_error:
        yield Chart(
            _("Error of each round"),
            _("Each member's error on the {cases} as they were weighted for it."),
            _("Error of each round's member, from {range}.", range=between(extent(curve.y))),
            *(rounds, Axis(_("Error")), (line(curve, colour),)),
        )
    if curve := boosting.round_weight:
        yield Chart(
            _("Weight of each round"),
            _("Each member's say in the final vote."),
            _("Weight of each round's member, from {range}.", range=between(extent(curve.y))),
            *(rounds, Axis(_("Weight")), (line(curve, colour),)),
        )
