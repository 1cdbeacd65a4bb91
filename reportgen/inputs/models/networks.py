"""A PyTorch module, or a function of tensors, as a model. The caller has already imported PyTorch."""

import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.inputs.column import is_nested
from reportgen.inputs.models.wrapped import Wrapped
from reportgen.inputs.tensors import is_instance, is_tensor, stacked, without_tensors
from reportgen.stats.arrays import Array
from reportgen.wording import _

BATCH_ROWS = 32
_TRUTH_ARGUMENTS = ("label", "labels", "target", "targets", "y")
"""A module that is given these returns its loss."""


def is_module(model: Any) -> bool:
    """Returns whether the model is a PyTorch module, and has no interface in scikit-learn's style."""
    is_estimator = hasattr(model, "predict") and any(
        hasattr(model, name) for name in ("fit", "predict_proba")
    )
    return is_instance(model, "torch", "Module") and not is_estimator


def wrap_module(module: Any) -> Wrapped:
    """Returns the module as a model. One from Hugging Face brings the names of its classes."""
    return Wrapped(
        partial(_predict, module),
        _("the PyTorch module {name}", name=type(module).__name__),
        module,
        is_network=True,
        label_names=label_names_of(module),
        choose_columns=partial(_columns_for, module),
    )


def on_tensors(function: Callable[[Any], Any], like: Any) -> Wrapped:
    """Returns the function as a model that is given tensors, like the one that the user gave as the data."""

    def predict(features: Array) -> Any:
        torch = sys.modules["torch"]
        with torch.no_grad():
            return function(torch.from_numpy(np.array(features)).to(like.device, like.dtype))

    return Wrapped(predict, _("a function"), is_network=True)


def label_names_of(module: Any) -> tuple[str, ...]:
    """Returns the name of each output in a Hugging Face model's configuration, or none."""
    names = getattr(getattr(module, "config", None), "id2label", None)
    return tuple(str(names[code]) for code in sorted(names)) if isinstance(names, Mapping) else ()


@contextmanager
def evaluating(module: Any) -> Iterator[None]:
    """Puts the module in evaluation mode, without gradients. Afterwards each part has its own mode again."""
    modes = [(part, part.training) for part in module.modules()]
    try:
        module.eval()
        with sys.modules["torch"].no_grad():
            yield
    finally:
        module.train(modes[0][1])  # which a module may override, as LoRA's do to unmerge their weights
        for part, was_training in modes:
            part.training = was_training


def _arguments_of(module: Any) -> list[str]:
    """Returns the names of the module's inputs, such as `input_ids`."""
    try:
        return [name for name in inspect.signature(module.forward).parameters if name not in _TRUTH_ARGUMENTS]
    except (TypeError, ValueError):  # a compiled module has no signature
        return []


def _columns_for(module: Any, columns: Mapping[Any, "pd.Series[Any]"]) -> list[Any]:
    """Returns the columns of arrays that are named as the module's inputs, or the only such one, or all."""
    of_arrays = [label for label, values in columns.items() if is_nested(values)]
    named = [label for label in of_arrays if label in _arguments_of(module)]
    return named or (of_arrays if len(of_arrays) == 1 else list(columns))


def _predict(module: Any, features: Any) -> Array:
    """Returns the module's output for all the rows, which it gets in batches."""
    rows = features.iloc if isinstance(features, pd.DataFrame) else features
    with evaluating(module):
        batches = (rows[start : start + BATCH_ROWS] for start in range(0, features.shape[0], BATCH_ROWS))
        return np.concatenate([_of_batch(module, batch) for batch in batches])


def _of_batch(module: Any, batch: Any) -> Array:
    """Returns the module's output for one batch, with a row for each of its rows."""
    inputs = _inputs(module, batch)
    try:
        output = _called(module, inputs, as_floats=False)
    except RuntimeError:
        # Whole numbers may be indices, as tokens are, or measurements, as pixels are. Only the module knows.
        if all(values.dtype.kind == "f" for values in inputs.values()):
            raise
        output = _called(module, inputs, as_floats=True)
    if isinstance(output, Mapping):
        output = output.get("logits")
    elif isinstance(output, tuple | list) and len(output) == 1:
        output = output[0]
    if not is_tensor(output):
        raise InputError(
            "It gives neither one tensor nor logits by name. Give a function that picks the scores."
        )
    values = np.atleast_1d(without_tensors(output))
    if batch.shape[0] == 1 and len(values) > 1:  # a module's squeeze() also drops a batch of one row
        values = values[None]
    return values.reshape(len(values), -1) if sum(size > 1 for size in values.shape[1:]) < 2 else values


def _inputs(module: Any, batch: Any) -> dict[str | None, Array]:
    """Returns the batch as arrays, by the names of the module's inputs. None stands for its first input."""
    if not isinstance(batch, pd.DataFrame):
        return {None: batch.toarray() if hasattr(batch, "toarray") else batch}
    if not any(is_nested(values) for _name, values in batch.items()):
        return {None: batch.to_numpy()}
    if set(batch) <= set(_arguments_of(module)):
        return {str(name): stacked(values) for name, values in batch.items()}
    if batch.shape[1] > 1:
        raise InputError("It would get several columns, of which some hold arrays. Name them as its inputs.")
    return {None: stacked(batch.iloc[:, 0])}


def _called(module: Any, inputs: Mapping[str | None, Array], *, as_floats: bool) -> Any:
    """Returns what the module gives for copies of the inputs, on its own device and in its own precision."""
    torch = sys.modules["torch"]
    weights = next((part for part in module.parameters() if part.is_floating_point()), torch.empty(0))
    tensors: dict[Any, Any] = {}
    for name, values in inputs.items():
        tensor = torch.from_numpy(np.array(values, dtype=float if values.dtype == object else None))
        is_float = as_floats or tensor.is_floating_point()
        tensors[name] = tensor.to(weights.device, weights.dtype if is_float else None)
    return module(tensors[None]) if None in tensors else module(**tensors)
