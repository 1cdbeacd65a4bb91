"""The parts of an estimator, and their seeds under whatever name."""

from typing import Any

from reportgen.inputs.models.wrapped import is_frozen, library_of

_NAMES = ("random_state", "seed", "random_seed")
Seed = tuple[int, str]
"""A place among the parts, and the parameter's name there."""


def parts_of(estimator: Any) -> list[Any]:
    """The estimator and those nested in it. What is frozen is the user's own object, and is left out."""
    nested = estimator.get_params(deep=True) if hasattr(estimator, "get_params") else {}
    frozen = tuple(f"{name}__" for name, part in nested.items() if is_frozen(part))
    return [
        estimator,
        *(
            part
            for name, part in nested.items()
            if hasattr(part, "fit")
            and not (isinstance(part, type) or is_frozen(part) or name.startswith(frozen))
        ),
    ]


def seeds_of(estimator: Any) -> tuple[tuple[Seed, ...], tuple[Seed, ...]]:
    """Those that the user has set, and one for each other part that takes any."""
    given, unset = list[Seed](), list[Seed]()
    for place, part in enumerate(parts_of(estimator)):
        known = {name: getattr(part, name) for name in _NAMES if hasattr(part, name)}
        if library_of(part) in ("xgboost", "lightgbm", "catboost"):  # they keep other names out of sight
            known = {"random_state": None} | {n: v for n, v in part.get_params().items() if n in _NAMES}
        known = {name: value for name, value in known.items() if not callable(value)}
        given += (own := [(place, name) for name, value in known.items() if value is not None])
        unset += [] if own else [(place, name) for name in known][:1]
    return tuple(given), tuple(unset)


def set_seeds(estimator: Any, which: tuple[Seed, ...], seed: int) -> None:
    """Each part gets its own, or two like members of an ensemble would be the same."""
    parts = parts_of(estimator) if which else []
    for place, name in which:
        if library_of(parts[place]) in ("xgboost", "lightgbm", "catboost"):
            parts[place].set_params(**{name: (seed + place) % 2**31})
        else:
            setattr(parts[place], name, (seed + place) % 2**31)
