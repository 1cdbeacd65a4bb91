"""Names what differs between a stored result and the same audit made again."""

import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

from reportgen.inputs.provenance import FILE_OPTIONS
from reportgen.result.audit import Result

TOLERANCE = 1e-6
"""Figures may differ by this share, since another processor rounds otherwise."""

_MOST_SHOWN, _LONGEST_VALUE = 10, 80
_TIMES = ("created", "previous_created")
_NAMING_FIELDS = ("code", "rule", "name", "metric", "model", "against", "column", "group", "measure")
_ALSO_FIELDS = ("method", "resamples", "confidence", "seed")
_COMPARED_ELSEWHERE = {
    "schema_version": True,
    "provenance": {"inputs", "versions", "period_hash", "options", "settings", "data_hash", *_ALSO_FIELDS},
    "review": True,
    "comments": True,
}
_NOT_COMPARED = {"query", "database_env", "history", "logo", "paper", "standard"}


def differences_between(stored: Result, again: Result) -> list[str]:
    """Returns a sentence for each setting that differs, then for the rows, and then for the first figures."""
    differences = list(_of_settings(stored, again))
    if stored.provenance.data_hash != again.provenance.data_hash:
        differences.append("The audited values differ: their hash is not the report's data hash.")
    dumps = [result.model_dump(mode="json", exclude=_COMPARED_ELSEWHERE) for result in (stored, again)]  # type: ignore[arg-type]
    figures = list(_unequal(dumps[0], dumps[1], "", _renamed(stored, again)))
    if len(figures) > _MOST_SHOWN:
        figures[_MOST_SHOWN:] = [
            f"{len(figures) - _MOST_SHOWN:,} more of the stored figures and texts differ."
        ]
    return differences + figures


def _of_settings(stored: Result, again: Result) -> Iterator[str]:
    """Yields each setting on which the two disagree.

    A result states a setting both among its options and where readers see it. The audit is repeated from the
    first, so a change to either shows in the second.
    """
    # A file that is given again may have another name. Its hash, and the figures, show if it is the same.
    recorded, repeated = stored.provenance.options, again.provenance.options
    named = {name for name in FILE_OPTIONS if recorded.get(name) != repeated.get(name)}
    for then, now in zip(_statements(stored), _statements(again), strict=True):
        for name in sorted((then.keys() | now.keys()) - _NOT_COMPARED - named):
            if _spelling(then.get(name)) != _spelling(now.get(name)):
                named.add(name)
                yield f"The setting {name} {_both(then.get(name), now.get(name))}"


def _statements(result: Result) -> list[Mapping[str, Any]]:
    """Returns each of the places in which a result states settings."""
    run = result.provenance
    return [
        run.settings,
        {name: getattr(run, name) for name in _ALSO_FIELDS},
        result.review.model_dump(),
        run.options,
    ]


def _spelling(value: Any) -> str:
    """Returns a setting as text that is the same whether it came from a flag, a TOML file or Python."""
    if isinstance(value, dict):
        return ",".join(f"{key}={_spelling(item)}" for key, item in value.items())
    if isinstance(value, list):
        return ",".join(map(_spelling, value))
    return "" if value is None else str(value)


def _renamed(stored: Result, again: Result) -> dict[str, str]:
    """Returns the report's name for each table that now has another."""
    pairs = [(again.data.source, stored.data.source)]
    pairs += [(again.data.training_source or "", stored.data.training_source or "")]
    pairs += [(again.data.test_source or "", stored.data.test_source or "")]
    now, then = again.since_reference, stored.since_reference
    if now and then and now.is_reference:
        pairs.append((now.name or "", then.name or ""))
    return {new: old for new, old in pairs if new and old and new != old}


def _unequal(then: Any, now: Any, place: str, renamed: Mapping[str, str]) -> Iterator[str]:
    """Yields a sentence for each value at or below this place that differs."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key in (key for key in then | now if key not in _TIMES):
            yield from _unequal(then.get(key), now.get(key), f"{place}.{key}".lstrip("."), renamed)
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for number, (one, other) in enumerate(zip(then, now, strict=True)):
            yield from _unequal(one, other, f"{place}[{_name_of(one) or number}]", renamed)
    elif not _are_equal(then, now, renamed):
        yield f"{place} {_both(then, now)}"


def _name_of(record: Any) -> str:
    """Returns what tells a record from the others in its list, such as its metric, model and slice."""
    if not isinstance(record, dict):
        return ""
    names = [record[key] for key in _NAMING_FIELDS if isinstance(record.get(key), str)]
    part = record.get("slice")
    return ", ".join(names + ([f"{part['column']}={part['value']}"] if isinstance(part, dict) else []))


def _are_equal(then: Any, now: Any, renamed: Mapping[str, str]) -> bool:
    """Returns whether two values agree, apart from rounding and from the names of files."""
    if isinstance(then, float) and isinstance(now, float):
        return math.isclose(then, now, rel_tol=TOLERANCE, abs_tol=1e-12)
    if isinstance(now, str) and then != now:
        for new, old in renamed.items():
            now = now.replace(new, old)
    return bool(then == now)


def _both(then: Any, now: Any) -> str:
    """Returns the end of a sentence that gives both values."""
    return f"is {_shown(then)} in the report, and {_shown(now)} when audited again."


def _shown(value: Any) -> str:
    """Returns a value as short text."""
    if value is None:
        return "not set"
    text = f"{value:.8g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
    if isinstance(value, list) and len(text) > _LONGEST_VALUE:
        return f"a list of {len(value):,}"
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 1] + "…"
