"""The sentences that open the sections on slices, protected groups and cut-offs."""

from reportgen.render import lookup
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.digits import decimals_for, from_to, number, with_span
from reportgen.result.groups import SliceGap, Spread
from reportgen.result.performance import Slice
from reportgen.wording import _, listed, n_, quoted, sentences


def slices(result: Result) -> str | None:
    total = len({e.slice for e in result.estimates if e.slice})
    if not total:
        return None
    return sentences(_off_in_slices(result), _gaps(result, n_("{n} slice", "{n} slices", total)))


def _off_in_slices(result: Result) -> str | None:
    if off := lookup.slices_in(result, "slice-miscalibrated"):
        names = listed(map(_named, off), 3)
        return _("What happened differs from what was predicted for {names}.", names=names)
    if lookup.passed(result, "slice-miscalibrated"):
        return _("What happened matches what was predicted in each slice.")
    return None


def _gaps(result: Result, slices: str) -> str:
    tested = [gap for gap in result.slice_gaps if gap.outcome and gap.metric == result.slice_gaps[0].metric]
    if not tested:
        return _(
            "The scores of {slices} are shown, but none could be tested against the rest.", slices=slices
        )
    label = lookup.label(result, tested[0].metric)
    if not (worse := [gap for gap in tested if gap.outcome == "worse"]):
        if lookup.passed(result, "weak-slice"):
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
    own = [finding for finding in result.findings if finding.code == "weak-slice"]
    if own and all(finding.is_expected for finding in own):
        return sentences(told, _("How hard those cases are explains that."))
    return told + lookup.qualified(result, "weak-slice", worse)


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
    if groups := lookup.slices_in(result, "group-disparity"):
        return _(
            "There is a clear difference from the reference group for {groups}.",
            groups=listed(map(_named, groups), 4),
        )
    if lookup.passed(result, "group-disparity"):
        return _(
            "On these four measures, no group differs from the reference group by an amount that matters."
        )
    return _(
        "No group differs clearly and widely from the reference group, but these data cannot rule that out."
    )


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
    if lookup.fired(result, "miscalibrated"):
        return _("The probabilities should not be taken at face value.")
    if lookup.fired(result, "slice-miscalibrated"):
        return _("On the whole the probabilities are not clearly off, but in some groups they are wrong.")
    if lookup.passed(result, "miscalibrated"):
        return _("Any error in the probabilities is too small to matter.")
    if lookup.undecided(result, "miscalibrated"):
        if result.calibration and result.calibration.ece > result.calibration.ece_floor_high:
            return _("The probabilities seem a little off, but it is not settled whether that matters.")
        return _("These {cases} are too few to show whether the probabilities can be taken at face value.")
    return _("The probabilities were not judged.")
