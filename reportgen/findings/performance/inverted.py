"""The rule on scores that run the wrong way, or are matched to the wrong classes."""

from collections.abc import Iterator

from reportgen.findings.common.rule import CannotCheck, Concern, Priority, Rule, Undecided
from reportgen.findings.common.settling import to_settle
from reportgen.findings.common.sizes import firmly_excludes, named
from reportgen.findings.performance.aucs import aucs_by_model
from reportgen.result.audit import Result
from reportgen.result.digits import with_span
from reportgen.result.performance import INVERTED_SCORE
from reportgen.stats.intervals.power import Doubt
from reportgen.tasks import task_of
from reportgen.wording import N_, _, lower_first, sentences

FIRM = 0.99
"""The confidence that a warning needs, whatever the audit's own is."""

_MOST_COLUMNS_NAMED = 4


def _misplaced(result: Result) -> dict[str, str]:
    """Returns, for each class whose column of scores is out of order, the class that it really scores."""
    return result.classification.misplaced_columns if result.classification else {}


def _columns_in_wrong_order(result: Result) -> Concern:
    """Returns the critical concern that the columns of scores are matched to the wrong classes."""
    misplaced = _misplaced(result)
    examples = (
        _("The column for “{label}” is highest when the truth is “{other}”.", label=label, other=other)
        for label, other in list(misplaced.items())[:_MOST_COLUMNS_NAMED]
    )
    return Concern(
        severity="critical",
        model=result.reviewed,
        message=_(
            "The scores of {model} are matched to the wrong classes: {count:,} of its columns are out of "
            "order.",
            model=named(result.reviewed, result),
            count=len(misplaced),
        ),
        advice=_(
            "Put the columns in the order of the classes, or give each column's class (--classes), "
            "and audit it again. Nothing was reordered for you."
        ),
        evidence=sentences(*examples),
        names_model=True,
    )


def _inverted_score(result: Result) -> Iterator[Concern]:
    """Yields a concern for each model whose scores clearly run the wrong way."""
    aucs = aucs_by_model(result)
    if _misplaced(result):
        yield _columns_in_wrong_order(result)
        aucs.pop(result.reviewed, None)
    for model, auc in aucs.items():
        is_reviewed = model == result.reviewed
        # With many models, one that merely guesses must not be called inverted by chance.
        confidence = FIRM if is_reviewed else 1 - (1 - FIRM) / len(aucs)
        if (auc.value or 0) < 0.5 and firmly_excludes(auc, 0.5, result, confidence):
            is_binary = task_of(result).has_positive_class
            yield Concern(
                severity="critical" if is_reviewed else "warning",
                model=model,
                message=_(
                    "The scores of {model} run the wrong way: {events} get lower scores than other {cases}.",
                    model=named(model, result),
                ),
                advice=_(
                    "Check that the score is the risk of the event, which is 1 minus the chance of "
                    "survival, and that “{positive}” marks the event and not censoring (--positive). Nothing "
                    "was flipped for you.",
                    positive=result.data.positive,
                )
                if result.follow_up
                else _(
                    "Check that the score is for “{positive}”. If it is for the other class, name that "
                    "class (--positive); if lower means likelier, as with points, say so (--score-type "
                    "reversed). Nothing was flipped for you.",
                    positive=result.data.positive,
                )
                if is_binary
                else _("Check that each probability column is matched to the right class (--classes)."),
                evidence=_("ROC AUC is {estimate}; guessing gives 0.5.", estimate=with_span(auc)),
                names_model=True,
            )
    if _misplaced(result):
        return
    reviewed_auc = aucs.get(result.reviewed)
    if reviewed_auc is None:
        raise CannotCheck(_("The model under review gives no scores."))
    if reviewed_auc.unreliable or (reviewed_auc.low or 0) < 0.5:
        raise Undecided(
            _("The interval of ROC AUC is unreliable: {reason}.", reason=lower_first(reviewed_auc.unreliable))
            if reviewed_auc.unreliable
            else _("The interval of ROC AUC reaches below the 0.5 that guessing gives."),
            to_settle([Doubt(reviewed_auc, lambda auc: auc < 0.5)], result),
        )


RULES: tuple[Rule, ...] = (
    Rule(
        code=INVERTED_SCORE,
        question=N_("Do the scores run the right way?"),
        fires_when=(
            f"A model's ROC AUC is below 0.5, and its interval stays below when lengthened to {FIRM:.0%}. "
            "Critical for the model under review; a warning for another, allowing for the number of "
            "models. Also critical when the columns of two or more classes are clearly highest in each "
            "other's rows."
        ),
        check=_inverted_score,
        applies=lambda result: bool(aucs_by_model(result) or _misplaced(result)),
        undecided_when="The interval reaches below 0.5, or is unreliable.",
        priority=Priority.VALIDITY,
    ),
)
