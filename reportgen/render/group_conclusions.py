"""The sentences that open the sections on slices, protected groups and cut-offs."""

from reportgen.render import leanings, lookup
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.calibration import MISCALIBRATED
from reportgen.result.digits import decimals_for, from_to, number, with_span
from reportgen.result.fairness import GROUP_DISPARITY, MEASURE_NAMES
from reportgen.result.phrases import where
from reportgen.result.scores import Slice
from reportgen.result.slices import SLICE_MISCALIBRATED, WEAK_SLICE, SliceGap, Spread
from reportgen.result.unsettled import why_unsettled
from reportgen.wording import _, listed, n_, quoted, sentences


def slices(result: Result) -> str | None:
    total = len({e.slice for e in result.estimates if e.slice})
    if not total:
        return None
    return sentences(_off_in_slices(result), _gaps(result, n_("{n} slice", "{n} slices", total)))


def slices_that_are_off(result: Result) -> str | None:
    """Returns a sentence that names the slices whose predictions were found to be off."""
    if not (off := lookup.slices_in(result, SLICE_MISCALIBRATED)):
        return None
    return _("What happened differs from what was predicted for {names}.", names=listed(map(_named, off), 3))


def _off_in_slices(result: Result) -> str | None:
    if off := slices_that_are_off(result):
        return off
    if lookup.passed(result, SLICE_MISCALIBRATED):
        return _("In no slice does what happened differ from what was predicted by an amount that matters.")
    return None


def _gaps(result: Result, slices: str) -> str:
    tested = [gap for gap in result.slice_gaps if gap.outcome and gap.metric == result.slice_gaps[0].metric]
    if not tested:
        return _(
            "The scores of {slices} are shown, but none could be tested against the rest.", slices=slices
        )
    label = lookup.label(result, tested[0].metric)
    if not (worse := [gap for gap in tested if gap.outcome == "worse"]):
        if lookup.passed(result, WEAK_SLICE):
            return _(
                "No slice has a clearly worse {label} than the rest, and any gap is too small to matter.",
                label=label,
            )
        return _(
            "No slice has a clearly worse {label} than the rest, but a gap could still hide.", label=label
        )
    told = _(
        "The {label} is worse in {count} of {slices} than in the others: {names}.",
        label=label,
        count=len(worse),
        slices=slices,
        names=listed(map(_with_figures, worse), 3),
    )
    own = [finding for finding in result.findings if finding.code == WEAK_SLICE]
    if own and all(finding.is_expected for finding in own):
        return sentences(told, _("How hard those cases are explains that."))
    return told + lookup.qualified(result, WEAK_SLICE, worse)


def _named(part: Slice) -> str:
    return _("{value} in {column}", value=quoted(part.value), column=quoted(part.column))


def _with_figures(gap: SliceGap) -> str:
    places = decimals_for(gap)
    return _(
        "{name} ({inside} against {outside})",
        name=_named(gap.slice),
        inside=number(gap.inside, places),
        outside=number(gap.outside, places),
    )


def at_a_new_centre(result: Result, spread: Spread) -> str:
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


def search(result: Result) -> str | None:
    if (record := result.search) is None:
        return None
    if not record.candidates:
        return _("None of the columns could be searched.")
    columns = n_("{n} column", "{n} columns", len(record.columns))
    if result.found_slices:
        return n_(
            "A search of {columns} found {n} slice where the error is clearly larger.",
            "A search of {columns} found {n} slices where the error is clearly larger.",
            len(result.found_slices),
            columns=columns,
        )
    return sentences(
        _(
            "A search of {columns} found no slice where the error is larger than chance explains.",
            columns=columns,
        ),
        record.could_miss
        and _(
            "In a twentieth of the {cases}, it could miss an error of up to {times} times the usual one.",
            times=number(record.could_miss, 1),
        ),
    )


def fairness(result: Result) -> str | None:
    if not result.protected:
        return None
    if groups := lookup.slices_in(result, GROUP_DISPARITY):
        return _(
            "There is a clear difference from the reference group for {groups}.",
            groups=listed(map(_named, groups), 4),
        )
    if clear := [one for one in result.fairness if one.clearly_differs_from(float(one.is_ratio))]:
        return sentences(
            _(
                "Where {where}, the {measure} against the reference group is {estimate}, a clear difference.",
                where=where(Slice(column=clear[0].column, value=clear[0].group)),
                measure=_(MEASURE_NAMES[clear[0].measure]),
                estimate=with_span(clear[0], signed=not clear[0].is_ratio),
            ),
            _("No difference is large enough to matter.")
            if lookup.passed(result, GROUP_DISPARITY)
            else _("Whether any group differs by enough to matter is not settled."),
        )
    if lookup.passed(result, GROUP_DISPARITY):
        return _("No protected group gets other decisions or mistakes by an amount that matters.")
    return _("It is not settled whether the protected groups get like decisions and like mistakes.")


def undefined_disparity(result: Result) -> str | None:
    """Returns a sentence that names a measure on which a protected group cannot be compared."""
    one = next((one for one in result.fairness if one.value is None), None)
    if one is None:
        return None
    part = Slice(column=one.column, value=one.group)
    return why_unsettled(part, _(MEASURE_NAMES[one.measure]), one, float(one.is_ratio))


def cheapest_cut_off(result: Result) -> str | None:
    if result.thresholds is None or (best := result.thresholds.best) is None:
        return None
    cost = with_span(best.cost)
    if best.threshold is None:
        told = _("At these costs it is cheapest to flag no row, at a cost of {cost} per {case}.", cost=cost)
    elif best.flags_all:
        told = _(
            "At these costs it is cheapest to flag every row, at a cost of {cost} per {case}.", cost=cost
        )
    else:
        told = _(
            "The cheapest threshold is about {threshold}, at a cost of {cost} per {case}.",
            threshold=lookup.threshold(result, best.threshold),
            cost=cost,
        )
    if best.saving is None:
        return told
    if (best.saving.low or 0) > 0:
        return sentences(
            told, _("That saves {saving} a row on the present decisions.", saving=with_span(best.saving))
        )
    return sentences(told, _("That is not clearly cheaper than the present decisions."))


def trust_in_probabilities(result: Result) -> str:
    """Returns what is proven of the probabilities, and then whether its size matters."""
    code, proven = MISCALIBRATED, leanings.of_probabilities(result)
    if lookup.fired(result, SLICE_MISCALIBRATED) and not lookup.fired(result, code):
        return sentences(proven, _("In some groups the probabilities are wrong by an amount that matters."))
    if lookup.fired(result, code) or lookup.status(result, code) == "explained":
        return _("The probabilities should not be taken at face value.")
    if proven:
        return sentences(proven, leanings.whether_it_matters(result, code))
    if lookup.passed(result, code):
        return _("Any error in the probabilities is too small to matter.")
    if lookup.undecided(result, code):
        return _("It is not settled whether the probabilities can be taken at face value.")
    if lookup.status(result, code) == "passed":  # in the first format, which ruled nothing out
        return _("The check of the probabilities raised no finding.")
    return _("The probabilities were not judged.")
