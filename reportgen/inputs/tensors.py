"""PyTorch's tensors and the columns of a Hugging Face dataset, as NumPy arrays and lists.

Neither library is imported here. An object of theirs can exist only if the caller has imported them.
"""

import sys
from typing import Any

import numpy as np

from reportgen.errors import InputError
from reportgen.inputs.names import one_line


def is_instance(value: Any, library: str, class_name: str) -> bool:
    """Returns whether the value is of that class of that library, which is not imported for the purpose."""
    if library not in sys.modules:
        return False
    return any(
        base.__name__ == class_name and base.__module__.partition(".")[0] == library
        for base in type(value).__mro__
    )


def is_tensor(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def without_tensors(value: Any) -> Any:
    """Returns the value with an array for each tensor, also inside dictionaries, lists and pairs."""
    if "torch" not in sys.modules and "datasets" not in sys.modules:
        return value
    if is_tensor(value):
        return _as_numpy(value)
    if type(value) is dict:
        return {key: without_tensors(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        is_of_values = (
            len(value) > 2 and isinstance(value[0], int | float) and isinstance(value[-1], int | float)
        )
        return value if is_of_values else type(value)(map(without_tensors, value))
    return without_tensors(value[:]) if is_instance(value, "datasets", "Column") else value


def _as_numpy(tensor: Any) -> Any:
    """Returns the tensor's values, whatever its device and gradient. One without dimensions is a number."""
    try:
        plain = tensor.detach().cpu().to_dense()
        if plain.is_floating_point() and plain.element_size() < 4:  # NumPy has no bfloat16
            plain = plain.float()
        return plain.item() if plain.ndim == 0 else plain.numpy()
    except (RuntimeError, TypeError) as error:
        raise InputError(f"A tensor cannot be read ({one_line(error)}). Give a dense tensor.") from error


def stacked(cells: Any) -> Any:
    """Returns one array of the lists or arrays that a column holds, and stops if their shapes differ."""
    try:
        # Arrow gives a list of lists as an array of arrays, which NumPy does not look into.
        return np.stack([stacked(cell) if _holds_arrays(cell) else np.asarray(cell) for cell in cells])
    except ValueError:
        raise InputError("Its rows differ in shape. Pad or resize them to one size.") from None


def _holds_arrays(cell: Any) -> bool:
    return isinstance(cell, np.ndarray) and cell.dtype == object and isinstance(cell.flat[0], np.ndarray)
