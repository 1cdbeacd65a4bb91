"""Turns a judgement of one recipe into a check of all the recipes in an audit."""

from collections.abc import Callable, Iterator

from reportgen.findings.common.rule import CannotCheck, Concern, Undecided
from reportgen.result.audit import Result
from reportgen.result.base import Severity
from reportgen.result.stability import RecipeStudy
from reportgen.wording import _

Judge = Callable[[Result, RecipeStudy], Concern | None]


def each_recipe(judge: Judge) -> Callable[[Result], Iterator[Concern]]:
    """Returns a check that applies `judge` to every recipe.

    Each recipe can raise a finding, but whether the check passed is about the model under review.
    """

    def check(result: Result) -> Iterator[Concern]:
        # This stands unless the model under review turns out to be one of the recipes.
        unsettled: Exception | None = CannotCheck(_("The model under review is not refitted."))
        for study in result.stability.recipes if result.stability else []:
            reason = None
            try:
                concern = judge(result, study)
                if concern:
                    yield concern
            except (CannotCheck, Undecided) as raised:
                reason = raised
            if study.model == result.reviewed:
                unsettled = reason
        if unsettled:
            raise unsettled

    return check


def has_recipes(result: Result) -> bool:
    """Returns whether the audit refitted recipes itself, and did not only read the user's folds or runs."""
    studies = result.stability.recipes if result.stability else []
    return bool(studies) and not any(study.from_folds or study.from_runs for study in studies)


def severity_for(result: Result, study: RecipeStudy, is_large: bool) -> Severity:
    """Returns "warning" for a large fault of the model under review, and otherwise "note".

    A recipe that is there only for comparison is no reason to hold up the one under review.
    """
    return "warning" if is_large and study.model == result.reviewed else "note"


def on_more_data(result: Result, study: RecipeStudy) -> str | None:
    """Returns a sentence on whether more data would help, or None if the measurement was unclear."""
    outcome = next((more.outcome for more in result.more_data if more.model == study.model), "unclear")
    return {"helps": _("More data would help too."), "little": _("More data would help little.")}.get(outcome)
