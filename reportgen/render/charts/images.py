"""A chart as a matplotlib figure, as SVG or as PNG, in the house style or the user's."""

import io
import re
import warnings
from collections.abc import Iterable
from pathlib import Path

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reportgen.render.charts.chart import Chart
from reportgen.render.charts.drawing import PRINT_DPI, blank_figure, draw_into, new_figure
from reportgen.render.charts.style import choose_fonts, styled

_USUAL_TICKS = 6
_TEXT_TAG = re.compile(rb"<(?:text|tspan) [^>]*>")
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


def figure_of(chart: Chart, templates: Path | None, ax: Axes | None = None) -> Figure:
    """Returns a new figure of the chart, or draws it into `ax` and returns the figure that holds that."""
    with styled(templates, as_guest=ax is not None):
        choose_fonts(chart.texts())
        if ax is None:
            return new_figure(chart, stands_alone=True)
        draw_into(chart, ax)
        holder = ax.get_figure(root=True)
        assert holder is not None
        return holder


def svg_of(
    chart: Chart,
    templates: Path | None,
    *,
    stands_alone: bool,
    outlined: bool = False,
    blank: Figure | None = None,
) -> bytes:
    """Returns the chart as SVG. Unless it is `outlined`, its text is left to the reader's fonts."""
    file = io.BytesIO()
    with styled(templates), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        choose_fonts(chart.texts(), for_svg=True)
        if outlined:
            rcParams["svg.fonttype"] = "path"
        new_figure(chart, stands_alone=stands_alone, blank=blank).savefig(
            file, format="svg", metadata=_NO_METADATA
        )
    # WeasyPrint takes the space after a comma for part of a font's name. It would then draw in a wider font
    # than the one that the layout was measured in, and cut long labels off.
    return _TEXT_TAG.sub(lambda tag: tag[0].replace(b"', ", b"',"), file.getvalue())


def blank_figures(axes: Iterable[int]) -> list[Figure]:
    """Returns a figure in the house style for each number of axes, to be handed to `svg_of` later."""
    with styled(None):
        return [blank_figure(count, _USUAL_TICKS) for count in axes]


def png_of(chart: Chart, templates: Path | None, *, stands_alone: bool = True) -> tuple[bytes, set[str]]:
    """Returns the chart as a PNG for print, and the letters that no installed font could draw."""
    file = io.BytesIO()
    with styled(templates), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        missing = choose_fonts(chart.texts())
        figure = new_figure(chart, stands_alone=stands_alone)
        figure.savefig(file, format="png", dpi=PRINT_DPI, metadata={"Software": None})
    return file.getvalue(), missing
