"""The kinds of marks that items have: `--item-score`, each `--measure`, and people's in `--checked`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column
from reportgen.inputs.columns.given import Columns, Outputs
from reportgen.inputs.names import listing, metric_key, name_key, quote
from reportgen.inputs.options import ColumnOptions
from reportgen.metrics.marks import MEAN_SCORE
from reportgen.result.fairness import MEASURE_NAMES

_DIRECTIONS = {"lower": True, "higher": False}
_SOLE_SYSTEM = "system"
_TAKEN_NAMES = (MEAN_SCORE.name, "psi", *MEASURE_NAMES)


@dataclass(frozen=True, eq=False)
class MarkColumns:
    """One kind of mark, with each system's columns of it."""

    measure: str | None
    """Its name as a metric, or None for the item score."""
    is_lower_better: bool
    by_system: Mapping[str, Sequence[Column]]
    checked: Mapping[str, Sequence[Column]] | None = None
    """Each system's columns of people's marks."""


def measure_names(option: Any) -> list[Any]:
    """Returns all that may name a measure's column, before the header is known."""
    if isinstance(option, Mapping):
        return [*option, *option.values()]
    if isinstance(option, list | tuple) and all(isinstance(item, str | Mapping) for item in option):
        return [name for item in option for name in measure_names(item)]
    return [option, *option.split("=")] if isinstance(option, str) else []


def mark_columns(columns: Columns, options: ColumnOptions) -> tuple[list[Outputs], list[MarkColumns]]:
    """Returns the systems and each kind of mark. The first kind is that of the headline."""
    systems, kinds = columns.outputs(options.item_score, None), []
    if systems:
        judged = {system.name: system.scores for system in systems}
        kinds.append(MarkColumns(None, options.lower_is_better, judged, _checked(columns, options, systems)))
    measures = _measures(columns, options)
    if measures and len(systems) > 1:
        raise InputError(
            f"A {flag('measure')} is a mark of one system, and {flag('item_score')} gives {len(systems)}. "
            f"Give a long table, and name the column of the systems with {flag('model_column')}."
        )
    if not (systems or measures):
        raise InputError(
            f"There are no marks. Name their column with {flag('item_score')} or {flag('measure')}."
        )
    systems = systems or [Outputs(_SOLE_SYSTEM, is_named=measures[0][0].is_named)]
    kinds += [MarkColumns(given.name, lower, {systems[0].name: given.scores}) for given, lower in measures]
    first = options.metric[0] if options.metric else None
    headline = metric_key(first.partition(",")[0]) if isinstance(first, str) else None
    return systems, sorted(kinds, key=lambda kind: metric_key(kind.measure or MEAN_SCORE.name) != headline)


def _measures(columns: Columns, options: ColumnOptions) -> list[tuple[Outputs, bool]]:
    """Returns each measure under its name, and whether lower marks are better."""
    measures: dict[str, tuple[Outputs, bool]] = {}
    for item, is_lower_better in _with_directions(options.measure, columns, options.lower_is_better):
        for given in columns.outputs(item, None):
            key = metric_key(given.name)
            if key in measures or key in _TAKEN_NAMES:
                raise InputError(
                    f"Another metric is already called {quote(given.name)}. Give the measure a name of its "
                    f"own, as in {flag('measure', 'NAME=COL')}."
                )
            measures[key] = given, is_lower_better
    return list(measures.values())


def _with_directions(option: Any, columns: Columns, default: bool) -> list[tuple[Any, bool]]:
    """Returns each repeat of the option without its `=lower` or `=higher`, and with what that says."""
    if option is None:
        return []
    if isinstance(option, Mapping):
        return [
            (name, lower) if (lower := _direction(item, columns)) is not None else ({name: item}, default)
            for name, item in option.items()
        ]
    if isinstance(option, str):
        rest, sign, last = option.rpartition("=")
        if sign and (lower := _direction(last, columns)) is not None:
            return _with_directions(rest, columns, lower)
        return [(name, default) for name in ([option] if sign else columns.names(option))]
    if getattr(option, "columns", None) is not None:  # a frame
        return [({name: option[name]}, default) for name in option.columns]
    if isinstance(option, list | tuple) and all(isinstance(item, str | Mapping) for item in option):
        return [pair for item in option for pair in _with_directions(item, columns, default)]
    return [(option, default)]


def _direction(text: Any, columns: Columns) -> bool | None:
    """Returns whether the text says that lower is better, or None if it is no direction."""
    is_word = isinstance(text, str) and not columns.table.matches(text)
    return _DIRECTIONS.get(name_key(text)) if is_word else None


def _checked(
    columns: Columns, options: ColumnOptions, systems: Sequence[Outputs]
) -> dict[str, Sequence[Column]] | None:
    """Returns each system's columns of people's marks, or None if nobody checked."""
    checked = columns.outputs(options.checked, None)
    if not checked:
        return None
    if len(systems) == len(checked) == 1:
        checked = [replace(checked[0], name=systems[0].name)]
    names = [system.name for system in systems]
    if sorted(given.name for given in checked) != sorted(names):
        raise InputError(
            f"A judge may favour one system, so each of {listing(names)} needs its own checks. Give "
            f"{flag('checked', 'SYSTEM=COL')} once for each."
        )
    return {given.name: given.scores for given in checked}
