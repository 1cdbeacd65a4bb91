"""Does each rating grade have the events that were predicted for it, and do the grades rise in order?"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy.special import betainc

from reportgen.analysis.shared.bands import are_bands
from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.observed import tallied
from reportgen.analysis.shared.pooling import Pooling
from reportgen.analysis.shared.scoring import bootstrap_within
from reportgen.inputs.columns.grades import MOST_GRADES
from reportgen.inputs.dataset import Slicing, take_rows
from reportgen.metrics.calibration import OE_RATIO
from reportgen.result.grades import Grade, GradesPart, Grading, Rates, Reversal
from reportgen.result.scores import Slice
from reportgen.result.slices import SliceCalibration
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.intervals.compare import recovered_margins
from reportgen.stats.intervals.wilson import shares_and_sizes, wilson
from reportgen.stats.resampling.bootstrap import Bootstrap


def applies(context: Context) -> bool:
    """Returns whether a scored model has a column of grades."""
    return context.is_scored and context.rows.grades is not None


def measure(context: Context) -> GradesPart:
    """Returns each grade's predicted and observed rates, their total, their order and their concentration."""
    column, design = context.rows.grades, context.bootstrap.uncensored.design
    assert column is not None
    pooling = Pooling(
        column.name, column.slicing, column.slicing, design.times, design.times, most_shown=MOST_GRADES
    )
    on_scale, others = _in_order_of_risk(context, pooling)
    members = on_scale | others
    grades = [
        Grade(**dict(_rates(context, rows)), grade=label, is_on_the_scale=label in on_scale)
        for label, rows in members.items()
    ]
    in_order = [grade for grade in grades if grade.is_on_the_scale and grade.reaches_horizon]
    grading = Grading(
        column=column.name,
        total=_rates(context, np.arange(design.rows)),
        too_small=pooling.summary().too_small,
        are_bands=are_bands(column.slicing, context.predictions, design.times) if len(on_scale) > 1 else None,
        reversals=list(_reversals(in_order, context.plan.confidence)),
        herfindahl=_herfindahl(column.slicing, design.weight),
        calibration=list(_calibration(context, column.name, members)),
    )
    return GradesPart(grades=grades, grading=grading)


def _in_order_of_risk(context: Context, pooling: Pooling) -> tuple[dict[str, Ints], dict[str, Ints]]:
    """Returns the rows of each grade, the lowest mean score first; and the blank and the pooled rows."""
    score, slicing = context.predictions.score, pooling.slicing
    weight = context.bootstrap.uncensored.design.weight
    assert score is not None
    shown = dict(pooling.shown())
    blank = slicing.labels[-1] if slicing.has_gaps else None
    others = {label: rows for label, rows in shown.items() if label in (blank, pooling.pooled)}
    # Rounded, so that grades with one score stay in their own order.
    risks = {
        label: float(f"{np.average(score[rows], weights=take_rows(weight, rows)):.10g}")
        for label, rows in shown.items()
        if label not in others
    }
    return {label: shown[label] for label in sorted(risks, key=risks.__getitem__)}, others


def _bootstrap_of(context: Context, rows: Ints) -> Bootstrap:
    """Returns the resamples of a grade's rows, which are drawn singly if the grades are the clusters too."""
    assert context.rows.grades is not None
    are_clusters = context.dataset.sampling.cluster_name == context.rows.grades.name
    return bootstrap_within(
        context.rows, rows, context.predictions, context.bootstrap, is_a_cluster=are_clusters
    )


def _rates(context: Context, rows: Ints) -> Rates:
    """Returns the line of these rows. Weights, clusters and blocks of time lower their effective number."""
    model = context.predictions.take(rows)
    bootstrap = _bootstrap_of(context, rows)
    design, weight = bootstrap.uncensored.design, context.bootstrap.uncensored.design.weight
    is_event = model.truth == 1
    shares, sizes = shares_and_sizes(bootstrap, is_event, np.zeros(len(rows), dtype=np.intp), 1)
    observed, size = float(shares[0]), float(sizes[0])
    low, high = wilson(shares, sizes, (1 - context.plan.confidence) / 2)
    predicted = None
    if model.score is not None and model.is_probability:
        predicted = min(float(np.average(model.score, weights=design.weight)), 1.0)
    p_value = None if predicted is None else jeffreys_p(observed * size, size, predicted)
    reaches_horizon = not (model.follow_up and model.follow_up.why_unknown())
    if not reaches_horizon:  # any number of events may be yet to come
        high, p_value = np.ones(1), None
    return Rates(
        n=design.count(),
        events=design.count(np.flatnonzero(is_event)),
        share=len(rows) / len(context.rows) if weight is None else weight[rows].sum() / weight.sum(),
        predicted=predicted,
        observed=observed,
        low=min(low[0], observed),
        high=max(high[0], observed),
        p_value=p_value,
        effective_n=size,
        reaches_horizon=reaches_horizon,
    )


def jeffreys_p(events: float, rows: float, predicted: float) -> float:
    """Returns the chance, under Jeffreys' prior, that the true rate is no higher than the predicted one.

    It is the distribution function of Beta(d + ½, n − d + ½) there, as in the ECB's validation instructions.
    """
    return float(betainc(events + 0.5, rows - events + 0.5, predicted))


def _reversals(grades: Sequence[Grade], confidence: float) -> Iterator[Reversal]:
    """Yields each pair of neighbours whose observed rates fall, with Newcombe's test of the fall."""
    tail = (1 - confidence) / 2 / max(len(grades) - 1, 1)

    def margins(grade: Grade) -> tuple[float, float]:
        low, high = wilson(np.array(grade.observed), np.array(grade.effective_n), tail)
        return grade.observed - float(low), float(high) - grade.observed

    for safer, riskier in pairwise(grades):
        fall = safer.observed - riskier.observed
        if fall > 1e-12:
            margin_down, _margin_up = recovered_margins(margins(safer), margins(riskier), 0)
            yield Reversal(safer=safer.grade, riskier=riskier.grade, is_clear=fall > margin_down)


def _herfindahl(slicing: Slicing, weight: Floats | None) -> float | None:
    """Returns the sum of the grades' squared shares of the rows that have a grade."""
    sizes = np.bincount(slicing.codes, weight, len(slicing.labels))[: len(slicing.labels) - slicing.has_gaps]
    return float(sizes @ sizes / sizes.sum() ** 2) if sizes.any() else None


def _calibration(context: Context, column: str, members: dict[str, Ints]) -> Iterator[SliceCalibration]:
    """Yields each grade's O/E, adjusted for the number of grades, if the model gives probabilities."""
    model = context.predictions
    for label, rows in members.items():
        if tally := tallied(model.take(rows), _bootstrap_of(context, rows), len(members)):
            yield SliceCalibration(
                **dict(tally), metric=OE_RATIO.name, slice=Slice(column=column, value=label)
            )
