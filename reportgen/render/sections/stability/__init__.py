"""Shows what refitting a recipe reveals: its bias and variance, and what would improve it."""

from collections.abc import Iterator

from reportgen.render.charts.chart import Chart
from reportgen.render.display import Display, NextSteps, PageOneOffer, Question, Reply, Section
from reportgen.render.sections.stability import bias_variance, charts, layout, tables, wording
from reportgen.result.audit import Result
from reportgen.result.stability import HIGH_BIAS, HIGH_VARIANCE, OVERFITTING
from reportgen.wording import N_

_DIAGNOSES = (HIGH_BIAS, HIGH_VARIANCE, OVERFITTING)


def _all_charts(result: Result) -> Iterator[Chart | None]:
    """Yields the charts of the section, and then those of the appendix."""
    if result.stability is None:
        return
    yield bias_variance.bias_variance_chart(result)
    yield charts.learning_chart(result)
    for study, curve in layout.curves(result):
        yield charts.curve_chart(result, study, curve)
    yield from charts.refit_charts(result, result.stability)
    yield from charts.paired_charts(result, result.stability)


DISPLAY = Display(
    body=Section("stability", N_("Stability"), wording.conclusion, is_of_one_fit=False),
    appendix=Section("stability_details", N_("Refits"), wording.details_conclusion),
    charts=_all_charts,
    tables=tables.TABLES,
    page_one=PageOneOffer(
        replies=[Reply(Question.STEADINESS, wording.weak_or_unsteady)],
        findings_under=dict.fromkeys(_DIAGNOSES, Question.STEADINESS),
        # The remedies were measured, so they stand for the general advice on bias and variance.
        next_steps=NextSteps(wording.remedies_to_try, order=30, replace_advice_of=_DIAGNOSES),
    ),
)
