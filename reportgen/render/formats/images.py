"""A report's charts as SVG and PNG files that stand alone."""

import logging
from pathlib import Path

from reportgen.render.contents import charts_of
from reportgen.render.formats.pdf import font_advice
from reportgen.result.audit import Result


def figure_files(result: Result, templates: Path | None) -> dict[str, bytes]:
    """Returns every chart as NAME.svg and NAME.png, in the style of `templates` if that has one."""
    from reportgen.render.charts.images import png_of, svg_of

    files, missing = {}, set[str]()
    for name, chart in charts_of(result).items():
        files[f"{name}.svg"] = svg_of(chart, templates, stands_alone=True)
        files[f"{name}.png"], undrawn = png_of(chart, templates)
        missing |= undrawn
    if missing:
        logging.getLogger("reportgen").warning("%s", font_advice(missing, "PNG"))
    return files
