"""The rule on slices, asked for or found, where the model does worse."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from reportgen.findings.common.rule import CannotCheck, Concern, Needs, Rule, Undecided
from reportgen.findings.common.settling import to_settle
from reportgen.findings.common.sizes import (
    GAP_THAT_MATTERS,
    firmly_excludes,
    gap_matters,
    is_scored,
    plain_name,
)
from reportgen.findings.slices.found import (
    ADVICE_ON_A_HARD_SLICE,
    UNSEEN_IN_A_SEARCH,
    found_by_search,
    needs_of_search,
)
from reportgen.findings.slices.unseen_values import rule_out_unseen_values, with_unseen_values
from reportgen.metrics.catalogue import info_in
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.digits import decimals_for, number, percent, with_span
from reportgen.result.phrases import where
from reportgen.result.scores import Slice
from reportgen.result.slices import WEAK_SLICE, SliceGap
from reportgen.result.unsettled import others_unsettled, why_unsettled
from reportgen.stats.intervals.compare import outcome_of
from reportgen.stats.intervals.power import Doubt
from reportgen.tasks import task_of
from reportgen.wording import N_, _, listed, n_, rows, sentences

FIRM, FIRM_BEYOND_THE_HEADLINE = 0.95, 0.99
"""The confidence that a warning needs: for the headline; and for recall, or in a band of the score."""
FAR_FEWER_FOUND = 0.5
"""Beyond the headline, a slice's recall must be under this share of the others'."""
_MOST_NAMED = 3
_MOST_IN_EVIDENCE = 5


def _is_worse_than(gap: SliceGap, other: float | None, result: Result) -> bool:
    """Returns whether the slice's score is worse than `other` by an amount that matters.

    A gap that is not in the main metric is one in recall, which has a limit of its own: `FAR_FEWER_FOUND`.
    """
    metric = info_in(result, gap.metric) if gap.metric == _main_metric(result) else None
    if gap.inside is None or other is None:
        return False
    if metric is None:
        return gap.inside < FAR_FEWER_FOUND * other
    return metric.sign * (gap.inside - other) < 0 and gap_matters(gap.inside, other, metric)


def _main_metric(result: Result) -> str:
    """Returns the metric on which slices are chiefly judged. Any other gaps are in recall."""
    return result.slice_gaps[0].metric


def _beyond_expected(gap: SliceGap) -> Interval:
    """Returns the part of the gap that the slice's difficulty does not explain."""
    return gap if gap.expected is None or gap.outside is None else gap.moved(gap.outside - gap.expected)


def _expected(gap: SliceGap) -> float | None:
    """Returns the score that the slice's difficulty explains, or if that is unknown the others' score."""
    return gap.outside if gap.expected is None else gap.expected


def _is_firm(gap: SliceGap, result: Result) -> bool:
    """Returns whether the gap, and the part that difficulty does not explain, are both beyond chance."""
    level = FIRM if gap.metric == _main_metric(result) and not gap.is_band else FIRM_BEYOND_THE_HEADLINE
    return gap.unreliable is None and all(
        firmly_excludes(interval, 0, result, level, gap.family) for interval in (gap, _beyond_expected(gap))
    )


def _is_behind(gap: SliceGap, result: Result) -> bool:
    """Returns whether the whole gap is on the worse side. In a band, the threshold alone sets the recall."""
    if gap.is_band and gap.metric == _main_metric(result):
        return outcome_of(gap, info_in(result, gap.metric).direction) == "worse"
    return gap.outcome == "worse"


def _weak_slice(result: Result) -> Iterator[Concern]:
    """Yields concerns about slices that score worse than the others.

    A slice is weak if it scores worse than its difficulty explains, which is a fault of the model. Otherwise
    it is only hard, and gets a note, unless it is a band of the score.
    """
    gaps = [gap for gap in result.slice_gaps if gap.ends and gap.outcome]
    worse = [
        gap
        for gap in result.slice_gaps
        if _is_behind(gap, result) and _is_worse_than(gap, gap.outside, result)
    ]
    worse.sort(key=lambda gap: (gap.metric != _main_metric(result), -abs(gap.value or 0)))
    weak = [
        gap
        for gap in worse
        if _is_worse_than(gap, _expected(gap), result)
        # `firmly_excludes` never goes below the audit's own confidence, so 0.5 asks for just that.
        and firmly_excludes(_beyond_expected(gap), 0, result, 0.5, gap.family)
        and (not gap.is_band or _is_firm(gap, result))
    ]
    if weak:
        firm = [gap for gap in weak if _is_firm(gap, result)]
        yield _does_worse(firm or weak, result, is_firm=bool(firm))
    found_weak = [found for found in result.found_slices if found.is_unexpected]
    if found_weak:
        yield found_by_search(found_weak, result)

    weak_slices = {gap.slice for gap in weak}
    yield from _notes([gap for gap in worse if gap.slice not in weak_slices and not gap.is_band], result)
    if not (weak or found_weak):
        _rule_out(result, gaps)


def _notes(explained: Sequence[SliceGap], result: Result) -> Iterator[Concern]:
    """Yields the notes on gaps that the slices' difficulty explains, and on hard slices from the search."""
    in_recall = [gap for gap in explained if gap.metric != _main_metric(result)]
    if in_recall:
        in_recall.sort(key=lambda gap: -(gap.events or 0) * abs(gap.value or 0))  # most missed events first
        yield _note_on_missed_cases(in_recall, result)
    in_headline = [gap for gap in explained if gap.metric == _main_metric(result)]
    if in_headline:
        yield _note_on_hard_slices(in_headline, result)
    found_hard = [found for found in result.found_slices if not found.is_unexpected]
    if found_hard:
        yield found_by_search(found_hard, result)


def _has_one_other_slice(gap: SliceGap, result: Result) -> bool:
    """Returns whether all the rows outside the gap's slice form one slice of the same column."""
    return any(
        other.slice.column == gap.slice.column and other.slice != gap.slice and other.n + gap.n == result.rows
        for other in result.slice_gaps
    )


def _figures(gap: SliceGap, result: Result) -> str:
    """Returns words that set the slice's score against the others'."""
    if gap.metric != _main_metric(result):
        return _(
            "it finds {there} of the {count} there, against {elsewhere} elsewhere",
            there=percent(gap.inside or 0),
            count=n_("{n} {event}", "{n} {events}", gap.events or 0),
            elsewhere=percent(gap.outside or 0),
        )
    if gap.within_others and not _has_one_other_slice(gap, result):
        # All the other rows together would score higher than this mean, so it is not the score "elsewhere".
        message = N_("its {what} is {there} there, and averages {elsewhere} in the other groups by {column}")
    else:
        message = N_("its {what} is {there} there and {elsewhere} elsewhere")
    decimals = decimals_for(gap)
    return _(
        message,
        column=gap.slice.column,
        what=plain_name(info_in(result, gap.metric)),
        there=number(gap.inside, decimals),
        elsewhere=number(gap.outside, decimals),
    )


def _slices(gaps: Sequence[SliceGap]) -> list[Slice]:
    """Returns the gaps' slices, each once."""
    return list(dict.fromkeys(gap.slice for gap in gaps))


def _others(gaps: Sequence[SliceGap]) -> str:
    """Returns words that name the slices after the first."""
    return listed(map(where, _slices(gaps)[1:]), most=_MOST_NAMED - 1)


def _evidence(gaps: Sequence[SliceGap], result: Result) -> str:
    """Returns a sentence with the first few gaps, and how much of each the slice's difficulty explains."""
    each = (
        _(
            "{column} = {value}, {label} {gap}, of which its difficulty explains {explained}",
            column=gap.slice.column,
            value=gap.slice.value,
            label=info_in(result, gap.metric).label,
            gap=with_span(gap, signed=True),
            explained=number((_expected(gap) or 0) - (gap.outside or 0), decimals_for(gap), signed=True),
        )
        for gap in gaps[:_MOST_IN_EVIDENCE]
    )
    return _(
        "The slice minus the others, adjusted for {slices}: {each}.",
        slices=n_("{n} slice", "{n} slices", gaps[0].family),
        each=_("; ").join(each),
    )


def _does_worse(gaps: Sequence[SliceGap], result: Result, *, is_firm: bool) -> Concern:
    """Returns the concern about slices that do worse than their difficulty explains."""
    words = {"where": where(gaps[0].slice), "size": rows(gaps[0].n), "figures": _figures(gaps[0], result)}
    if is_firm:
        message = _("The model does worse where {where} ({size}): {figures}.", **words)
        more = N_("It also does worse where {others}.")
        advice = _(
            "Find out what is different about these cases. Until then, do not rely on the overall figures "
            "for them."
        )
    else:
        message = _("The model may do worse where {where} ({size}): {figures}.", **words)
        more = N_("It may also do worse where {others}.")
        advice = _("Collect more {cases} of this kind; the evidence is not yet firm.")
    others = _others(gaps)
    flat = _("It gives every row there the same score.") if gaps[0].has_one_score else None
    return Concern(
        severity="warning" if is_firm else "note",
        model=result.reviewed,
        message=sentences(message, flat, others and _(more, others=others)),
        advice=advice,
        evidence=_evidence(gaps, result),
        slices=_slices(gaps),
    )


def _why_hard(result: Result) -> str:
    """Returns a sentence on what makes a slice hard in this kind of task."""
    if task_of(result).has_exposure:
        return _("The rates there differ less from each other, and that explains it.")
    if task_of(result).predicts_numbers:
        return _("The numbers there are larger, or vary more or less, and that explains it.")
    if not task_of(result).has_truth:
        return _("The other systems find these items as hard.")
    if result.per_label:
        return _("The mix of labels there explains it.")
    if result.data.prediction_quantiles:
        return _("Its predictions separate these cases less well, and that explains it.")
    return _("The mix of classes there explains it.")


def _explained(gaps: Sequence[SliceGap], result: Result, claim: str, why: str, advice: str) -> Concern:
    """Returns a note on gaps that are no fault of the model. `claim` has {where} and {figures} to fill in."""
    others = _others(gaps)
    return Concern(
        severity="note",
        model=result.reviewed,
        message=sentences(
            _(claim, where=where(gaps[0].slice), figures=_figures(gaps[0], result)),
            why,
            others and _("So too where {others}.", others=others),
        ),
        advice=advice,
        evidence=_evidence(gaps, result),
        slices=_slices(gaps),
        is_expected=True,
    )


def _note_on_hard_slices(gaps: Sequence[SliceGap], result: Result) -> Concern:
    """Returns the note on slices that do worse only because their cases are harder."""
    claim = N_("It does less well where {where}: {figures}.")
    is_open = _could_matter(gaps[0], result)
    why = _("That may be only because the {cases} there are harder.") if is_open else _why_hard(result)
    return _explained(gaps, result, claim, why, _(ADVICE_ON_A_HARD_SLICE))


def _note_on_missed_cases(gaps: Sequence[SliceGap], result: Result) -> Concern:
    """Returns the note on slices whose events rightly get low scores, so that few are flagged."""
    return _explained(
        gaps,
        result,
        N_("It misses many cases where {where}: {figures}."),
        _("It gives these {cases} low scores, so few reach the threshold."),
        _("If those cases must be caught, that takes a lower threshold for them, or more information."),
    )


def _could_matter(gap: SliceGap, result: Result) -> bool:
    """Returns whether the worse end of the gap is a loss that matters, beyond the slice's difficulty."""
    if gap.outside is None or gap.ends is None or gap.unreliable:
        return gap.metric == _main_metric(result)
    return any(_would_matter(gap, result, end) for end in gap.ends)


def _would_matter(gap: SliceGap, result: Result, value: float) -> bool:
    """Returns whether a gap of `value` would be a loss that matters, beyond the slice's difficulty."""
    supposed = gap.model_copy(update={"inside": (gap.outside or 0) + value})
    return all(_is_worse_than(supposed, other, result) for other in (gap.outside, _expected(gap)))


def _needs(unsettled: Sequence[SliceGap], result: Result) -> Needs:
    """Returns what would settle these gaps, and let the search see every slice that matters."""
    needs = []
    if unsettled:
        # A gap that luck settled here may be open in the next sample, so all those with an interval count.
        gaps = [gap for gap in _outside_bands(result) if gap.ends or gap in unsettled]
        needs.append(to_settle([_doubt(gap, result) for gap in gaps], result))
    if result.search and result.search.candidates:
        needs.append(needs_of_search(result.search, result))
    greatest = max(needs, key=lambda need: need.rows or math.inf)  # a need that names no rows is the greatest
    return with_unseen_values(greatest, result)


def _doubt(gap: SliceGap, result: Result) -> Doubt:
    """Returns the gap as a question to settle. A sound model has only the gap that difficulty explains."""
    explained = (_expected(gap) or 0) - (gap.outside or 0)
    return Doubt(gap, matters=partial(_would_matter, gap, result), sound=explained, family=gap.family)


def _why_open(gap: SliceGap, result: Result) -> str:
    """Returns why this gap leaves the check undecided."""
    measure = _("gap in {label}", label=plain_name(info_in(result, gap.metric)))
    if gap.outcome == "worse" and not gap.unreliable and _is_worse_than(gap, gap.outside, result):
        return sentences(
            _(
                "It does clearly worse where {where}, and it is not settled whether harder {cases} explain "
                "all of that.",
                where=where(gap.slice),
            ),
            _("The {measure} there is {gap}.", measure=measure, gap=with_span(gap, signed=True)),
        )
    return why_unsettled(gap.slice, measure, gap, 0)


def _most_in_the_way(unsettled: Sequence[SliceGap], result: Result) -> SliceGap:
    """Returns the gap that the reason quotes, so that the reason and what would settle it agree.

    First come gaps that no number of rows is known to settle, then clear ones, then those needing most rows.
    """

    def obstacle(gap: SliceGap) -> tuple[bool, bool, bool, int]:
        needed = to_settle([_doubt(gap, result)], result).rows
        is_clearly_worse = gap.outcome == "worse" and gap.unreliable is None
        return gap.ends is None, needed is None, is_clearly_worse, needed or 0

    return max(unsettled, key=obstacle)


def _outside_bands(result: Result) -> list[SliceGap]:
    """Returns the gaps of the slices that are no bands of the score."""
    return [gap for gap in result.slice_gaps if not gap.is_band]


def _rule_out(result: Result, usable: Sequence[SliceGap]) -> None:
    """Raises unless a weakness that matters is ruled out in every slice, and by the search."""
    are_all_bands = bool(result.slice_gaps) and not _outside_bands(result)
    if are_all_bands and not result.search:
        raise CannotCheck(_("The slices are bands of the score, within which any model falls short."))
    if result.slice_columns and not usable and not are_all_bands:
        raise CannotCheck(
            _("No slice has an interval for its gap to the other {cases}, in a metric with a better side.")
        )
    unsettled = [gap for gap in _outside_bands(result) if _could_matter(gap, result)]
    if unsettled:
        gap = _most_in_the_way(unsettled, result)
        raise Undecided(
            sentences(_why_open(gap, result), others_unsettled(len(_slices(unsettled)) - 1)),
            _needs(unsettled, result),
        )
    rule_out_unseen_values(result)
    if result.search and not result.search.candidates:
        raise CannotCheck(_("None of the columns could be searched."))
    if result.search and (result.search.could_miss or math.inf) >= UNSEEN_IN_A_SEARCH:
        raise Undecided(
            _("The search could miss a small slice with twice the usual error."), _needs([], result)
        )


RULES: tuple[Rule, ...] = (
    Rule(
        code=WEAK_SLICE,
        question=N_("Does the model do as well in each part of the data as the cases there allow?"),
        fires_when=(
            "A slice's gap to the others in the headline, adjusted for the number of slices, lies wholly "
            f"on the worse side of zero, and {GAP_THAT_MATTERS}. At a threshold that you chose, a recall "
            f"under {FAR_FEWER_FOUND:.0%} of the others' counts too. A warning when the slice also falls "
            f"that far short of what its difficulty explains, by a reliable interval at {FIRM:.0%} "
            f"({FIRM_BEYOND_THE_HEADLINE:.0%} for recall or a band), or when --search finds a slice that is "
            "worse than rows with like predictions. Else a note; one that only calls a slice hard does not "
            "count against `no weak-slice`, and a band of the score gets none."
        ),
        check=_weak_slice,
        applies=lambda result: is_scored(result) and bool(result.slice_columns or result.search),
        undecided_when=(
            "The worse end of some slice's gap is of that size, values were pooled or left out, or the "
            f"search could miss {UNSEEN_IN_A_SEARCH:g} times the error in a twentieth of the rows."
        ),
    ),
)
