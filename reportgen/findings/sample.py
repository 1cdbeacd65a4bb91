"""Findings on the rows themselves: too few, lopsided, left out or not independent."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from reportgen import wording
from reportgen.findings.rule import Concern, Rule, Undecided
from reportgen.findings.sizes import headroom, is_scored, leading, plain_name
from reportgen.metrics.catalogue import traits_of
from reportgen.result.audit import Result
from reportgen.result.base import Code, Severity
from reportgen.result.data import (
    CLASS_IMBALANCE,
    DEPENDENT_ROWS,
    DESIGN_EFFECT_THAT_MATTERS,
    FEW_ROWS,
    ROWS_DROPPED,
    ClassCount,
    RepeatedId,
    Unpredicted,
)
from reportgen.result.digits import number, p_value, percent, span, with_span
from reportgen.result.intervals import INFLUENTIAL_ROWS
from reportgen.result.scores import Estimate, MetricInfo
from reportgen.tasks import task_of
from reportgen.wording import N_, _, listed, quoted, rows, sentences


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
    sampling, scored, width = result.data.sampling, rows(result.rows), 0.0
    rarer = min(result.data.classes, key=lambda c: c.n) if task_of(result).has_positive_class else None
    evidence = sentences(
        _(
            "{scored} scored, worth about {effective_rows:,.0f} independent ones.",
            scored=scored,
            effective_rows=sampling.effective_rows,
        )
        if sampling and sampling.effective_rows < 0.9 * result.rows
        else _("{scored} scored.", scored=scored),
        rarer and _("The class {label} has {count:,}.", label=quoted(rarer.label), count=rarer.n),
    )
    if any(e.model == result.reviewed and e.value is not None for e in result.estimates):
        metric, estimate = leading(result)
        evidence += " " + _("{label} is {estimate}.", label=metric.label, estimate=with_span(estimate))
        width = _width(result, metric, estimate)

    each = round(result.folds.repeats) if result.folds else 1  # repeats bring no new outcomes
    cases, rarest = round(result.rows / each), round(rarer.n / each) if rarer else 0
    for severity, limits in ENOUGH.items():
        advice, causes = (
            _("Collect more {cases}: four times as many halve the uncertainty."),
            tuple[Code, ...](),
        )
        if cases < limits.rows:
            message = _("The audit rests on only {scored}.", scored=rows(cases))
        elif rarer and rarest < limits.of_a_class:
            message = _(
                "The audit rests on only {rows} of {label}.", rows=rows(rarest), label=quoted(rarer.label)
            )
            advice = _(
                "Collect more {cases} of {label}: four times as many halve the uncertainty.",
                label=quoted(rarer.label),
            )
        elif width > limits.width:
            message, causes = (
                _("The audit rests on too little data for a precise answer."),
                (INFLUENTIAL_ROWS,),
            )
        else:
            continue
        if each > 1:
            message = sentences(message, _("Repeats of one case count once."))
        if result.data.scored == "holdout" and result.data.time is None:
            advice += " " + _("Or let every row take a turn at being scored, with --holdout 0.")
        yield Concern(severity, None, message, advice, evidence, causes)
        return


def _class_imbalance(result: Result) -> Iterator[Concern]:
    classes = _occurring(result)
    total = sum(c.n for c in classes)
    rare = [c for c in classes if c.n < RARE_CLASS * total / len(classes)]
    if not rare:
        return
    rarest, commonest = classes[0], classes[-1]
    evidence = _(
        "“{label}” has {count:,} of {total:,} {cases} and “{label2}” has {count2:,}.",
        label=rarest.label,
        count=rarest.n,
        total=total,
        label2=commonest.label,
        count2=commonest.n,
    )
    scores = result.classification.per_class if result.classification else []
    recall = next((score.recall for score in scores if score.label == rarest.label), None)
    if recall and recall.ends:
        evidence += " " + _(
            "Recall of “{label}” is {estimate}.", label=rarest.label, estimate=with_span(recall)
        )
    if traits_of(result.headline).hides_rare_classes and recall and recall.ends and recall.ends[1] < 0.5:
        yield Concern(
            "warning",
            result.reviewed,
            _(
                "The share of right answers flatters the model: “{label}” is only {share} of the {cases}, "
                "and the model misses most of those.",
                label=rarest.label,
                share=percent(rarest.n / total),
            ),
            _(
                "Judge it by how well it finds each class (--metric balanced_accuracy), and consider another "
                "threshold."
            ),
            evidence,
        )
        return
    yield Concern(
        "note",
        None,
        sentences(
            len(rare) > 1 and _("{count:,} classes are rare.", count=len(rare)),
            _(
                "“{label}” is only {share} of the {cases}, so a model can be right most of the time and "
                "still miss it.",
                label=rarest.label,
                share=percent(rarest.n / total),
            ),
        ),
        _("Look at how many of the rare cases it finds, not only at the share of right answers."),
        evidence,
    )


def _gathered_gaps(result: Result) -> Unpredicted | None:
    """Among many groups some stand out by chance. The two classes of a binary task are not many."""
    for group in result.data.unpredicted:
        is_a_side = (
            task_of(result).has_positive_class and group.slice is None and group.share > 2 * MOST_UNPREDICTED
        )
        is_clear = group.p_value < UNEVEN_GAPS or group.share > 2 * group.missing / group.rows  # or by weight
        if group.share > MOST_UNPREDICTED and (is_a_side or is_clear):
            return group
    return None


def _lacking(result: Result, group: Unpredicted) -> str:
    parts = [
        (result.data.truth, group.truth),
        *([(group.slice.column, group.slice.value)] if group.slice else []),
    ]
    where = listed(
        _("{column} is “{value}”", column=column, value=value) for column, value in parts if value is not None
    )
    return _(
        "Where {where}, {missing:,} of {rows} have no prediction.",
        where=where,
        missing=group.missing,
        rows=wording.rows(group.rows),
    )


def _rows_dropped(result: Result) -> Iterator[Concern]:
    data = result.data
    dropped = sum(data.dropped.values()) - data.drop_reasons.get("not data", 0)
    if result.pending and result.is_monitored:  # those are the concern of pending-labels
        dropped -= data.drop_reasons.get("no truth", 0)
    if not dropped:
        return
    share = dropped / max(data.rows_read, dropped)
    faulty = dropped - data.drop_reasons.get("across the cut", 0)
    gathered = _gathered_gaps(result)
    skews = data.unpredicted_share > MOST_UNPREDICTED or gathered is not None
    is_grave = skews or faulty > MOST_DROPPED * data.rows_read
    if data.unpredicted_share:
        advice = _(
            "Find out why the model gave no answer for some {cases}: if they are the hard ones, it looks "
            "better here than it is."
        )
    elif faulty:
        advice = _("Check that the rows left out are not different in kind from the rest.")
    else:
        advice = _(
            "Nothing, if the model is meant for new groups: this keeps the test fair. If it will only meet "
            "groups that it knows, leave out --cluster to use every row."
        )
    reasons = "; ".join(f"{reason}, {count:,}" for reason, count in data.dropped.items() if count)
    yield Concern(
        "warning" if is_grave else "note",
        None,
        sentences(
            _(
                "The audit leaves out {rows} ({share}), and says nothing about such cases.",
                rows=rows(dropped),
                share=percent(share),
            )
            if faulty
            else _(
                "The audit leaves out {rows} ({share}), so that no group is in both training and test.",
                rows=rows(dropped),
                share=percent(share),
            ),
            gathered and _lacking(result, gathered),
        ),
        advice,
        _(
            "Of {rows_read:,} {cases} read: {reasons}. {share} of labelled {cases} have no prediction.",
            rows_read=data.rows_read,
            reasons=reasons,
            share=percent(data.unpredicted_share),
        ),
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
    if (gaps := data.without_id) and gaps.design_effect >= DESIGN_EFFECT_THAT_MATTERS:
        yield Concern(
            "warning",
            None,
            _(
                "Rows with the same “{column}” tend to go wrong together, and {share} of the rows have none. "
                "If those are repeats too, the ranges should be about {wider:.1f} times as wide.",
                column=data.cluster,
                share=percent(gaps.rows / result.rows),
                wider=gaps.design_effect**0.5,
            ),
            _(
                'Fill in the column, or leave those rows out with --where "{column}!=". If each really is a '
                "separate case, waive this warning.",
                column=data.cluster,
            ),
            _("The gaps are in {rows}.", rows=rows(gaps.rows)),
        )
        return
    for column in data.repeated_ids:
        wider, interval = _widening(result, column), column.for_new_groups
        if column.marks not in ("repeats", "sites") or wider**2 < DESIGN_EFFECT_THAT_MATTERS:
            continue
        if column.marks == "sites" and data.cluster_choice == "refused":
            continue  # the user has said that these groups are the ones that matter
        assert interval is not None and column.metric is not None
        metric = result.metric(column.metric)
        evidence = _(
            "With the {groups:,} groups of {column} resampled, {label} is {estimate}. The design effect on "
            "the loss is {design_effect} ({p}).",
            groups=column.groups,
            column=column.column,
            label=metric.label,
            estimate=with_span(interval),
            design_effect=number(column.design_effect, 1),
            p=p_value(column.p_value),
        )
        if column.marks == "repeats":
            yield Concern(
                "warning",
                None,
                _(
                    "Rows with the same “{column}” tend to go wrong together, so the ranges in this report "
                    "are too narrow: the main one should be about {wider:.1f} times as wide.",
                    column=column.column,
                    wider=wider,
                ),
                _('Run the audit again with --cluster "{column}".', column=column.column),
                evidence,
                is_benign=data.cluster_choice == "refused",
            )
        else:
            yield Concern(
                "note",
                None,
                _(
                    "The model's errors differ by “{column}”. The ranges hold for the {groups:,} groups that "
                    "were audited; for new ones, its {what} could be anything from {range}.",
                    column=column.column,
                    groups=column.groups,
                    what=plain_name(metric),
                    range=span(interval),
                ),
                _(
                    'Give --cluster "{column}" if the model will meet new ones, or --cluster none if it will '
                    "only meet these.",
                    column=column.column,
                ),
                evidence,
            )
        return
    for column in data.repeated_ids:
        if column.marks is None and (column.highest_effect or 1) >= DESIGN_EFFECT_THAT_MATTERS:
            raise Undecided(
                _(
                    "Rows with the same “{column}” could still go together enough to make the ranges "
                    "{highest_effect:.1f} times as wide.",
                    column=column.column,
                    highest_effect=(column.highest_effect or 1) ** 0.5,
                )
            )


RULES: tuple[Rule, ...] = (
    Rule(
        FEW_ROWS,
        N_("Are there enough {cases}?"),
        f"A warning under {_WARNING.rows} rows, under {_WARNING.of_a_class} rows of either class of a "
        "binary task, or when the headline's interval is reliable but spans more than "
        f"{_WARNING.width:.0%} of the way from the baseline to a perfect score. A note at "
        f"{_NOTE.rows}, {_NOTE.of_a_class} and {_NOTE.width:.0%}. Under repeated cross-validation each "
        "case counts once.",
        _few_rows,
    ),
    Rule(
        CLASS_IMBALANCE,
        N_("Is every class common enough for overall figures to speak for it?"),
        f"A class has less than {RARE_CLASS:.0%} of an even share of the rows ({RARE_CLASS / 2:.0%} of them, "
        "with two classes). A note; a warning when the headline is accuracy and the interval of the rarest "
        "class's recall lies below one half.",
        _class_imbalance,
        lambda result: task_of(result).has_classes,
    ),
    Rule(
        ROWS_DROPPED,
        N_("Were all the chosen {cases} audited?"),
        f"Rows were left out. A warning when more than {MOST_UNPREDICTED:.0%} of the labelled rows lack a "
        "prediction, by count or by weight; or that share of a class, a tenth of the true values, a slice or "
        f"a class within a slice, beyond chance (p < {UNEVEN_GAPS} over all of them); or twice that share of "
        "either class of a binary task. Also a warning, but one that leaves the verdict alone, when more "
        f"than {MOST_DROPPED:.0%} of all rows are left out. Else a note. Rows left out to keep a cluster on "
        "one side of the cut in --time are listed, but never cause a warning.",
        _rows_dropped,
        doubts_audit=True,
        labels="none",
    ),
    Rule(
        DEPENDENT_ROWS,
        N_("Do the ranges allow for {cases} that go wrong together?"),
        "Resampling the groups of a column would raise the headline's variance by a factor of "
        f"{DESIGN_EFFECT_THAT_MATTERS} or more. A note, with the interval for new groups, for [groups that "
        "may be a sample](intervals.md#groups-that-may-be-a-sample) and at least double the variance of the "
        "loss. A warning for a column that [marks repeats](intervals.md#repeated-cases) and was not "
        "resampled by; after --cluster none it leaves the verdict alone. Also a warning when gaps in the "
        "column that was resampled by could hide such a factor.",
        _dependent_rows,
        lambda result: (
            is_scored(result)
            and (bool(result.data.without_id) or any(c.marks != "groups" for c in result.data.repeated_ids))
        ),
        doubts_audit=True,
        undecided_when="A column has many small groups, as ids do, and its design effect could be that "
        "large.",
    ),
)
