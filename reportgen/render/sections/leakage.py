"""Shows whether the truth, or the scored rows, leaked into training."""

from reportgen.render.display import Display, PageOneOffer, Question, Section
from reportgen.render.shared import lookup
from reportgen.render.table import records_table
from reportgen.result.audit import Result
from reportgen.result.leakage import LEAKING_FEATURE, TRAIN_TEST_OVERLAP, SharedRows, TellingFeature
from reportgen.wording import N_, _, listed

_LEAKS = {
    TRAIN_TEST_OVERLAP: N_("the scored {cases} are not independent of the training rows"),
    LEAKING_FEATURE: N_("one column alone gives the truth away"),
}


def conclusion(result: Result) -> str | None:
    """Returns which leaks were found, or None if leakage was not looked for."""
    record = result.leakage
    if record is None or not (record.shared_rows or record.telling_features):
        return None
    leaks = [_(text) for code, text in _LEAKS.items() if lookup.is_among(code, result.findings)]
    if leaks:
        return _("The scores may be optimistic: {items}.", items=listed(leaks))
    return _("These checks raised no finding of the truth, or of the scored rows, leaking into training.")


def _telling_features(result: Result) -> list[TellingFeature]:
    """Returns the columns that best predict the truth on their own."""
    return result.leakage.telling_features if result.leakage else []


def _shared_rows(result: Result) -> list[SharedRows | None]:
    """Returns the one record of the rows that are both trained on and scored, in a list."""
    return [result.leakage.shared_rows] if result.leakage else []


DISPLAY = Display(
    appendix=Section("leakage", N_("Leakage"), conclusion),
    tables=[
        records_table("leakage", TellingFeature, _telling_features, lists=["models"]),
        records_table("shared_rows", SharedRows, _shared_rows),
    ],
    page_one=PageOneOffer(
        findings_under={TRAIN_TEST_OVERLAP: Question.QUALITY, LEAKING_FEATURE: Question.QUALITY}
    ),
)
