"""Puts the charts' style into effect for a while, and then gives the user's `rcParams` back."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.colors import to_hex

from reportgen.errors import OutputError
from reportgen.render.charts import lettering
from reportgen.render.charts.palette import FAILED, INK, MODEL_COLOURS, MUTED, STYLE_FILE, Colour

_HOUSE_STYLE = Path(__file__).with_name("house.mplstyle")
_RED = "#b3261e"
_GENERIC_FAMILIES = ("sans-serif", "serif", "monospace", "cursive", "fantasy")
_ALWAYS: dict[Any, Any] = {
    # Text stays text, whatever it holds.
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    # The same chart gives the same bytes.
    "svg.hashsalt": "reportgen",
    # Our own layout places the axes, and the page relies on the size.
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "savefig.bbox": "standard",
}
_ONE_AT_A_TIME = threading.RLock()  # rcParams belong to the whole process


@contextmanager
def styled(templates: Path | None, *, as_guest: bool = False) -> Iterator[None]:
    """Within this, `rcParams` hold the house style under the charts.mplstyle of `templates`, if it has one.

    A guest draws in the user's own axes, so it keeps their `rcParams` and brings only the models' colours.
    """
    house = _house_style()
    ours: dict[Any, Any] = {"axes.prop_cycle": house["axes.prop_cycle"]} if as_guest else house
    with _ONE_AT_A_TIME, matplotlib.rc_context(ours | _users_style(templates) | _ALWAYS):
        yield


@cache
def _house_style() -> dict[Any, Any]:
    """Returns matplotlib's defaults under our style, so that no matplotlibrc changes a report."""
    defaults = {key: value for key, value in dict.items(matplotlib.rcParamsDefault) if _is_of_looks(key)}
    return defaults | _read(_HOUSE_STYLE)


def _users_style(templates: Path | None) -> dict[Any, Any]:
    """Returns the settings of the user's style file, or none if the folder has no such file."""
    if templates is None or not (templates / STYLE_FILE).exists():
        return {}
    file = templates / STYLE_FILE
    try:
        # Matplotlib would only log an unknown name, and in a second process nobody would see that.
        for line in file.read_text(encoding="utf-8").splitlines():
            name = line.partition("#")[0].partition(":")[0].strip()
            if name and name not in matplotlib.rcParams:
                raise ValueError(f"matplotlib has no setting {name!r}")
        return _read(file)
    except (OSError, ValueError) as error:
        raise OutputError(
            f"The style {file} cannot be used: {error}. Correct it, or take it out of the folder."
        ) from error


def _read(file: Path) -> dict[Any, Any]:
    """Returns the settings of a style file that bear on how charts look."""
    settings = matplotlib.rc_params_from_file(file, fail_on_error=True, use_default_template=False)
    return {key: value for key, value in dict.items(settings) if _is_of_looks(key)}


def _is_of_looks(key: str) -> bool:
    """Returns whether a setting is of how charts look. How matplotlib runs is the user's alone."""
    return not key.startswith(("backend", "interactive", "webagg", "toolbar", "timezone", "date.", "_"))


def colour(role: Colour) -> str:
    """Returns the colour that the style in effect gives to a role."""
    settings = matplotlib.rcParams
    if role in MODEL_COLOURS:
        # A short cycle is filled up from ours, so that two models never look alike.
        cycle = settings["axes.prop_cycle"].by_key().get("color", [])
        cycle = [*cycle, *_house_style()["axes.prop_cycle"].by_key()["color"][len(cycle) :]]
        return to_hex(cycle[MODEL_COLOURS.index(role)])
    return to_hex({INK: settings["text.color"], MUTED: settings["axes.edgecolor"], FAILED: _RED}[role])


def choose_fonts(texts: Iterable[str], *, for_svg: bool = False) -> set[str]:
    """Within `styled`, sets `font.family` to fonts that cover the texts. Returns the letters that none has.

    The fonts are named one by one, so that a figure keeps them after the style has been taken away. An SVG is
    drawn with its reader's fonts, so it also names those that are not installed here.
    """
    settings: Any = matplotlib.rcParams
    asked = settings["font.family"]
    generic = next((family for family in asked if family in _GENERIC_FAMILIES), "sans-serif")
    wanted: list[str] = []
    for family in asked:
        wanted += settings[f"font.{family}"] if family in _GENERIC_FAMILIES else [family]
    installed = list(filter(lettering.is_installed, wanted))[:1] or ["DejaVu Sans"]
    further, missing = lettering.fallbacks_for(set("".join(texts) + "0123456789−%"), installed)
    if for_svg:
        settings[f"font.{generic}"] = list(dict.fromkeys([*wanted, *installed, *further]))
        settings["font.family"] = [generic, *further]
    else:
        settings["font.family"] = [*installed, *further]
    return missing
