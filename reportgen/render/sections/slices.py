"""Shows how the model does in the slices that the user named, and where it does worse than elsewhere."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reportgen.metrics.catalogue import METRICS
from reportgen.render.display import Display, PageOneOffer, Question, Reply, Section
from reportgen.render.shared import lookup
from reportgen.render.shared.forests import Forest, ForestRow, Forests
from reportgen.render.shared.model_colours import colour_number
from reportgen.render.table import PAIRS, records_table
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.digits import decimals_for, from_to, number, with_span
from reportgen.result.phrases import where
from reportgen.result.scores import Slice
from reportgen.result.slices import SLICE_MISCALIBRATED, WEAK_SLICE, SliceCalibration, SliceGap, Spread
from reportgen.result.verdicts import Finding
from reportgen.wording import N_, _, clip_middle, listed, n_, quoted, sentences

_MOST_PANELS_ABREAST = 4


def conclusion(result: Result) -> str | None:
    """Returns in which slices the predictions are off, and in which the score is worse."""
    slices = {estimate.slice for estimate in result.estimates if estimate.slice}
    if not slices:
        return None
    others = len(slices - {gap.slice for gap in result.slice_gaps if gap.is_band})
    gaps = _gaps(result, n_("{n} slice", "{n} slices", others)) if others else None
    return sentences(_off_in_slices(result), gaps, _on_bands(result))


def _columns_of_bands(result: Result) -> list[str]:
    """Returns the columns whose values are bands of the model's own score."""
    return list(dict.fromkeys(gap.slice.column for gap in result.slice_gaps if gap.is_band))


def _on_bands(result: Result) -> str | None:
    """Returns why the scores within bands say little, if some column holds bands."""
    columns = _columns_of_bands(result)
    if not columns:
        return None
    return _(
        "The groups by {columns} are bands of the model's own score, so a low figure within one is no "
        "weakness in itself.",
        columns=listed(map(quoted, columns), 3),
    )


def details_conclusion(result: Result) -> str | None:
    """Returns the opening of the appendix, or None if there is no second metric or model to show."""
    has_second_metric_or_model = len(result.metrics) + len(result.models) > 2
    has_more = has_second_metric_or_model and any(estimate.slice for estimate in result.estimates)
    return _("Each slice's other scores, with intervals of their own.") if has_more else None


def _slices_that_are_off(result: Result) -> str | None:
    """Returns a sentence that names the slices whose predictions were found to be off."""
    off = lookup.slices_in(result, SLICE_MISCALIBRATED)
    if not off:
        return None
    return _(
        "Observed and predicted outcomes differ for {names}.",
        names=listed(map(lookup.slice_name, off), 3),
    )


def _off_in_slices(result: Result) -> str | None:
    """Returns what the check of each slice's calibration settled, or None if it settled nothing."""
    off = _slices_that_are_off(result)
    if off:
        return off
    if lookup.passed(result, SLICE_MISCALIBRATED):
        return _("In no slice do observed and predicted outcomes differ by an amount that matters.")
    return None


def _tested_metric(result: Result) -> str | None:
    """Returns the metric by which the slices are judged. Its gaps are stored before those of any other."""
    return result.slice_gaps[0].metric if result.slice_gaps else None


def _gaps(result: Result, slices: str) -> str:
    """Returns which slices score clearly worse than the other rows. `slices` is their number, in words."""
    tested = [gap for gap in result.slice_gaps if gap.outcome and gap.metric == _tested_metric(result)]
    if not tested:
        return _(
            "The scores of {slices} are shown, but none could be tested against the rest.", slices=slices
        )
    label = lookup.label(result, tested[0].metric)
    worse = [gap for gap in tested if gap.outcome == "worse"]
    if not worse:
        if lookup.passed(result, WEAK_SLICE):
            return _(
                "No slice has a clearly worse {label} than the rest, and any gap is too small to matter.",
                label=label,
            )
        return _(
            "No slice has a clearly worse {label} than the rest, but a gap that matters is not ruled out.",
            label=label,
        )
    comparison = _(
        "The {label} is worse in {count} of {slices} than in the others: {names}.",
        label=label,
        count=len(worse),
        slices=slices,
        names=listed(map(_with_figures, worse), 3),
    )
    findings = [finding for finding in result.findings if finding.code == WEAK_SLICE]
    if findings and all(finding.is_expected for finding in findings):
        return sentences(comparison, _("How hard those cases are explains that."))
    return comparison + lookup.caveat_on_gaps(result, WEAK_SLICE, worse)


def _with_figures(gap: SliceGap) -> str:
    """Returns a slice's name with its score and that of the other rows."""
    places = decimals_for(gap)
    return _(
        "{name} ({inside} against {outside})",
        name=lookup.slice_name(gap.slice),
        inside=number(gap.inside, places),
        outside=number(gap.outside, places),
    )


def at_a_new_centre(result: Result, spread: Spread) -> str:
    """Returns how the score varies between centres, and its prediction interval at a new one."""
    places = decimals_for(
        Interval(value=spread.typical, low=spread.at_a_new_one[0], high=spread.at_a_new_one[1])
    )
    return _(
        "Across {centres} values of {column}, the {label} is typically {typical}, and truly differs between "
        "them with a standard deviation of {deviation}. At a new one, expect {range}.",
        centres=spread.centres,
        column=quoted(spread.column),
        label=lookup.label(result, spread.metric),
        typical=number(spread.typical, places),
        deviation=number(spread.deviation, places),
        range=from_to(spread.at_a_new_one, places),
    )


def weaker_slices(result: Result) -> list[SliceGap]:
    """Returns the slices whose whole interval is worse than the other rows', the reliable ones first."""
    tested_metric = _tested_metric(result)
    worse = [gap for gap in result.slice_gaps if gap.outcome == "worse" and gap.metric == tested_metric]
    return sorted(worse, key=lambda gap: (gap.unreliable is not None, -abs(gap.value or 0)))


def _on_page_one(result: Result, shown: Sequence[Finding]) -> Iterator[str | None]:
    """Yields what is known of the slices, beyond the findings that page one shows."""
    if not lookup.is_among(WEAK_SLICE, shown):
        # If the finding was raised, the page had no room for it.
        yield lookup.own_message(result, WEAK_SLICE) or _whether_any_is_weaker(result)
    if not lookup.is_among(SLICE_MISCALIBRATED, shown):
        yield _slices_that_are_off(result)
    if result.spreads and result.spreads[0].deviation:
        yield at_a_new_centre(result, result.spreads[0])


def _whether_any_is_weaker(result: Result) -> str | None:
    """Returns the weakest slice, or else whether a gap that matters is ruled out."""
    bands = _columns_of_bands(result)
    columns = listed((quoted(column) for column in lookup.sliced_columns(result) if column not in bands), 3)
    if not columns:
        return _on_bands(result)
    weaker = weaker_slices(result)
    if weaker:
        return _in_a_weaker_slice(result, weaker[0])
    if not any(gap.outcome for gap in result.slice_gaps):
        return _why_not_compared(result, columns)
    label = lookup.label(result, result.slice_gaps[0].metric)
    if lookup.passed(result, WEAK_SLICE):
        return _(
            "No group by {columns} has a worse {label} than the rest by an amount that matters.",
            columns=columns,
            label=label,
        )
    return _(
        "No group by {columns} has a clearly worse {label}, but a gap that matters is not ruled out.",
        columns=columns,
        label=label,
    )


def _in_a_weaker_slice(result: Result, gap: SliceGap) -> str:
    """Returns how far a slice is behind the other rows, and whether that matters."""
    values = {
        "where": where(gap.slice),
        "label": lookup.label(result, gap.metric),
        "gap": with_span(gap, signed=True),
    }
    if gap.unreliable:
        return _("Its {label} seems worse where {where}, but the evidence is unreliable.", **values)
    return sentences(
        _("Its {label} is clearly worse where {where}: the gap to the other {cases} is {gap}.", **values),
        lookup.whether_it_matters(result, WEAK_SLICE),
    )


def _why_not_compared(result: Result, columns: str) -> str | None:
    """Returns why no slice could be tested against the other rows."""
    if result.fairness and len(result.protected) == len(lookup.sliced_columns(result)):
        return None  # the groups are compared by their decisions, and those sentences name what is undefined
    if not result.slice_gaps:
        return _("The groups by {columns} could not be compared.", columns=columns)
    lacks_direction = any(not result.metric(gap.metric).direction for gap in result.slice_gaps if gap.ends)
    return sentences(
        _(
            "The groups by {columns} could not be compared by {label}.",
            columns=columns,
            label=lookup.label(result, result.slice_gaps[0].metric),
        ),
        _("Say whether a higher or a lower score is better (reportgen.Metric).") if lacks_direction else None,
    )


def slice_forests(result: Result, model: str) -> Forests:
    """Returns a forest of the model's slices for each metric, led by the one whose gaps were tested."""
    estimates = {
        (estimate.metric, estimate.slice): estimate
        for estimate in result.estimates
        if estimate.slice and estimate.model == model
    }
    gaps = {(gap.metric, gap.slice): gap for gap in result.slice_gaps} if model == result.reviewed else {}
    slices = dict.fromkeys(part for _metric, part in estimates)
    estimated = {metric for metric, _part in estimates}
    infos = [info for info in result.metrics if info.name in estimated]
    forests = []
    for info in sorted(infos, key=lambda info: info.name != _tested_metric(result)):
        rows: dict[str | Slice, ForestRow] = {
            part: ForestRow(estimates.get((info.name, part)), gaps.get((info.name, part))) for part in slices
        }
        overall = result.fit_estimate(info.name, model)
        forests.append(Forest(info, rows, overall.value if overall else None))
    return Forests.led_by_first(forests)


@dataclass(frozen=True)
class Observed:
    """The table of what happened in each slice against what was predicted."""

    forest: Forest
    counts_events: bool
    """The model gives risks, and not numbers."""
    names_classes: bool
    """Each row is about one of several classes."""
    off: list[Slice]
    """The slices that a finding names."""


def observed(result: Result) -> Observed:
    """Returns the table of each slice's outcomes against its predictions. It needs `slice_calibration`."""
    records = result.slice_calibration
    info = METRICS[records[0].metric].info  # all the slices have the same metric
    return Observed(
        Forest(info, {record.slice: ForestRow(record, None) for record in records}, info.perfect),
        counts_events=any(record.expected_events is not None for record in records),
        names_classes=any(record.label is not None for record in records),
        off=lookup.slices_in(result, SLICE_MISCALIBRATED),
    )


@dataclass(frozen=True)
class Panel:
    """One of several small forests that stand side by side."""

    heading: str
    forest: Forest
    colour: int


@dataclass(frozen=True)
class PanelTable:
    """A few panels, which share their rows."""

    panels: list[Panel]

    @property
    def slices(self) -> Forest:
        """The forest whose slices, and their sizes, head the rows."""
        return self.panels[0].forest


def metric_panels(result: Result) -> list[PanelTable]:
    """Returns the tables of the reviewed model's other metrics by slice."""
    forests = slice_forests(result, result.reviewed).others
    return _in_tables([Panel(forest.info.label, forest, 0) for forest in forests])


def rival_panels(result: Result) -> list[PanelTable]:
    """Returns the tables of each rival's leading metric by slice."""
    panels = []
    for model in result.models:
        forest = slice_forests(result, model.name).leading
        if forest and model.name != result.reviewed:
            heading = f"{clip_middle(model.name, 24)}: {forest.info.label}"
            panels.append(Panel(heading, forest, colour_number(result, model.name)))
    return _in_tables(panels)


def _in_tables(panels: list[Panel]) -> list[PanelTable]:
    """Returns the panels shared as evenly as possible among the fewest tables that hold them."""
    tables = []
    for tables_left in range(math.ceil(len(panels) / _MOST_PANELS_ABREAST), 0, -1):
        size = math.ceil(len(panels) / tables_left)
        tables.append(PanelTable(panels[:size]))
        panels = panels[size:]
    return tables


DISPLAY = Display(
    body=Section("slices", N_("Slices"), conclusion),
    appendix=Section("slices_details", N_("Every metric by slice"), details_conclusion),
    tables=[
        records_table("slice_gaps", SliceGap, lambda result: result.slice_gaps, lists=PAIRS),
        records_table(
            "slice_calibration",
            SliceCalibration,
            lambda result: result.slice_calibration,
            lists=[*PAIRS, "adjusted"],
        ),
    ],
    page_one=PageOneOffer(replies=[Reply(Question.FAILURES, _on_page_one, order=40)]),
)
