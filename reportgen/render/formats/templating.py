"""Fills the Jinja templates: ours, or the user's where their folder has one of the same name."""

import re
import traceback
from functools import partial
from importlib import resources
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import jinja2
from jinja2.bccache import Bucket
from markupsafe import Markup, escape

from reportgen import wording
from reportgen.errors import OutputError, flag
from reportgen.render.charts.chart import Chart
from reportgen.render.charts.painter import Painter
from reportgen.render.frame import checks, comments, methods, more_charts, standards
from reportgen.render.page_one.page import main_chart
from reportgen.render.shared import bars, footnotes, heat_maps, lookup, text
from reportgen.render.shared.method_names import method_name
from reportgen.render.shared.model_colours import colour_number
from reportgen.render.topics import TOPIC_MODULES
from reportgen.result import digits
from reportgen.result.changes import earlier_run
from reportgen.result.data import units_in_words
from reportgen.result.phrases import all_of
from reportgen.tasks import task_of

BUILT_IN = Path(str(resources.files("reportgen.templates")))
_EMBEDDED_IMAGE = re.compile(r"data:image/(png|jpeg|svg\+xml);base64,[A-Za-z0-9+/=]+")

_FILTERS = (
    digits.beside,
    digits.decimals_for,
    digits.expected,
    digits.from_to,
    digits.number,
    digits.p_value,
    digits.percent,
    digits.percent_span,
    digits.span,
    digits.three_figures,
    digits.two_figures,
    digits.with_span,
    text.abbreviated,
    text.clip,
    text.day,
    text.level,
    text.minute,
    text.setting,
    text.without_flags,
    text.word,
    wording.capital,
    wording.clip_middle,
    wording.listed,
    wording.lower_first,
    wording.quoted,
    wording.row_numbers,
    wording.rows,
    wording.sentence,
    all_of,
    earlier_run,
    units_in_words,
)
"""The templates know each by its own name."""


def fill(name: str, templates: Path | None, painter: Painter | None = None, **context: Any) -> str:
    """Returns the filled template. A `painter` that is used for several draws each chart only once."""
    environment = _environment(name.endswith(".md"), templates, painter or Painter(templates))
    if templates is None:
        return environment.get_template(name).render(context)
    if not templates.is_dir():
        raise OutputError(f"The templates folder {templates} does not exist. Check {flag('templates')}.")
    try:
        return environment.get_template(name).render(context)
    except OutputError:  # the style of the charts, which names its own file
        raise
    except (Exception, SystemExit) as error:  # a user's template can raise anything
        raise OutputError(
            f"A template in {templates} cannot be used: {_place(error)}{type(error).__name__}: {error}. "
            f"Correct it, or leave out {flag('templates')}."
        ) from error


def _place(error: BaseException) -> str:
    """Returns the template's file and line, which Jinja puts into the traceback, or an empty text."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename.endswith((".html", ".css", ".md")):
            return f"{Path(frame.filename).name}, line {frame.lineno}: "
    return ""


class _Compiled(jinja2.BytecodeCache):
    """Keeps compiled templates in memory, since each page has an environment of its own."""

    def __init__(self) -> None:
        self._code: dict[str, bytes] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        if bucket.key in self._code:
            bucket.bytecode_from_string(self._code[bucket.key])

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key] = bucket.bytecode_to_string()


_COMPILED_HTML, _COMPILED_MARKDOWN = _Compiled(), _Compiled()


def _environment(markdown: bool, overrides: Path | None, painter: Painter) -> jinja2.Environment:
    """Returns Jinja's environment, with the user's folder ahead of ours and all that templates may call."""
    built_in = jinja2.FileSystemLoader(BUILT_IN)
    users_loaders = [jinja2.FileSystemLoader(overrides)] if overrides else []
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([*users_loaders, built_in, jinja2.PrefixLoader({"builtin": built_in})]),
        autoescape=not markdown,
        finalize=_as_markdown if markdown else _as_html,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=markdown,
        auto_reload=False,
        bytecode_cache=_COMPILED_MARKDOWN if markdown else _COMPILED_HTML,
        optimized=False,  # each template is used once, so folding constants costs more than it saves
        extensions=["jinja2.ext.do"],
    )
    environment.filters.update({function.__name__: function for function in _FILTERS})
    environment.filters.update(counted=text.count, thousands="{:,.0f}".format, drawn=partial(_drawn, painter))
    environment.tests["embedded_image"] = lambda uri: bool(uri and _EMBEDDED_IMAGE.fullmatch(uri))
    environment.globals.update(
        _=_message,
        n_=_counted_message,
        sentences=_sentences,
        topics=SimpleNamespace(**TOPIC_MODULES),  # in a dict, `topics.items` would be the method
        frame=SimpleNamespace(
            checks=checks, comments=comments, methods=methods, more_charts=more_charts, standards=standards
        ),
        task_of=task_of,
        lookup=lookup,
        footnotes=footnotes,
        heat_maps=heat_maps,
        main_chart=main_chart,
        method_name=method_name,
        colour_number=colour_number,
        scale_for=bars.scale_for,
        centred_scale=bars.centred_scale,
    )
    return environment


def _filled(message: str, values: dict[str, object]) -> str:
    """Returns the message with its values. If one is a macro's markup, all the rest is escaped to match."""
    is_markup = any(isinstance(value, Markup) for value in values.values())
    return wording.filled(message, values, escape if is_markup else str)


def _message(message: str, /, **values: object) -> str:
    """Returns the translated sentence. It is the templates' `_`."""
    return _filled(wording.pattern(message), values)


def _counted_message(one: str, many: str, n: float, /, **values: object) -> str:
    """Returns the translated sentence in the form for `n`. It is the templates' `n_`."""
    return _filled(wording.pattern(one, many, n), values | {"n": f"{n:,.0f}"})


def _sentences(*parts: Any) -> Markup:
    """Returns the parts that are not empty as one paragraph of markup."""
    texts = [part for part in parts if part]
    return Markup("").join(escape(part) + wording.gap_after(part) for part in texts).rstrip()


def _drawn(painter: Painter, chart: Chart) -> Markup:
    """Returns the chart as the address of an image."""
    return Markup(painter.uri(chart))


def _as_html(value: object) -> object:
    """Returns a value that a template prints, with the control codes in its text spelled out."""
    if isinstance(value, Markup):  # may hold users' text, escaped but with its control codes
        return Markup(text.printable(value))
    return text.printable(value) if isinstance(value, str) else value


def _as_markdown(value: object) -> object:
    """Returns a value that a template prints, with Markdown's signs in its text escaped."""
    return text.markdown_safe(value) if isinstance(value, str) else value
