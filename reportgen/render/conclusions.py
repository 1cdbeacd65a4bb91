"""The sentences that open each section. Each returns None where its section does not apply.

They put the result's own outcomes into words, and judge nothing afresh.
"""

from reportgen.render import lookup
from reportgen.render.page_one import check_tally, verdict_sentence
from reportgen.render.score_charts import between
from reportgen.render.sentences import against_rivals
from reportgen.render.text import count, day, level, listed, lower_first, quoted, sentence
from reportgen.result.audit import Result
from reportgen.result.digits import number, percent, with_span


def _label(result: Result, metric: str) -> str:
    return lower_first(result.metric(metric).label)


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
        if (names := [_label(result, c.metric) for c in since.changes if c.outcome == outcome])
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
        return f"{told}. The rarest of the {len(summary.classes):,} classes, {quoted(rarest.label)}, has {rarest.n:,}."
    return told + "."


def performance(result: Result) -> str | None:
    metric = lookup.leading_metric(
        result, (e.metric for e in result.estimates if e.model == result.reviewed and e.slice is None)
    )
    if metric is None or (estimate := result.estimate(metric)) is None:
        return None
    label = _label(result, metric)
    if estimate.value is None:
        return (
            f"The {label} is not defined on these rows. {sentence(estimate.reason or '')}".rstrip(" .") + "."
        )
    told = f"The {label} of {quoted(result.reviewed)} is {with_span(estimate)}"
    if (baseline := lookup.baseline(result, metric)) and baseline.outcome:
        how = (
            "not clearly different from"
            if baseline.outcome == "indistinguishable"
            else f"clearly {baseline.outcome} than"
        )
        told += f", {how} the baseline's {number(baseline.value)}"
    return told + (". That interval may be too narrow." if estimate.unreliable else ".")


def calibration(result: Result) -> str | None:
    if (record := result.calibration) is None:
        return None
    gap = f"On average they are {number(100 * record.ece, 1)} percentage points from what happened"
    floor = f"chance alone would give up to {number(100 * record.ece_floor_high, 1)}"
    if lookup.fired(result, "miscalibrated"):
        return f"The probabilities should not be taken at face value. {gap}; {floor}."
    if any(check.code == "miscalibrated" for check in lookup.checks(result, "passed")):
        return (
            f"The probabilities show no error that is both clear and large enough to matter. {gap}; {floor}."
        )
    return f"The probabilities were not judged. {gap}; {floor}."


def thresholds(result: Result) -> str | None:
    if (record := result.thresholds) is None:
        return None
    if record.net_benefit is None:
        return (
            "The threshold trades cases found against false alarms. Net benefit cannot be given, "
            "because these scores are a ranking and not probabilities."
        )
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
    if not result.comparisons:
        return None
    leading = lookup.leading_comparisons(result)
    if not leading:
        return "The differences are given without a winner, because these metrics have no better direction."
    judged = listed(dict.fromkeys(_label(result, c.metric) for c in leading))
    return f"Judged by {judged}, {quoted(result.reviewed)} {against_rivals(result)}."


def slices(result: Result) -> str | None:
    total = len({e.slice for e in result.estimates if e.slice})
    if not total:
        return None
    if not any(gap.outcome for gap in result.slice_gaps):
        return f"The scores of {count(total, 'slice')} are shown, but none could be tested against the rest."
    worse = dict.fromkeys(gap.slice for gap in result.slice_gaps if gap.outcome == "worse")
    if not worse:
        return (
            f"None of the {total} slices does clearly worse than the other rows. "
            "Where an interval is wide, a real gap could still hide."
        )
    names = listed((f"{quoted(s.value)} in {quoted(s.column)}" for s in worse), 3)
    return f"Of {total} slices, {len(worse)} {'does' if len(worse) == 1 else 'do'} clearly worse than the other rows: {names}."


def timeline(result: Result) -> str | None:
    if (record := result.timeline) is None:
        return None
    label = _label(result, record.metric)
    if record.shift.value is None:
        return f"The later rows' {label} could not be compared with the earlier rows'."
    how = {
        "better": "The model does clearly better on the later rows",
        "worse": "The model does clearly worse on the later rows",
        "indistinguishable": "The later rows are not clearly different from the earlier ones",
        None: "The later rows were set against the earlier ones",
    }[record.outcome]
    return f"{how}: the {label} changes by {with_span(record.shift, signed=True)}."


def stability(result: Result) -> str | None:
    if result.stability is None or not result.stability.recipes:
        return None
    names = [study.model for study in result.stability.recipes]
    model = result.reviewed if result.reviewed in names else names[0]
    codes = {finding.code for finding in result.findings if finding.model == model}
    faults = [
        text for code, text in (("high-bias", "too rigid"), ("high-variance", "unsteady")) if code in codes
    ]
    told = [f"{quoted(model)} is {' and '.join(faults)}."] if faults else []

    parts = next((d for d in result.decompositions if d.model == model and d.total), None)
    if parts and parts.total and parts.net_variance is not None:
        share = max(0.0, min(1.0, parts.net_variance / parts.total))
        amount = f"about {percent(round(share, 2))}" if share >= 0.005 else "next to none"
        whose = "its error" if faults else f"the error of {quoted(model)}"
        told.append(
            f"Of {whose}, {amount} comes from the luck of the training sample; the rest is systematic error or noise."
        )
    metric = lookup.leading_metric(result, (r.metric for r in result.refits if r.model == model))
    if metric and (refit := lookup.refit(result, metric, model)):
        if ends := refit.oob_range or refit.holdout_range:
            told.append(f"Across refits its {_label(result, metric)} runs from {between(ends)}.")
        if refit.bagged is not None and refit.oob_mean is not None:
            told.append(
                f"Bagging would take the mean from {number(refit.oob_mean)} to {number(refit.bagged)}."
            )
    return " ".join(told) or f"The refits of {quoted(model)} gave no usable score."


def leakage(result: Result) -> str | None:
    if (record := result.leakage) is None or not (record.shared_rows or record.telling_features):
        return None
    codes = {finding.code for finding in result.findings}
    signs = {
        "train-test-overlap": "scored rows are not independent of the training rows",
        "leaking-feature": "one column alone gives the truth away",
    }
    if found := [text for code, text in signs.items() if code in codes]:
        return f"The scores may be too kind: {listed(found)}."
    return "These checks found no sign that the truth, or the scored rows, leak into training."


def overlap(result: Result) -> str | None:
    if not result.error_overlap:
        return None
    record = next((o for o in result.error_overlap if o.model == result.reviewed), result.error_overlap[0])
    size = len(record.members)
    who = f"The {size:,} members of {quoted(record.model)}" if record.model else f"The {size:,} models"
    if record.effective_members is None:
        return f"{who} give too little to tell how far their errors coincide."
    worth = f"worth about {number(record.effective_members, 1)} independent ones"
    if record.joint_error_ratio is None or result.task == "regression":
        return f"{who} have errors with a mean correlation of {number(record.mean_correlation, 2)}, and are {worth}."
    ratio = number(record.joint_error_ratio, 1 if record.joint_error_ratio < 20 else 0)
    return f"{who} fail together {ratio} times as often as they would if independent, and are {worth}."


def boosting(result: Result) -> str | None:
    if not result.boosting:
        return None
    record = next((b for b in result.boosting if b.model == result.reviewed), result.boosting[0])
    told = f"{quoted(record.model)} does best at round {record.best_round:,} of {max(record.score.x, default=0):,.0f}."
    if record.late_change and record.late_change.value is not None:
        change = with_span(record.late_change, signed=True)
        told += f" Against the best earlier round, the last changes the {_label(result, record.metric)} by {change}."
    return told


def limits(result: Result) -> str:
    return "This audit says how the model does on data like these. It cannot say how the data will change."


def methods(result: Result) -> str:
    run = result.provenance
    told = f"Every interval is at {level(run.confidence)} confidence."
    if not result.estimates:
        return f"{told} With no rows set aside, they come from repeated splits of the training rows."
    doubtful = sum(bool(e.unreliable) for e in result.estimates if e.model == result.reviewed and not e.slice)
    how = {
        "auto": "Each metric has the method that is known to cover best for its kind and this sample.",
        "bca": "As asked, they are BCa bootstrap intervals.",
        "percentile": "As asked, they are percentile bootstrap intervals.",
    }.get(run.method, "")
    return f"{told} {how}" + (f" {count(doubtful, 'is', 'are')} marked unreliable." if doubtful else "")


def reproducibility(result: Result) -> str:
    return "The same data, settings, seed and versions give the same figures."


def review(result: Result) -> str | None:
    details = result.review.model_dump(exclude={"title", "logo", "paper", "known_limits"})
    if not any(details.values()):
        return None
    verdict = f"The verdict is “{result.verdict}”." if result.verdict else "No requirements were set."
    serious = sum(f.waived is None and f.severity != "note" for f in result.findings)
    return f"{verdict} {count(serious, 'finding stands', 'findings stand') if serious else 'No finding stands'} at the level of a warning or above."
