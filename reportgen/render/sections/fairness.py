"""Shows how the model's decisions and mistakes fall on protected groups.

The report's tables have their columns in templates/sections/fairness.html. `fairness_table` is the export.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reportgen.render.display import Display, PageOneOffer, Question, Reply, Section
from reportgen.render.shared import lookup
from reportgen.render.table import PAIRS, Row, columns_of, row_of, table
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.digits import with_span
from reportgen.result.fairness import (
    GROUP_DISPARITY,
    MEASURE_NAMES,
    UNTESTED_DECISIONS,
    Disparity,
    ProtectedColumn,
)
from reportgen.result.phrases import where
from reportgen.result.scores import Slice
from reportgen.result.unsettled import why_unsettled
from reportgen.result.verdicts import Finding
from reportgen.wording import N_, _, listed, sentences

GAP_MEASURES = ("recall_gap", "false_positive_gap", "precision_gap")
"""In the order of the columns of the table of gaps."""


def conclusion(result: Result) -> str | None:
    """Returns whether any protected group clearly differs from its reference, and whether that matters."""
    if not result.protected:
        return None
    groups = lookup.slices_in(result, GROUP_DISPARITY)
    if groups:
        names = listed(map(lookup.slice_name, groups), 4)
        return _("There is a clear difference from the reference group for {groups}.", groups=names)
    for disparity in result.fairness:
        if disparity.clearly_differs_from(_parity(disparity)):
            return _clear_difference(result, disparity)
    if result.has_idle_threshold:
        return _(UNTESTED_DECISIONS)
    if lookup.passed(result, GROUP_DISPARITY):
        return _("No protected group differs in its selection or error rates by an amount that matters.")
    return _("It is not settled whether the protected groups have similar selection and error rates.")


def _parity(disparity: Disparity) -> float:
    """Returns the value at which a group is treated like its reference: 1 for a ratio, and 0 for a gap."""
    return 1.0 if disparity.is_ratio else 0.0


def _clear_difference(result: Result, disparity: Disparity) -> str:
    """Returns the sentences on a difference that is proven, but raised no finding."""
    difference = _(
        "Where {where}, the {measure} against the reference group is {estimate}, a clear difference.",
        where=where(Slice(column=disparity.column, value=disparity.group)),
        measure=_(MEASURE_NAMES[disparity.measure]),
        estimate=with_span(disparity, signed=not disparity.is_ratio),
    )
    if lookup.passed(result, GROUP_DISPARITY):
        return sentences(difference, _("No difference is large enough to matter."))
    return sentences(difference, _("Whether any group differs by enough to matter is not settled."))


def _on_page_one(result: Result, shown: Sequence[Finding]) -> Iterator[str | None]:
    """Yields the conclusion unless its finding is shown, and the first measure that is undefined."""
    if not lookup.is_among(GROUP_DISPARITY, shown):
        yield conclusion(result)
    undefined = next((disparity for disparity in result.fairness if disparity.value is None), None)
    if undefined and not result.has_idle_threshold:
        group = Slice(column=undefined.column, value=undefined.group)
        yield why_unsettled(group, _(MEASURE_NAMES[undefined.measure]), undefined, _parity(undefined))


@dataclass(frozen=True)
class GroupTables:
    """The figures of the two tables of one protected column."""

    ratios: list[Disparity]
    """Each group's selection ratio."""
    gaps: dict[str, dict[str, Disparity]]
    """By group, and then by measure."""
    reference_rates: dict[str, Interval]
    """The reference group's own rates, by measure."""
    family: int
    """The number of groups for which the intervals are widened."""


def group_tables(result: Result, column: ProtectedColumn) -> GroupTables:
    """Returns the column's disparities, arranged for its tables."""
    disparities = [disparity for disparity in result.fairness if disparity.column == column.column]
    ratios = [disparity for disparity in disparities if disparity.is_ratio]
    gaps: dict[str, dict[str, Disparity]] = {}
    for disparity in disparities:
        if not disparity.is_ratio:
            gaps.setdefault(disparity.group, {})[disparity.measure] = disparity
    return GroupTables(
        ratios,
        gaps,
        reference_rates={disparity.measure: disparity.reference_rate for disparity in disparities},
        family=max((ratio.family for ratio in ratios), default=1),
    )


@table("fairness", **columns_of(Disparity, PAIRS), reference_n=int)
def fairness_table(result: Result) -> Iterator[Row]:
    """Yields each protected group's rates beside those of its reference group."""
    reference_rows = {column.column: column.reference_rows for column in result.protected}
    for disparity in result.fairness:
        yield {**row_of(disparity), "reference_n": reference_rows.get(disparity.column)}


DISPLAY = Display(
    body=Section("fairness", N_("Protected groups"), conclusion),
    tables=[fairness_table],
    page_one=PageOneOffer(replies=[Reply(Question.FAILURES, _on_page_one, order=50)]),
)
