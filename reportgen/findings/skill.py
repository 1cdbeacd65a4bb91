"""Findings on whether the model has any skill, or more than can be believed."""

from collections.abc import Iterator

from reportgen.findings.rule import CannotCheck, Concern, Rule, Undecided
from reportgen.findings.sizes import firmly_excludes, headroom, is_scored, leading, level, named
from reportgen.metrics.catalogue import traits_of
from reportgen.metrics.ranking import ROC_AUC
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.data import CLASS_IMBALANCE, FEW_ROWS
from reportgen.result.digits import decimals_for, number, with_span
from reportgen.result.intervals import INFLUENTIAL_ROWS, UNRELIABLE_INTERVAL
from reportgen.result.leakage import LEAKING_FEATURE, TRAIN_TEST_OVERLAP
from reportgen.result.performance import (
    INVERTED_SCORE,
    NO_BETTER_THAN_BASELINE,
    SUSPICIOUSLY_PERFECT,
    Baseline,
)
from reportgen.result.phrases import against_last_value
from reportgen.tasks import task_of
from reportgen.wording import N_, _, lower_first, sentences

FIRM = 0.99
LEAD_THAT_MATTERS = 0.02
LEAD_NOT_RULED_OUT = 0.2
PERFECT_WITHIN = 0.002
PERFECT_AT_WORST = 0.25
FLAWLESS_BEYOND_LUCK, NEARLY_BEYOND_LUCK = 0.06, 0.025
"""A good model on an easy task often gets a few dozen rows right, and nearly all of a hundred or two."""
FEWEST_ROWS_FOR_PERFECT = 20
_MOST_COLUMNS_NAMED = 4


def _aucs(result: Result) -> dict[str, Interval]:
    found: dict[str, Interval] = {
        e.model: e for e in result.estimates if e.metric == ROC_AUC.name and not e.slice
    }
    if result.classification and result.classification.auc:
        found[result.reviewed] = result.classification.auc
    return {model: auc for model, auc in found.items() if auc.value is not None}


def _misplaced(result: Result) -> dict[str, str]:
    return result.classification.misplaced_columns if result.classification else {}


def _columns_in_wrong_order(result: Result) -> Concern:
    misplaced = _misplaced(result)
    examples = (
        _("The column for “{label}” is highest when the truth is “{other}”.", label=label, other=other)
        for label, other in list(misplaced.items())[:_MOST_COLUMNS_NAMED]
    )
    return Concern(
        "critical",
        result.reviewed,
        _(
            "The scores of {model} are matched to the wrong classes: {count:,} of its columns are out of "
            "order.",
            model=named(result.reviewed, result),
            count=len(misplaced),
        ),
        _(
            "Put the columns in the order of the classes, or give each column's class with --classes, and "
            "audit it again. Nothing was reordered for you."
        ),
        sentences(*examples),
        names_model=True,
    )


def _inverted_score(result: Result) -> Iterator[Concern]:
    aucs = _aucs(result)
    if _misplaced(result):
        yield _columns_in_wrong_order(result)
        aucs.pop(result.reviewed, None)
    for model, auc in aucs.items():
        reviewed = model == result.reviewed
        # With many models, one that merely guesses must not be called inverted by chance.
        firm = FIRM if reviewed else 1 - (1 - FIRM) / len(aucs)
        if (auc.value or 0) < 0.5 and firmly_excludes(auc, 0.5, result, firm):
            binary = task_of(result).has_positive_class
            yield Concern(
                "critical" if reviewed else "warning",
                model,
                _(
                    "The scores of {model} run the wrong way: {events} get lower scores than other {cases}.",
                    model=named(model, result),
                ),
                _(
                    "Check that the score is for “{positive}”. If it is for the other class, name that class "
                    "with --positive; if lower means likelier, as with points, set --score-type reversed. "
                    "Nothing was flipped for you.",
                    positive=result.data.positive,
                )
                if binary
                else _("Check that each probability column is matched to the right class (--classes)."),
                _("ROC AUC is {estimate}; guessing gives 0.5.", estimate=with_span(auc)),
                names_model=True,
            )
    if _misplaced(result):
        return
    if (own := aucs.get(result.reviewed)) is None:
        raise CannotCheck(_("The model under review gives no scores."))
    if own.unreliable or (own.low or 0) < 0.5:
        raise Undecided(
            _("The interval of ROC AUC is unreliable: {reason}.", reason=lower_first(own.unreliable))
            if own.unreliable
            else _("The interval of ROC AUC reaches below the 0.5 that guessing gives.")
        )


def _judged_baseline(result: Result) -> tuple[Baseline, Interval, float, float]:
    """The first baseline that can be judged, the model's own interval, and the ends of its lead."""
    for baseline in result.baselines:
        own: Interval | None = result.estimate(baseline.metric)
        ends = baseline.lead.ends if baseline.lead else None
        if own is None:  # a recipe without a holdout
            own = result.score(baseline.metric)
            ends = (own.ends[0] - baseline.value, own.ends[1] - baseline.value) if own and own.ends else None
        elif baseline.lead and baseline.lead.value is not None and not ends and _has_no_spread(baseline.lead):
            ends = (baseline.lead.value, baseline.lead.value)
        if own and ends:
            least, most = sorted(result.metric(baseline.metric).sign * end for end in ends)
            return baseline, own, least, most
    if not result.baselines:
        raise CannotCheck(_("None of the metrics has a trivial answer to compare with."))
    raise CannotCheck(_("The lead over a trivial answer has no interval on these {cases}."))


def _has_no_spread(interval: Interval) -> bool:
    """Every resample gave the same value, as when the model is the trivial answer itself."""
    return interval.percentile is not None and interval.percentile[1] - interval.percentile[0] <= 1e-9 * abs(
        interval.value or 1
    )


def _no_better_than_baseline(result: Result) -> Iterator[Concern]:
    baseline, own, least, most = _judged_baseline(result)
    metric = result.metric(baseline.metric)
    room = headroom(result, metric)
    if room is None:
        raise CannotCheck(_("The trivial answer is itself perfect on these {cases}."))
    if least > 0 and most >= LEAD_THAT_MATTERS * room:
        if doubt := (baseline.lead or own).unreliable:
            raise Undecided(_("The model is ahead, but by an unreliable interval: {doubt}.", doubt=doubt))
        yield from _no_better_than_last_value(result)
        return
    evidence = _(
        "{label} is {estimate}; {description} gives {value}.",
        label=metric.label,
        estimate=with_span(own),
        description=baseline.description,
        value=number(baseline.value, decimals_for(own)),
    )
    if baseline.lead and baseline.lead.ends:
        evidence += " " + _(
            "The difference is {estimate}, at {level}.",
            estimate=with_span(baseline.lead, signed=True),
            level=level(result),
        )
    auc = _aucs(result).get(result.reviewed)
    ranks_well = (
        metric.name != ROC_AUC.name and auc is not None and auc.ends is not None and auc.ends[0] > 0.5
    )
    causes = (CLASS_IMBALANCE,) if ranks_well and traits_of(metric).hides_rare_classes else ()
    if least <= 0 and most >= LEAD_NOT_RULED_OUT * room:
        looks_good = own.value is not None and metric.shortfall(own.value) <= room / 2
        yield Concern(
            "warning",
            result.reviewed,
            _(
                "These data do not show that the model does better than {description}.",
                description=baseline.description,
            ),
            _("Audit it on more {cases} before relying on it."),
            evidence,
            (*causes, INFLUENTIAL_ROWS, *([FEW_ROWS, UNRELIABLE_INTERVAL] if looks_good else [])),
        )
        return
    yield Concern(
        "warning" if least > 0 else "critical",
        result.reviewed,
        _(_lack_of_lead(least, most, room), description=baseline.description),
        _(
            "Do not rely on it as it is. Its scores do rank the cases, so try another threshold, or "
            "recalibrate it."
        )
        if ranks_well and task_of(result).has_positive_class
        else _(
            "Do not rely on it as it is. Its scores do rank the cases, so recalibrate it, or check that each "
            "column of scores is matched to the right class."
        )
        if ranks_well
        else _(
            "Do not rely on it as it is. Check that predictions and outcomes belong to the same rows, then "
            "whether its inputs say anything about the outcome."
        ),
        evidence,
        causes,
    )


def _lack_of_lead(least: float, most: float, room: float) -> str:
    """Returns the message that holds for every lead from `least` to `most`."""
    if most < 0:
        return N_("The model does worse than {description}.")
    if least > 0:
        return N_("The model does barely better than {description}.")
    if most >= LEAD_THAT_MATTERS * room:
        return N_("The model does little or no better than {description}.")
    return N_("The model does no better than {description}.")


def _no_better_than_last_value(result: Result) -> Iterator[Concern]:
    if (record := result.last_value) is None or record.outcome == "better":
        return
    if record.outcome != "worse" or record.lead.unreliable:
        raise Undecided(against_last_value(record))
    yield Concern(
        "warning",
        result.reviewed,
        against_last_value(record),
        _("Give the model the series' latest value. If that is not yet known when it forecasts, waive this."),
        _(
            "On {rows:,} {cases} with a previous value, its MAE is {own} against {naive}.",
            rows=record.rows,
            own=number(record.own),
            naive=number(record.naive),
        ),
    )


def _suspiciously_perfect(result: Result) -> Iterator[Concern]:
    leading(result)
    usual, is_checked = task_of(result).headline(has_scores=bool(_aucs(result))).name, False
    for baseline in result.baselines:
        metric, own = result.metric(baseline.metric), result.estimate(baseline.metric)
        room = headroom(result, metric)
        if own is None or own.value is None or room is None or traits_of(metric).is_easily_perfect:
            continue
        power = 2 if traits_of(metric).is_size_of_errors else 1
        left, *at_ends = (min(metric.shortfall(x) / room, 1) ** power for x in (own.value, *(own.ends or ())))
        if left > PERFECT_WITHIN:
            # Whatever headline was chosen, the usual one could be perfect.
            if metric.name == usual:
                return
            is_checked = True
            continue
        if is_checked and metric.name != usual and result.baseline(usual):
            continue
        at_worst = max(at_ends, default=0)
        if result.rows < FEWEST_ROWS_FOR_PERFECT or at_worst > PERFECT_AT_WORST:
            raise Undecided(
                _("The model is perfect or nearly so on these {cases}, but luck could explain that.")
            )
        is_odd = at_worst <= (NEARLY_BEYOND_LUCK if left else FLAWLESS_BEYOND_LUCK)
        yield Concern(
            "warning" if is_odd else "note",
            result.reviewed,
            sentences(
                _("The model's score is almost perfect.") if left else _("The model's score is perfect."),
                _("That is rare on real problems.")
                if is_odd
                else _("On {rows:,} {cases} that can be partly luck.", rows=result.rows),
            ),
            _(
                "Check that it was not trained on these rows, and that none of its inputs is known only "
                "after the outcome."
            )
            + (" " + _("If the task really is this easy, waive this finding.") if is_odd else ""),
            _(
                "{label} is {estimate} on {rows:,} {cases}; {description} gives {value}.",
                label=metric.label,
                estimate=with_span(own),
                rows=result.rows,
                description=baseline.description,
                value=number(baseline.value),
            ),
        )
        return
    if not is_checked:
        raise CannotCheck(_("None of the metrics has a trivial answer to compare with."))


RULES: tuple[Rule, ...] = (
    Rule(
        INVERTED_SCORE,
        N_("Do the scores run the right way?"),
        f"A model's ROC AUC is below 0.5, and its interval stays below when lengthened to {FIRM:.0%}. "
        "Critical for the model under review; a warning for another, allowing for the number of models. "
        "Also critical when the columns of two or more classes are clearly highest in each other's rows.",
        _inverted_score,
        lambda result: bool(_aucs(result) or _misplaced(result)),
        undecided_when="The interval reaches below 0.5, or is unreliable.",
    ),
    Rule(
        NO_BETTER_THAN_BASELINE,
        N_("Does the model beat a trivial answer?"),
        "On the first metric that has a baseline, the interval of the model's lead reaches zero. Critical "
        f"when it also rules out a lead of {LEAD_NOT_RULED_OUT:.0%} of the way from the baseline to a "
        "perfect score, else a warning. Also a warning when the lead is real but at most "
        f"{LEAD_THAT_MATTERS:.0%} of that way. A recipe without a holdout is judged on its corrected-t "
        "interval. With --time, also a warning when repeating each series' previous value has a clearly "
        "lower MAE.",
        _no_better_than_baseline,
        lambda result: task_of(result).has_truth,
        explained_by=(INVERTED_SCORE,),
        undecided_when="The model is ahead by an unreliable interval, or not clearly ahead of the previous "
        "value.",
    ),
    Rule(
        SUSPICIOUSLY_PERFECT,
        N_("Is the performance believable?"),
        "On the first metric that has a baseline, or on the usual headline (without that, on any), at most "
        f"{PERFECT_WITHIN:.1%} of the baseline's distance from a perfect score is left, and at most "
        f"{PERFECT_AT_WORST:.0%} at the interval's worse end, on {FEWEST_ROWS_FOR_PERFECT} rows or more. A "
        f"warning when that end leaves at most {NEARLY_BEYOND_LUCK:.1%} ({FLAWLESS_BEYOND_LUCK:.0%} for an "
        "exactly perfect score), else a note. Sizes of regression errors are squared first, as in R².",
        _suspiciously_perfect,
        lambda result: is_scored(result) and task_of(result).has_truth,
        explained_by=(LEAKING_FEATURE, TRAIN_TEST_OVERLAP),
        doubts_audit=True,
        undecided_when="The score is that good on fewer rows, or with a longer interval.",
    ),
)
