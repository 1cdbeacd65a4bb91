"""Finds the estimators nested in an estimator, and reads and sets their seeds and the global ones."""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from reportgen.inputs.models.wrapped import is_frozen, library_of

_NAMES = ("random_state", "seed", "random_seed")
Seed = tuple[int, str]
"""The position of a part in `parts_of`, and the name of its seed parameter."""
_BOOSTERS = ("xgboost", "lightgbm", "catboost")
"""Libraries whose estimators keep some parameters only in `get_params`, and not as attributes."""


def parts_of(estimator: Any) -> list[Any]:
    """Returns the estimator and those nested in it, except frozen ones, which are the user's own objects."""
    nested = estimator.get_params(deep=True) if hasattr(estimator, "get_params") else {}
    frozen_prefixes = tuple(f"{name}__" for name, part in nested.items() if is_frozen(part))
    parts = [estimator]
    for name, part in nested.items():
        is_estimator = hasattr(part, "fit") and not isinstance(part, type)
        if is_estimator and not is_frozen(part) and not name.startswith(frozen_prefixes):
            parts.append(part)
    return parts


def seeds_of(estimator: Any) -> tuple[tuple[Seed, ...], tuple[Seed, ...]]:
    """Returns the seeds that the user has set, and one unset seed for each other part that takes any."""
    given, unset = list[Seed](), list[Seed]()
    for place, part in enumerate(parts_of(estimator)):
        parameters = _seed_parameters(part)
        set_by_user = [name for name, value in parameters.items() if value is not None]
        if set_by_user:
            given += [(place, name) for name in set_by_user]
        elif parameters:
            unset.append((place, next(iter(parameters))))
    return tuple(given), tuple(unset)


def _seed_parameters(part: Any) -> dict[str, object]:
    """Returns the value of each seed parameter of one estimator, by its name."""
    if library_of(part) in _BOOSTERS:
        listed = {name: value for name, value in part.get_params().items() if name in _NAMES}
        parameters = {"random_state": None} | listed
    else:
        parameters = {name: getattr(part, name) for name in _NAMES if hasattr(part, name)}
    return {name: value for name, value in parameters.items() if not callable(value)}  # not a method


def seed_generators(seed: int) -> None:
    """Seeds the global generators, from which code without a seed of its own draws, as skorch does."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    for generator in _torch_generators():
        generator.manual_seed(seed)


@contextmanager
def generators_restored() -> Iterator[None]:
    """Gives the global generators back their state on leaving, so that the user's own draws are unchanged."""
    of_python, of_numpy = random.getstate(), np.random.get_state()  # noqa: NPY002
    of_torch = [(generator, generator.get_state()) for generator in _torch_generators()]
    try:
        yield
    finally:
        random.setstate(of_python)
        np.random.set_state(of_numpy)  # noqa: NPY002
        for generator, state in of_torch:
            generator.set_state(state)


def _torch_generators() -> list[Any]:
    """Returns PyTorch's generator and those of the GPUs in use, or none if nothing has imported PyTorch."""
    torch = sys.modules.get("torch")
    return [] if torch is None else [torch.default_generator, *torch.cuda.default_generators]


def set_seeds(estimator: Any, which: tuple[Seed, ...], seed: int) -> None:
    """Sets these seeds in place. Each part gets its own value, so that like members still differ."""
    parts = parts_of(estimator) if which else []
    for place, name in which:
        part_seed = (seed + place) % 2**31  # it must fit a signed 32-bit integer
        if library_of(parts[place]) in _BOOSTERS:
            parts[place].set_params(**{name: part_seed})
        else:
            setattr(parts[place], name, part_seed)
