"""The results of a statsmodels fit, from a formula or from arrays."""

import re
from functools import partial
from typing import Any

import numpy as np

from reportgen.errors import InputError, flag
from reportgen.inputs.columns.task import Kind
from reportgen.inputs.models.wrapped import Wrapped
from reportgen.inputs.names import quote

_BY_ROW = {"RegressionModel", "GLM", "RLM", "DiscreteModel", "MixedLM", "BetaModel", "OrderedModel"}
"""The base classes of the models that predict each row from its own columns."""
_VARIABLE = re.compile(r"""Q\(\s*(['"])(.*?)\1\s*\)|`(.*?)`|(?<![\w.'"])([^\W\d]\w*)\b(?!\s*\()""")
"""A variable in a formula: `Q("a b")`, a name in backticks, or a bare name that is not being called."""


def wrap_results(results: Any, name: str, exposure: Any = None) -> Wrapped:
    """Returns the results as a model, and stops unless they predict each row from its own columns.

    With `--exposure` they may have an offset, without which they predict the rate for one unit.
    """
    if not hasattr(results, "params") or not hasattr(results, "model"):
        raise InputError(f"{name} is not fitted. Give the results that its fit() returns.")
    model = results.model
    bases = {base.__name__ for base in type(model).__mro__}
    if not bases & _BY_ROW:
        raise InputError(
            f"{name} is a {type(model).__name__}, which does not predict each row from its own columns. "
            f"Give its predictions with {flag('pred')} or {flag('score')}."
        )
    offsets = [getattr(model, part) for part in ("offset", "exposure") if np.any(getattr(model, part, None))]
    if offsets and exposure is not None:
        _check_offset(model, offsets, exposure, name)
    elif offsets:
        raise InputError(
            f"{name} was fitted with an offset or exposure, and does not say which column that was. "
            f"Name it with {flag('exposure')}, or give a function that passes it: "
            "lambda X: results.predict(X, exposure=X['years'])."
        )
    labels, has_codes = _classes(model, bases)
    kind: Kind = "classes" if labels else "numbers"
    names: list[str] | None
    if getattr(model, "formula", None):
        names, predict = _formula_columns(model), results.predict
    else:
        columns = [str(column) for column in model.data.xnames]
        if "OrderedModel" in bases:  # whose thresholds are listed too
            columns = columns[: model.k_vars]
        constant = model.data.const_idx
        predict = partial(_predict_with_constant, results, len(columns), constant)
        is_named = type(model.data).__name__ == "PandasData"
        names = [column for i, column in enumerate(columns) if i != constant] if is_named else None
    description = f"statsmodels {type(model).__name__}"
    return Wrapped(predict, description, results, kind, names, labels=labels, has_codes=has_codes)


def _check_offset(model: Any, offsets: list[Any], exposure: Any, name: str) -> None:
    """Stops if the model had two offsets, or if its data show that its one is not the log of the exposure."""
    is_exposure = len(offsets) == 1
    frame = getattr(model.data, "frame", None)
    if is_exposure and isinstance(exposure, str) and frame is not None and exposure in frame:
        units = np.asarray(frame[exposure], dtype=float)
        # Rows with gaps may have been left out of the fit, and then cannot be paired.
        is_exposure = len(units) != len(offsets[0]) or np.allclose(np.exp(offsets[0]), units, rtol=1e-3)
    if not is_exposure:
        raise InputError(
            f"{name} was fitted with an offset that is not just the log of the exposure. Give a function "
            "that returns the rate for one unit: lambda X: results.predict(X, offset=X['other_offset'])."
        )


def check_response(results: Any, truth: str, name: str) -> None:
    """Stops if the formula predicts a function of the truth, such as log(price) for the price."""
    response = str(getattr(results.model, "formula", None) or "").partition("~")[0].strip()
    is_plain = _VARIABLE.fullmatch(response) or response == truth
    if not is_plain and truth in _variables(response):
        raise InputError(
            f"{name} predicts {quote(response)}, but the truth is {quote(truth)}. "
            "Give the truth on that scale, or a function that converts the predictions back."
        )


def _variables(code: str) -> list[str]:
    """Returns the names of the variables in a part of a formula, however each is quoted."""
    return [match[2] or match[3] or match[4] for match in _VARIABLE.finditer(code)]


def _formula_columns(model: Any) -> list[str]:
    """Returns the columns that the right side of the formula reads."""
    spec = getattr(model.data, "model_spec", None)
    variables = _variables(str(model.formula).partition("~")[2])
    variables += sorted(map(str, getattr(spec, "required_variables", ())))  # formulaic's, which knows "."
    frame = getattr(model.data, "frame", None)
    if frame is None:
        raise InputError("The statsmodels results have lost their data. Save them without remove_data.")
    return [name for name in dict.fromkeys(variables) if name in frame]


def _classes(model: Any, bases: set[str]) -> tuple[tuple[Any, ...], bool]:
    """Returns the model's labels, if it has classes, and whether they are mere codes."""
    if "OrderedModel" in bases:
        return tuple(model.labels), False
    if "MultinomialModel" in bases:
        return tuple(_level(model._ynames_map[i]) for i in sorted(model._ynames_map)), False
    if "BinaryModel" not in bases and type(getattr(model, "family", None)).__name__ != "Binomial":
        return (), False
    names = model.endog_names
    if isinstance(names, list) and len(names) == 2 and all(str(name).endswith("]") for name in names):
        return (_level(names[1]), _level(names[0])), False  # of two words, the first is the success
    is_share = model.endog is not None and not np.isin(model.endog, (0, 1)).all()
    return ((), False) if is_share else ((0, 1), True)


def _level(name: Any) -> Any:
    """Returns `good` for `y[good]`, which is what a formula calls that class of y."""
    match = re.fullmatch(r".+?\[(.*)\]", str(name))
    return match[1] if match else name


def _predict_with_constant(results: Any, width: int, constant: int | None, features: Any) -> Any:
    """Returns the predictions, after putting back the constant column that the fit had.

    `width` counts the columns of the fit, and `constant` is the place of the constant among them, if there
    was one. Features that already hold the constant are used as they are.
    """
    matrix = np.asarray(features, dtype=np.float64).reshape(len(features), -1)
    needed = width if constant is None else width - 1
    value = 1.0 if constant is None or results.model.exog is None else results.model.exog[0, constant]
    if constant is not None and matrix.shape[1] == needed:
        matrix = np.insert(matrix, constant, value, axis=1)
    if matrix.shape[1] != width or (constant is not None and (matrix[:, constant] != value).any()):
        raise InputError(
            f"It reads {needed} column(s), but would get {matrix.shape[1]}. Name its columns, in order, "
            f"with {flag('features')}."
        )
    return results.predict(matrix)
