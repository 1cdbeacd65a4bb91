"""The rule on outcomes to which a model gave a probability of zero."""

from collections.abc import Iterator

from reportgen.findings.common.rule import Concern, Priority, Rule
from reportgen.findings.common.sizes import named
from reportgen.metrics.catalogue import traits_of
from reportgen.result.audit import Result
from reportgen.result.calibration import CERTAIN_MISS, OFTEN_WRONG_WHEN_SURE, CertainMiss
from reportgen.result.digits import percent
from reportgen.result.performance import INVERTED_SCORE, NO_BETTER_THAN_BASELINE
from reportgen.wording import N_, _, listed, n_, row_numbers, rows, sentences

LOG_LOSS_THAT_MATTERS = 0.1
"""The share of the log loss from which such rows can do harm."""

BY_CHANCE = 0.25
"""The p-value under which a model counts as often wrong when it is sure."""
MOST_TO_CHECK_BY_HAND = 10
"""More misses than this come from how the model gives probabilities, and not from a few wrong labels."""
_MOST_NAMED = 5


def _gives_probabilities(result: Result) -> bool:
    """Returns whether any model's scores are probabilities."""
    return result.calibration is not None or bool(result.certain_misses)


def _does_harm(miss: CertainMiss, result: Result) -> bool:
    """Returns whether the misses deserve a warning.

    Forests and nearest neighbours say 0 for "rare". That matters only if it is not rare, or if it sets the
    headline.
    """
    if miss.model != result.reviewed or miss.share_of_log_loss < LOG_LOSS_THAT_MATTERS:
        return False
    return traits_of(result.headline).is_clipped or (miss.p_value or 0) < BY_CHANCE


def _certain_miss(result: Result) -> Iterator[Concern]:
    """Yields one concern for the model under review, and one for all its rivals together."""
    of_reviewed = [miss for miss in result.certain_misses if miss.model == result.reviewed]
    of_rivals = [miss for miss in result.certain_misses if miss.model != result.reviewed]
    for misses in (of_reviewed, of_rivals):
        if misses:
            yield _concern(misses[0], misses[1:], result)


def _advice(miss: CertainMiss, named_rows: str) -> str:
    """Returns what to do. `named_rows` is the text that lists the rows."""
    if miss.count > MOST_TO_CHECK_BY_HAND:
        return _(
            "Keep the model's probabilities away from exactly 0 and 1: recalibrate or smooth them, and do "
            "not round them. Single trees and small forests often give such values."
        )
    return _(
        "Check {which} for a wrong label. If the labels are right, keep the model's probabilities away from "
        "exactly 0 and 1, and do not round them.",
        which=named_rows,
    )


def _concern(miss: CertainMiss, alike: list[CertainMiss], result: Result) -> Concern:
    """Returns the concern about one model's misses, which also names the other models in `alike`."""
    which = row_numbers(miss.rows, miss.count, _MOST_NAMED)
    return Concern(
        severity="warning" if _does_harm(miss, result) else "note",
        model=miss.model,
        message=sentences(
            _(
                "In {rows}, {model} gave the observed outcome a probability of zero.",
                rows=rows(miss.count),
                model=named(miss.model, result),
            ),
            alike and n_("{n} other model did so too.", "{n} other models did so too.", len(alike)),
        ),
        advice=_advice(miss, which),
        evidence=sentences(
            _("The true class has probability 0, or under 2e-16."),
            n_(
                "With that clipped as in scikit-learn, {which} makes up {share} of the log loss.",
                "With that clipped as in scikit-learn, {which} make up {share} of the log loss.",
                miss.count,
                which=which,
                share=percent(miss.share_of_log_loss),
            ),
            miss.sure_rows and _("It rules a class out in {rows} in all.", rows=rows(miss.sure_rows)),
            alike and _("Also: {items}.", items=listed([other.model for other in alike], _MOST_NAMED)),
        ),
        names_model=True,
        # A model that only guesses is often wrong when it is sure, which is no second fault.
        explained_by=(NO_BETTER_THAN_BASELINE,) if miss.count > len(miss.rows) else (),
    )


RULES: tuple[Rule, ...] = (
    Rule(
        code=CERTAIN_MISS,
        question=N_("Does the model give every observed outcome a probability above zero?"),
        fires_when=(
            "A model gives probability 0 to a row's true class. A note, as is usual for forests and "
            f"neighbours. A warning when such rows make up {LOG_LOSS_THAT_MATTERS:.0%} or more of the "
            "reviewed model's clipped log loss, and either log loss is the headline or the model is wrong "
            f"in more than {OFTEN_WRONG_WHEN_SURE:.0%} of the rows where it rules a class out (binomial p < "
            f"{BY_CHANCE})."
        ),
        check=_certain_miss,
        applies=_gives_probabilities,
        explained_by=(INVERTED_SCORE,),
        priority=Priority.CALIBRATION,
    ),
)
