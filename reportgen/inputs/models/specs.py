"""A SPEC to an estimator: `package.module:name`, `file.py:name`, or a saved model."""

import importlib
import importlib.util
import inspect
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass, field
from functools import reduce
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any

from reportgen.errors import InputError, flag
from reportgen.inputs.models import saved
from reportgen.inputs.models.functions import needs_arguments, wrap_function
from reportgen.inputs.models.networks import is_module, on_tensors, wrap_module
from reportgen.inputs.models.pipelines import is_pipeline, wrap_pipeline
from reportgen.inputs.names import one_line, quote, suggestion

_PICKLES = (".pkl", ".pickle", ".joblib", ".sav")
_CODE = re.compile(r"(.+\.py|\w+(?:\.\w+)*):(\w+(?:\.\w+)*)")

_imported_for_users: set[str] = set()
"""A later audit finds these modules already imported, and must send them again."""
_sent_by_value: list[ModuleType] = []


def name_of(spec: Any) -> str:
    """Returns a model's default name: the object's name in its module, the file's stem, or the class."""
    if isinstance(spec, str | PathLike):
        code = _CODE.fullmatch(str(spec))
        return code[2] if code else Path(spec).stem
    if is_pipeline(spec):
        return Path(spec.model.name_or_path).name or type(spec.model).__name__
    return getattr(spec, "__name__", type(spec).__name__)


def file_of(spec: Any) -> Path | None:
    """Returns the file that a SPEC names, of code or of a saved model. A module and an object have none."""
    if not isinstance(spec, str | PathLike):
        return None
    code = _CODE.fullmatch(str(spec))
    if code:
        return Path(code[1]) if code[1].endswith(".py") else None
    return Path(spec) if Path(spec).suffix else None  # a metric's name has no suffix


def holds_no_code(spec: str) -> bool:
    """Returns whether a SPEC names a saved model of a kind that can be opened without running any code."""
    return not _CODE.fullmatch(spec) and (spec.lower().endswith(".skops") or saved_file(spec) is not None)


def saved_file(spec: Any) -> Path | None:
    """Returns the file if `spec` names one in a boosting library's own format, and otherwise None."""
    is_file = isinstance(spec, str | PathLike) and not _CODE.fullmatch(str(spec))
    suffixes = [suffix.lower() for suffix in Path(spec).suffixes[-2:]] if is_file else []
    is_saved = suffixes and suffixes[-1] in saved.SUFFIXES and not set(suffixes) & set(_PICKLES)
    return _existing(str(spec)) if is_saved else None


def _cannot_predict(spec: Any, candidate: Any) -> InputError:
    """Returns the error for what is no model, with advice that fits what it may have been meant as."""
    for_predictions = f"for predictions use {flag('score')} or {flag('pred')}"
    if hasattr(candidate, "shape") and not hasattr(candidate, "iloc"):
        return InputError(
            f"An array cannot predict. Load a state_dict into its module and give that; {for_predictions}."
        )
    if isinstance(candidate, list | tuple) and any(is_module(one) or _is_estimator(one) for one in candidate):
        return InputError(
            "A list of models cannot predict. Give each under its own name, and group them with "
            f"{flag('runs', 'wide=wide*')}."
        )
    return InputError(
        f"{quote(name_of(spec))} is a {type(candidate).__name__}, which cannot predict. Give an "
        f"estimator in scikit-learn's style; {for_predictions}."
    )


@dataclass
class Loader:
    """Loads the models of one audit. A file of code runs once, however many models it defines."""

    trust: Sequence[str] = ()
    allow_pickle: bool = False
    tensor: Any = None
    """The data, if that is a tensor. A function is then given tensors too."""
    _files: dict[Path, ModuleType] = field(default_factory=dict)

    def estimator(self, spec: Any, *, may_be_function: bool = False) -> Any:
        """Returns the estimator that `spec` is, names, or gives when it is called without arguments.

        With `may_be_function`, a function that needs arguments is itself the model: features in, predictions
        out. A class, or any other function, is called to make the model.
        """
        candidate = self.find(str(spec)) if isinstance(spec, str | PathLike) else spec
        predicts_itself = may_be_function and _is_function(candidate) and needs_arguments(candidate)
        is_factory = isinstance(candidate, type) or (_is_function(candidate) and not predicts_itself)
        if is_factory:
            try:
                with redirect_stdout(sys.stderr):
                    candidate = candidate()
            except (Exception, SystemExit) as error:
                raise InputError(
                    f"Calling {quote(name_of(spec))} without arguments failed ({one_line(error)}). "
                    "Name an estimator, or a function without arguments that returns one."
                ) from error
        if is_module(candidate) or is_pipeline(candidate):
            if not may_be_function:
                raise InputError(
                    f"{quote(name_of(spec))} does not say how it is trained. Give it with {flag('model')}, "
                    "or make a recipe of it with skorch."
                )
            return wrap_module(candidate) if is_module(candidate) else wrap_pipeline(candidate)
        if predicts_itself or (may_be_function and inspect.isroutine(candidate)):
            function = wrap_function(candidate)
            takes_tensors = self.tensor is not None and function.native is None
            return on_tensors(candidate, self.tensor) if takes_tensors else function
        if not _is_estimator(candidate):
            raise _cannot_predict(spec, candidate)
        return candidate

    def find(self, spec: str) -> Any:
        """Returns the object that a SPEC names, without calling it."""
        if code := _CODE.fullmatch(spec):
            return _attribute(self._module(code[1]), code[2], Path(code[1]).name)
        suffixes = [suffix.lower() for suffix in Path(spec).suffixes[-2:]]
        if suffixes[-1:] == [".skops"]:
            return self._skops(_existing(spec))
        if set(suffixes) & set(_PICKLES):
            return self._pickle(_existing(spec))
        if path := saved_file(spec):
            return _opened(path)
        raise InputError(
            f"{quote(spec)} does not name a model. Write package.module:name or file.py:name, "
            "or give a .skops, .pkl or .joblib file, or a booster's .txt, .json, .ubj or .cbm file."
        )

    def _module(self, where: str) -> ModuleType:
        """Returns the imported module, or the file of code run as one."""
        path = _existing(where).resolve() if where.endswith(".py") else None
        folder = path.parent if path else Path.cwd()
        make_importable(folder)
        before = set(sys.modules)
        try:
            with redirect_stdout(sys.stderr):  # stdout is for the summary
                if path is not None and path not in self._files:
                    self._files[path] = _run_file(path)
                module = self._files[path] if path else importlib.import_module(where)
        except (Exception, SystemExit) as error:
            raise InputError(
                f"Importing {quote(Path(where).name)} failed ({one_line(error)}). "
                "Check the name, and that it imports in this Python environment."
            ) from error
        _send_by_value(set(sys.modules) - before, folder)
        return module

    def _skops(self, path: Path) -> Any:
        """Returns the model in a .skops file, and stops at types that the user has not trusted."""
        import skops.io

        try:
            untrusted = [name for name in skops.io.get_untrusted_types(file=path) if name not in self.trust]
            if not untrusted:
                return skops.io.load(path, trusted=list(self.trust))
        except Exception as error:
            raise _unreadable(path, error) from error
        flags = " ".join(flag("trust", quote(name)) for name in untrusted)
        raise InputError(f"{path.name} holds types that skops does not trust. If you trust them, add {flags}")

    def _pickle(self, path: Path) -> Any:
        """Returns the pickled model, if the user has allowed pickles."""
        if not self.allow_pickle:
            raise InputError(
                f"{path.name} is a pickle, and opening one can run any code. Add {flag('allow_pickle')} if "
                "you trust where it came from, or save the model with skops."
            )
        import joblib

        make_importable(path.resolve().parent)
        try:
            return joblib.load(path)
        except (Exception, SystemExit) as error:
            raise _unreadable(path, error) from error


@contextmanager
def imports_restored() -> Iterator[None]:
    """Undoes, on leaving, what loading a SPEC changes in how Python finds and pickles modules."""
    path = list(sys.path)
    try:
        yield
    finally:
        sys.path[:] = path
        while _sent_by_value:
            with suppress(ValueError):  # the user's code has done it
                sys.modules["cloudpickle"].unregister_pickle_by_value(_sent_by_value.pop())


def _is_estimator(candidate: Any) -> bool:
    # An unfitted stack or search hides `predict` until it is fitted.
    return hasattr(candidate, "predict") or "predict" in dir(type(candidate))


def _is_function(candidate: Any) -> bool:
    is_model = _is_estimator(candidate) or is_module(candidate)
    return callable(candidate) and not isinstance(candidate, type) and not is_model


def _opened(path: Path) -> Any:
    """Returns the model in a booster's own file. Any failure of its library becomes an InputError."""
    try:
        return saved.open_saved(path)
    except InputError:
        raise
    except Exception as error:
        raise _unreadable(path, error) from error


def make_importable(folder: Path) -> None:
    """Puts the folder on the path, since a model may need the modules beside it, as a script does."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    importlib.invalidate_caches()


def _existing(name: str) -> Path:
    """Returns the path of the file, or stops if there is none."""
    try:
        if (path := Path(name).expanduser()).is_file():
            return path
    except (OSError, RuntimeError):
        pass
    raise InputError(f"There is no model file {quote(name)}. Check the path.")


def _unreadable(path: Path, error: BaseException) -> InputError:
    return InputError(
        f"{path.name} could not be opened ({one_line(error)}). "
        "Check that it is whole, and that the libraries that saved it are installed here."
    )


def _run_file(path: Path) -> ModuleType:
    """Returns the file run as a module. That stays out of `sys.modules`, so its classes travel by value."""
    name = f"_reportgen_user_{path.stem.replace('.', '_')}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)  # dataclasses look for it there
    try:
        exec(compile(path.read_bytes(), path.name, "exec"), vars(module))
    finally:
        del sys.modules[name]
    return module


def _send_by_value(imported: set[str], folder: Path) -> None:
    """Has the modules beside the user's file pickled whole, since remote workers cannot import them."""
    import cloudpickle

    _imported_for_users.update(imported)
    for name in _imported_for_users & sys.modules.keys():
        module = sys.modules[name]
        file = getattr(module, "__dict__", {}).get("__file__")
        is_in_folder = file and Path(file) in (folder / f"{name}.py", folder / name / "__init__.py")
        if is_in_folder and name not in cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(module)
            _sent_by_value.append(module)


def _attribute(module: ModuleType, name: str, where: str) -> Any:
    """Returns the object of that dotted name in the module, or stops with the nearest names."""
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        public = [choice for choice in dir(module) if not choice.startswith("_")]
        raise InputError(f"{where} has no {quote(name)}. {suggestion(name, public, 'names in it')}") from None
