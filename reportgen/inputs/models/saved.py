"""The files that LightGBM, XGBoost and CatBoost save. None of them can hold code."""

import importlib
import re
from pathlib import Path
from typing import Any

from reportgen.errors import InputError
from reportgen.inputs.models.boosters import is_catboost_classifier

SUFFIXES = (".txt", ".json", ".ubj", ".cbm", ".model", ".bin", ".lgb", ".xgb", ".bst")


def open_saved(path: Path) -> Any:
    """Returns the model in the file. Its content shows the library, since two of them write .json."""
    content = path.read_bytes()
    is_json = content[:100].lstrip().startswith(b"{")
    if re.match(rb"tree\r?\n", content):
        return _lightgbm(path, content)
    if content.startswith(b"CBM1") or (is_json and b'"features_info"' in content):
        return _catboost(path, "json" if is_json else "cbm")
    if is_json and b"gradient_booster" in content:
        return _library("xgboost", path).Booster(model_file=bytearray(content))
    raise InputError(
        f"{path.name} is not a model that LightGBM, XGBoost or CatBoost can load. "
        "Write it with the model's save_model; a dump of its trees is not enough."
    )


def _library(name: str, path: Path) -> Any:
    """Returns the imported library, or stops and says how to install it."""
    try:
        return importlib.import_module(name)
    except ImportError:
        raise InputError(
            f"{path.name} was saved by {name}, which is not installed. Install it: pip install {name}"
        ) from None


def _lightgbm(path: Path, content: bytes) -> Any:
    """Returns the Booster in LightGBM's text, and refuses one that was cut short."""
    text = content.decode().replace("\r\n", "\n")
    if "\nend of trees" not in text or ("\nparameters:" in text and "\nend of parameters" not in text):
        raise ValueError("it ends too early")
    # With the sizes, LightGBM reads trees in threads, where a damaged one ends the whole process.
    return _library("lightgbm", path).Booster(model_str=re.sub(r"(?m)^tree_sizes=.*\n", "", text))


def _catboost(path: Path, form: str) -> Any:
    """Returns the model in CatBoost's file, as a classifier if it is one."""
    catboost = _library("catboost", path)
    model = catboost.CatBoost().load_model(str(path), format=form)
    if is_catboost_classifier(model) and len(model.classes_):  # which keeps a threshold of its own
        return catboost.CatBoostClassifier().load_model(str(path), format=form)
    return model
