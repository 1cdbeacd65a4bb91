"""Fills the Jinja templates: ours, or the user's where their folder has one of the same name."""

import re
import traceback
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from reportgen import wording
from reportgen.errors import OutputError
from reportgen.metrics.catalogue import info_in
from reportgen.render import (
    bars,
    choice_conclusions,
    heat_maps,
    lookup,
    output_conclusions,
    probability_charts,
    refit_charts,
    score_charts,
    tables,
    text,
)
from reportgen.render.chart import Chart
from reportgen.render.chart_places import further_charts, main_chart
from reportgen.render.drawing import svg_uri
from reportgen.render.group_conclusions import at_a_new_centre
from reportgen.render.palette import colour_number
from reportgen.render.score_table import headlines
from reportgen.render.standards import STANDARDS
from reportgen.result import digits
from reportgen.result.data import units_in_words
from reportgen.result.phrases import LOSS_NAMES, all_of, change_decimals, earlier_run, range_name
from reportgen.result.stability import TRAINING_ROWS
from reportgen.tasks import task_of

BUILT_IN = Path(str(resources.files("reportgen.templates")))
_EMBEDDED_IMAGE = re.compile(r"data:image/(png|jpeg|svg\+xml);base64,[A-Za-z0-9+/=]+")

_FILTERS = (
    *(digits.number, digits.span, digits.with_span, digits.percent, digits.decimals_for, digits.from_to),
    *(
        all_of,
        earlier_run,
        digits.expected,
        digits.percent_span,
        digits.three_figures,
        digits.two_figures,
        digits.p_value,
        text.setting,
        text.word,
        units_in_words,
    ),
    *(
        text.abbreviated,
        wording.capital,
        text.clip,
        text.day,
        text.level,
        wording.lower_first,
        text.minute,
        wording.sentence,
    ),
    *(wording.clip_middle, wording.listed, wording.quoted, wording.rows, wording.row_numbers),
)


def fill(name: str, templates: Path | None, **context: Any) -> str:
    if templates is None:
        return _built_in(name.endswith(".md")).get_template(name).render(context)
    if not templates.is_dir():
        raise OutputError(f"The templates folder {templates} does not exist. Check --templates.")
    try:
        return _environment(name.endswith(".md"), templates).get_template(name).render(context)
    except (Exception, SystemExit) as error:  # a user's template can raise anything
        raise OutputError(
            f"A template in {templates} cannot be used: {_place(error)}{type(error).__name__}: {error}. "
            "Correct it, or leave out --templates."
        ) from error


def _place(error: BaseException) -> str:
    """Jinja puts the template's file and line into the traceback."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename.endswith((".html", ".css", ".md")):
            return f"{Path(frame.filename).name}, line {frame.lineno}: "
    return ""


@cache
def _built_in(markdown: bool) -> jinja2.Environment:
    return _environment(markdown, None)


def _environment(markdown: bool, overrides: Path | None) -> jinja2.Environment:
    ours = jinja2.FileSystemLoader(BUILT_IN)
    theirs = [jinja2.FileSystemLoader(overrides)] if overrides else []
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([*theirs, ours, jinja2.PrefixLoader({"builtin": ours})]),
        autoescape=not markdown,
        finalize=_as_markdown if markdown else _as_html,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=markdown,
        auto_reload=False,
        optimized=False,  # each template is used once, so folding constants costs more than it saves
        extensions=["jinja2.ext.do"],
    )
    environment.filters.update({function.__name__: function for function in _FILTERS})
    environment.filters.update(counted=text.count, thousands="{:,.0f}".format, drawn=_drawn)
    environment.tests["embedded_image"] = lambda uri: bool(uri and _EMBEDDED_IMAGE.fullmatch(uri))
    environment.globals.update(
        _=_message,
        n_=_counted_message,
        sentences=_sentences,
        task_of=task_of,
        TRAINING_ROWS=TRAINING_ROWS,
        lookup=lookup,
        tables=tables,
        heat_maps=heat_maps,
        score_charts=score_charts,
        probability_charts=probability_charts,
        choice_conclusions=choice_conclusions,
        info_in=info_in,
        LOSS_NAMES=LOSS_NAMES,
        main_chart=main_chart,
        further_charts=further_charts,
        STANDARDS=STANDARDS,
        change_decimals=change_decimals,
        output_conclusions=output_conclusions,
        range_name=range_name,
        whole_scale=bars.whole_scale,
        at_a_new_centre=at_a_new_centre,
        refit_charts=refit_charts,
        headlines=headlines,
        colour_number=colour_number,
        scale_for=bars.scale_for,
        centred_scale=bars.centred_scale,
    )
    return environment


def _filled(message: str, values: dict[str, object]) -> str:
    """A macro's output is already escaped, and then so is all the rest."""
    is_markup = any(isinstance(value, Markup) for value in values.values())
    return wording.filled(message, values, escape if is_markup else str)


def _message(message: str, /, **values: object) -> str:
    return _filled(wording.pattern(message), values)


def _counted_message(one: str, many: str, n: float, /, **values: object) -> str:
    return _filled(wording.pattern(one, many, n), values | {"n": f"{n:,.0f}"})


def _sentences(*parts: Any) -> Markup:
    texts = [part for part in parts if part]
    return Markup("").join(escape(part) + wording.gap_after(part) for part in texts).rstrip()


def _drawn(chart: Chart) -> Markup:
    return Markup(svg_uri(chart))


def _as_html(value: object) -> object:
    if isinstance(value, Markup):  # may hold users' text, escaped but with its control codes
        return Markup(text.printable(value))
    return text.printable(value) if isinstance(value, str) else value


def _as_markdown(value: object) -> object:
    return text.markdown_safe(value) if isinstance(value, str) else value
