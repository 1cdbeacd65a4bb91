"""Findings about ensembles, and about errors that coincide."""

from collections.abc import Iterator

from reportgen.findings.rule import Concern, Rule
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
    return (
        (f"Joint-error ratio {with_span(joint)}. " if joint and joint.value is not None else "")
        + f"Mean correlation of errors {number(overlap.mean_correlation, 2)}. "
        + f"{loss} of the average member {number(overlap.member_error)}, of the {vote} "
        + f"{number(overlap.vote_error)}; independent errors would give "
        + ("at most " if overlap.independence_is_upper_bound else "")
        + f"{number(overlap.independent_vote_error)}."
        + (f" The gain over the average member is {with_span(overlap.gain)}." if overlap.gain else "")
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
                f"The ensemble's {count:,} members {alike}, so together they do no better than one of them.",
                "Use a single member, or make the members differ: other rows or columns for each, deeper "
                "trees, or other kinds of model. Weak members gain from boosting, not from a vote.",
                evidence,
            )
        elif _errors_coincide(overlap):
            who = f"The {count:,} models" if overlap.model is None else f"The ensemble's {count:,} members"
            worth = overlap.effective_members
            yield Concern(
                "note",
                overlap.model,
                f"{who} tend to go wrong on the same rows, as is usual"
                + (f": together they are worth about {number(worth, 1)} independent ones." if worth else "."),
                "Do not count on one to catch another's mistakes. More of the same kind will add little; "
                "new information about the hard rows would.",
                evidence,
            )


def _late_loss(result: Result, boosting: Boosting) -> float:
    """How much the last round's distance from a perfect score exceeds the best's, where that is clear."""
    change, metric = boosting.late_change, result.metric(boosting.metric)
    if change is None or change.value is None or change.ends is None:
        return 0.0
    sign = 1 if metric.direction == "higher" else -1
    if max(sign * end for end in change.ends) >= 0:
        return 0.0
    perfect = (metric.highest if sign > 0 else metric.lowest) or 0
    return abs(change.value) / (abs(perfect - boosting.score.y[-1]) or 1)


def _late_rounds_hurt(result: Result) -> Iterator[Concern]:
    for boosting in result.boosting:
        if (lost := _late_loss(result, boosting)) >= LATE_NOTE and boosting.late_change:
            yield Concern(
                "warning" if lost >= LATE_WARNING and boosting.model == result.reviewed else "note",
                boosting.model,
                f"The model was trained for too long: it did best after about {boosting.best_round:,} of its "
                f"{boosting.score.x[-1]:,.0f} rounds, with {percent(lost)} less error.",
                "Stop early, by a validation set of its own, or lower the learning rate.",
                f"{result.metric(boosting.metric).label} of the last round less that of the best, "
                f"allowing for picking it: {with_span(boosting.late_change, signed=True)}.",
            )


RULES: tuple[Rule, ...] = (
    Rule(
        "correlated-errors",
        "Do the models, or an ensemble's members, go wrong on different rows?",
        f"A note when errors clearly coincide: {RATIO_WORTH_NOTING} times as often as by chance, or with "
        f"a mean correlation of {CORRELATION_WORTH_NOTING}. That is normal. A warning only when the ensemble "
        "under review has one distinct member, or the whole interval of its gain over its average member is "
        f"below {GAIN_THAT_MATTERS:.0%} of that member's error.",
        _correlated_errors,
        lambda result: bool(result.error_overlap),
    ),
    Rule(
        "late-rounds-hurt",
        "Does the booster keep its score to the last round?",
        "The last round is worse than the best one by an interval that allows for picking it, and by "
        f"{LATE_NOTE:.0%} of its distance from a perfect score. A warning from {LATE_WARNING:.0%}, for the "
        "model under review.",
        _late_rounds_hurt,
        lambda result: bool(result.boosting),
    ),
)
