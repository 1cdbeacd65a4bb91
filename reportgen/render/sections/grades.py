"""Shows the back-test of rating grades: each grade's predicted and observed rates, their order and spread."""

import math
from collections.abc import Iterator, Sequence

from reportgen.render.charts.chart import Axis, Chart, Line, named_ticks, plot
from reportgen.render.charts.palette import INK
from reportgen.render.display import Display, PageOneOffer, Question, Reply, Section
from reportgen.render.shared import lookup
from reportgen.render.shared.bars import Scale
from reportgen.render.table import Row, columns_of, row_of, table
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.digits import number, percent
from reportgen.result.grades import Grade, Grading, Rates
from reportgen.result.scores import Slice
from reportgen.result.slices import SLICE_MISCALIBRATED
from reportgen.result.verdicts import Finding
from reportgen.wording import N_, _, clip_middle, listed, n_, quoted, sentences

_MOST_NAMED = 3
_HIGHEST_RATIO_DRAWN = 5


def conclusion(result: Result) -> str | None:
    """Returns whether some grade has too many events, whether the rates rise, and how the rows are spread."""
    grading = result.grading
    if grading is None:
        return None
    if not on_the_scale(result):
        return _("No grade has enough {cases} for a figure of its own.")
    unknown = [grade.grade for grade in on_the_scale(result) if not grade.reaches_horizon]
    return sentences(
        _(
            "Nobody in {grades} was followed to the horizon, so only the others are judged.",
            grades=_named(unknown),
        )
        if unknown
        else None,
        _back_test(result, grading),
        _order(result, grading),
        _concentration(result, grading),
    )


def on_the_scale(result: Result) -> list[Grade]:
    """Returns the grades without the lines of the blank and of the pooled ones."""
    return [grade for grade in result.grades if grade.is_on_the_scale]


def _with_known_rates(result: Result) -> list[Grade]:
    """Returns the grades of the scale, without those that nobody followed to the horizon."""
    return [grade for grade in on_the_scale(result) if grade.reaches_horizon]


def fails_jeffreys(result: Result, rates: Rates) -> bool:
    """Returns whether p is under the audit's level, with an event to show for it.

    Where hardly any event is expected, p is small even without one.
    """
    if rates.p_value is None or round(rates.observed * rates.effective_n) < 1:
        return False
    return rates.p_value < 1 - result.provenance.confidence


def is_off(result: Result, grade: Grade) -> bool:
    """Returns whether a finding says that the grade's predicted rate is too low or too high."""
    assert result.grading
    return Slice(column=result.grading.column, value=grade.grade) in lookup.slices_in(
        result, SLICE_MISCALIBRATED
    )


def _beyond_chance(grading: Grading, *, has_more: bool) -> list[str]:
    """Returns the grades with more events than predicted, or fewer, allowing for the number of grades."""
    return [
        tally.slice.value
        for tally in grading.calibration
        if tally.adjusted
        and not tally.unreliable
        and (tally.adjusted[0] > 1 if has_more else tally.adjusted[1] < 1)
    ]


def _named(grades: Sequence[str]) -> str:
    """Returns words such as 'grades “A” and “B”'."""
    return n_("grade {names}", "grades {names}", len(grades), names=listed(map(quoted, grades), _MOST_NAMED))


def _proven_departure(grading: Grading) -> str | None:
    """Returns in which grades there were more events than predicted, and fewer, beyond chance."""
    more, fewer = (_beyond_chance(grading, has_more=has_more) for has_more in (True, False))
    said = sentences(
        _("There were more {events} than predicted in {grades}, beyond chance.", grades=_named(more))
        if more
        else None,
        _("There were fewer {events} than predicted in {grades}, beyond chance.", grades=_named(fewer))
        if fewer
        else None,
    )
    return said or None


def _back_test(result: Result, grading: Grading) -> str:
    """Returns what the tests say of the grades' predicted rates."""
    if grading.total.predicted is None:
        return sentences(
            _("The scores are no probabilities, so there is no predicted rate to test."),
            _("If they are percentages, say so (--score-type percent)."),
        )
    failed = [grade.grade for grade in result.grades if fails_jeffreys(result, grade)]
    if _beyond_chance(grading, has_more=True):
        return _proven_departure(grading) or ""
    if failed:
        jeffreys = _(
            "Jeffreys' test finds too many {events} in {grades}, but among {count} tests that may be chance.",
            grades=_named(failed),
            count=len(result.grades),
        )
    else:
        jeffreys = _("Jeffreys' test finds no grade with too many {events}.")
    return sentences(jeffreys, _proven_departure(grading))


def _clear_reversal(grading: Grading) -> str | None:
    """Returns the first pair of grades that is in the wrong order beyond chance, if there is one."""
    reversal = next((reversal for reversal in grading.reversals if reversal.is_clear), None)
    if reversal is None:
        return None
    return _(
        "The grades are out of order: {riskier} has a lower rate of {events} than {safer}, beyond chance.",
        riskier=quoted(reversal.riskier),
        safer=quoted(reversal.safer),
    )


def _order(result: Result, grading: Grading) -> str | None:
    """Returns whether the observed rates rise from each grade to the next."""
    grades = _with_known_rates(result)
    if len(grades) < 2:
        return None
    if grading.reversals:
        falls = (
            _("from {safer} to {riskier}", safer=quoted(reversal.safer), riskier=quoted(reversal.riskier))
            for reversal in grading.reversals
        )
        return _clear_reversal(grading) or _(
            "The observed rate falls {where}, which may be chance.", where=listed(falls, _MOST_NAMED)
        )
    if len({grade.observed for grade in grades}) < len(grades):
        return _("The observed rate never falls from one grade to the next.")
    return _("The observed rate rises from each grade to the next.")


def _concentration(result: Result, grading: Grading) -> str:
    """Returns the share of the largest grade, and the Herfindahl index with what it amounts to."""
    assert grading.herfindahl
    largest = max(on_the_scale(result), key=lambda grade: grade.share)
    return _(
        "The largest grade, {grade}, holds {share} of the {cases}; the Herfindahl index of concentration is "
        "{index}, as for {count} grades of equal size.",
        grade=quoted(largest.grade),
        share=percent(largest.share),
        index=number(grading.herfindahl, 2),
        count=number(1 / grading.herfindahl, 1),
    )


def p_text(rates: Rates) -> str:
    """Returns Jeffreys' p for a cell of the table."""
    if rates.p_value is None:
        return _("n/a")
    return (
        "< 0.001"
        if rates.p_value < 0.001
        else "> 0.999"
        if rates.p_value > 0.999
        else number(rates.p_value, 3)
    )


def predicted_text(rates: Rates) -> str:
    """Returns the predicted rate to three figures, since neighbouring grades may differ little."""
    return _("n/a") if rates.predicted is None else f"{number(100 * rates.predicted)}%"


def over_predicted(rates: Rates) -> Interval | None:
    """Returns the observed rate over the predicted one. Unlike the rates, these suit one scale of bars."""
    if not rates.predicted or not rates.reaches_horizon:
        return None
    value, low, high = (rate / rates.predicted for rate in (rates.observed, rates.low, rates.high))
    return Interval(value=value, low=low, high=high)


def scale_of_bars(result: Result) -> Scale:
    """Returns a track that holds the grades' ratios. The wide interval of a safe grade may run off it."""
    ratios = [ratio.value or 0 for ratio in map(over_predicted, result.grades) if ratio]
    return Scale(0, min(max(2, math.ceil(max(ratios, default=0))), _HIGHEST_RATIO_DRAWN))


def footnote(result: Result, grading: Grading) -> str:
    """Returns how to read the table, and what it leaves out."""
    is_adjusted = any(not math.isclose(grade.effective_n, grade.n, rel_tol=1e-6) for grade in result.grades)
    return sentences(
        grading.total.predicted is not None
        and _(
            "The predicted rate is the mean probability. The bars are the observed rate over it, with a line "
            "at 1. Jeffreys' p is one-sided, and small where the predicted rate is too low. It is each "
            "grade's own, and is in bold under {level}.",
            level=round(1 - result.provenance.confidence, 6),
        ),
        result.data.weight and _("Rates and shares are by weight."),
        _("The intervals and the tests use each grade's effective number of {cases}.")
        if is_adjusted
        else _("The {cases} are taken to be independent, so a bad year for all of them fails many grades."),
        grading.are_bands is False and _("These grades are not simply bands of this model's score."),
        grading.too_small > 0
        and n_(
            "{n} grade is too small for a line of its own, and counts in the total.",
            "{n} grades are too small for lines of their own, and count in the total.",
            grading.too_small,
        ),
    )


def _no_departure(grading: Grading) -> str | None:
    """Returns that no grade departs from its predicted rate, if every grade could be tested."""
    is_tested = [tally.adjusted and not tally.unreliable for tally in grading.calibration]
    if not is_tested or not all(is_tested) or grading.too_small:
        return None
    return _("No grade departs from its predicted rate beyond chance.")


def _on_page_one(result: Result, _shown: Sequence[Finding]) -> Iterator[str | None]:
    """Yields the gravest thing that the back-test found and no finding says, or else its outcome."""
    grading = result.grading
    if grading is None or not on_the_scale(result):
        return
    if reversal := _clear_reversal(grading):
        yield reversal
    elif not any(is_off(result, grade) for grade in result.grades):
        yield _proven_departure(grading) or _no_departure(grading)


def charts(result: Result) -> Iterator[Chart]:
    """Yields the observed rate of each grade, with its interval, beside the predicted one."""
    grades = _with_known_rates(result)
    if len(grades) < 2:
        return
    places = tuple(map(float, range(len(grades))))
    observed, low, high = zip(*((grade.observed, grade.low, grade.high) for grade in grades), strict=True)
    marks = [Line(places, observed, low, high, marker="dot", label=_("observed"))]
    if predicted := tuple(grade.predicted for grade in grades if grade.predicted is not None):
        marks.append(
            Line(places, predicted, colour=INK, dashes="dotted", marker="cross", label=_("predicted"))
        )
    ticks = named_ticks([clip_middle(grade.grade, 12) for grade in grades])
    yield Chart(
        name="grades",
        title=_("Rates by grade"),
        caption=_("The band is the interval of each grade's observed rate."),
        alt=_("Line chart of the rate of {events} in each grade."),
        plots=plot(
            Axis(_("Grade"), (-0.5, len(grades) - 0.5), ticks),
            Axis(_("Observed share of {events}"), in_percent=True),
            *marks,
        ),
    )


@table("grades", grade=str, **columns_of(Rates))
def grades_table(result: Result) -> Iterator[Row]:
    """Yields each grade's line, and last the total, which has no grade."""
    yield from map(row_of, result.grades)
    if result.grading:
        yield {"grade": None, **row_of(result.grading.total)}


DISPLAY = Display(
    body=Section("grades", N_("Rating grades"), conclusion),
    more_charts=charts,
    tables=[grades_table],
    page_one=PageOneOffer(replies=[Reply(Question.CALIBRATION, _on_page_one)]),
)
