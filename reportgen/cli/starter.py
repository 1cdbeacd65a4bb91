"""`reportgen init`: a commented audit.toml for one table."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np
import tomlkit

from reportgen.cli.flags import default_of, is_switch, metavar_of
from reportgen.errors import InputError
from reportgen.inputs.column import Column
from reportgen.inputs.names import find_labels, label_key, listing, name_key
from reportgen.inputs.options import FormatOptions, SourceOptions
from reportgen.inputs.readers.sources import read_data
from reportgen.inputs.readers.table import Wanted
from reportgen.run.copies import local_inputs
from reportgen.run.options import DATED_OPTIONS, settings_from
from reportgen.settings import MODEL_OPTIONS, OPTIONS

_SAMPLE_ROWS = 5000
_MOST_CLASSES = 50
_SOUNDS_PREDICTED = re.compile(r"pred|prob|score|risk|forecast|estimate|hat\b|fitted|^p([\W_\d]|$)", re.I)
_EXAMPLES: dict[str, Any] = {
    "history": "history",
    "require": ["accuracy >= 0.8", "no critical findings", "no performance-drop"],
    "waive": {"class-imbalance": "Why it is accepted."},
    "train_size": [100, 200, 400],
    "threshold": 0.5,
    "jobs": 2,
    "time_budget": 600,
    "database_env": "DATABASE_URL",
}
_RECIPE = """\
# A recipe can also be a class with parameters. Tables such as this one must come last.
# [estimator.forest]
# class = "sklearn.ensemble:RandomForestClassifier"
# n_estimators = 100
"""


def starter_config(options: dict[str, Any], mistakes: list[str]) -> str:
    """Returns the text of an audit.toml that sets the given options, and shows the others as comments.

    If no model is given, it proposes a column of the table as the prediction.
    """
    if "truth" not in options:
        mistakes = [*mistakes, "truth is not set. Name the column of what really happened with --truth COL."]
    settings = settings_from(options, mistakes)
    wanted = Wanted(frozenset({name_key(settings.truth)}), everything=True, rows=_SAMPLE_ROWS)
    with local_inputs(settings.model_copy(update={"history": None})) as local:
        table = read_data(SourceOptions.of(local), wanted, FormatOptions.of(local))
    if table is None:
        raise InputError("There is no table. Name a file after `reportgen init`.")
    truth = table.column(settings.truth)
    others = [
        table.column_at(position) for position in table.cells if position != table.position(settings.truth)
    ]
    sample = np.arange(min(table.rows, _SAMPLE_ROWS))
    labels = _labels(truth.take(sample))

    # Options that may hold {date} are written as they were typed, and not as filled in for today.
    chosen = options | {name: getattr(settings, name) for name in options if name not in DATED_OPTIONS}
    chosen = {name: value for name, value in chosen.items() if value is not None}  # TOML has no null
    has_model = chosen.keys() & MODEL_OPTIONS
    if len(labels) == 2 and find_labels([settings.positive], labels) == [0]:
        labels.reverse()  # the positive class comes last
    guess = {} if has_model else _proposal([column.take(sample) for column in others if column.name], labels)
    examples = _EXAMPLES | ({"positive": labels[-1]} if len(labels) == 2 else {})
    if not labels:
        examples["require"] = ["r2 >= 0.5", *_EXAMPLES["require"][1:]]

    lines = [
        "# Run with: reportgen run audit.toml",
        "# Paths are relative to this file, and may hold {date}. A flag overrides the value here.",
        f"# Columns: {listing(filter(None, table.header), 40)}",
    ]
    if labels:
        lines.append(f"# Classes: {listing(labels, 20)}")
    if not (has_model or guess):
        lines.append("# No column looks like a prediction: set one under Models.")
    chosen = {"out": ["audit.html"]} | guess | chosen
    for group, names in groupby(OPTIONS, lambda name: OPTIONS[name].group):
        lines += ["", f"# ---- {group} ----"]
        for name in _with_first_model_on_top(list(names), options):
            value = chosen[name] if name in chosen else _example(name, examples)
            setting = f"{name} = {_toml(value)}"
            remark = "  # a guess from the table: check it" if name in guess else ""
            lines += ["", f"# {OPTIONS[name].help}", setting + remark if name in chosen else f"# {setting}"]
    return "\n".join([*lines, "", _RECIPE])


def _with_first_model_on_top(names: list[str], options: dict[str, Any]) -> list[str]:
    """Returns the names with the first model's option on top, since that model is the one under review."""
    models = [name for name in options if name in MODEL_OPTIONS]
    return sorted(names, key=lambda name: name != models[0]) if len(models) > 1 else names


def _labels(column: Column) -> list[str]:
    """Returns the column's classes, or none if it holds a quantity."""
    values = column.text[~column.gaps()]
    labels = sorted({label_key(value): value for value in values.unique()}.values())
    most_classes = min(_MOST_CLASSES, max(2, len(values) / 5))  # five rows a class, on average
    is_quantity = column.is_numeric and len(labels) > most_classes
    return [] if is_quantity else labels


def _proposal(columns: list[Column], classes: list[str]) -> dict[str, str]:
    """Returns the option and the column that seem to hold the predictions, or nothing.

    That is the first column that fits by both its values and its name, or else the only one that fits by its
    values.
    """
    candidates = list(_fitting(columns, classes))
    named = [(role, name) for role, name, is_named in candidates if is_named]
    if named:
        return dict(named[:1])
    return {role: name for role, name, _is_named in candidates} if len(candidates) == 1 else {}


def _fitting(columns: list[Column], classes: list[str]) -> Iterator[tuple[str, str, bool]]:
    """Yields each possible prediction, the scores first.

    Each comes as its option, its columns joined by commas, and whether its name suggests a prediction.
    """

    def sounds_predicted(column: Column) -> bool:
        return bool(_SOUNDS_PREDICTED.search(column.name))

    if not classes:
        yield from (
            ("pred", column.name, sounds_predicted(column)) for column in columns if column.is_numeric
        )
        return
    probabilities = [column for column in columns if _is_probability(column)]
    # A column such as p_cat or prob_dog names its class after the prefix.
    endings = [
        re.sub(r"(?i)^\W*(p|pred|proba?|probability|score)[\W_]+", "", column.name)
        for column in probabilities
    ]
    codes = find_labels(endings, classes)
    by_class = [column.name for column, code in zip(probabilities, codes, strict=True) if code >= 0]
    if len(by_class) == len(classes) > 2:
        yield "score", ",".join(by_class), True
    if len(classes) == 2:
        yield from (("score", probabilities[i].name, True) for i, code in enumerate(codes) if code == 1)
        unclassed = [column for column in probabilities if column.name not in by_class]
        yield from (("score", column.name, sounds_predicted(column)) for column in unclassed)
    for column in columns:
        labels = _labels(column)
        if labels and len(labels) <= len(classes) and min(find_labels(labels, classes)) >= 0:
            yield "pred", column.name, sounds_predicted(column)


def _is_probability(column: Column) -> bool:
    """Returns whether the column holds more than two distinct numbers, all from 0 to 1."""
    values = column.parsed.values[~np.isnan(column.parsed.values)]
    return column.is_numeric and len(np.unique(values)) > 2 and values.min() >= 0 and values.max() <= 1


def _example(name: str, examples: dict[str, Any]) -> Any:
    """Returns the value to show for an option that is not set: an example, its default, or a placeholder."""
    if name in examples or is_switch(name):
        return examples.get(name, True)
    if default_of(name) is not None:
        return default_of(name)
    return [metavar_of(name)] if OPTIONS[name].repeats else metavar_of(name)


def _toml(value: Any) -> str:
    """Returns the value as TOML on one line, so that a # before it takes all of it out."""
    return tomlkit.inline_table().add("x", value).as_string().removeprefix("{x = ").removesuffix("}")
