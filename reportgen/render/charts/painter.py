"""Draws the charts of a page, each only once, here or in a second process."""

import base64
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path

from reportgen.render.charts.chart import Axis, Chart, Line, Plot, plot
from reportgen.render.second_process import SecondProcess

Plots = tuple[Plot, ...]


class Painter:
    """Gives charts as images for HTML, in the style of one templates folder."""

    def __init__(self, templates: Path | None = None, helper: SecondProcess | None = None) -> None:
        """`helper` is a process whose worker is a `Painter`."""
        self._templates, self._helper = templates, helper
        self._started: dict[Plots, Callable[[], bytes | None]] = {}
        self._drawn: dict[Plots, bytes] = {}

    def load(self) -> None:
        """Import matplotlib and find its fonts, by drawing a chart that nobody sees."""
        self.svg(plot(Axis("x"), Axis("y"), Line((0, 1), (0, 1), (0, 1), (0, 1), label="y")), None)

    def expect(self, charts: Iterable[Chart]) -> None:
        """Have the helper, if there is one, draw these while the templates are compiled and filled."""
        if self._helper is None:
            return
        for plots in (part.plots for chart in charts for part in chart.parts()):
            if plots not in self._started:
                self._started[plots] = self._helper.ask("svg", plots, self._templates)

    def uri(self, chart: Chart) -> str:
        """Return the chart as a `data:` URI. What fails in the helper is done here, which shows the cause."""
        if chart.plots not in self._drawn:
            started = self._started.get(chart.plots)
            self._drawn[chart.plots] = (started and started()) or self.svg(chart.plots, self._templates)
        return "data:image/svg+xml;base64," + base64.b64encode(self._drawn[chart.plots]).decode()

    def svg(self, plots: Plots, templates: Path | None) -> bytes:
        """Return the plots as SVG, without a title, which the page's caption gives."""
        return _svg(plots, templates) if templates else _svg_in_house_style(plots)


def _svg(plots: Plots, templates: Path | None) -> bytes:
    from reportgen.render.charts.images import svg_of

    return svg_of(Chart("", "", "", "", plots), templates, stands_alone=False)


@lru_cache(maxsize=256)
def _svg_in_house_style(plots: Plots) -> bytes:
    """A notebook shows a report and then saves it. A user's style is not kept, since its file may change."""
    return _svg(plots, None)
