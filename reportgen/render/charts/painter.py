"""Draws the charts of a page, each only once, here or in a second process."""

import base64
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.render.charts.chart import Axis, Chart, Line, Plot, plot
from reportgen.render.charts.palette import STYLE_FILE
from reportgen.render.formats.second_process import SecondProcess

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_USUAL_AXES = (2, 2, 1, 1, 1, 1, 1, 1)
"""The number of axes of each chart in the report on a binary score."""


@dataclass(frozen=True)
class Picture:
    """All that decides the bytes of a chart on a page. It has no title, since the caption gives that."""

    plots: tuple[Plot, ...]
    templates: Path | None = None
    style: bytes | None = None
    """What the style file in `templates` holds, so that a picture is drawn again after that is edited."""
    outlined: bool = False

    @property
    def chart(self) -> Chart:
        """The plots as a chart without a name, a title or a caption."""
        return Chart("", "", "", "", self.plots)

    def svg(self, blank: "Figure | None" = None) -> bytes:
        """Draws the picture as SVG, on the `blank` figure if one was made in advance."""
        from reportgen.render.charts.images import svg_of

        return svg_of(self.chart, self.templates, stands_alone=False, outlined=self.outlined, blank=blank)


_svg_drawn_here = lru_cache(maxsize=256)(Picture.svg)


class Painter:
    """Gives charts as images for HTML, in the style of one templates folder."""

    def __init__(
        self, templates: Path | None = None, process: SecondProcess | None = None, *, for_pdf: bool = False
    ) -> None:
        """`process` does the drawing, if it is given. Its worker is a `PainterAhead`."""
        self._templates, self._process, self._for_pdf = templates, process, for_pdf
        self._started: dict[Picture, Callable[[], bytes | None]] = {}
        self._style = None
        with suppress(OSError):  # there is none, or else drawing will say what is wrong with it
            self._style = (templates / STYLE_FILE).read_bytes() if templates else None

    def expect(self, charts: Iterable[Chart]) -> None:
        """Has the second process, if there is one, draw these while the templates are filled."""
        if self._process is None:
            return
        for picture in (self._picture_of(part) for chart in charts for part in chart.parts()):
            if picture not in self._started:
                self._started[picture] = self._process.ask("svg", picture)

    def uri(self, chart: Chart) -> str:
        """Returns the chart as a `data:` URI.

        If the second process failed to draw it, it is drawn again here, so that the error is raised here.
        """
        picture = self._picture_of(chart)
        svg = self._started[picture]() if picture in self._started else None
        return "data:image/svg+xml;base64," + base64.b64encode(svg or _svg_drawn_here(picture)).decode()

    def _picture_of(self, chart: Chart) -> Picture:
        """Returns the chart's plots with this painter's style."""
        # WeasyPrint sets an SVG's text letter by letter, which reverses Hebrew and leaves Arabic unjoined.
        outlined = self._for_pdf and any(map(_needs_shaping, "".join(Picture(chart.plots).chart.texts())))
        return Picture(chart.plots, self._templates if self._style else None, self._style, outlined)


def _needs_shaping(letter: str) -> bool:
    """Returns whether the letter runs from right to left, or joins the one before it."""
    return unicodedata.bidirectional(letter) in ("R", "AL") or unicodedata.category(letter).startswith("M")


class PainterAhead:
    """The worker of a second process, which does all that it can before the charts are known."""

    def load(self) -> None:
        """Imports matplotlib, finds its fonts by drawing an unseen chart, and makes empty figures."""
        from reportgen.render.charts.images import blank_figures

        Picture(plot(Axis("x"), Axis("y"), Line((0, 1), (0, 1), (0, 1), (0, 1), label="y"))).svg()
        self._blanks = blank_figures(_USUAL_AXES)
        self._drawn: dict[Picture, bytes] = {}

    def svg(self, picture: Picture) -> bytes:
        """Returns the same SVG as the main process would, and keeps it for the report's other formats."""
        if picture not in self._drawn:
            self._drawn[picture] = picture.svg(None if picture.style else self._blank_for(picture.chart))
        return self._drawn[picture]

    def _blank_for(self, chart: Chart) -> "Figure | None":
        """Returns one of the figures made in advance, if one with the right number of axes is left."""
        from reportgen.render.charts.drawing import axes_needed

        for place, blank in enumerate(self._blanks):
            if len(blank.axes) == axes_needed(chart):
                return self._blanks.pop(place)
        return None
