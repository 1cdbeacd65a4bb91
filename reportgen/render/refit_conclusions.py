"""The sentences that open the sections on refits and ensembles; see `conclusions`."""

from collections.abc import Iterator

from reportgen.render import lookup
from reportgen.render.score_charts import between
from reportgen.render.text import listed, quoted
from reportgen.result.audit import Result
from reportgen.result.digits import decimals_for, number, percent, with_span

_DIAGNOSES = {
    "high-bias": "too rigid for these data, so a richer model would help",
    "high-variance": "unsteady, so averaging refits or more data would help",
    "overfitting": "much better on its training rows than on new ones",
}
_LEAKS = {
    "train-test-overlap": "the scored rows are not independent of the training rows",
    "leaking-feature": "one column alone gives the truth away",
}


def stability(result: Result) -> str | None:
    if result.stability is None or not result.stability.recipes:
        return None
    names = [study.model for study in result.stability.recipes]
    model = result.reviewed if result.reviewed in names else names[0]
    return " ".join(_diagnosis(result, model)) or f"The refits of {quoted(model)} gave no usable score."


def _diagnosis(result: Result, model: str) -> Iterator[str]:
    codes = {finding.code for finding in result.findings if finding.model == model}
    if faults := [text for code, text in _DIAGNOSES.items() if code in codes]:
        yield f"The recipe {quoted(model)} is {'; it is also '.join(faults)}."
    metric = lookup.leading_metric(result, (r.metric for r in result.refits if r.model == model))
    refit = result.refit(metric, model) if metric else None
    if refit and (ends := refit.oob_range or refit.holdout_range):
        label = f"{'out-of-bag' if refit.oob_range else 'held-out'} {lookup.label(result, refit.metric)}"
        whose = f"its {label}" if faults else f"the {label} of {quoted(model)}"
        yield f"Across refits, {whose} runs from {between(ends)}."
    parts = next((d for d in result.decompositions if d.model == model and d.total), None)
    if parts and parts.total and parts.net_variance is not None:
        share = min(1.0, round(parts.net_variance / parts.total, 2))
        amount = f"About {percent(share)}" if share > 0 else "Next to none"
        yield f"{amount} of its error comes from the luck of training; the rest is systematic error or noise."


def leakage(result: Result) -> str | None:
    if (record := result.leakage) is None or not (record.shared_rows or record.telling_features):
        return None
    codes = {finding.code for finding in result.findings}
    if found := [text for code, text in _LEAKS.items() if code in codes]:
        return f"The scores may be too kind: {listed(found)}."
    return "These checks raised no finding of the truth, or of the scored rows, leaking into training."


def overlap(result: Result) -> str | None:
    if not result.error_overlap:
        return None
    record = next((o for o in result.error_overlap if o.model == result.reviewed), result.error_overlap[0])
    size = len(record.members)
    who = f"The {size:,} members of {quoted(record.model)}" if record.model else f"The {size:,} models"
    if record.distinct_members == 1:
        return f"{who} all make the same predictions, so together they are worth one."
    if record.effective_members is None:
        return f"{who} give too little to tell how far their errors coincide."
    worth = f"are worth about {number(record.worth, 1)} independent ones"
    if record.worth is None:
        worth = f"only {record.distinct_members:,} of them are distinct"
    if record.joint_error_ratio is None or result.task == "regression":
        return f"{who} have errors with a correlation of {number(record.mean_correlation, 2)}, and {worth}."
    places = min(1, decimals_for(record.joint_error_interval)) if record.joint_error_interval else 1
    ratio = number(record.joint_error_ratio, places)
    return f"{who} fail together {ratio} times as often as they would if independent, and {worth}."


def boosting(result: Result) -> str | None:
    if not result.boosting:
        return None
    record = next((b for b in result.boosting if b.model == result.reviewed), result.boosting[0])
    rounds = max(record.score.x, default=0)
    told = f"The booster {quoted(record.model)} does best at round {record.best_round:,} of {rounds:,.0f}."
    if record.late_change is None or record.late_change.value is None:
        return told
    label, change = lookup.label(result, record.metric), with_span(record.late_change, signed=True)
    return f"{told} Against the best earlier round, the last changes the {label} by {change}."
