"""Findings about ensembles, and about errors that coincide."""

from collections.abc import Iterator

from reportgen.findings.rule import CannotCheck, Concern, Rule, Undecided
from reportgen.result.audit import Result
from reportgen.result.digits import number, percent, with_span
from reportgen.result.ensembles import Boosting, ErrorOverlap
from reportgen.tasks import task_of
from reportgen.wording import N_, _, listed, quoted, sentences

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
    least = max(CORRELATION_WORTH_NOTING, 3 * (overlap.correlation_error or 1))
    return (overlap.mean_correlation or 0) >= least


def _could_coincide(overlap: ErrorOverlap) -> bool:
    if (joint := overlap.joint_error_interval) is not None:
        return joint.high is None or joint.high >= RATIO_WORTH_NOTING
    correlation = overlap.mean_correlation
    return (
        correlation is None or correlation + 2 * (overlap.correlation_error or 1) >= CORRELATION_WORTH_NOTING
    )


def _gains_nothing(overlap: ErrorOverlap) -> bool:
    if overlap.model is None or overlap.gain is None or overlap.member_error == 0:
        return False
    most = overlap.gain.value if overlap.gain.high is None else overlap.gain.high
    return overlap.distinct_members == 1 or (most or 0) < GAIN_THAT_MATTERS * overlap.member_error


def _overlap_figures(result: Result, overlap: ErrorOverlap) -> str:
    joint, is_number = overlap.joint_error_interval, task_of(result).predicts_numbers
    member, vote, ideal = map(
        number, (overlap.member_error, overlap.vote_error, overlap.independent_vote_error)
    )
    if is_number:
        errors = _(
            "Mean squared error of the average member {member}, of the mean {vote}.", member=member, vote=vote
        )
    elif overlap.vote_is_hypothetical:
        errors = _(
            "Error rate of the average member {member}, of the hypothetical vote {vote}.",
            member=member,
            vote=vote,
        )
    else:
        errors = _("Error rate of the average member {member}, of the vote {vote}.", member=member, vote=vote)
    if overlap.independence_is_upper_bound:
        independent = _("Independent errors would give at most {ideal}.", ideal=ideal)
    else:
        independent = _("Independent errors would give {ideal}.", ideal=ideal)
    # Two votes tie whenever they differ, so their error is the average member's by arithmetic.
    can_vote = is_number or len(overlap.members) > 2
    return sentences(
        joint and joint.value is not None and _("Joint-error ratio {estimate}.", estimate=with_span(joint)),
        _(
            "Mean correlation of errors {mean_correlation}.",
            mean_correlation=number(overlap.mean_correlation, 2),
        ),
        *([errors, independent] if can_vote else []),
        (can_vote or overlap.model)
        and overlap.gain
        and _("The gain over the average member is {estimate}.", estimate=with_span(overlap.gain)),
    )


def _correlated_errors(result: Result) -> Iterator[Concern]:
    for overlap in result.error_overlap:
        count, evidence = len(overlap.members), _overlap_figures(result, overlap)
        if _gains_nothing(overlap):
            yield Concern(
                "warning" if overlap.model == result.reviewed else "note",
                overlap.model,
                _(
                    "The model combines {count:,} smaller ones that all give the same answers, so together "
                    "they do no better than one of them.",
                    count=count,
                )
                if overlap.distinct_members == 1
                else _(
                    "The model combines {count:,} smaller ones that go wrong on the same rows, so together "
                    "they do no better than one of them.",
                    count=count,
                ),
                _(
                    "Use just one, or make them differ: other rows or columns for each, or other kinds of "
                    "model. If each is weak, train each on the mistakes of those before it."
                ),
                evidence,
            )
        elif _errors_coincide(overlap):
            yield Concern("note", overlap.model, *_usual_overlap(overlap), evidence)
    for overlap in result.error_overlap:
        if overlap.model in (None, result.reviewed) and _could_coincide(overlap):
            raise Undecided(_("The models make too few errors here to show whether they make the same ones."))


def _usual_overlap(overlap: ErrorOverlap) -> tuple[str, str]:
    """The message and the advice. Rivals are each other's second opinion; members are parts of one model."""
    count = len(overlap.members)
    if overlap.model is None:
        who = listed(map(quoted, overlap.members)) if count == 2 else _("The {count:,} models", count=count)
        return (
            _("{who} tend to go wrong on the same rows, as is usual: hard cases are hard for all.", who=who),
            _("Do not count on one as a second opinion that catches another's mistakes."),
        )
    return (
        _(
            "The model combines {count:,} smaller ones. As is usual, they share many of their mistakes, so "
            "they count as about {worth} separate opinions.",
            count=count,
            worth=number(overlap.worth, 1),
        )
        if overlap.worth
        else _(
            "The model combines {count:,} smaller ones. As is usual, they share many of their mistakes.",
            count=count,
        ),
        _("Expect little from adding more of the same kind. New information on the hard cases would help."),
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
                _(
                    "The model was trained for too long: it did best after about {best_round:,} of its "
                    "{value:,.0f} rounds, with {share} less error.",
                    best_round=boosting.best_round,
                    value=boosting.score.x[-1],
                    share=percent(lost),
                ),
                _(
                    "Stop the training earlier, choosing the round on rows set aside for that, or make it "
                    "learn more slowly."
                ),
                _(
                    "{label} of the last round less that of the best, allowing for picking it: {estimate}.",
                    label=result.metric(boosting.metric).label,
                    estimate=with_span(boosting.late_change, signed=True),
                ),
            )
    own = next((boosting for boosting in result.boosting if boosting.model == result.reviewed), None)
    if own is None:
        raise CannotCheck(_("The model under review is not trained in rounds."))
    if (change := own.late_change) and change.ends:
        metric = result.metric(own.metric)
        if max(-metric.sign * end for end in change.ends) > LATE_NOTE * metric.shortfall(own.score.y[-1]):
            raise Undecided(
                _(
                    "Against the best round, the last changes {label} by {estimate}.",
                    label=metric.label,
                    estimate=with_span(change, signed=True),
                )
            )


RULES: tuple[Rule, ...] = (
    Rule(
        "correlated-errors",
        N_("Do the models, or the parts of a combined one, go wrong on different rows?"),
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
        N_("Does the model keep its score to the last round of training?"),
        "The last round is worse than the best one by an interval that allows for picking it, and by "
        f"{LATE_NOTE:.0%} of its distance from a perfect score. A warning from {LATE_WARNING:.0%}, for the "
        "model under review.",
        _late_rounds_hurt,
        lambda result: bool(result.boosting),
        undecided_when="The worse end of that interval is of that size.",
    ),
)
