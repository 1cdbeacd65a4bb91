"""The rule on models that do not beat a trivial answer."""

from collections.abc import Iterator

from reportgen.findings.common.rule import CannotCheck, Concern, Needs, Priority, Rule, Undecided
from reportgen.findings.common.settling import reliable_interval, to_settle
from reportgen.findings.common.sizes import headroom, level
from reportgen.findings.common.tallies import if_rates, unless_rates
from reportgen.findings.performance.aucs import aucs_by_model
from reportgen.metrics.catalogue import traits_of
from reportgen.metrics.ranking import ROC_AUC
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.data import CLASS_IMBALANCE, FEW_ROWS
from reportgen.result.digits import decimals_for, number, with_span
from reportgen.result.intervals import INFLUENTIAL_ROWS, UNRELIABLE_INTERVAL
from reportgen.result.performance import INVERTED_SCORE, NO_BETTER_THAN_BASELINE, Baseline, against_last_value
from reportgen.stats.intervals.power import Doubt
from reportgen.tasks import task_of
from reportgen.wording import N_, _, sentences

LEAD_THAT_MATTERS = 0.02
"""A lead over the baseline matters from this share of the way to a perfect score."""

LEAD_NOT_RULED_OUT = 0.2
"""While a lead of this share is still possible, the fault may be a lack of rows, so it is not critical."""

_ROUNDING = 1e-9
"""A spread of this share of a value is only floating-point error."""


def _judged_baseline(result: Result) -> tuple[Baseline, Interval, float, float]:
    """Returns the first baseline that can be judged, the model's score, and its least and greatest lead.

    The leads are the ends of the interval, signed so that a positive one favours the model.
    """
    for baseline in result.baselines:
        score: Interval | None = result.estimate(baseline.metric)
        ends = baseline.lead.ends if baseline.lead else None
        if score is None:  # a recipe without a holdout, beside a fitted model
            score = result.score(baseline.metric)
            ends = (
                (score.ends[0] - baseline.value, score.ends[1] - baseline.value)
                if score and score.ends
                else None
            )
        elif baseline.lead and baseline.lead.value is not None and not ends and _has_no_spread(baseline.lead):
            ends = (baseline.lead.value, baseline.lead.value)
        if score and ends:
            least, most = sorted(result.metric(baseline.metric).sign * end for end in ends)
            return baseline, score, least, most
    if not result.baselines:
        raise CannotCheck(_("None of the metrics has a baseline to compare with."))
    raise CannotCheck(_("The lead over the baseline has no interval on these {cases}."))


def _has_no_spread(interval: Interval) -> bool:
    """Returns whether every resample gave the same value, as when the model is the trivial answer itself."""
    if interval.percentile is None:
        return False
    low, high = interval.percentile
    return high - low <= _ROUNDING * abs(interval.value or 1)


def _no_better_than_baseline(result: Result) -> Iterator[Concern]:
    """Yields a concern unless the model clearly beats a trivial answer, by a margin that can matter."""
    baseline, score, least_lead, greatest_lead = _judged_baseline(result)
    metric = result.metric(baseline.metric)
    room = headroom(result, metric)
    if room is None:
        raise CannotCheck(_("The baseline is itself perfect on these {cases}."))
    if least_lead > 0 and greatest_lead >= LEAD_THAT_MATTERS * room:
        doubt = (baseline.lead or score).unreliable
        if doubt:
            raise Undecided(
                _("The model is ahead, but by an unreliable interval: {doubt}.", doubt=doubt),
                reliable_interval(result),
            )
        yield from _no_better_than_last_value(result)
        return
    evidence = _(
        "{label} is {estimate}; {description} gives {value}.",
        label=metric.label,
        estimate=with_span(score),
        description=baseline.description,
        value=number(baseline.value, decimals_for(score)),
    )
    if baseline.lead and baseline.lead.ends:
        evidence += " " + _(
            "The difference is {estimate}, at {level}.",
            estimate=with_span(baseline.lead, signed=True),
            level=level(result),
        )
    auc = aucs_by_model(result).get(result.reviewed)
    ranks_well = (
        metric.name != ROC_AUC.name and auc is not None and auc.ends is not None and auc.ends[0] > 0.5
    )
    causes = (CLASS_IMBALANCE,) if ranks_well and traits_of(metric).hides_rare_classes else ()
    if least_lead <= 0 and greatest_lead >= LEAD_NOT_RULED_OUT * room:
        looks_good = score.value is not None and metric.shortfall(score.value) <= room / 2
        lack_of_rows = (FEW_ROWS, UNRELIABLE_INTERVAL) if looks_good else ()
        yield Concern(
            severity="warning",
            model=result.reviewed,
            message=_(
                "These data do not show that the model does better than {description}.",
                description=baseline.description,
            ),
            advice=sentences(_("Audit it on more {cases} before relying on it."), if_rates(result)),
            evidence=evidence,
            explained_by=(*causes, INFLUENTIAL_ROWS, *lack_of_rows),
        )
        return
    message = _(_lack_of_lead(least_lead, greatest_lead, room), description=baseline.description)
    may_be_rates = _may_be_sound_rates(result)
    yield Concern(
        severity="warning" if least_lead > 0 or may_be_rates else "critical",
        model=result.reviewed,
        message=sentences(
            message, _("It may be a model of rates that lacks its exposure.") if may_be_rates else None
        ),
        advice=sentences(if_rates(result), _advice_without_lead(result, ranks_well=ranks_well)),
        evidence=evidence,
        explained_by=causes,
    )


def _may_be_sound_rates(result: Result) -> bool:
    """Returns whether counts clearly rise with predictions whose level is off, as with rates."""
    bands = result.residuals.bands if result.residuals and unless_rates(result) else []
    if not bands or not all(band.ends for band in bands):
        return False
    margin = sum((band.high or 0) - (band.low or 0) for band in (bands[0], bands[-1])) / 2
    return bands[-1].observed - bands[0].observed > margin


def _advice_without_lead(result: Result, *, ranks_well: bool) -> str:
    """Returns what to try. A model that ranks the cases well has only its threshold or its scale wrong."""
    if not ranks_well:
        return _(
            "Do not rely on it as it is. Check that predictions and outcomes belong to the same rows, then "
            "whether its inputs say anything about the outcome."
        )
    if task_of(result).has_positive_class:
        return _(
            "Do not rely on it as it is. Its scores do rank the cases, so try another threshold, or "
            "recalibrate it."
        )
    return _(
        "Do not rely on it as it is. Its scores do rank the cases, so recalibrate it, or check that each "
        "column of scores is matched to the right class."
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
    """Yields a warning if repeating each series' previous value clearly beats the model."""
    record = result.last_value
    if record is None and result.data.reduction and result.data.time and task_of(result).predicts_numbers:
        raise Undecided(
            _("Repeating each series' previous value may be better, which only whole series can show."),
            Needs(other=_("Name the column of the series (--cluster), or audit fewer rows (--where).")),
        )
    if record is None or record.outcome == "better":
        return
    if record.outcome != "worse" or record.lead.unreliable:
        raise Undecided(
            against_last_value(record), to_settle([Doubt(record.lead, lambda lead: lead > 0)], result)
        )
    yield Concern(
        severity="warning",
        model=result.reviewed,
        message=against_last_value(record),
        advice=_(
            "Give the model the series' latest value. If that is not yet known when it forecasts, waive this."
        ),
        evidence=_(
            "On {rows:,} {cases} with a previous value, its MAE is {own} against {naive}.",
            rows=record.rows,
            own=number(record.own),
            naive=number(record.naive),
        ),
    )


RULES: tuple[Rule, ...] = (
    Rule(
        code=NO_BETTER_THAN_BASELINE,
        question=N_("Does the model beat the baseline?"),
        fires_when=(
            "On the first metric that has a baseline, the interval of the model's lead reaches zero. "
            f"Critical when it also rules out a lead of {LEAD_NOT_RULED_OUT:.0%} of the way from the "
            "baseline to a perfect score, else a warning. Also a warning when the lead is real but at most "
            f"{LEAD_THAT_MATTERS:.0%} of that way. A recipe without a holdout is judged on its corrected-t "
            "interval. With --time, also a warning when repeating each series' previous value has a "
            "clearly lower MAE."
        ),
        check=_no_better_than_baseline,
        applies=lambda result: task_of(result).has_truth,
        explained_by=(INVERTED_SCORE,),
        undecided_when=(
            "The model is ahead by an unreliable interval, or not clearly ahead of the previous value."
        ),
        priority=Priority.VALIDITY,
    ),
)
