"""Reads the options for refits that can be checked only against the recipes and the training rows."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from reportgen.errors import InputError, flag
from reportgen.inputs.dataset import Learner
from reportgen.inputs.names import suggestion
from reportgen.settings import Settings

MOST_POINTS = 50
_WORDS = {"none": None, "true": True, "false": False}
_SWEEP_FORM = (
    f"Write {flag('sweep')} as PARAM=V1,V2,... with at least two values, such as max_depth=1,2,4,None."
)


@dataclass(frozen=True)
class Sweep:
    """A parameter, and the values of it at which the recipes are refitted."""

    values: tuple[Any, ...]
    parameters: dict[str, str]
    """For each recipe that has the parameter, its full name there."""
    name: str


def refuse_unused_options(settings: Settings) -> None:
    """Raises an error if an option for refits was given. Call it for an audit without recipes."""
    for name in ("sweep", "train_size", "vary_model_seed", "subsample", "scheduler"):
        if getattr(settings, name):
            raise InputError(
                f"{flag(name)} is about refits, and there is no recipe to refit. Give one with "
                f"{flag('estimator')}, or leave the option out."
            )


def train_sizes(wanted: tuple[float, ...], rows: int) -> list[int]:
    """Returns the training sizes in rows, smallest first. A wanted size of 1 or less is a share."""
    sizes = sorted({round(size * rows if size <= 1 else size) for size in wanted})
    if sizes and not (sizes[0] >= 2 and sizes[-1] <= rows):
        raise InputError(
            f"{flag('train_size')} must be from 2 to the {rows:,} training rows, or a share of at most 1."
        )
    _refuse_too_many(flag("train_size"), len(sizes))
    return sizes


def read_sweep(given: Any, recipes: Mapping[str, Learner]) -> Sweep | None:
    """Returns the sweep given as 'max_depth=1,2,None' or as {'max_depth': [1, 2, None]}."""
    if given is None:
        return None
    if isinstance(given, str):
        name, _, text = given.partition("=")
        given = {name.strip(): _values_in(text)}
    if not isinstance(given, Mapping) or len(given) != 1:
        raise InputError(_SWEEP_FORM)
    ((name, values),) = given.items()
    if isinstance(values, str) or not hasattr(values, "__len__") or len(values) < 2:
        raise InputError(_SWEEP_FORM)
    _refuse_too_many(flag("sweep"), len(values))
    values = [_WORDS.get(value.lower(), value) if isinstance(value, str) else value for value in values]
    return Sweep(tuple(values), _parameters_named(str(name), recipes), str(name))


def _refuse_too_many(option: str, points: int) -> None:
    """Raises an error if the option asks for more points than a curve takes."""
    if points > MOST_POINTS:
        raise InputError(
            f"{option} has {points} values, and a curve takes at most {MOST_POINTS}. Give fewer."
        )


def _values_in(text: str) -> list[Any]:
    """Returns the values in a list with commas, as Python literals where they are such."""
    whole = _literal(f"[{text}]")  # keeps the commas inside (8, 4)
    if isinstance(whole, list):
        return whole
    return [_literal(part.strip()) for part in text.split(",") if part.strip()]


def _literal(text: str) -> Any:
    """Returns the value of a Python literal, or the text itself if it is none."""
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text


def _parameters_named(name: str, recipes: Mapping[str, Learner]) -> dict[str, str]:
    """Returns the parameter's full name in each recipe that has it, such as `tree__max_depth`."""
    full_names, known = {}, set()
    for model, learner in recipes.items():
        names = list(learner.estimator.get_params()) if hasattr(learner.estimator, "get_params") else []
        known |= {full.rpartition("__")[2] for full in names}
        matches = [name] if name in names else [full for full in names if full.endswith(f"__{name}")]
        if len(matches) > 1:
            raise InputError(f"{model} has several parameters {name}. Sweep one of {', '.join(matches)}.")
        if matches:
            full_names[model] = matches[0]
    if not full_names:
        hint = suggestion(name, sorted(known), "parameters") if known else "They have no get_params."
        raise InputError(f"No recipe has a parameter {name!r} to sweep. {hint}")
    return full_names
