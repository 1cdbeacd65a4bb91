"""Which class each output of a network scores. The sample may lack some, so the truth alone cannot say."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.columns.class_names import ClassNames, are_among
from reportgen.inputs.columns.labels import read_labels
from reportgen.inputs.columns.task import Hints
from reportgen.inputs.limits import MAX_CLASSES
from reportgen.inputs.models.features import Features, chosen_columns
from reportgen.inputs.models.learners import Loaded, implied_kind, known_classes
from reportgen.inputs.models.wrapped import Wrapped
from reportgen.inputs.names import find_labels, listing, number_in, quote
from reportgen.inputs.options import ColumnOptions
from reportgen.inputs.roles import Roles
from reportgen.inputs.tensors import without_tensors

_ROWS_TRIED = 2
_FEWEST_LETTERS = 3
_PLACEHOLDER = re.compile(r"LABEL_\d+")
"""What Hugging Face calls a class that was given no name."""


def with_network_classes(
    learners: Sequence[Loaded], roles: Roles, options: ColumnOptions, hints: Hints
) -> tuple[list[Loaded], Hints]:
    """Returns the learners with each network's classes in the truth's labels, and hints that know them."""
    settled = []
    for learner in learners:
        model = learner.estimator
        if (
            _has_unnamed_outputs(model, roles, hints)
            and (width := _width(learner, learners, roles, options)) > 1
        ):
            names = model.label_names if len(model.label_names) == width else ()
            names = () if all(map(_PLACEHOLDER.fullmatch, names)) else names
            if names and not hints.class_names.by_code and not model.labels:
                hints = replace(hints, class_names=ClassNames.of(names, is_given=False))
            labels = model.labels or _labels(learner.name, width, names, _true_classes(roles, hints), hints)
            learner = replace(learner, estimator=replace(model, kind="classes", labels=tuple(labels)))
        settled.append(learner)
    implied = implied_kind(settled) or hints.implied
    return settled, replace(hints, implied=implied, known_classes=known_classes(settled))


def _has_unnamed_outputs(model: Any, roles: Roles, hints: Hints) -> bool:
    """Returns whether the model is a network, or a function that may hold one and scores coded classes."""
    if not isinstance(model, Wrapped) or model.kind == "numbers":
        return False
    if model.is_network or model.labels or model.native is not None:
        return model.is_network
    if hints.class_names.by_code:
        return True
    if hints.implied == "numbers" or (hints.task and not hints.task.has_classes):
        return False
    numbers = pd.Series(roles.truth.parsed.values).dropna().unique()
    return len(numbers) > 2 and bool(np.isin(numbers, np.arange(MAX_CLASSES)).all())


def _width(learner: Loaded, learners: Sequence[Loaded], roles: Roles, options: ColumnOptions) -> int:
    """Returns how many scores the network gives for a row. It is 0 on a failure, which the run reports."""
    if learner.kind == "classes":
        return len(learner.estimator.label_names)
    features = Features(roles.tables, roles.truth.name, roles.names)
    named = chosen_columns(options.features, "features", roles.tables[0], learners)
    excluded = chosen_columns(options.exclude, "exclude", roles.tables[0], learners)
    chosen = features.choose(learner, named, excluded)[0]
    rows = features.values([np.arange(min(_ROWS_TRIED, table.rows)) for table in roles.tables])[-1]
    try:
        output = without_tensors(learner.estimator.predict(features.simplified(chosen).select(rows)))
        shape = np.shape(output)
    except Exception:
        return 0
    is_unnamed = len(shape) == 2 and not isinstance(output, pd.DataFrame)  # a frame names its own classes
    return shape[1] if is_unnamed else 1


def _true_classes(roles: Roles, hints: Hints) -> list[str]:
    """Returns the classes of the truth that will be audited."""
    known = roles.truth.take(np.flatnonzero(~roles.truth.gaps()))
    names = read_labels(known).names if len(known) else []
    dropped = find_labels(names, hints.drop_truth)
    return [name for name, place in zip(names, dropped, strict=True) if place < 0]


def _labels(model: str, width: int, own: Sequence[str], true: list[str], hints: Hints) -> Sequence[str]:
    """Returns the class of each output, or none to leave it to sorted order. `own` are the model's names."""
    class_names = hints.class_names
    are_codes = None not in map(number_in, true)
    if own and true and (are_among(true, own) or are_among(own, true)):
        return own
    if own and are_codes and class_names.by_code:
        # A dataset and a model may number the same classes differently, as they often do for entailment.
        places = _places_by_name(own, class_names.names)
        if min(places) >= 0 and not are_among(own, class_names.codes):
            if are_among(true, class_names.codes):
                return [class_names.codes[place] for place in places]
        elif any(place not in (-1, output) for output, place in enumerate(places)):
            raise _unmatched(model, own, class_names.names)
        elif max(places) < 0 and _are_a_datasets_words(class_names):
            raise _unmatched(model, own, class_names.names)  # nothing says that both number them alike
    if labels := class_names.of_columns(width, true):
        return labels
    if own:
        raise _unmatched(model, own, true)
    return ()


def _places_by_name(own: Sequence[str], names: Sequence[str]) -> list[int]:
    """Returns the place of each of the model's classes among the names, or -1. A name may be cut short."""
    places, keys = find_labels(own, names), [name.casefold() for name in names]
    if min(places) >= 0:
        return places
    alike = [[at for at, key in enumerate(keys) if _is_short_for(key, name.casefold())] for name in own]
    short = [found[0] for found in alike if len(found) == 1]
    return short if len(set(short)) == len(own) else places


def _is_short_for(one: str, other: str) -> bool:
    """Returns whether either word is the start of the other."""
    short, long = sorted((one, other), key=len)
    return len(short) >= _FEWEST_LETTERS and long.isalpha() and long.startswith(short)


def _are_a_datasets_words(class_names: ClassNames) -> bool:
    """Returns whether the names came with the data and say something. A user's follow the outputs."""
    says_nothing = (number_in(name) is not None or _PLACEHOLDER.fullmatch(name) for name in class_names.names)
    return not class_names.is_given and not all(says_nothing)


def _unmatched(model: str, own: Sequence[str], classes: Sequence[str]) -> InputError:
    return InputError(
        f"{quote(model)} calls its classes {listing(own)}, but those of the truth are {listing(classes)}. "
        f"Give the truth's label for each of its outputs, in order, with {flag('classes')}."
    )
