"""`--runs`: models that are training runs of one recipe become one model, which holds them all."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

from reportgen.errors import InputError, flag
from reportgen.inputs.dataset import Dataset, Rows
from reportgen.inputs.names import listing, name_key, quote, suggestion, tidy
from reportgen.metrics.predictions import Predictions
from reportgen.result.data import ModelInfo
from reportgen.wording import _

Groups = dict[str, list[str]]
"""The names of each group's runs, by the group's name."""


def groups_of_runs(option: Any, models: Sequence[str]) -> Groups:
    """Returns the groups that the option names, checked against the names of the audit's models."""
    groups: Groups = {}
    group_of: dict[str, str] = {}
    for name, asked in _as_pairs(option):
        runs = [run for text in asked for run in _models_named(text, models)]
        for run in runs:
            if run in group_of:
                raise InputError(f"{flag('runs')} names {quote(run)} twice. A run counts once, in one group.")
            group_of[run] = name
        groups.setdefault(name, []).extend(runs)
    for name, runs in groups.items():
        if len(runs) < 2:
            raise InputError(
                f"The group {quote(name)} needs at least two runs to show the luck of the seed. Add more, or "
                f"leave it out of {flag('runs')}."
            )
        if name in models and group_of.get(name) != name:
            raise InputError(
                f"{quote(name)} is both a model and a group of {flag('runs')}. Rename the group."
            )
    return groups


def judged_names(groups: Groups, models: Sequence[str]) -> dict[str, str]:
    """Returns, for each model in order, the name under which it is judged: its group's, or else its own."""
    group_of = {run: name for name, runs in groups.items() for run in runs}
    return {model: group_of.get(model, model) for model in models}


def with_runs_grouped(dataset: Dataset, groups: Groups) -> Dataset:
    """Returns the dataset with each group in the place of its runs. A fitted group keeps its first model."""
    if not groups:
        return dataset
    infos = {info.name: info for info in dataset.models}
    names = list(dict.fromkeys(judged_names(groups, list(infos)).values()))
    runs_of = {name: groups.get(name, [name]) for name in names}

    def grouped(rows: Rows) -> Rows:
        if not rows.predictions:  # these rows only train
            return rows
        return replace(rows, predictions={name: _as_one(runs_of[name], rows.predictions) for name in names})

    return replace(
        dataset,
        rows=grouped(dataset.rows),
        test=None if dataset.test is None else grouped(dataset.test),
        everyone=None if dataset.everyone is None else grouped(dataset.everyone),
        models=tuple(_described(name, [infos[run] for run in runs_of[name]]) for name in names),
        fitted={name: dataset.fitted[runs[0]] for name, runs in runs_of.items() if runs[0] in dataset.fitted},
        fitted_runs={name: {run: dataset.fitted.get(run) for run in runs} for name, runs in groups.items()},
    )


def _as_one(runs: Sequence[str], predictions: Mapping[str, Predictions]) -> Predictions:
    """Returns the predictions of a single model, or of a group whose runs all give one kind of output."""
    first, *others = (predictions[run] for run in runs)
    for run, other in zip(runs[1:], others, strict=True):
        if _kind(other) != _kind(first):
            raise InputError(
                f"The runs {listing([runs[0], run])} give different kinds of output, such as labels and "
                "probabilities, so they have no mean. Give every run of a group in the same way."
            )
    return Predictions.of_runs([first, *others]) if others else first


def _kind(model: Predictions) -> tuple[bool, ...]:
    return model.pred is None, model.score is None, model.is_probability


def _described(name: str, runs: Sequence[ModelInfo]) -> ModelInfo:
    """Returns what the report says of a single model, or of a group."""
    if len(runs) == 1:
        return runs[0]
    names = [run.name for run in runs]
    description = _("the training runs {names}", names=listing(names))
    features = list(dict.fromkeys(feature for run in runs for feature in run.features))
    changes = {"name": name, "description": description, "runs": names, "features": features}
    return runs[0].model_copy(update=changes)


def _as_pairs(option: Any) -> Iterator[tuple[str, list[str]]]:
    """Yields each group's name with its runs as they were written."""
    if isinstance(option, Mapping):
        for name, runs in option.items():
            listed = runs.split(",") if isinstance(runs, str) else runs
            if not hasattr(listed, "__iter__") or not all(map(_is_name, listed := list(listed))):
                raise _wrong_form()
            yield tidy(name), [tidy(run) for run in listed if tidy(run)]
    elif isinstance(option, list | tuple):
        for item in option:
            yield from _as_pairs(item)
    elif isinstance(option, str) and option.partition("=")[0].strip() and "=" in option:
        name, _sign, runs = option.partition("=")
        yield from _as_pairs({name: runs})
    elif option is not None:
        raise _wrong_form()


def _is_name(run: Any) -> bool:
    """Returns whether this could name a model. The seeds in a long table are whole numbers."""
    return isinstance(run, str) or (hasattr(run, "__index__") and not getattr(run, "ndim", 0))


def _wrong_form() -> InputError:
    return InputError(
        f"{flag('runs')} takes a group's name and the names of its models, as in "
        f"{flag('runs', 'wide=seed1,seed2,seed3')}. Give the models themselves with {flag('score')}, "
        f"{flag('pred')} or {flag('model')}."
    )


def _models_named(text: str, models: Sequence[str]) -> list[str]:
    """Returns the model of this name, or all that fit a pattern such as `wide_*`."""
    if text in models:
        return [text]
    alike = [model for model in models if name_key(model) == name_key(text)]
    if len(alike) == 1:
        return alike
    if matching := sorted(model for model in models if fnmatchcase(model, text)):
        return matching
    raise InputError(f"{flag('runs')} names no model {quote(text)}. {suggestion(text, models, 'models')}")
