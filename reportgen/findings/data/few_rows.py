"""The rule on audits that rest on too few rows."""

from collections.abc import Iterator
from typing import NamedTuple

from reportgen.findings.common.rule import Concern, Priority, Rule
from reportgen.findings.common.sizes import headroom, leading
from reportgen.result.audit import Result
from reportgen.result.base import Code, Severity
from reportgen.result.data import FEW_ROWS, ClassCount
from reportgen.result.digits import with_span
from reportgen.result.intervals import INFLUENTIAL_ROWS
from reportgen.result.scores import Estimate, MetricInfo
from reportgen.tasks import task_of
from reportgen.wording import N_, _, n_, quoted, rows, sentences

_WORTH_MENTIONING = 0.9
"""The effective number of rows is quoted if it is under this share of the rows."""


class Limits(NamedTuple):
    """What is enough: rows in all, rows of the rarer class, and the most that `_width` may be."""

    rows: int
    of_a_class: int
    width: float


ENOUGH: dict[Severity, Limits] = {"warning": Limits(50, 10, 0.5), "note": Limits(100, 30, 0.3)}
"""An audit that falls short of these limits gets a finding of that severity."""

_WARNING, _NOTE = ENOUGH.values()


def _width(result: Result, metric: MetricInfo, estimate: Estimate) -> float:
    """Returns the width of the headline's interval, as a share of the way from the baseline to perfect.

    It is 0, and so never too wide, where there is no reliable interval or no such scale.
    """
    room = headroom(result, metric)
    if room is None or estimate.value is None or estimate.ends is None or estimate.unreliable:
        return 0.0
    # With a rare outcome the baseline moves with the model, and the lead is known better than either.
    leads = [b.lead.ends for b in result.baselines if b.metric == metric.name and b.lead and b.lead.ends]
    width = min(high - low for low, high in (estimate.ends, *leads))
    baseline = result.baseline(metric.name)
    if baseline and baseline.scale:
        return width / max(room, abs(estimate.value - baseline.value))
    # A model far worse than the baseline has a wide interval however many rows there are.
    return width / max(room, metric.shortfall(estimate.value))


def _few_held_out(cases: int, rarer: ClassCount | None) -> tuple[str, str]:
    """Returns the message and the advice where only the details lack rows, or rows of the `rarer` class."""
    advice = _("Collect more {cases}, or hold more of them out (--holdout).")
    if rarer is None:
        return _("All but the expected scores rest on only {scored} held out.", scored=rows(cases)), advice
    message = _(
        "All but the expected scores rest on only {rows} of {label} held out.",
        rows=rows(rarer.n),
        label=quoted(rarer.label),
    )
    return message, advice


def _too_wide(result: Result) -> tuple[str, str]:
    """Returns the message and the advice for a wide interval, which more rows alone may not narrow."""
    luck = next((luck for luck in result.luck if luck.against is None), None)
    if luck and luck.of_seeds > luck.of_rows:
        message = _("The audit rests on too few training runs for a precise answer.")
        return message, _("Train more runs: the seeds bring more of the uncertainty than the {cases} do.")
    judge = next((judge for judge in result.judges if judge.model == result.reviewed), None)
    if judge and judge.more_checks:
        message = _("People checked only {scored}, too few for a precise answer.", scored=rows(judge.checked))
        return message, _("Have people check about {more:,} more, drawn at random.", more=judge.more_checks)
    return _("The audit rests on too little data for a precise answer."), _more_rows(result)


def _more_rows(result: Result) -> str:
    """Returns the advice to collect more. It promises no halving where rows are not the only luck."""
    if result.judges:
        return _("Collect more {cases}, and have people check more of them.")
    if result.runs_of(result.reviewed):
        return _("Collect more {cases}. That lessens the luck of the sample, and not that of the seeds.")
    return _("Collect more {cases}: four times as many halve the uncertainty.")


def _few_rows(result: Result) -> Iterator[Concern]:
    """Yields one concern, of the gravest severity whose limits the audit falls short of."""
    sampling, scored = result.data.sampling, rows(result.rows)
    rarer = min(result.data.classes, key=lambda c: c.n) if task_of(result).has_positive_class else None
    evidence = sentences(
        _(
            "{scored} scored, equivalent to about {effective_rows:,.0f} independent ones.",
            scored=scored,
            effective_rows=sampling.effective_rows,
        )
        if sampling and sampling.effective_rows < _WORTH_MENTIONING * result.rows
        else _("{scored} scored.", scored=scored),
        rarer and _("The class {label} has {count:,}.", label=quoted(rarer.label), count=rarer.n),
    )
    width = 0.0
    if any(e.model == result.reviewed and e.value is not None for e in result.estimates):
        metric, estimate = leading(result)
        evidence += " " + _("{label} is {estimate}.", label=metric.label, estimate=with_span(estimate))
        width = _width(result, metric, estimate)

    repeats = round(result.folds.repeats) if result.folds else 1  # repeats bring no new outcomes
    cases, rarest = round(result.rows / repeats), round(rarer.n / repeats) if rarer else 0
    events = round(result.rates.independent_events / repeats) if result.rates else None
    cases = max(cases, events or 0)  # a row may be a cell of many policies
    for severity, limits in ENOUGH.items():
        advice = _more_rows(result)
        causes: tuple[Code, ...] = ()
        lacks_rows = cases < limits.rows or (rarer is not None and rarest < limits.of_a_class)
        if lacks_rows and result.fit_estimates:
            message, advice = _few_held_out(cases, rarer if cases >= limits.rows else None)
        elif cases < limits.rows:
            message = _("The audit rests on only {scored}.", scored=rows(cases))
        elif rarer and rarest < limits.of_a_class:
            message = _(
                "The audit rests on only {rows} of {label}.", rows=rows(rarest), label=quoted(rarer.label)
            )
            more = N_("Collect more {cases} of {label}: four times as many halve the uncertainty.")
            if result.runs_of(result.reviewed):
                more = N_("Collect more {cases} of {label}.")
            advice = _(more, label=quoted(rarer.label))
        elif events is not None and events < limits.of_a_class:
            message = n_(
                "The audit is worth only about {n} independent event.",
                "The audit is worth only about {n} independent events.",
                events,
            )
        elif width > limits.width:
            message, advice = _too_wide(result)
            causes = (INFLUENTIAL_ROWS,)
        else:
            continue
        if repeats > 1:
            message = sentences(message, _("Repeats of one case count once."))
        if result.data.scored == "holdout" and result.data.time is None and not result.judges_recipes:
            advice += " " + _("Or let every row take a turn at being scored (--holdout 0).")
        yield Concern(
            severity=severity,
            model=None,
            message=message,
            advice=advice,
            evidence=evidence,
            explained_by=causes,
        )
        return


RULES: tuple[Rule, ...] = (
    Rule(
        code=FEW_ROWS,
        question=N_("Are there enough {cases}?"),
        fires_when=(
            f"A warning under {_WARNING.rows} rows, under {_WARNING.of_a_class} rows of either class of a "
            "binary task, or when the headline's interval is reliable but spans more than "
            f"{_WARNING.width:.0%} of the way from the baseline to a perfect score. A note at {_NOTE.rows}, "
            f"{_NOTE.of_a_class} and {_NOTE.width:.0%}. Under repeated cross-validation each case counts "
            "once. For rates the events, over their dispersion, count as the rarer class, and as rows if "
            "they are more."
        ),
        check=_few_rows,
        priority=Priority.BACKGROUND,
    ),
)
