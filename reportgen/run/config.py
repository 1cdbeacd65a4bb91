"""Reads audit.toml into options. Paths are taken from the file's folder, and recipes are built from
classes."""

import glob
import inspect
import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reportgen.errors import InputError
from reportgen.inputs.models.specs import Loader, make_importable, name_of
from reportgen.inputs.names import one_line, quote, suggestion
from reportgen.output.writing import reason_of
from reportgen.settings import Settings, as_comments

MAX_CONFIG_BYTES = 1_000_000

PATH_OPTIONS = (
    "data",
    "test",
    "truth_from",
    "reference",
    "out",
    "export",
    "mistakes",
    "history",
    "logo",
    "templates",
)
_SPECS = ("model", "estimator")
# An optional NAME=, then FILE.py:OBJECT or a file's path, in which a colon may come only inside braces, as in
# {date:%Y-%m}. So module:object does not match.
_FILE_SPEC = re.compile(r"(?P<name>[^=/\\]+=)?(?P<spec>.+\.py:[\w.]+|[^:]+(?::[^:]*\}[^:]*)*)")


@dataclass
class Config:
    """The options that a file sets, and the mistakes that were found while reading it."""

    options: dict[str, Any] = field(default_factory=dict)
    mistakes: list[str] = field(default_factory=list)


def read_config(file: Path, overridden: Collection[str] = ()) -> Config:
    """Returns the file's options.

    Those in `overridden` are left unset, so that their recipes are not even imported.
    """
    table = _parsed(file)
    if isinstance(table.get("review"), dict):  # the review details, under the heading one would expect
        table |= table.pop("review")
    config, recipes = Config(), _Recipes(file.parent)
    for name, value in table.items():
        if name in overridden:
            config.options[name] = None  # it keeps its place, since the first model is the one reviewed
            continue
        if name in PATH_OPTIONS:
            value = _relative_to(
                value, file.parent, may_be_glob=name in ("data", "test", "truth_from", "reference")
            )
        elif name == "comment":
            value = _comments_in(value, file.parent)
        elif name in _SPECS:
            value = recipes.models(value, name)
        elif name == "metric":
            value = recipes.metrics(value)
        config.options[name] = value
    config.mistakes += recipes.mistakes
    return config


def _parsed(file: Path) -> dict[str, Any]:
    """Returns the file's TOML as a dictionary, or raises an InputError that says why it cannot be read."""
    try:
        with file.open("rb") as opened:
            content = opened.read(MAX_CONFIG_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {file}: {reason_of(error)}. `reportgen init` makes one.") from None
    if len(content) > MAX_CONFIG_BYTES or file.suffix.lower() in (".csv", ".tsv", ".xlsx", ".parquet"):
        raise InputError(f"{file.name} is not a settings file. To audit a table, use `reportgen audit`.")
    try:
        # Windows PowerShell writes UTF-16 when it redirects `reportgen init`.
        return tomllib.loads(content.decode("utf-16" if content[:2] == b"\xff\xfe" else "utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{file.name} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{file.name} is not valid TOML: {error}. Text needs quotes, and a key may appear only once."
        ) from None


def _relative_to(value: Any, folder: Path, *, may_be_glob: bool = False) -> Any:
    """Returns a path, or a list of them, as seen from `folder`. Any other value is returned as it is."""
    if isinstance(value, list):
        return [_relative_to(item, folder, may_be_glob=may_be_glob) for item in value]
    if not isinstance(value, str) or value in ("", "-") or value.startswith("~") or "://" in value:
        return value
    is_glob = may_be_glob and glob.has_magic(value) and not (folder / value).exists()
    return str(Path(glob.escape(str(folder)) if is_glob else folder, value))


def _comments_in(value: Any, folder: Path) -> Any:
    """Returns each `SECTION=FILE` with its file as seen from `folder`. `Settings` reports any other form."""
    try:
        pairs = [item.partition("=") for item in as_comments(value)]
    except ValueError:
        return value
    return [f"{section}={_relative_to(file.strip(), folder)}" for section, _, file in pairs]


class _Recipes:
    """Builds `{class = "module:Class", parameter = ...}` tables, and gathers what is wrong with them."""

    def __init__(self, folder: Path) -> None:
        self.mistakes: list[str] = []
        self._folder = folder
        self._loader = Loader()

    def models(self, value: Any, where: str) -> Any:
        """Returns the value of `model` or `estimator` with its tables built.

        `where` is its dotted key. Directly under `model` or `estimator`, a table without a class holds
        several models by name. Deeper down it is a mistake.
        """
        if isinstance(value, str):
            return self._spec(value, named=where in _SPECS)
        if isinstance(value, list):
            return [self.models(item, where) for item in value]
        if not isinstance(value, dict):
            return value
        if "class" in value and "name" in value and where in _SPECS:  # one of several [[estimator]] tables
            name = str(value.pop("name"))
            return {name: self._built(value, f"{where}.{name}")}
        if "class" in value:
            return self._built(value, where)
        if where in _SPECS:
            return {name: self.models(item, f"{where}.{name}") for name, item in value.items()}
        self.mistakes.append(f'{where} has no class. Add one, such as class = "sklearn.svm:SVC".')
        return None

    def metrics(self, value: Any) -> Any:
        """Returns the value of `metric`. Names stay as they are, and users' functions are found from the
        file's folder."""
        if isinstance(value, list):
            return [self.metrics(item) for item in value]
        if isinstance(value, dict):
            return {name: self.metrics(item) for name, item in value.items()}
        return self._spec(value, named=False) if isinstance(value, str) and ":" in value else value

    def _spec(self, text: str, *, named: bool) -> str:
        """Returns a `[NAME=]SPEC` with its file's path taken from the folder. With `named`, the name is spelt
        out."""
        # Modules beside the file must import whichever folder cron starts in.
        make_importable(self._folder.resolve())
        match = _FILE_SPEC.fullmatch(text)
        if match is None or self._folder == Path():
            return text
        if not named:
            return str(_relative_to(text, self._folder))
        prefix = match["name"] or name_of(match["spec"]) + "="
        return f"{prefix}{_relative_to(match['spec'], self._folder)}"

    def _built(self, table: dict[str, Any], where: str) -> Any:
        """Returns the object that a table with a `class` describes, or None after noting what is wrong with
        it."""
        given = {key: value for key, value in table.items() if key != "class"}
        for heading in ("params", "parameters"):
            if isinstance(given.get(heading), dict):
                given |= given.pop(heading)
        mistakes_before = len(self.mistakes)
        parameters = {key: self._value(value, f"{where}.{key}") for key, value in given.items()}
        try:
            maker = self._class(str(table["class"]))
            accepted = inspect.signature(maker).parameters
            if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values()):
                self.mistakes += [_unknown(key, where, accepted) for key in given if key not in accepted]
            if len(self.mistakes) > mistakes_before:
                return None
            # TOML has no tuples, and scikit-learn insists on them for ngram_range and its like.
            tuples = [key for key in given if key in accepted and isinstance(accepted[key].default, tuple)]
            parameters |= {key: tuple(parameters[key]) for key in tuples}
            return maker(**parameters)
        except InputError as error:
            self.mistakes.append(f"{where}: {error}")
        except Exception as error:  # the user's class can raise anything
            self.mistakes.append(f"{where} could not be made ({one_line(error)}). Check its parameters.")
        return None

    def _class(self, text: str) -> Any:
        """Returns the class that `module:Class` or `module.Class` names."""
        spec = self._spec(text if ":" in text else ":".join(text.rsplit(".", 1)), named=False)
        if ":" not in spec:
            raise InputError(f'{quote(text)} needs its module too, as in "sklearn.svm:SVC".')
        return self._loader.find(spec)

    def _value(self, value: Any, where: str) -> Any:
        """Returns a parameter as Python needs it: nested tables built, a pipeline's steps as tuples, and
        "None" as None."""
        if isinstance(value, dict):
            if "class" in value:
                return self._built(value, where)
            return {_key(key): self._value(item, where) for key, item in value.items()}
        if isinstance(value, list):
            items = [self._value(item, where) for item in value]
            # A step is [name, estimator], or [name, transformer, columns] in a ColumnTransformer.
            is_step = len(value) in (2, 3) and isinstance(value[0], str) and isinstance(value[1], dict)
            return tuple(items) if is_step else items
        return None if value == "None" else value


def _key(text: str) -> str | int:
    """Returns a key as a number if it spells one.

    TOML's keys are always text, but `class_weight` often needs 0 and 1.
    """
    return int(text) if re.fullmatch("-?[0-9]{1,9}", text) else text


def _unknown(key: str, where: str, parameters: Collection[str]) -> str:
    """Returns the message for a key that is no parameter of its class."""
    if key in Settings.model_fields:
        return f"{key} is inside [{where}], where TOML takes it for a parameter. Move it above all tables."
    return f"{where} has no parameter {quote(key)}. {suggestion(key, parameters, 'parameters')}"
