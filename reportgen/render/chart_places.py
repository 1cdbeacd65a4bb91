"""Which chart goes on page one, and which to the appendix. Each section of the body shows one."""

from collections.abc import Iterator

from reportgen.render.charts.chart import Chart
from reportgen.render.lookup import fired
from reportgen.render.probability_charts import calibration_charts, threshold_charts
from reportgen.render.score_charts import ranking_charts, residual_charts, timeline_chart
from reportgen.result.audit import Result
from reportgen.result.timeline import PERFORMANCE_SHIFT


def main_chart(result: Result) -> Chart | None:
    if result.timeline and fired(result, PERFORMANCE_SHIFT):
        return timeline_chart(result, result.timeline)
    if result.calibration:
        return next(calibration_charts(result, result.calibration), None)
    if result.residuals and not result.ranges:
        return list(residual_charts(result.residuals, result))[-1]
    return None


def further_charts(result: Result) -> list[Chart]:
    def after_the_first(charts: Iterator[Chart]) -> list[Chart]:
        return list(charts)[1:]

    return [
        *after_the_first(ranking_charts(result)),
        *(after_the_first(calibration_charts(result, result.calibration)) if result.calibration else []),
        *(list(threshold_charts(result, result.thresholds))[:-1] if result.thresholds else []),
    ]
