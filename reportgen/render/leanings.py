"""Departures that the data prove, whether or not they are large enough to be a finding.

A sentence says first what is proven, and then what the check made of its size.
"""

from reportgen.render import lookup
from reportgen.render.score_table import has_idle_threshold
from reportgen.result.audit import Result
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.digits import percent, percent_span, with_span
from reportgen.result.slices import SliceGap
from reportgen.wording import N_, _


def of_probabilities(result: Result) -> str | None:
    """Returns how the probabilities are clearly off: in their level, or else in their spread."""
    record = result.calibration
    if record is None or not result.stands_for_its_rows:
        return None
    if (ratio := record.overall) and ratio.clearly_differs_from(1):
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
        return _("The model is clearly more sure than it should be.")
    return _("The model is clearly less sure than it should be.")


def of_numbers(result: Result) -> str | None:
    """Returns to which side predicted numbers clearly lean."""
    mean = result.residuals.overall if result.residuals else None
    if mean is None or not mean.clearly_differs_from(0) or not result.stands_for_its_rows:
        return None
    error = with_span(mean, signed=True)
    if mean.predicted > mean.observed:
        return _("On average the predictions are clearly too high: the mean error is {error}.", error=error)
    return _("On average the predictions are clearly too low: the mean error is {error}.", error=error)


def of_ranges(result: Result) -> str | None:
    """Returns that the widest predicted range clearly holds less than it promises, if it does."""
    if result.ranges is None or not result.ranges.ranges or not result.stands_for_its_rows:
        return None
    held = result.ranges.ranges[0]
    if not held.clearly_differs_from(held.promised) or (held.value or 0) > held.promised:
        return None
    return _(
        "Its ranges hold {share} of the true values, which is clearly less than the {promised} promised.",
        share=percent_span(held),
        promised=percent(held.promised, exact=True),
    )


def weaker_slices(result: Result) -> list[SliceGap]:
    """Returns the slices whose whole interval is worse than the other rows', the reliable ones first."""
    main = result.slice_gaps[0].metric if result.slice_gaps else None
    worse = [gap for gap in result.slice_gaps if gap.outcome == "worse" and gap.metric == main]
    return sorted(worse, key=lambda gap: (gap.unreliable is not None, -abs(gap.value or 0)))


def never_found(result: Result) -> list[str]:
    """Returns the classes or labels of which the model finds no row, though they have enough for a figure."""
    if has_idle_threshold(result):
        return []  # page one says that nobody chose the threshold, which is no fault of the model
    classes = result.classification.per_class if result.classification else []
    recalls = [(one.label, one.n, one.recall.value) for one in classes]
    recalls += [(one.label, one.n, one.recall.value) for one in result.per_label]
    return list(dict.fromkeys(label for label, n, recall in recalls if n >= SMALLEST_GROUP and recall == 0))


def whether_it_matters(result: Result, code: str) -> str | None:
    """Returns what the check `code` made of the size of a proven departure, unless it raised a finding."""
    if lookup.passed(result, code):
        return _("That is too small to matter.")
    if lookup.undecided(result, code):
        return _("Whether that is enough to matter is not settled.")
    return None
