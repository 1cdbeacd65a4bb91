"""Shows whether the model's probabilities can be taken at face value."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from reportgen.render.charts.chart import Axis, Chart, Columns, Line, Numbers, Strip, guide, line, plot
from reportgen.render.charts.palette import MUTED
from reportgen.render.display import Departure, Display, MainChart, PageOneOffer, Question, Reply, Section
from reportgen.render.shared import lookup
from reportgen.render.shared.chart_wording import interval_label, model_label
from reportgen.render.shared.model_colours import colour_of
from reportgen.render.table import Row, interval_cells, interval_columns, row_of, table
from reportgen.result.audit import Result
from reportgen.result.base import Histogram, Range
from reportgen.result.calibration import CERTAIN_MISS, MISCALIBRATED, Calibration
from reportgen.result.digits import number, percent, with_span
from reportgen.result.performance import HIGH_RISK, LOW_RISK
from reportgen.result.phrases import against_expected
from reportgen.result.slices import SLICE_MISCALIBRATED
from reportgen.result.verdicts import Finding
from reportgen.tasks import task_of
from reportgen.tasks.classes import ClassTask
from reportgen.wording import N_, _, n_, sentences

_MOST_BARS = 50
_RISK_TICKS = [digit * 10.0**power for power in range(-7, 1) for digit in (1, 2, 5)]
_POWERS_OF_TEN = _RISK_TICKS[::3]
_LEAST_RATIO_FOR_LOG = 8
"""A scale is logarithmic only if its highest risk is more than this many times its lowest."""


def conclusion(result: Result) -> str | None:
    """Returns whether the probabilities can be trusted, and the figure or the finding that shows it."""
    record = result.calibration
    if record is None:
        return None
    findings = [finding for finding in result.findings if finding.code == MISCALIBRATED]
    if findings:
        evidence = findings[0].message
    elif record.overall:
        evidence = _("In all, {figures}.", figures=against_expected(record.overall, result.data))
    else:
        evidence = _(
            "On average they are {gap} percentage points from what happened; chance alone would give up to "
            "{floor}.",
            gap=number(100 * record.ece, 1),
            floor=number(100 * record.ece_floor_high, 1),
        )
    return sentences(_trust_in_probabilities(result), evidence)


def _trust_in_probabilities(result: Result) -> str:
    """Returns what is proven of the probabilities, and then whether its size matters."""
    code, proven = MISCALIBRATED, _proven_departure(result)
    if lookup.fired(result, SLICE_MISCALIBRATED) and not lookup.fired(result, code):
        return sentences(proven, _("In some groups the probabilities are wrong by an amount that matters."))
    if lookup.fired(result, code) or lookup.status(result, code) == "explained":
        return _("The probabilities should not be taken at face value.")
    if proven:
        return sentences(proven, lookup.whether_it_matters(result, code))
    if lookup.passed(result, code):
        return _("Overall, any error in the probabilities is too small to matter.")
    if lookup.undecided(result, code):
        return _("It is not settled whether the probabilities are well calibrated.")
    if lookup.status(result, code) == "passed":  # in the first format, which ruled nothing out
        return _("The check of the probabilities raised no finding.")
    return _("The probabilities were not judged.")


def _proven_departure(result: Result) -> str | None:
    """Returns how the probabilities are clearly off: in their level, or else in their spread.

    The level is off if O/E, the observed over the expected events, clearly differs from 1. The spread is off
    if the calibration slope does: below 1, the probabilities are too extreme. It returns None if neither is
    proven.
    """
    record = result.calibration
    if record is None or not result.stands_for_its_rows:
        return None
    ratio = record.overall
    if ratio and ratio.clearly_differs_from(1):
        message = (
            N_("The probabilities are clearly too low: {events} are {times} times as common as expected.")
            if ratio.observed > ratio.predicted
            else N_(
                "The probabilities are clearly too high: {events} are {times} times as common as expected."
            )
        )
        return _(message, times=with_span(ratio))
    # Without O/E there are several classes, and the intercept is that of the likeliest one.
    if ratio is None and record.intercept.clearly_differs_from(0):
        is_too_sure = (record.intercept.value or 0) < 0
    elif record.slope.clearly_differs_from(1):
        is_too_sure = (record.slope.value or 0) < 1
    else:
        return None
    if is_too_sure:
        return _("The model shows measurable overconfidence.")
    return _("The model shows measurable underconfidence.")


def _on_page_one(result: Result, shown: Sequence[Finding]) -> Iterator[str]:
    """Yields page one's answer, unless a warning that is shown there already gives it."""
    if result.calibration is None or result.ranges or lookup.has_own_warning(result, shown):
        return
    yield _trust_in_probabilities(result)
    if result.calibration.overall:
        yield _("In all, {figures}.", figures=against_expected(result.calibration.overall, result.data))


@dataclass(frozen=True)
class RiskScale:
    """An axis of risks. Where they are low, equal steps are equal ratios: 0.4% against 0.1% then matters."""

    low: float
    high: float
    is_log: bool

    @classmethod
    def holding(cls, risks: Sequence[float], result: Result, calibration: Calibration) -> "RiskScale":
        """Returns a scale for these risks. It is linear if most rows, or most events, have high ones."""
        least = min((risk for risk in risks if risk > 0), default=0.01)
        most = max([*risks, 1e-6])  # above zero, so that the axis has a length
        median = _median_risk(result)
        is_wide = most > _LEAST_RATIO_FOR_LOG * least
        if 0 < median < LOW_RISK and is_wide and not _most_events_have_high_risks(calibration):
            # Leave a margin at each end, but reach no lower than a hundredth of the median risk.
            return cls(max(least / 1.5, median / 100), min(most * 1.3, 1), True)
        return cls(0, min(1.0, 1.15 * most), False)

    @classmethod
    def of_bins(cls, edges: Sequence[float], result: Result) -> "RiskScale":
        """Returns a scale from the first edge to the last. It is logarithmic if most rows have low risks."""
        if edges[0] > 0 and _median_risk(result) < LOW_RISK and edges[-1] > _LEAST_RATIO_FOR_LOG * edges[0]:
            return cls(edges[0], edges[-1], True)
        return cls(0, edges[-1], False)

    @property
    def ends(self) -> Range:
        return self.low, self.high

    def held(self, risks: Iterable[float]) -> Numbers:
        """Returns the risks, with any below the axis moved up to its end. A logarithmic one has no zero."""
        return tuple(max(risk, self.low) if self.is_log else risk for risk in risks)

    def axis(self, label: str) -> Axis:
        """Returns the axis, with ticks at 1, 2 and 5 times the powers of ten if it is logarithmic."""
        if not self.is_log:
            return Axis(label, self.ends, in_percent=True)
        ticks = [tick for tick in _RISK_TICKS if self.low <= tick <= self.high]
        ticks = ticks if len(ticks) <= 6 else [tick for tick in ticks if tick in _POWERS_OF_TEN]
        return Axis(label, self.ends, tuple((tick, percent(tick)) for tick in ticks), is_log=True)

    def line(self, plain: Line) -> Line:
        """Returns the line with any point below the axis moved up to its end."""
        x, y, low, high = map(self.held, (plain.x, plain.y, plain.low, plain.high))
        return replace(plain, x=x, y=y, low=low, high=high)

    def columns(self, edges: Sequence[float], counts: Sequence[int]) -> Columns:
        """Returns a histogram in which each bar's area, as drawn on this scale, is its share of the counts.

        Bins too narrow to be seen are joined, since one of them would otherwise dwarf all the rest.
        """
        held = self.held(edges)
        places = [math.log10(edge) if self.is_log else edge for edge in held]
        narrowest = (places[-1] - places[0]) / _MOST_BARS
        kept = [0]  # the indices of the edges that remain
        for edge, place in enumerate(places):
            if place - places[kept[-1]] > narrowest and places[-1] - place > narrowest:
                kept.append(edge)
        kept.append(len(places) - 1)
        heights = (
            sum(counts[left:right]) / sum(counts) / (places[right] - places[left] or 1)
            for left, right in pairwise(kept)
        )
        return Columns(tuple(held[edge] for edge in kept), tuple(heights))


def _median_risk(result: Result) -> float:
    """Returns the median of the model's probabilities, or a half if that is not known."""
    quantiles = result.data.prediction_quantiles
    return quantiles[len(quantiles) // 2] if quantiles else 0.5


def _most_events_have_high_risks(calibration: Calibration) -> bool:
    """Returns whether a logarithmic scale would crowd the events into its corner."""
    events: Sequence[float]
    if calibration.by_outcome:
        of_events = calibration.by_outcome[1]
        risks, events = of_events.edges[:-1], of_events.counts
    else:
        groups = calibration.reliability
        risks, events = groups.x, [n * rate for n, rate in zip(calibration.bin_rows, groups.y, strict=True)]
    at_high_risk = sum(n for risk, n in zip(risks, events, strict=True) if risk >= HIGH_RISK)
    return at_high_risk > sum(events) / 2


def calibration_chart(result: Result) -> Chart | None:
    """Returns the calibration curve above the spread of the risks, or None without probabilities."""
    calibration = result.calibration
    if calibration is None:
        return None
    task, groups, smooth = task_of(result), calibration.reliability, calibration.smooth
    assert isinstance(task, ClassTask)
    edges = calibration.by_outcome[0].edges if calibration.by_outcome else []
    risks = [*groups.x, *groups.y, *(smooth.x + smooth.y if smooth else ()), *edges[1:-1]]
    scale = RiskScale.holding(risks, result, calibration)
    name, band = model_label(result, result.reviewed), interval_label(result)
    reviewed_lines = [line(smooth or groups, marker="none" if smooth else "dot", label=name, band_label=band)]
    if smooth:
        reviewed_lines.append(
            Line(tuple(groups.x), tuple(groups.y), dashes="none", marker="dot", label=_("groups"))
        )
    rivals = [
        line(curve, colour_of(result, model), "dashed", label=model_label(result, model))
        for model, curve in calibration.rivals.items()
    ]
    stated, happened = (scale.axis(_(label)) for label in task.reliability_axes)
    spread = _spread_of_risks(calibration.by_outcome, scale)
    return Chart(
        "calibration",
        _("Calibration"),
        sentences(
            _("Above the dotted line the probabilities are too low, and below it too high."),
            _("Each dot is a group of {cases}."),
            _("The histogram beneath shows the predictions.") if spread else None,
            _("Both axes are logarithmic.") if scale.is_log else None,
        ),
        _(
            "Observed against predicted probability in {groups}. The calibration slope is {estimate}.",
            groups=n_("{n} group", "{n} groups", len(groups.x)),
            estimate=with_span(calibration.slope),
        ),
        plot(
            stated,
            happened,
            *map(scale.line, (*reviewed_lines, *rivals)),
            guide(scale.ends, scale.ends, _("perfect")),
            beneath=spread,
        ),
    )


def _spread_of_risks(by_outcome: list[Histogram], scale: RiskScale) -> Strip | None:
    """Returns the histogram of all the stated risks, as a strip to stand beneath the curve."""
    if not by_outcome:
        return None
    edges = by_outcome[0].edges
    if scale.is_log and edges[0] == 0:  # one bin from zero would be a slab across most of the axis
        return None
    counts = [sum(in_bin) for in_bin in zip(*(side.counts for side in by_outcome), strict=True)]
    return Strip(Axis(_("Rows"), ticks=()), (scale.columns(edges, counts),))


def scores_by_outcome_chart(result: Result) -> Chart | None:
    """Returns the risks of the events above those of the other cases, or None unless there are both."""
    calibration, task = result.calibration, task_of(result)
    if calibration is None or not calibration.by_outcome:
        return None
    if not all(any(side.counts) for side in calibration.by_outcome):
        return None
    assert isinstance(task, ClassTask)
    others_name, events_name = task.outcomes
    stated, _happened = task.reliability_axes
    edges = calibration.by_outcome[0].edges
    scale = RiskScale.of_bins(edges, result)
    others, events = (scale.columns(edges, side.counts) for side in calibration.by_outcome)
    top = 1.05 * max(others.counts + events.counts)
    return Chart(
        "scores_by_outcome",
        _("Scores by outcome"),
        sentences(
            _(
                "Each outcome's histogram has the same area. The less the two overlap, the better the model "
                "tells them apart."
            ),
            _("The axis is logarithmic, and its first bar also holds all lower probabilities.")
            if scale.is_log
            else None,
        ),
        _("Histograms of the predicted probability for each outcome, one above the line and one below."),
        plot(
            scale.axis(_(stated)),
            Axis(_("Share of each outcome's {cases}"), (-top, top), ((0, "0"),)),
            replace(events, label=_(events_name)),
            Columns(others.edges, tuple(-height for height in others.counts), MUTED, _(others_name)),
        ),
    )


@table(
    "calibration",
    **interval_columns("oe_ratio"),
    **interval_columns("slope"),
    **interval_columns("intercept"),
    recalibration_intercept=float,
    recalibration_slope=float,
    ece=float,
    ece_floor=float,
    ece_floor_high=float,
    ece_p_value=float,
    mean_probability=float,
    observed_share=float,
)
def calibration_table(result: Result) -> Iterator[Row]:
    """Yields one row with O/E, the slope, the intercept and the ECE."""
    record = result.calibration
    if record:
        line = {
            f"recalibration_{part}": getattr(record.recalibration, part, None)
            for part in ("intercept", "slope")
        }
        yield {**interval_cells("oe_ratio", record.overall), **line, **row_of(record)}


@table("calibration_bins", n=int, predicted=float, observed=float, low=float, high=float)
def calibration_bins_table(result: Result) -> Iterator[Row]:
    """Yields the points of the calibration chart: each group's mean probability, and what happened."""
    record = result.calibration
    if record:
        curve = record.reliability
        for place, n in enumerate(record.bin_rows):
            yield {
                "n": n,
                "predicted": curve.x[place],
                "observed": curve.y[place],
                "low": curve.low[place] if curve.low else None,
                "high": curve.high[place] if curve.high else None,
            }


DISPLAY = Display(
    body=Section("calibration", N_("Calibration"), conclusion),
    charts=lambda result: [calibration_chart(result)],
    more_charts=lambda result: [scores_by_outcome_chart(result)],
    tables=[calibration_table, calibration_bins_table],
    page_one=PageOneOffer(
        replies=[Reply(Question.CALIBRATION, _on_page_one)],
        findings_under={MISCALIBRATED: Question.CALIBRATION, CERTAIN_MISS: Question.CALIBRATION},
        main_chart=MainChart(calibration_chart, order=20),
        departure=Departure(MISCALIBRATED, _proven_departure),
    ),
)
