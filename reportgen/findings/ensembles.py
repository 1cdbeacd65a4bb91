"""Findings about ensembles, and about errors that coincide."""

from collections.abc import Iterator

from reportgen.findings.rule import CannotCheck, Concern, Rule, Undecided
from reportgen.result.audit import Result
from reportgen.result.digits import number, percent, with_span
from reportgen.result.ensembles import Boosting, ErrorOverlap

RATIO_WORTH_NOTING, CORRELATION_WORTH_NOTING = 1.5, 0.3
GAIN_THAT_MATTERS = 0.05
LATE_NOTE, LATE_WARNING = 0.02, 0.1


def _errors_coincide(overlap: ErrorOverlap) -> bool:
    if (joint := overlap.joint_error_interval) is not None:
        is_clear = (joint.low or 0) > 1
        return is_clear and (
            (joint.value or 0) >= RATIO_WORTH_NOTING
            or (overlap.mean_correlation or 0) >= CORRELATION_WORTH_NOTING
        )
    # Fisher's transformation gives a correlation a standard error of about 1/√n.
    least = max(CORRELATION_WORTH_NOTING, 3 / (overlap.rows or 1) ** 0.5)
    return (overlap.mean_correlation or 0) >= least


def _could_coincide(overlap: ErrorOverlap) -> bool:
    if (joint := overlap.joint_error_interval) is not None:
        return joint.high is None or joint.high >= RATIO_WORTH_NOTING
    correlation = overlap.mean_correlation
    return correlation is None or correlation + 2 / (overlap.rows or 1) ** 0.5 >= CORRELATION_WORTH_NOTING


def _gains_nothing(overlap: ErrorOverlap) -> bool:
    if overlap.model is None or overlap.gain is None or overlap.member_error == 0:
        return False
    most = overlap.gain.value if overlap.gain.high is None else overlap.gain.high
    return overlap.distinct_members == 1 or (most or 0) < GAIN_THAT_MATTERS * overlap.member_error


def _overlap_figures(result: Result, overlap: ErrorOverlap) -> str:
    vote = (
        "mean"
        if result.task == "regression"
        else "hypothetical vote"
        if overlap.vote_is_hypothetical
        else "vote"
    )
    loss = "Mean squared error" if result.task == "regression" else "Error rate"
    joint = overlap.joint_error_interval
    told = f"Joint-error ratio {with_span(joint)}. " if joint and joint.value is not None else ""
    told += f"Mean correlation of errors {number(overlap.mean_correlation, 2)}."
    gain = f" The gain over the average member is {with_span(overlap.gain)}." if overlap.gain else ""
    if len(overlap.members) == 2 and result.task != "regression":
        # Two votes tie whenever they differ, so their error is the average member's by arithmetic.
        return told + (gain if overlap.model else "")
    return (
        f"{told} {loss} of the average member {number(overlap.member_error)}, of the {vote} "
        + f"{number(overlap.vote_error)}; independent errors would give "
        + ("at most " if overlap.independence_is_upper_bound else "")
        + f"{number(overlap.independent_vote_error)}."
        + gain
    )


def _correlated_errors(result: Result) -> Iterator[Concern]:
    for overlap in result.error_overlap:
        count, evidence = len(overlap.members), _overlap_figures(result, overlap)
        if _gains_nothing(overlap):
            alike = (
                "all give the same answers" if overlap.distinct_members == 1 else "go wrong on the same rows"
            )
            yield Concern(
                "warning" if overlap.model == result.reviewed else "note",
                overlap.model,
                f"The model combines {count:,} smaller ones that {alike}, so together they do no better "
                "than one of them.",
                "Use just one, or make them differ: other rows or columns for each, or other kinds of model. "
                "If each is weak, train each on the mistakes of those before it.",
                evidence,
            )
        elif _errors_coincide(overlap):
            yield Concern("note", overlap.model, *_usual_overlap(overlap), evidence)
    for overlap in result.error_overlap:
        if overlap.model in (None, result.reviewed) and _could_coincide(overlap):
            raise Undecided("The models make too few errors here to show whether they make the same ones.")


def _usual_overlap(overlap: ErrorOverlap) -> tuple[str, str]:
    """The message and the advice. Rivals are each other's second opinion; members are parts of one model."""
    count = len(overlap.members)
    if overlap.model is None:
        who = " and ".join(f"“{name}”" for name in overlap.members) if count == 2 else f"The {count:,} models"
        return (
            f"{who} tend to go wrong on the same rows, as is usual: hard cases are hard for all.",
            "Do not count on one as a second opinion that catches another's mistakes.",
        )
    worth = f", so they count as about {number(overlap.worth, 1)} separate opinions" if overlap.worth else ""
    return (
        f"The model combines {count:,} smaller ones. As is usual, they share many of their mistakes{worth}.",
        "Expect little from adding more of the same kind. New information on the hard cases would help.",
    )


def _late_loss(result: Result, boosting: Boosting) -> float:
    """How much the last round's distance from a perfect score exceeds the best's, where that is clear."""
    change, metric = boosting.late_change, result.metric(boosting.metric)
    if change is None or change.value is None or change.ends is None:
        return 0.0
    if max(metric.sign * end for end in change.ends) >= 0:
        return 0.0
    return abs(change.value) / (metric.shortfall(boosting.score.y[-1]) or 1)


def _late_rounds_hurt(result: Result) -> Iterator[Concern]:
    for boosting in result.boosting:
        if (lost := _late_loss(result, boosting)) >= LATE_NOTE and boosting.late_change:
            yield Concern(
                "warning" if lost >= LATE_WARNING and boosting.model == result.reviewed else "note",
                boosting.model,
                f"The model was trained for too long: it did best after about {boosting.best_round:,} of its "
                f"{boosting.score.x[-1]:,.0f} rounds, with {percent(lost)} less error.",
                "Stop the training earlier, choosing the round on rows set aside for that, or make it "
                "learn more slowly.",
                f"{result.metric(boosting.metric).label} of the last round less that of the best, "
                f"allowing for picking it: {with_span(boosting.late_change, signed=True)}.",
            )
    own = next((boosting for boosting in result.boosting if boosting.model == result.reviewed), None)
    if own is None:
        raise CannotCheck("The model under review is not trained in rounds.")
    if (change := own.late_change) and change.ends:
        metric = result.metric(own.metric)
        if max(-metric.sign * end for end in change.ends) > LATE_NOTE * metric.shortfall(own.score.y[-1]):
            raise Undecided(
                f"Against the best round, the last changes {metric.label} by "
                f"{with_span(change, signed=True)}."
            )


RULES: tuple[Rule, ...] = (
    Rule(
        "correlated-errors",
        "Do the models, or the parts of a combined one, go wrong on different rows?",
        f"A note when errors clearly coincide: {RATIO_WORTH_NOTING} times as often as by chance, or with "
        f"a mean correlation of {CORRELATION_WORTH_NOTING}. That is normal. A warning only when the ensemble "
        "under review has one distinct member, or the whole interval of its gain over its average member is "
        f"below {GAIN_THAT_MATTERS:.0%} of that member's error.",
        _correlated_errors,
        lambda result: bool(result.error_overlap),
        undecided_when="The interval of the ratio, or of the correlation, reaches that size.",
    ),
    Rule(
        "late-rounds-hurt",
        "Does the model keep its score to the last round of training?",
        "The last round is worse than the best one by an interval that allows for picking it, and by "
        f"{LATE_NOTE:.0%} of its distance from a perfect score. A warning from {LATE_WARNING:.0%}, for the "
        "model under review.",
        _late_rounds_hurt,
        lambda result: bool(result.boosting),
        undecided_when="The worse end of that interval is of that size.",
    ),
)
