"""Charts of refitted recipes, and of ensembles."""

from collections.abc import Iterator

from reportgen.render import lookup
from reportgen.render.chart import Axis, Bracket, Chart, Line, Rule, columns, extent, line, named_ticks
from reportgen.render.palette import INK, MUTED, colour_of
from reportgen.render.score_charts import between, open_ends
from reportgen.render.text import clip_middle, count, lower_first, quoted
from reportgen.result.audit import Result
from reportgen.result.digits import number, percent, with_span
from reportgen.result.ensembles import Boosting, ErrorOverlap
from reportgen.result.stability import BiasVarianceCurve, RecipeStudy, Stability

LOSSES = {
    "squared": "Squared error",
    "zero_one": "Error rate",
    "brier": "Brier score",
    "log": "Log loss",
    "ranking": "1 − ROC AUC",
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
                f"Scores of {name}",
                "One score for each refit. The bracket holds the middle 95%: a spread, not an interval.",
                f"Histogram of {lower_first(label)} across refits, with mean {number(mean)}.",
                Axis(f"{clip_middle(label, 28)}, {'out of bag' if refit.oob_range else 'held out'}", limits),
                Axis("Refits", whole=True),
                (
                    columns(refit.histogram, colour),
                    *([] if mean is None else [Rule(mean)]),
                    *([Bracket(ends, "range")] if ends else []),
                ),
            )
        if study.instability:
            is_number = result.task == "regression"
            yield Chart(
                f"Unsteady rows of {name}",
                "The further right, the more a row's prediction depends on the training sample."
                + open_ends(study.instability),
                f"{count(sum(study.instability.counts), 'row')} by how much their prediction varies.",
                Axis("Deviation of the prediction" if is_number else "Share of refits that flip the label"),
                Axis("Rows", whole=True),
                (columns(study.instability, colour),),
            )


def paired_charts(result: Result, stability: Stability) -> Iterator[Chart]:
    metric = lookup.leading_metric(result, (c.metric for c in stability.comparisons if c.histogram))
    for pair in [c for c in stability.comparisons if c.metric == metric][:_MOST_RECIPES]:
        if pair.histogram:
            label = result.metric(pair.metric).label
            share = pair.win_share
            wins = "" if share is None else f" The first wins {percent(share)}, with ties counting half."
            yield Chart(
                f"{quoted(pair.model)} minus {quoted(pair.against)}",
                f"Both were trained on the same rows in each refit. The upright line is a tie.{wins}",
                f"Histogram of paired differences in {lower_first(label)}; expected {with_span(pair)}.",
                Axis(f"Difference in {clip_middle(lower_first(label), 28)}"),
                Axis("Refits", whole=True),
                (
                    columns(pair.histogram, colour_of(result, pair.model)),
                    Rule(0),
                    *([Bracket(pair.ends, "interval")] if pair.ends else []),
                ),
            )


def curve_chart(result: Result, study: RecipeStudy, curve: BiasVarianceCurve) -> Chart:
    places = tuple(range(len(curve.points)))
    totals = tuple(point.total for point in curve.points)
    variances = tuple(point.net_variance for point in curve.points)
    biases = tuple(point.bias for point in curve.points)
    best = min(curve.points, key=lambda point: point.total).label if curve.points else "none"
    return Chart(
        f"{quoted(study.model)} by {clip_middle(curve.over, 40)}",
        "The total is bias plus variance.",
        f"Total error, bias and net variance by {curve.over}. The total is least at {best}.",
        Axis(
            clip_middle(curve.over, 32),
            ticks=named_ticks([clip_middle(p.label, 10) for p in curve.points], 38),
        ),
        Axis(LOSSES[curve.loss], extent((0, *(1.05 * y for y in totals + biases + variances)))),
        (
            Line(places, variances, colour=MUTED, dashes="dotted", label="variance"),
            Line(places, biases, colour=INK, dashes="dashed", label="bias"),
            Line(places, totals, colour=colour_of(result, study.model), label="total", dots=True),
        ),
    )


def size_charts(result: Result, overlap: ErrorOverlap) -> Iterator[Chart]:
    if (real := overlap.error_by_size) and len(real.y) > 2:
        ideal = overlap.independent_by_size
        yield Chart(
            "Error by number of members",
            "The gap between the lines is what shared errors cost.",
            f"The error goes from {number(real.y[0])} to {number(real.y[-1])} as members are added; "
            f"independent members would reach {number(overlap.independent_vote_error)}.",
            Axis("Members", whole=True),
            Axis("Mean squared error" if result.task == "regression" else "Error rate of the vote"),
            (
                *([line(ideal, MUTED, "dashed", "independent")] if ideal else []),
                line(real, colour_of(result, overlap.model or result.reviewed), label="real"),
            ),
        )


def boosting_charts(result: Result, boosting: Boosting) -> Iterator[Chart]:
    label, colour = result.metric(boosting.metric).label, colour_of(result, boosting.model)
    rounds = Axis("Round", whole=True)
    yield Chart(
        "Score by round",
        f"On rows not used in training. The upright line is the best round, {boosting.best_round:,}.",
        f"{label} by boosting round, from {between(extent(boosting.score.y))}.",
        rounds,
        Axis(label),
        (line(boosting.score, colour), Rule(boosting.best_round)),
    )
    for curve, title, caption in (
        (boosting.round_error, "Error", "Each member's error on the rows as they were weighted for it."),
        (boosting.round_weight, "Weight", "Each member's say in the final vote."),
    ):
        if curve:
            alt = f"{title} of each round's member, from {between(extent(curve.y))}."
            yield Chart(f"{title} of each round", caption, alt, rounds, Axis(title), (line(curve, colour),))
