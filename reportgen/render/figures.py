"""Every chart of a result by its name, and as files that stand alone."""

import logging
from collections.abc import Iterator
from pathlib import Path

from reportgen.render.bias_variance_chart import bias_variance_chart
from reportgen.render.bootstrap_chart import bootstrap_chart
from reportgen.render.charts.chart import Chart
from reportgen.render.error_overlap_chart import error_overlap_charts
from reportgen.render.pdf import font_advice
from reportgen.render.probability_charts import calibration_charts, threshold_charts
from reportgen.render.refit_charts import (
    boosting_charts,
    curve_chart,
    learning_chart,
    paired_charts,
    refit_charts,
)
from reportgen.render.score_charts import data_charts, ranking_charts, residual_charts, timeline_chart
from reportgen.result.audit import Result
from reportgen.result.voice import in_voice_of


def charts_of(result: Result) -> dict[str, Chart]:
    """Return every chart of the report by its name, in the result's language. Nothing is drawn."""
    with in_voice_of(result):
        return {chart.name: chart for chart in _charts(result)}


def _charts(result: Result) -> Iterator[Chart]:
    if chart := bootstrap_chart(result):
        yield chart
    yield from ranking_charts(result)
    if result.calibration:
        yield from calibration_charts(result, result.calibration)
    if result.thresholds:
        yield from threshold_charts(result, result.thresholds)
    if result.residuals:
        yield from residual_charts(result.residuals, result)
    if result.timeline:
        yield timeline_chart(result, result.timeline)
    if chart := bias_variance_chart(result):
        yield chart
    if with_curves := [one for one in result.more_data if one.curve]:
        yield learning_chart(result, with_curves)
    for study in result.stability.recipes if result.stability else ():
        yield from (curve_chart(result, study, curve) for curve in study.curves if curve.points)
    yield from error_overlap_charts(result)
    for boosting in result.boosting:
        yield from boosting_charts(result, boosting)
    yield from data_charts(result)
    if result.stability:
        yield from refit_charts(result, result.stability)
        yield from paired_charts(result, result.stability)


def figure_files(result: Result, templates: Path | None) -> dict[str, bytes]:
    """Return every chart as NAME.svg and NAME.png, in the style of `templates` if that has one."""
    from reportgen.render.charts.images import png_of, svg_of

    files, missing = {}, set[str]()
    for name, chart in charts_of(result).items():
        files[f"{name}.svg"] = svg_of(chart, templates, stands_alone=True)
        files[f"{name}.png"], undrawn = png_of(chart, templates)
        missing |= undrawn
    if missing:
        logging.getLogger("reportgen").warning("%s", font_advice(missing, "PNG"))
    return files
