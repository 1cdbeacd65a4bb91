"""Draws the charts of a page, each only once, here or in a second process."""

import base64
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from reportgen.render.charts.chart import Axis, Chart, Line, Plot, plot
from reportgen.render.charts.palette import STYLE_FILE
from reportgen.render.second_process import SecondProcess

Plots = tuple[Plot, ...]
_USUAL_AXES = (2, 2, 1, 1, 1, 1, 1, 1)
"""The axes of each chart in the report on a binary score."""


class Painter:
    """Gives charts as images for HTML, in the style of one templates folder."""

    def __init__(self, templates: Path | None = None, process: SecondProcess | None = None) -> None:
        """`process` does the drawing, if it is given. Its worker is a `PainterAhead`."""
        self._templates, self._process = templates, process
        self._started: dict[Plots, Callable[[], bytes | None]] = {}
        self._drawn: dict[Plots, bytes] = {}

    def expect(self, charts: Iterable[Chart]) -> None:
        """Have the second process, if there is one, draw these while the templates are filled."""
        if self._process is None:
            return
        for plots in (part.plots for chart in charts for part in chart.parts()):
            if plots not in self._started:
                self._started[plots] = self._process.ask("svg", plots, self._templates)

    def uri(self, chart: Chart) -> str:
        """Return the chart as a `data:` URI. What fails elsewhere is done here, which shows the cause."""
        if chart.plots not in self._drawn:
            started = self._started.get(chart.plots)
            svg = started() if started else None
            self._drawn[chart.plots] = svg or _svg(chart.plots, self._templates, _style_in(self._templates))
        return "data:image/svg+xml;base64," + base64.b64encode(self._drawn[chart.plots]).decode()


class PainterAhead:
    """The worker of a second process, which does all that it can before the charts are known."""

    def load(self) -> None:
        """Import matplotlib, find its fonts by drawing a chart that nobody sees, and make empty figures."""
        from reportgen.render.charts.images import blank_figures

        _svg(plot(Axis("x"), Axis("y"), Line((0, 1), (0, 1), (0, 1), (0, 1), label="y")), None, None)
        self._blanks = blank_figures(_USUAL_AXES)

    def svg(self, plots: Plots, templates: Path | None) -> bytes:
        """Return the same SVG as our own process would."""
        from reportgen.render.charts.drawing import axes_needed
        from reportgen.render.charts.images import svg_of

        chart = _untitled(plots)
        fitting = [blank for blank in self._blanks if len(blank.axes) == axes_needed(chart)]
        if not fitting or _style_in(templates) is not None:
            return svg_of(chart, templates, stands_alone=False)
        self._blanks.remove(fitting[0])
        return svg_of(chart, None, stands_alone=False, blank=fitting[0])


def _untitled(plots: Plots) -> Chart:
    """On a page, the caption gives the title."""
    return Chart("", "", "", "", plots)


def _style_in(templates: Path | None) -> bytes | None:
    with suppress(OSError):
        return (templates / STYLE_FILE).read_bytes() if templates else None
    return None


@lru_cache(maxsize=256)
def _svg(plots: Plots, templates: Path | None, style: bytes | None) -> bytes:
    """Return the SVG, which is kept for the next format. `style` is there so that an edit to it shows."""
    from reportgen.render.charts.images import svg_of

    return svg_of(_untitled(plots), templates, stands_alone=False)
