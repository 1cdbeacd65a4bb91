"""Shows the watched columns that look like a broken data feed."""

from collections.abc import Iterator

from reportgen.render.display import Display, NextSteps, PageOneOffer, Question, Section
from reportgen.render.shared import lookup
from reportgen.render.table import Row, table
from reportgen.result.audit import Result
from reportgen.result.breaks import BROKEN_INPUT, Break, amounts, named
from reportgen.result.calibration import MISCALIBRATED
from reportgen.result.changes import PERFORMANCE_DROP
from reportgen.result.slices import SLICE_MISCALIBRATED, WEAK_SLICE
from reportgen.wording import N_, _, quoted, sentences

_SYMPTOMS = (PERFORMANCE_DROP, MISCALIBRATED, SLICE_MISCALIBRATED, WEAK_SLICE)
"""The findings that a broken input can raise in a sound model."""
_SIGNS = {
    "empty": N_("share that is empty"),
    "constant": N_("share that is {value}"),
    "piled": N_("share that is {value}"),
    "rescaled": N_("typical size"),
    "renamed": N_("share that was {old} and is {value}"),
}


def alert(result: Result) -> str | None:
    """Returns the sentence that names the first broken input, unless there is none or it is waived."""
    return next((named(found) for found in result.standing_breaks if not found.is_waived), None)


def conclusion(result: Result) -> str | None:
    """Returns which input seems broken, or None if none does."""
    breaks = result.standing_breaks
    if not breaks:
        return None
    consequence = _("That is not taken for a change in the cases, so it excuses no fall in the scores.")
    return sentences(named(breaks[0]), not breaks[0].is_waived and consequence)


def _mend_first(result: Result) -> Iterator[str]:
    """Yields the step that stands for the advice on the model's faults, which may be the input's."""
    is_broken = any(not found.is_waived for found in result.standing_breaks)
    if is_broken and any(lookup.fired(result, code) for code in _SYMPTOMS):
        yield _("Do not change the model before the input is mended, which may clear the other findings.")


def sign(found: Break) -> str:
    """Returns the words for what a break's two figures measure."""
    return _(_SIGNS[found.kind], value=quoted(found.value or ""), old=quoted(found.old_value or ""))


def figures(found: Break) -> tuple[str, str]:
    """Returns a break's figures before and now, as text."""
    before, now = amounts(found)
    return _("under 1%") if found.kind != "rescaled" and found.before < 0.01 else before, now


@table(
    "breaks",
    column=str,
    kind=str,
    slice_column=str,
    slice=str,
    value=str,
    old_value=str,
    before=float,
    now=float,
    share=float,
)
def breaks_table(result: Result) -> Iterator[Row]:
    """Yields each broken input."""
    for found in result.standing_breaks:
        yield {
            **found.model_dump(include={"column", "kind", "value", "old_value", "before", "now", "share"}),
            "slice_column": found.slice.column if found.slice else None,
            "slice": found.slice.value if found.slice else None,
        }


DISPLAY = Display(
    body=Section("breaks", N_("Broken inputs"), conclusion, is_of_one_fit=False),
    tables=[breaks_table],
    page_one=PageOneOffer(
        findings_under={BROKEN_INPUT: Question.QUALITY},
        next_steps=NextSteps(_mend_first, order=0, replace_advice_of=_SYMPTOMS),
    ),
)
