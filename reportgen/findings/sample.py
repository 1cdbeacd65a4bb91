"""Findings on the rows themselves: too few, lopsided, left out or not independent."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from reportgen.findings.rule import Concern, Rule, Undecided
from reportgen.findings.sizes import counted, headroom, is_scored, leading, plain_name
from reportgen.result.audit import Result
from reportgen.result.base import Severity
from reportgen.result.data import (
    ACROSS_THE_CUT,
    DESIGN_EFFECT_THAT_MATTERS,
    ClassCount,
    RepeatedId,
    Unpredicted,
)
from reportgen.result.digits import number, p_value, percent, span, with_span
from reportgen.result.performance import Estimate, MetricInfo


class Limits(NamedTuple):
    rows: int
    of_a_class: int
    width: float


ENOUGH: dict[Severity, Limits] = {"warning": Limits(50, 10, 0.5), "note": Limits(100, 30, 0.3)}
_WARNING, _NOTE = ENOUGH.values()

RARE_CLASS = 0.2
"""Of an even share."""
MOST_UNPREDICTED = 0.05
MOST_DROPPED = 0.2
UNEVEN_GAPS = 0.01


def _occurring(result: Result) -> list[ClassCount]:
    """Rarest first."""
    return sorted((c for c in result.data.classes if c.n), key=lambda c: c.n)


def _width(result: Result, metric: MetricInfo, estimate: Estimate) -> float:
    """Of the headline's interval, as a share of the way from the baseline to a perfect score."""
    room = headroom(result, metric)
    if room is None or estimate.value is None or estimate.ends is None or estimate.unreliable:
        return 0.0
    # With a rare outcome the baseline moves with the model, and the lead is known better than either.
    leads = [b.lead.ends for b in result.baselines if b.metric == metric.name and b.lead and b.lead.ends]
    width = min(high - low for low, high in (estimate.ends, *leads))
    # A model far worse than the baseline has a wide interval however many rows there are.
    return width / max(room, metric.shortfall(estimate.value))


def _few_rows(result: Result) -> Iterator[Concern]:
    evidence, width, reach = f"{counted(result.rows, 'row')} scored", 0.0, ""
    sampling = result.data.sampling
    if sampling and sampling.effective_rows < 0.9 * result.rows:
        evidence += f", worth about {sampling.effective_rows:,.0f} independent ones"
    rarer = min(result.data.classes, key=lambda c: c.n) if result.task == "binary" else None
    evidence += f"; {rarer.n:,} of class “{rarer.label}”." if rarer else "."
    if any(e.model == result.reviewed and e.value is not None for e in result.estimates):
        metric, estimate = leading(result)
        evidence += f" {metric.label} is {with_span(estimate)}."
        width = _width(result, metric, estimate)
        if estimate.ends and not estimate.unreliable:
            reach = f": the model's {plain_name(metric)} could be anything from {span(estimate)}"

    def concern(severity: Severity, what: str, wanted: str = "rows", *causes: str) -> Concern:
        advice = f"Collect more {wanted}: four times as many halve the uncertainty."
        if result.data.scored == "holdout" and result.data.time is None:
            advice += " Or let every row take a turn at being scored, with --holdout 0."
        return Concern(severity, None, f"The audit rests on {what}{reach}.", advice, evidence, causes)

    for severity, limits in ENOUGH.items():
        if result.rows < limits.rows:
            yield concern(severity, f"only {counted(result.rows, 'row')}")
        elif rarer and rarer.n < limits.of_a_class:
            yield concern(
                severity, f"only {counted(rarer.n, 'row')} of “{rarer.label}”", f"rows of “{rarer.label}”"
            )
        elif width > limits.width:
            yield concern(severity, "too little data for a precise answer", "rows", "influential-rows")
        else:
            continue
        return


def _class_imbalance(result: Result) -> Iterator[Concern]:
    classes = _occurring(result)
    total = sum(c.n for c in classes)
    rare = [c for c in classes if c.n < RARE_CLASS * total / len(classes)]
    if not rare:
        return
    rarest, commonest = classes[0], classes[-1]
    evidence = (
        f"“{rarest.label}” has {rarest.n:,} of {total:,} rows and “{commonest.label}” has {commonest.n:,}."
    )
    scores = result.classification.per_class if result.classification else []
    recall = next((score.recall for score in scores if score.label == rarest.label), None)
    if recall and recall.ends:
        evidence += f" Recall of “{rarest.label}” is {with_span(recall)}."
    if result.headline.name == "accuracy" and recall and recall.ends and recall.ends[1] < 0.5:
        yield Concern(
            "warning",
            result.reviewed,
            f"The share of right answers flatters the model: “{rarest.label}” is only "
            f"{percent(rarest.n / total)} of the rows, and the model misses most of those.",
            "Judge it by how well it finds each class (--metric balanced_accuracy), and consider another "
            "threshold.",
            evidence,
        )
        return
    subject = (
        f"“{rarest.label}” is" if len(rare) == 1 else f"{len(rare):,} classes are rare; “{rarest.label}” is"
    )
    yield Concern(
        "note",
        None,
        f"{subject} only {percent(rarest.n / total)} of the rows, so a model can be right most of the time "
        "and still miss it.",
        "Look at how many of the rare cases it finds, not only at the share of right answers.",
        evidence,
    )


def _gathered_gaps(result: Result) -> Unpredicted | None:
    """Among many groups some stand out by chance. The two classes of a binary task are not many."""
    for group in result.data.unpredicted:
        is_a_side = result.task == "binary" and group.slice is None and group.share > 2 * MOST_UNPREDICTED
        is_clear = group.p_value < UNEVEN_GAPS or group.share > 2 * group.missing / group.rows  # or by weight
        if group.share > MOST_UNPREDICTED and (is_a_side or is_clear):
            return group
    return None


def _lacking(result: Result, group: Unpredicted) -> str:
    parts = [
        (result.data.truth, group.truth),
        *([(group.slice.column, group.slice.value)] if group.slice else []),
    ]
    where = " and ".join(f"{column} is “{value}”" for column, value in parts if value is not None)
    return f"Where {where}, {group.missing:,} of {counted(group.rows, 'row')} have no prediction."


def _rows_dropped(result: Result) -> Iterator[Concern]:
    data = result.data
    dropped = sum(data.dropped.values())
    if not dropped:
        return
    share = dropped / max(data.rows_read, dropped)
    faulty = dropped - data.dropped.get(ACROSS_THE_CUT, 0)
    gathered = _gathered_gaps(result)
    skews = data.unpredicted_share > MOST_UNPREDICTED or gathered is not None
    is_grave = skews or faulty > MOST_DROPPED * data.rows_read
    if data.unpredicted_share:
        advice = (
            "Find out why the model gave no answer for some rows: if they are the hard ones, it looks better "
            "here than it is."
        )
    elif faulty:
        advice = "Check that the rows left out are not different in kind from the rest."
    else:
        advice = (
            "Nothing, if the model is meant for new groups: this keeps the test fair. If it will only meet "
            "groups that it knows, leave out --cluster to use every row."
        )
    yield Concern(
        "warning" if is_grave else "note",
        None,
        f"The audit leaves out {counted(dropped, 'row')} ({percent(share)})"
        + (
            ", and says nothing about such cases."
            if faulty
            else ", so that no group is in both training and test."
        )
        + (f" {_lacking(result, gathered)}" if gathered else ""),
        advice,
        f"Of {data.rows_read:,} rows read: "
        + "; ".join(f"{reason}, {count:,}" for reason, count in data.dropped.items() if count)
        + f". {percent(data.unpredicted_share)} of labelled rows have no prediction.",
        is_benign=not skews,
    )


def _widening(result: Result, column: RepeatedId) -> float:
    """How many times as wide the headline's interval is when the column's groups are resampled."""
    shown = result.estimate(column.metric) if column.metric else None
    theirs = column.for_new_groups
    if shown is None or theirs is None or shown.ends is None or theirs.ends is None:
        return 1.0
    return (theirs.ends[1] - theirs.ends[0]) / (shown.ends[1] - shown.ends[0] or math.inf)


def _dependent_rows(result: Result) -> Iterator[Concern]:
    data = result.data
    for column in data.repeated_ids:
        wider, interval = _widening(result, column), column.for_new_groups
        if column.marks not in ("repeats", "sites") or wider**2 < DESIGN_EFFECT_THAT_MATTERS:
            continue
        assert interval is not None and column.metric is not None
        metric = result.metric(column.metric)
        evidence = (
            f"With the {column.groups:,} groups of {column.column} resampled, {metric.label} is "
            f"{with_span(interval)}. The design effect on the loss is {number(column.design_effect, 1)} "
            f"({p_value(column.p_value)})."
        )
        if column.marks == "repeats":
            yield Concern(
                "warning",
                None,
                f"Rows with the same “{column.column}” tend to go wrong together, so the ranges in this "
                f"report are too narrow: the main one should be about {wider:.1f} times as wide.",
                f'Run the audit again with --cluster "{column.column}".',
                evidence,
                is_benign=data.cluster_choice == "refused",
            )
        else:
            yield Concern(
                "note",
                None,
                f"The model's errors differ by “{column.column}”. The ranges hold for the {column.groups:,} "
                f"that were audited; for new ones, its {plain_name(metric)} could be anything from "
                f"{span(interval)}.",
                f'If it will be used for new ones, run the audit again with --cluster "{column.column}".',
                evidence,
            )
        return
    for column in data.repeated_ids:
        if column.marks is None and (column.highest_effect or 1) >= DESIGN_EFFECT_THAT_MATTERS:
            raise Undecided(
                f"Rows with the same “{column.column}” could still go together enough to make the ranges "
                f"{(column.highest_effect or 1) ** 0.5:.1f} times as wide."
            )


RULES: tuple[Rule, ...] = (
    Rule(
        "few-rows",
        "Are there enough rows?",
        f"A warning under {_WARNING.rows} rows, under {_WARNING.of_a_class} rows of either class of a "
        "binary task, or when the headline's interval is reliable but spans more than "
        f"{_WARNING.width:.0%} of the way from the baseline to a perfect score. A note at "
        f"{_NOTE.rows}, {_NOTE.of_a_class} and {_NOTE.width:.0%}.",
        _few_rows,
    ),
    Rule(
        "class-imbalance",
        "Is every class common enough for overall figures to speak for it?",
        f"A class has less than {RARE_CLASS:.0%} of an even share of the rows ({RARE_CLASS / 2:.0%} of them, "
        "with two classes). A note; a warning when the headline is accuracy and the interval of the rarest "
        "class's recall lies below one half.",
        _class_imbalance,
        lambda result: result.task != "regression",
    ),
    Rule(
        "rows-dropped",
        "Was every row audited?",
        f"Rows were left out. A warning when more than {MOST_UNPREDICTED:.0%} of the labelled rows lack a "
        "prediction, by count or by weight; or that share of a class, a tenth of the true values, a slice or "
        f"a class within a slice, beyond chance (p < {UNEVEN_GAPS} over all of them); or twice that share of "
        "either class of a binary task. Also a warning, but one that leaves the verdict alone, when more "
        f"than {MOST_DROPPED:.0%} of all rows are left out. Else a note. Rows left out to keep a cluster on "
        "one side of the cut in --time are listed, but never cause a warning.",
        _rows_dropped,
        doubts_audit=True,
    ),
    Rule(
        "dependent-rows",
        "Do the ranges allow for rows that go wrong together?",
        "Resampling the groups of a column would raise the headline's variance by a factor of "
        f"{DESIGN_EFFECT_THAT_MATTERS} or more. A note for a column of sites, with the interval for new "
        "ones. A warning for a column that [marks repeats](intervals.md#repeated-cases) and was not "
        "resampled by; after --cluster none it leaves the verdict alone.",
        _dependent_rows,
        lambda result: is_scored(result) and any(c.marks != "groups" for c in result.data.repeated_ids),
        doubts_audit=True,
        undecided_when="A column that is named like an id repeats, and its design effect could be that "
        "large.",
    ),
)
