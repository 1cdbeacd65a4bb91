"""Shows how a boosted model's score changes from round to round."""

from collections.abc import Iterator

from reportgen.render.charts.chart import Axis, Chart, Rule, extent, line, plot
from reportgen.render.display import Display, Section
from reportgen.render.shared import lookup
from reportgen.render.shared.chart_wording import between, model_label, name_for
from reportgen.render.shared.model_colours import colour_of
from reportgen.result.audit import Result
from reportgen.result.boosting import Boosting
from reportgen.result.digits import with_span
from reportgen.wording import N_, _, quoted, sentences


def conclusion(result: Result) -> str | None:
    """Returns the booster's best round, and what the rounds after it change."""
    if not result.boosting:
        return None
    record = next(
        (booster for booster in result.boosting if booster.model == result.reviewed), result.boosting[0]
    )
    rounds = max(record.score.x, default=0)
    best = _(
        "The booster {model} does best at round {best_round:,} of {rounds:,.0f}.",
        model=quoted(record.model),
        best_round=record.best_round,
        rounds=rounds,
    )
    if record.late_change is None or record.late_change.value is None:
        return best
    label, change = lookup.label(result, record.metric), with_span(record.late_change, signed=True)
    return sentences(
        best,
        _(
            "Against the best earlier round, the last changes the {label} by {change}.",
            label=label,
            change=change,
        ),
    )


def booster_charts(result: Result, boosting: Boosting) -> Iterator[Chart]:
    """Yields the chart of the score by round, and those of each round's error and weight where known."""
    label, colour = result.metric(boosting.metric).label, colour_of(result, boosting.model)
    rounds, name = Axis(_("Round"), whole=True), model_label(result, boosting.model)
    yield Chart(
        name_for("boosting_score", result, boosting.model),
        _("Score by round"),
        _(
            "On {cases} not used in training. The vertical line is the best round, {best_round:,}.",
            best_round=boosting.best_round,
        ),
        _("{label} by boosting round, from {range}.", label=label, range=between(extent(boosting.score.y))),
        plot(
            rounds,
            Axis(label),
            line(boosting.score, colour, label=name),
            Rule(boosting.best_round, _("best round")),
        ),
    )
    curve = boosting.round_error
    if curve:
        yield Chart(
            name_for("boosting_error", result, boosting.model),
            _("Error of each round"),
            _("Each member's error on the {cases} as they were weighted for it."),
            _("Error of each round's member, from {range}.", range=between(extent(curve.y))),
            plot(rounds, Axis(_("Error")), line(curve, colour, label=name)),
        )
    curve = boosting.round_weight
    if curve:
        yield Chart(
            name_for("boosting_weight", result, boosting.model),
            _("Weight of each round"),
            _("Each member's say in the final vote."),
            _("Weight of each round's member, from {range}.", range=between(extent(curve.y))),
            plot(rounds, Axis(_("Weight")), line(curve, colour, label=name)),
        )


def _all_charts(result: Result) -> Iterator[Chart]:
    """Yields the charts of every booster."""
    for boosting in result.boosting:
        yield from booster_charts(result, boosting)


def _is_under_review(result: Result) -> bool:
    """Returns whether the model under review is a booster. A rival's rounds decide nothing."""
    return any(booster.model == result.reviewed for booster in result.boosting)


DISPLAY = Display(
    body=Section("boosting", N_("Boosting rounds"), conclusion, earns_body=_is_under_review),
    charts=_all_charts,
)
