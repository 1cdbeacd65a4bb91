"""The sentences that open each section. Each returns None where its section does not apply.

They put the result's own outcomes into words, and judge nothing afresh.
"""

from collections.abc import Sequence

from reportgen.render import lookup
from reportgen.render.page_one import check_tally, verdict_sentence
from reportgen.render.score_charts import between
from reportgen.render.sentences import against_rivals
from reportgen.render.text import compared, count, day, level, listed, quoted, sentence
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.digits import decimals_for, number, percent, with_span
from reportgen.result.performance import SliceGap


def requirements(result: Result) -> str | None:
    return verdict_sentence(result)


def findings(result: Result) -> str:
    open_ = [finding.severity for finding in result.findings if finding.waived is None]
    counts = {
        "critical finding": open_.count("critical"),
        "warning": open_.count("warning"),
        "note": open_.count("note"),
        "waived finding": len(result.findings) - len(open_),
    }
    raised = listed(count(n, noun) for noun, n in counts.items() if n) or "no findings"
    return f"The audit raised {raised}. {check_tally(result)}".strip()


def changes(result: Result) -> str | None:
    if (since := result.since_last_run) is None:
        return None
    last = f"the run of {day(since.previous_created)}"
    stale = "The input is the same as last time. " if since.same_data else ""
    if since.incomparable:
        return f"{stale}This run was not compared with {last}. {sentence(since.incomparable)}"
    moved = [
        f"{listed(names, 4)} {'is' if len(names) == 1 else 'are'} clearly {outcome}"
        for outcome in ("worse", "better")
        if (names := [lookup.label(result, c.metric) for c in since.changes if c.outcome == outcome])
    ]
    if not since.changes:
        return f"{stale}There are no scores to compare with {last}."
    return f"{stale}Since {last}, {'; '.join(moved) or 'no metric has changed by more than chance allows'}."


def data(result: Result) -> str:
    summary = result.data
    if summary.scored == "none":
        return f"No rows were set aside: all {summary.training_rows or 0:,} were resampled for training."
    told = f"The scores rest on {count(result.rows, 'row')}"
    sampling = summary.sampling
    if sampling and sampling.unit != "rows":
        told += f" in {sampling.units:,} {sampling.unit}"
    if sampling and (sampling.unit != "rows" or sampling.weighted):
        told += f", worth about {count(sampling.effective_rows, 'independent row')}"
    if summary.prevalence and summary.prevalence.value is not None:
        weighted = ", by weight" if summary.weight else ""
        return f"{told}. True cases make up {percent(summary.prevalence.value)} of them{weighted}."
    if summary.classes:
        rarest = min(summary.classes, key=lambda c: c.n)
        classes = count(len(summary.classes), "class", "classes")
        return f"{told}. The rarest of the {classes}, {quoted(rarest.label)}, has {rarest.n:,}."
    return told + "."


def performance(result: Result) -> str | None:
    scored = (estimate for info in result.metrics if (estimate := result.estimate(info.name)))
    if (estimate := next(scored, None)) is None:
        return None
    label = lookup.label(result, estimate.metric)
    if estimate.value is None:
        return f"The {label} cannot be given. {sentence(estimate.reason or 'it is undefined on these rows')}"
    told = f"The {label} of {quoted(result.reviewed)} is {with_span(estimate)}"
    if (baseline := result.baseline(estimate.metric)) and baseline.outcome:
        theirs = number(baseline.value, decimals_for(estimate))
        told += f", {compared(baseline.outcome)} the baseline's {theirs}"
    return told + (". That interval may be too narrow." if estimate.unreliable else ".")


def calibration(result: Result) -> str | None:
    if (record := result.calibration) is None:
        return None
    gap = f"On average they are {number(100 * record.ece, 1)} percentage points from what happened"
    floor = f"chance alone would give up to {number(100 * record.ece_floor_high, 1)}"
    if lookup.fired(result, "miscalibrated") and record.ece <= record.ece_floor_high:
        fit = f"slope is {with_span(record.slope)} and their intercept {with_span(record.intercept)}"
        return f"The probabilities should not be taken at face value: their {fit}, against an ideal 1 and 0."
    if lookup.fired(result, "miscalibrated"):
        return f"The probabilities should not be taken at face value. {gap}; {floor}."
    if lookup.passed(result, "miscalibrated"):
        return f"Any error in the probabilities is too small to matter. {gap}; {floor}."
    if lookup.undecided(result, "miscalibrated"):
        return (
            f"These rows are too few to show whether the probabilities can be taken at face value. {gap}; "
            f"{floor}."
        )
    return f"The probabilities were not judged. {gap}; {floor}."


def thresholds(result: Result) -> str | None:
    if (record := result.thresholds) is None:
        return None
    if record.net_benefit is None:
        needs = (
            "probabilities that differ" if result.calibration else "probabilities, and these are a ranking"
        )
        return f"The threshold trades cases found against false alarms. Net benefit needs {needs}."
    if record.useful_range is None:
        return "At no threshold is the model clearly better than simply acting on every row, or on none."
    return (
        f"For thresholds from {between(record.useful_range)}, following the model is clearly better "
        "than acting on every row, or on none."
    )


def residuals(result: Result) -> str | None:
    if (record := result.residuals) is None:
        return None
    told = f"Nine predictions in ten are within {number(record.within_90)} of the truth."
    if (mean := result.estimate("mean_error")) and mean.ends:
        lean = (
            "too high" if mean.ends[0] > 0 else "too low" if mean.ends[1] < 0 else "not clearly high or low"
        )
        told += f" On average they are {lean}: the mean error is {with_span(mean, signed=True)}."
    return told


def comparison(result: Result) -> str | None:
    if not (result.comparisons and result.estimates):
        return None
    leading = lookup.leading_comparisons(result)
    if not leading:
        return "The differences are given without a winner, because these metrics have no better direction."
    judged = listed(dict.fromkeys(lookup.label(result, c.metric) for c in leading))
    return f"Judged by {judged}, {quoted(result.reviewed)} {against_rivals(result)}."


def slices(result: Result) -> str | None:
    total = len({e.slice for e in result.estimates if e.slice})
    if not total:
        return None
    tested = [gap for gap in result.slice_gaps if gap.outcome]
    if not tested:
        return f"The scores of {count(total, 'slice')} are shown, but none could be tested against the rest."
    worse = [gap for gap in tested if gap.outcome == "worse"]
    if not worse:
        told = "No slice does clearly worse than the rest"
        return told + (
            ", and any gap is too small to matter."
            if lookup.passed(result, "weak-slice")
            else ", but a gap could still hide."
        )
    names = listed(map(_weak_slice, worse), 3)
    told = f"The model does worse on {len(worse)} of {count(total, 'slice')} than on the other rows: {names}."
    return told + _qualified(result, "weak-slice", worse)


def _weak_slice(gap: SliceGap) -> str:
    name, places = f"{quoted(gap.slice.value)} in {quoted(gap.slice.column)}", decimals_for(gap)
    if gap.inside is None or gap.outside is None:
        return name
    return f"{name} ({number(gap.inside, places)} against {number(gap.outside, places)})"


def _qualified(result: Result, code: str, gaps: Sequence[Interval]) -> str:
    """Keeps a section that reports a clear gap from seeming to contradict a check that passed."""
    if all(gap.unreliable for gap in gaps):
        return " The evidence for that is unreliable."
    is_quiet = lookup.passed(result, code) or lookup.undecided(result, code)
    return " The gap is not clearly large enough to be a finding." if is_quiet else ""


def timeline(result: Result) -> str | None:
    if (record := result.timeline) is None:
        return None
    label = lookup.label(result, record.metric)
    if record.shift.value is None:
        return f"The later rows' {label} could not be compared with the earlier rows'."
    how = {
        "better": "The model does clearly better on the later rows",
        "worse": "The model does clearly worse on the later rows",
        "indistinguishable": "The later rows are not clearly different from the earlier ones",
        None: "The later rows were set against the earlier ones",
    }[record.outcome]
    told = f"{how}: the {label} changes by {with_span(record.shift, signed=True)}."
    return told + (
        _qualified(result, "performance-shift", [record.shift]) if record.outcome == "worse" else ""
    )


def limits(result: Result) -> str:
    return "This audit says how the model does on data like these. It cannot say how the data will change."


def methods(result: Result) -> str:
    run = result.provenance
    told = f"Every interval is at {level(run.confidence)} confidence."
    if not result.estimates:
        return f"{told} With no rows set aside, they come from repeated splits of the training rows."
    doubtful = sum(bool(e.unreliable) for e in result.estimates if e.model == result.reviewed and not e.slice)
    how = {
        "auto": "A fixed rule picks each one's method, from the kind of metric and the size of the sample.",
        "bca": "As asked, they are BCa bootstrap intervals.",
        "percentile": "As asked, they are percentile bootstrap intervals.",
    }.get(run.method, "")
    return f"{told} {how}" + (
        f" {count(doubtful, 'interval is', 'intervals are')} marked unreliable." if doubtful else ""
    )


def reproducibility(result: Result) -> str:
    return "The same data, settings, seed and versions give the same figures."


def review(result: Result) -> str | None:
    details = result.review.model_dump(exclude={"title", "logo", "paper", "known_limits"})
    if not any(details.values()):
        return None
    verdict = f"The verdict is “{result.verdict}”." if result.verdict else "No requirements were set."
    serious = sum(f.waived is None and f.severity != "note" for f in result.findings)
    standing = count(serious, "finding stands", "findings stand") if serious else "No finding stands"
    return f"{verdict} {standing} at the level of a warning or above."
