"""The rules on refits that failed, or for which time ran out."""

from reportgen.findings.common.rule import Concern, Priority, Rule
from reportgen.findings.stability.recipes import each_recipe, has_recipes
from reportgen.result.audit import Result
from reportgen.result.stability import FAILED_REFITS, REFITS_CUT_SHORT, RecipeStudy
from reportgen.wording import N_, _

FAILED_WARNING = 0.05
"""From this share of failed refits, the finding is a warning."""


def _failed_refits(result: Result, study: RecipeStudy) -> Concern | None:
    """Returns a concern if some of the recipe's refits raised an error."""
    if not study.failed:
        return None
    tried = study.made + study.failed
    return Concern(
        severity="warning" if study.failed >= FAILED_WARNING * tried else "note",
        model=study.model,
        message=_(
            "The model could not be trained or used in {failed:,} of {tried:,} tries on samples of the data, "
            "and the figures describe only the others.",
            failed=study.failed,
            tried=tried,
        ),
        advice=_(
            "Make the training cope with any sample of these {cases}. A rare category or class is the usual "
            "cause."
        ),
        evidence=_("The first error was {first_error}", first_error=study.first_error),
    )


def _refits_cut_short(result: Result, study: RecipeStudy) -> Concern | None:
    """Returns a concern if the time budget ended the recipe's refits early."""
    if not study.stopped_early:
        return None
    if study.fit_hung:
        return Concern(
            severity="warning",
            model=study.model,
            message=_("After {made:,} repeats, one training did not end and was stopped.", made=study.made),
            advice=_(
                "Find out what makes it hang on some samples, such as a limit on iterations that is not set."
            ),
            evidence=_("It ran past the time budget, and several times as long as the first fit."),
        )
    return Concern(
        severity="note",
        model=study.model,
        message=_(
            "Time ran out after {made:,} of {requested:,} repeats of the training.",
            made=study.made,
            requested=study.requested,
        ),
        advice=_(
            "For steadier figures allow more time (--time-budget). To repeat a run exactly, fix the "
            "number of refits instead (--refits)."
        ),
        evidence=_("The splits, curves and reference model were cut short in the same proportion."),
    )


RULES: tuple[Rule, ...] = (
    Rule(
        code=FAILED_REFITS,
        question=N_("Can the model be trained on any sample of the {cases}?"),
        fires_when=f"A refit raised an error. A warning when {FAILED_WARNING:.0%} of them or more did.",
        check=each_recipe(_failed_refits),
        applies=has_recipes,
        priority=Priority.BACKGROUND,
    ),
    Rule(
        code=REFITS_CUT_SHORT,
        question=N_("Was all the retraining done in the time allowed?"),
        fires_when=(
            "--time-budget ended the refits early. A warning if it ended a fit that hung, else a note."
        ),
        check=each_recipe(_refits_cut_short),
        applies=lambda result: has_recipes(result) and "time_budget" in result.provenance.settings,
        priority=Priority.BACKGROUND,
    ),
)
