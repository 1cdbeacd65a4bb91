"""The rule on outcomes to which a model gave a probability of zero."""

from collections.abc import Iterator

from reportgen.findings.common.rule import Concern, Priority, Rule
from reportgen.findings.common.sizes import named
from reportgen.metrics.catalogue import traits_of
from reportgen.result.audit import Result
from reportgen.result.calibration import (
    CERTAIN_MISS,
    OFTEN_WRONG_WHEN_SURE,
    CertainMiss,
)
from reportgen.result.digits import percent
from reportgen.result.performance import INVERTED_SCORE, NO_BETTER_THAN_BASELINE
from reportgen.wording import N_, _, listed, n_, row_numbers, rows, sentences

LOG_LOSS_THAT_MATTERS = 0.1

BY_CHANCE = 0.25


def _gives_probabilities(result: Result) -> bool:
    return result.calibration is not None or bool(result.certain_misses)


def _does_harm(miss: CertainMiss, result: Result) -> bool:
    """Forests and neighbours say 0 for 'rare'. That matters only if it is not rare, or sets the headline."""
    if miss.model != result.reviewed or miss.share_of_log_loss < LOG_LOSS_THAT_MATTERS:
        return False
    return traits_of(result.headline).is_clipped or (miss.p_value or 0) < BY_CHANCE


def _certain_miss(result: Result) -> Iterator[Concern]:
    misses = sorted(result.certain_misses, key=lambda miss: miss.model != result.reviewed)
    own = [miss for miss in misses if miss.model == result.reviewed]
    for miss, alike in ((group[0], group[1:]) for group in (own, misses[len(own) :]) if group):
        which = row_numbers(miss.rows, miss.count, 5)
        yield Concern(
            severity="warning" if _does_harm(miss, result) else "note",
            model=miss.model,
            message=sentences(
                _(
                    "In {rows}, {model} gave no chance at all to what then happened.",
                    rows=rows(miss.count),
                    model=named(miss.model, result),
                ),
                alike and n_("{n} other model did so too.", "{n} other models did so too.", len(alike)),
            ),
            advice=_(
                "Check {which} for a wrong label. If the labels are right, keep the model's probabilities "
                "away from exactly 0 and 1, and do not round them.",
                which=which,
            ),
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
                alike and _("Also: {items}.", items=listed([other.model for other in alike], 5)),
            ),
            names_model=True,
            # A model that guesses is often wrong when sure, and no label needs checking for that.
            explained_by=(NO_BETTER_THAN_BASELINE,) if miss.count > len(miss.rows) else (),
        )


RULES: tuple[Rule, ...] = (
    Rule(
        code=CERTAIN_MISS,
        question=N_("Does the model leave some chance for everything that happened?"),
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
