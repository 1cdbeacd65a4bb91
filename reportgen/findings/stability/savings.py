"""Judges a saving: the part of a recipe's loss that bagging or a reference model would take off."""

import math
import operator
from functools import partial

from reportgen.findings.common.rule import CannotCheck, Undecided
from reportgen.findings.common.settling import rows_of_the_table, to_settle
from reportgen.result.audit import Result
from reportgen.result.digits import decimals_for, number, span
from reportgen.result.stability import LOSS_NAMES, RecipeStudy, Saving
from reportgen.stats.intervals.power import Doubt
from reportgen.tasks import task_of
from reportgen.wording import _

LEAST_OF_TRIVIAL, LEAST_OF_OWN, ROUNDING = 0.05, 0.3, 1e-6
"""A saving in bias matters from the first share of a guess's loss, or the second of the recipe's own. Under
the third share of a guess's loss, any saving is rounding error."""


def share_saved(saving: Saving) -> float:
    """Returns the saving as a share of the loss before it."""
    return (saving.before - saving.after) / saving.before if saving.before > 0 else 0.0


def _least_that_matters(saving: Saving, study: RecipeStudy | None) -> float:
    """Returns the smallest saving that matters.

    Give `study` for a saving in bias: a small part of a small error is no concern, though it may be halved.
    """
    if study is None:
        return ROUNDING * saving.trivial
    recipe_loss = next((bagged.before for bagged in study.bagging if bagged.loss == saving.loss), math.inf)
    least = min(LEAST_OF_TRIVIAL * saving.trivial, LEAST_OF_OWN * recipe_loss)
    return max(least, ROUNDING * saving.trivial)


def clearly_saves(saving: Saving, share: float, study: RecipeStudy | None = None) -> bool:
    """Returns whether the saving is clearly at least `share` of the loss.

    The estimate must reach that share. The interval's lower end must reach half of it, and be large enough to
    matter.
    """
    least = max(share / 2 * saving.before, _least_that_matters(saving, study))
    return share_saved(saving) >= share and (saving.saved.low or 0) >= least


def rule_out_savings(
    result: Result, savings: list[Saving], share: float, sentence: str, study: RecipeStudy | None = None
) -> None:
    """Raises Undecided, with `sentence`, if any of the savings could still be `share` of the loss."""
    if task_of(result).has_exposure:
        raise CannotCheck(_("The counts' random variation is most of the error, and could hide this fault."))
    for saving in savings:
        most = saving.saved.high if saving.saved.ends else saving.saved.value
        limit = max(share * saving.before, _least_that_matters(saving, study))
        if most is None or (most > 0 and most >= limit):
            doubt = Doubt(saving.saved, partial(operator.le, limit))  # it matters if limit <= the saving
            raise Undecided(
                _(sentence, change=describe_saving(saving)),
                to_settle([doubt], result, rows_of_the_table(result)),
            )


def describe_saving(saving: Saving) -> str:
    """Returns words such as 'the error rate from 0.20 to 0.15 (saving 0.03 to 0.07)'."""
    loss, decimals = _(LOSS_NAMES[saving.loss]), decimals_for(saving.saved)
    return _(
        "the {loss} from {before} to {after} (saving {range})",
        loss=loss,
        before=number(saving.before, decimals),
        after=number(saving.after, decimals),
        range=span(saving.saved),
    )
