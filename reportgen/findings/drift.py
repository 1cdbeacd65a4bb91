"""Findings on the rows of a run: have they changed, and do the labelled ones stand for the rest?"""

import math
from collections.abc import Iterator, Sequence

from reportgen.findings.common.rule import CannotCheck, Concern, Needs, Priority, Rule, Undecided
from reportgen.findings.common.settling import in_both_runs, to_settle
from reportgen.result.audit import Result
from reportgen.result.base import SMALLEST_GROUP, Interval
from reportgen.result.breaks import BROKEN_INPUT
from reportgen.result.digits import number, p_value, percent
from reportgen.result.drift import (
    DRIFT_ERROR_RATE,
    PENDING_LABELS,
    PENDING_WORTH_NOTING,
    POPULATION_SHIFT,
    PSI_THAT_MATTERS,
    Drift,
)
from reportgen.stats.intervals.power import Doubt
from reportgen.wording import N_, _, listed, quoted, rows, sentences

PSI_OF_PENDING_OUTPUTS = 0.02
"""The PSI above its noise from which the outputs of unlabelled rows differ."""
_GROWTH_THAT_IS_NEWS = 3
"""A shift that the last run had too is news again once its PSI is so many times as large."""
_LOSS_THAT_MATTERS = 0.03
"""A shift accounts for the loss from this share of it."""
_SMOOTHING = 1e-3
"""Added to both shares of a bin, so that an empty bin has a finite logarithm."""
_PRINTS_AS_ALL = 0.9995
"""A larger share rounds to 100%, which would be untrue beside a bin whose few rows are not shown."""
_ROUGH = 0.05
"""A share is called rough if the rows that are not shown may be this share of the column."""


def _moved(drifts: Sequence[Drift], of_output: float = PSI_THAT_MATTERS) -> list[Drift]:
    """Returns the drifts that are beyond chance, with Bonferroni's correction, and large enough.

    `of_output` is the PSI above its noise from which the model's output counts as moved.
    """
    return [
        drift
        for drift in drifts
        if drift.p_value * len(drifts) < DRIFT_ERROR_RATE
        and drift.psi - drift.noise >= (of_output if drift.is_output else PSI_THAT_MATTERS)
    ]


def _is_news(drift: Drift) -> bool:
    """Returns whether the last run did not have this shift, or had a far smaller one."""
    last = drift.last_psi or 0
    return last < PSI_THAT_MATTERS or drift.psi - drift.noise >= _GROWTH_THAT_IS_NEWS * last


def _added_loss(drift: Drift) -> float:
    """Returns the share of the loss that the shift accounts for, or 0 if that is slight or unknown."""
    return drift.added_loss if drift.added_loss and drift.added_loss >= _LOSS_THAT_MATTERS else 0


def _compared(result: Result) -> list[Drift]:
    """Returns the drifts that tell of the cases. On the very same cases, the output's does not."""
    since = result.since_reference or result.since_last_run
    return [drift for drift in result.drift if not (drift.is_output and since and since.is_paired)]


def shifts_of_cases(result: Result) -> list[Drift]:
    """Returns the clear shifts: the new ones first, then those that account for most loss, then the largest.

    A broken input is no shift of the cases, and nor is the output that follows from it.
    """
    broken = result.broken_columns
    moved = [
        drift
        for drift in _moved(_compared(result))
        if not (broken if drift.is_output else drift.column in broken)
    ]
    return sorted(moved, key=lambda drift: (not _is_news(drift), -_added_loss(drift)))


def _name(drift: Drift) -> str:
    """Returns what a sentence calls the column."""
    return _("the model's output") if drift.is_output else quoted(drift.column)


def _largest_move(drift: Drift) -> dict[str, str]:
    """Returns the words for the bin that adds most to the PSI."""

    def contribution(place: int) -> float:
        before, now = drift.before[place] or 0, drift.now[place] or 0
        return (now - before) * math.log((now + _SMOOTHING) / (before + _SMOOTHING))

    place = max(range(len(drift.bins)), key=contribution)
    return {
        "column": _name(drift),
        "value": quoted(drift.bins[place]),
        "before": _share(drift.before, place, drift),
        "now": _share(drift.now, place, drift),
    }


def _share(shares: Sequence[float | None], place: int, drift: Drift) -> str:
    """Returns one bin's share in words that give no figure for fewer than ten rows."""
    share = shares[place]
    if share is None:
        return _("fewer than ten")
    # Beside a hidden bin, shares are of the remaining rows. The noise of one bin is 1/n + 1/m.
    if None in shares and SMALLEST_GROUP * drift.noise / max(len(shares) - 1, 1) > _ROUGH and share:
        return _("most") if share > _PRINTS_AS_ALL else _("roughly {share}", share=percent(round(share, 2)))
    return _("nearly all") if None in shares and share > _PRINTS_AS_ALL else percent(round(share, 3))


def _how_it_moved(drift: Drift) -> str:
    """Returns a sentence on the largest change in the column since the earlier run."""
    if drift.newly_holds == "numbers":
        return _("The cases have changed: {column} was empty, and now holds numbers.", column=_name(drift))
    if drift.newly_holds:
        return _("The cases have changed: {column} was empty, and now holds values.", column=_name(drift))
    if drift.apart_from is None:
        message = N_(
            "The cases have changed: {column} is {value} in {now} of the {cases}, against {before} before."
        )
    elif drift.apart_from:
        message = N_(
            "The cases have changed: where {column} is not {usual}, it is {value} in {now} of the {cases}, "
            "against {before} before."
        )
    else:
        message = N_(
            "The cases have changed: where {column} is not empty, it is {value} in {now} of the {cases}, "
            "against {before} before."
        )
    return _(message, usual=quoted(drift.apart_from), **_largest_move(drift))


def _weight_of(drift: Drift, result: Result) -> str | None:
    """Returns a sentence on why the leading shift matters, or that it is no news."""
    if not _is_news(drift):
        return _("It had shifted in the last run too.")
    if not _added_loss(drift):
        return None
    if result.data.scored == "unlabelled":
        message = N_("That accounts for about {share} of the errors that the model itself expects.")
    else:
        message = N_("That accounts for about {share} of the model's error.")
    return _(message, share=percent(round(min(_added_loss(drift), 1), 2)))


def _how_they_differ(drift: Drift) -> str:
    """Returns a sentence on how the rows without an outcome differ from the others in this column."""
    if drift.apart_from is not None or drift.newly_holds:
        return _("They differ from the others in {column}.", column=_name(drift))
    return _(
        "They differ from the others: {column} is {value} in {now} of them, against {before}.",
        **_largest_move(drift),
    )


def _evidence(drifts: Sequence[Drift]) -> str:
    """Returns a sentence with the PSI of each of the first few columns."""
    each = (
        _(
            "{column} {psi} ({low} to {high}; noise {noise}, {p})",
            column=sentences(drift.column, drift.part),
            psi=number(drift.psi, 2),
            low=number(drift.low, 2),
            high=number(drift.high, 2),
            noise=number(drift.noise, 3),
            p=p_value(drift.p_value),
        )
        for drift in drifts[:5]
    )
    return _("PSI: {each}.", each=_("; ").join(each))


def _needs_of(drifts: Sequence[Drift], result: Result) -> Needs:
    """Returns what would settle these shifts. The root of PSI has errors that shrink as a mean's do."""
    doubts = []
    for drift in drifts:
        least, most = math.sqrt(max(drift.low, 0)), math.sqrt(drift.high)
        # Noise only ever raises PSI, so the whole interval counts as one margin.
        root = Interval(value=least, low=2 * least - most, high=most)
        doubts.append(Doubt(root, lambda value: value >= math.sqrt(PSI_THAT_MATTERS)))
    return in_both_runs(to_settle(doubts, result))


def _population_shift(result: Result) -> Iterator[Concern]:
    """Yields a warning if the model's output or a watched column has clearly shifted."""
    drifts, of_cases = _compared(result), shifts_of_cases(result)
    moved = of_cases or _moved(drifts)
    if not moved:
        # A new model's output says nothing of the cases, so watched columns can answer without it.
        lacking = [column for column in result.uncompared if not (column.is_output and result.drift)]
        if lacking:
            raise CannotCheck(sentences(*(column.reason for column in lacking[:3])))
        unsettled = [drift for drift in drifts if drift.high >= PSI_THAT_MATTERS]
        if unsettled:
            raise Undecided(
                _(
                    "The PSI of {column} could be as high as {high}.",
                    column=_name(unsettled[0]),
                    high=number(unsettled[0].high, 2),
                ),
                _needs_of(unsettled, result),
            )
        return
    first = moved[0]
    yield Concern(
        severity="warning",
        model=None,
        message=sentences(
            _how_it_moved(first),
            first.new_labels
            and _("It has new values: {labels}.", labels=listed(map(quoted, first.new_labels), 3)),
            _weight_of(first, result),
            moved[1:] and _("Also changed: {columns}.", columns=listed(map(_name, moved[1:]), 3)),
        ),
        advice=_(
            "Check whether the population or the data feed has changed, and whether the model was built for "
            "such cases."
        ),
        evidence=_evidence(moved),
        explained_by=() if of_cases else (BROKEN_INPUT,),
    )


def labelled_rows_differ(result: Result) -> list[Drift]:
    """Returns the columns in which the rows without an outcome clearly differ from the others."""
    return _moved(result.pending.contrasts, PSI_OF_PENDING_OUTPUTS) if result.pending else []


def _pending_labels(result: Result) -> Iterator[Concern]:
    """Yields a concern about rows without an outcome. It is a warning if they differ from the others."""
    pending = result.pending
    assert pending is not None
    waiting = _(
        "{rows} ({share}) have no outcome yet.", rows=rows(pending.rows), share=percent(pending.share)
    )
    differ = labelled_rows_differ(result)
    if result.data.scored == "unlabelled":
        yield Concern(
            severity="note",
            model=None,
            message=_(
                "There are no outcomes yet, or too few to audit. Without them a model that has gone wrong "
                "can look just as it did."
            ),
            advice=_("Run this period again when the outcomes are in."),
            evidence=waiting,
        )
    elif differ:
        yield Concern(
            severity="warning",
            model=None,
            message=sentences(
                waiting,
                _how_they_differ(differ[0]),
                _("The scores hold only for the {cases} that have one."),
            ),
            advice=_(
                "Audit again when the outcomes are in. If they never will be, as for declined applicants, "
                "waive this."
            ),
            evidence=_evidence(differ),
        )
    elif pending.share >= PENDING_WORTH_NOTING and not pending.contrasts:
        raise Undecided(
            _("The {cases} on one side are too few to compare."),
            Needs(other=_("It needs more {cases} on that side, with an outcome or without.")),
        )
    elif pending.share >= PENDING_WORTH_NOTING and result.is_monitored:
        yield Concern(
            severity="note",
            model=None,
            message=sentences(waiting, _("Their predictions are not clearly different from the others'.")),
            advice=_("Run this period again when the outcomes are in."),
            evidence=_evidence(pending.contrasts),
            is_expected=True,
        )


RULES: tuple[Rule, ...] = (
    Rule(
        code=POPULATION_SHIFT,
        question=N_("Are the cases like those of before?"),
        fires_when=(
            "The model's output, or a column of --watch, differs from the fixed point's with a chance "
            f"under {DRIFT_ERROR_RATE} over all the columns, and its PSI is {PSI_THAT_MATTERS} or more "
            "above its noise. It gives no answer while a watched column has no earlier values. A broken "
            "input is reported as `broken-input` instead, and still fails `no population-shift`."
        ),
        check=_population_shift,
        applies=lambda result: bool(result.drift or result.uncompared),
        undecided_when="The interval of a column's PSI reaches that size.",
        labels="none",
        priority=Priority.OVERSIGHT,
    ),
    Rule(
        code=PENDING_LABELS,
        question=N_("Do the {cases} that have an outcome stand for those that have none?"),
        fires_when=(
            f"A warning when {PENDING_WORTH_NOTING:.0%} or more of the predictions lack a truth, and those "
            f"rows clearly differ from the others: by a PSI of {PSI_OF_PENDING_OUTPUTS} in the output, or "
            f"{PSI_THAT_MATTERS} in a column of --by or --watch. The checks of calibration, bias and a drop "
            "are then undecided. Else, with --history or --reference, a note."
        ),
        check=_pending_labels,
        applies=lambda result: result.pending is not None,
        doubts_audit=True,
        undecided_when="Either side has under 20 rows.",
        labels="none",
        priority=Priority.OVERSIGHT,
    ),
)
