"""The sentences that open each section. Each returns None where its section does not apply.

They put the result's own outcomes into words, and judge nothing afresh.
"""

from reportgen.metrics.errors import MEAN_ERROR
from reportgen.render import lookup
from reportgen.render.chart_places import further_charts
from reportgen.render.chart_wording import between
from reportgen.render.decision import verdict_sentence
from reportgen.render.group_conclusions import cheapest_cut_off, trust_in_probabilities
from reportgen.render.output_conclusions import last_value
from reportgen.render.page_one import check_tally
from reportgen.render.text import level, word
from reportgen.result.audit import Result
from reportgen.result.calibration import MISCALIBRATED
from reportgen.result.data import units_in_words
from reportgen.result.digits import decimals_for, number, percent, with_span
from reportgen.result.phrases import against_expected
from reportgen.result.thresholds import Thresholds
from reportgen.result.timeline import PERFORMANCE_SHIFT
from reportgen.wording import N_, _, listed, n_, quoted, rows, sentence, sentences


def requirements(result: Result) -> str | None:
    return verdict_sentence(result)


def findings(result: Result) -> str | None:
    open_: list[str] = [finding.severity for finding in result.findings if finding.waived is None]
    critical, warnings, notes = map(open_.count, ("critical", "warning", "note"))
    waived = len(result.findings) - len(open_)
    counts = (
        critical and n_("{n} critical finding", "{n} critical findings", critical),
        warnings and n_("{n} warning", "{n} warnings", warnings),
        notes and n_("{n} note", "{n} notes", notes),
        waived and n_("{n} waived finding", "{n} waived findings", waived),
    )
    raised = listed(text for text in counts if text)
    return _("The audit raised {raised}.", raised=raised) if raised else None


def checks(result: Result) -> str:
    return check_tally(result)


def more_charts(result: Result) -> str | None:
    return _("These add detail to the charts above.") if further_charts(result) else None


def standards(result: Result) -> str:
    return _("This index says where to look. It is no claim that a standard is met.")


def slice_details(result: Result) -> str | None:
    has_more = len(result.metrics) + len(result.models) > 2 and any(one.slice for one in result.estimates)
    return _("Each slice's other scores, with intervals of their own.") if has_more else None


def comparison_details(result: Result) -> str | None:
    has_pairs = result.comparisons and result.estimates
    return _("The model under review against each other one, on the same {cases}.") if has_pairs else None


def refits(result: Result) -> str | None:
    return (
        _("The figures behind the section on stability.")
        if result.stability and result.stability.recipes
        else None
    )


def diversity(result: Result) -> str | None:
    return _("The figures behind the section on error overlap.") if result.error_overlap else None


def data(result: Result) -> str:
    summary, sampling, scored = result.data, result.data.sampling, rows(result.rows)
    if summary.scored == "unlabelled":
        return _("The {rows} have predictions, and no outcomes yet.", rows=scored)
    if summary.scored == "none":
        return _(
            "No {cases} were set aside: all {training_rows:,} were resampled for training.",
            training_rows=summary.training_rows or 0,
        )
    told = _("The scores rest on {scored}.", scored=scored)
    if sampling and (sampling.unit != "rows" or sampling.weighted):
        worth, units = (
            n_("{n} independent row", "{n} independent rows", sampling.effective_rows),
            units_in_words(sampling.units, sampling.unit),
        )
        told = (
            _("The scores rest on {scored}, worth about {worth}.", scored=scored, worth=worth)
            if sampling.unit == "rows"
            else _(
                "The scores rest on {scored} in {units}, worth about {worth}.",
                scored=scored,
                units=units,
                worth=worth,
            )
        )
    if summary.prevalence and summary.prevalence.value is not None:
        share = percent(summary.prevalence.value)
        return sentences(
            told,
            _("{Events} make up {share} of them, by weight.", share=share)
            if summary.weight
            else _("{Events} make up {share} of them.", share=share),
        )
    if summary.classes:
        rarest = min(summary.classes, key=lambda c: c.n)
        classes = n_("{n} class", "{n} classes", len(summary.classes))
        return sentences(
            told,
            _(
                "The rarest of the {classes}, {label}, has {count:,}.",
                classes=classes,
                label=quoted(rarest.label),
                count=rarest.n,
            ),
        )
    return told


_AGAINST_BASELINE = {
    "better": N_("The {metric} of {model} is {score}, clearly better than the baseline's {theirs}."),
    "worse": N_("The {metric} of {model} is {score}, clearly worse than the baseline's {theirs}."),
    "indistinguishable": N_(
        "The {metric} of {model} is {score}, not clearly different from the baseline's {theirs}."
    ),
    None: N_("The {metric} of {model} is {score}."),
}
_SEEMINGLY_AGAINST_BASELINE = _AGAINST_BASELINE | {
    "better": N_("The {metric} of {model} is {score}, which seems better than the baseline's {theirs}."),
    "worse": N_("The {metric} of {model} is {score}, which seems worse than the baseline's {theirs}."),
}


def performance(result: Result) -> str | None:
    scored = (estimate for info in result.metrics if (estimate := result.estimate(info.name)))
    if (estimate := next(scored, None)) is None:
        return None
    label, baseline = lookup.label(result, estimate.metric), result.baseline(estimate.metric)
    if estimate.value is None:
        return sentences(
            _("The {label} cannot be given.", label=label),
            sentence(estimate.reason or _("it is undefined on these {cases}")),
        )
    is_unreliable = baseline and baseline.lead and baseline.lead.unreliable
    messages = _SEEMINGLY_AGAINST_BASELINE if is_unreliable else _AGAINST_BASELINE
    told = _(
        messages[baseline.outcome if baseline else None],
        metric=label,
        model=quoted(result.reviewed),
        score=with_span(estimate),
        theirs=baseline and number(baseline.value, decimals_for(estimate)),
    )
    return sentences(told, estimate.unreliable and _("That interval may be too narrow."), last_value(result))


def calibration(result: Result) -> str | None:
    if (record := result.calibration) is None:
        return None
    gap, floor = number(100 * record.ece, 1), number(100 * record.ece_floor_high, 1)
    if own := [finding for finding in result.findings if finding.code == MISCALIBRATED]:
        return sentences(trust_in_probabilities(result), own[0].message)
    told = trust_in_probabilities(result)
    if record.overall:
        return sentences(told, _("In all, {figures}.", figures=against_expected(record.overall, result)))
    return sentences(
        told,
        _(
            "On average they are {gap} percentage points from what happened; chance alone would give up to "
            "{floor}.",
            gap=gap,
            floor=floor,
        ),
    )


def thresholds(result: Result) -> str | None:
    if result.thresholds is None:
        return None
    return sentences(_worth_following(result, result.thresholds), cheapest_cut_off(result))


def _worth_following(result: Result, record: Thresholds) -> str:
    if record.net_benefit is None:
        return sentences(
            _("The threshold trades cases found against false alarms."),
            _("Net benefit needs probabilities that differ.")
            if result.calibration
            else _("Net benefit needs probabilities, and these are a ranking."),
        )
    if record.useful_range is None:
        return _("At no threshold is the model clearly better than simply acting on every row, or on none.")
    return _(
        "For thresholds from {range}, following the model is clearly better than acting on every row, or on "
        "none.",
        range=between(record.useful_range),
    )


def residuals(result: Result) -> str | None:
    if (record := result.residuals) is None:
        return None
    told = _(
        "Nine predictions in ten are within {within_90} of the truth.", within_90=number(record.within_90)
    )
    if (mean := result.estimate(MEAN_ERROR.name)) and mean.ends:
        error = with_span(mean, signed=True)
        if mean.ends[0] > 0:
            return sentences(told, _("On average they are too high: the mean error is {error}.", error=error))
        if mean.ends[1] < 0:
            return sentences(told, _("On average they are too low: the mean error is {error}.", error=error))
        return sentences(
            told, _("On average they are not clearly high or low: the mean error is {error}.", error=error)
        )
    return told


def timeline(result: Result) -> str | None:
    if (record := result.timeline) is None:
        return None
    label = lookup.label(result, record.metric)
    if record.shift.value is None:
        return _("The later {cases}' {label} could not be compared with the earlier {cases}'.", label=label)
    change = with_span(record.shift, signed=True)
    told = {
        "better": _(
            "The model does clearly better on the later {cases}: the {label} changes by {change}.",
            label=label,
            change=change,
        ),
        "worse": _(
            "The model does clearly worse on the later {cases}: the {label} changes by {change}.",
            label=label,
            change=change,
        ),
        "indistinguishable": _(
            "The later {cases} are not clearly different from the earlier ones: the {label} changes by "
            "{change}.",
            label=label,
            change=change,
        ),
        None: _(
            "The later {cases} were set against the earlier ones: the {label} changes by {change}.",
            label=label,
            change=change,
        ),
    }[None if record.shift.unreliable else record.outcome]
    return told + (
        lookup.qualified(result, PERFORMANCE_SHIFT, [record.shift]) if record.outcome == "worse" else ""
    )


def limits(result: Result) -> str:
    return _("This audit says how the model does on data like these. It cannot say how the data will change.")


def methods(result: Result) -> str:
    run = result.provenance
    told = _("Every interval is at {level} confidence.", level=level(run.confidence))
    if result.data.scored == "unlabelled":
        return told
    if not result.estimates:
        return sentences(
            told, _("With no {cases} set aside, they come from repeated splits of the training rows.")
        )
    doubtful = sum(bool(e.unreliable) for e in result.estimates if e.model == result.reviewed and not e.slice)
    how = {
        "auto": _(
            "A fixed rule picks each one's method, from the kind of metric and the size of the sample."
        ),
        "bca": _("As asked, they are BCa bootstrap intervals."),
        "percentile": _("As asked, they are percentile bootstrap intervals."),
    }.get(run.method, "")
    return sentences(
        told,
        how,
        doubtful
        and n_("{n} interval is marked unreliable.", "{n} intervals are marked unreliable.", doubtful),
    )


def reproducibility(result: Result) -> str:
    return _("The same data, settings, seed and versions give the same figures.")


def review(result: Result) -> str | None:
    details = result.review.model_dump(
        include={"model_name", "model_version", "owner", "intended_use", "data_source", "sign_off"}
    )
    if not any(details.values()):
        return None
    serious = sum(f.waived is None and f.severity != "note" for f in result.findings)
    return sentences(
        _("The verdict is “{verdict}”.", verdict=word(result.verdict))
        if result.verdict
        else _("No requirements were set."),
        n_(
            "{n} finding stands at the level of a warning or above.",
            "{n} findings stand at the level of a warning or above.",
            serious,
        )
        if serious
        else _("No finding stands at the level of a warning or above."),
    )
