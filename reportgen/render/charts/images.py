"""A chart as a matplotlib figure, as SVG or as PNG, in the house style or the user's."""

import io
import warnings
from collections.abc import Iterable
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reportgen.render.charts.chart import Chart
from reportgen.render.charts.drawing import blank_figure, draw_into, new_figure, texts_of
from reportgen.render.charts.style import choose_fonts, styled

_PRINT_DPI, _USUAL_TICKS = 300, 6
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


def figure_of(chart: Chart, templates: Path | None, ax: Axes | None = None) -> Figure:
    """Return a new figure of the chart; or draw it into `ax`, and return the figure that holds that."""
    with styled(templates, as_guest=ax is not None):
        choose_fonts(texts_of(chart))
        if ax is None:
            figure = new_figure(chart, stands_alone=True)
            figure.set_dpi(_PRINT_DPI)
            return figure
        draw_into(chart, ax)
        holder = ax.get_figure(root=True)
        assert holder is not None
        return holder


def svg_of(chart: Chart, templates: Path | None, *, stands_alone: bool, blank: Figure | None = None) -> bytes:
    """Return the chart as SVG. Its text stays text, so the reader's fonts draw it."""
    file = io.BytesIO()
    with styled(templates), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        choose_fonts(texts_of(chart), for_svg=True)
        new_figure(chart, stands_alone=stands_alone, blank=blank).savefig(
            file, format="svg", metadata=_NO_METADATA
        )
    return file.getvalue()


def blank_figures(axes: Iterable[int]) -> list[Figure]:
    """Return a figure in the house style for each number of axes, to be handed to `svg_of` later."""
    with styled(None):
        return [blank_figure(count, _USUAL_TICKS) for count in axes]


def png_of(chart: Chart, templates: Path | None) -> tuple[bytes, set[str]]:
    """Return the chart as a PNG for print, and the letters that no installed font could draw."""
    file = io.BytesIO()
    with styled(templates), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        missing = choose_fonts(texts_of(chart))
        figure = new_figure(chart, stands_alone=True)
        figure.savefig(file, format="png", dpi=_PRINT_DPI, metadata={"Software": None})
    return file.getvalue(), missing
