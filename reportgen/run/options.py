"""Makes settings from flags, a file or keywords, and reports every mistake at once."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from reportgen.errors import InputError, flag
from reportgen.findings.common.review import ALL_RULES, check_waivers
from reportgen.inputs.names import did_you_mean
from reportgen.inputs.provenance import current_time
from reportgen.inputs.tensors import is_tensor, without_tensors
from reportgen.output.places import check_local
from reportgen.result.breaks import BROKEN_INPUT
from reportgen.result.changes import PERFORMANCE_DROP, STALE_DATA
from reportgen.result.drift import POPULATION_SHIFT
from reportgen.run.config import PATH_OPTIONS
from reportgen.settings import MODEL_OPTIONS, TABLE_OPTIONS, Settings, as_waivers
from reportgen.urls import as_url
from reportgen.verdict.requirements import PSI, Bound, Difference, NoFindings, parse_requirement

DATED_OPTIONS = (*PATH_OPTIONS, "model", "query", "where", "period", "comment")
"""The options in which `{date}` and `{period}` are filled in."""

_MAY_BE_URLS = (*TABLE_OPTIONS, "out", "history")
_OF_EACH_PERIOD = ("where", "out", "export", "mistakes")
"""With `each`, `{period}` stays in these until a period is audited."""

_DATE = re.compile(r"\{date(?P<days>[+-][0-9]{1,4})?(?::(?P<format>[^{}]+))?\}")
_PERCENTAGE = re.compile(r"(?P<number>[1-9]\d(\.\d+)?) ?%?")
_LONGEST_VALUE_SHOWN = 80
_CODES = [rule.code for rule in ALL_RULES]
# Words from other tools, which spelling alone would not lead to ours.
_SYNONYMS = {
    **dict.fromkeys(("target", "label", "y", "y_true", "outcome"), "truth"),
    **dict.fromkeys(("y_pred", "prediction", "predictions"), "pred"),
    **dict.fromkeys(("y_score", "proba", "probability"), "score"),
    **dict.fromkeys(("slice", "slices", "group_by"), "by"),
    **dict.fromkeys(("group", "groups"), "cluster"),
    **dict.fromkeys(("input", "file", "path"), "data"),
    **dict.fromkeys(("database", "database_url", "url"), "database_env"),
    "scoring": "metric",
    "output": "out",
    "random_state": "seed",
    "pos_label": "positive",
    "alpha": "confidence",
}


def audit_settings(options: Mapping[str, Any], mistakes: Iterable[str] = ()) -> Settings:
    """Returns settings that are complete enough to audit with, or raises one InputError for all the
    mistakes."""
    given = {name: value for name, value in options.items() if value is not None}
    return settings_from(
        options,
        [
            *mistakes,
            *_omissions(given),
            *_each_mistakes(given),
            *_requirement_mistakes(given),
            *_waiver_mistakes(given),
        ],
    )


def settings_from(options: Mapping[str, Any], mistakes: Iterable[str] = ()) -> Settings:
    """Returns the options as checked settings. None means an option's default.

    `mistakes` are those already found in the same options, and join any others in one InputError.
    """
    mistakes = list(mistakes)
    period = options.get("period")
    period = None if period is None else _DATE.sub(_date_text, str(period))
    if period is None:
        mistakes += _unfilled_periods(options)
    given = {
        name: _expanded(name, value, period)
        for name, value in options.items()
        if value is not None or name not in Settings.model_fields
    }
    # A tensor of features stays one until it is read, since it shows that a function takes tensors.
    given = {name: x if name == "data" and is_tensor(x) else without_tensors(x) for name, x in given.items()}
    given = _with_urls(given, mistakes)
    try:
        settings = Settings(**given)
    except ValidationError as error:
        raise InputError(_as_one_message([*map(_described, error.errors()), *mistakes])) from None
    if mistakes:
        raise InputError(_as_one_message(mistakes))
    return settings


def _as_one_message(mistakes: list[str]) -> str:
    """Returns a lone mistake as it is, and several as a list under a heading."""
    if len(mistakes) == 1:
        return mistakes[0]
    return "\n  - ".join([f"There are {len(mistakes)} mistakes in the settings:", *mistakes])


def _expanded(name: str, value: Any, period: str | None) -> Any:
    """Returns the value with `{date}`, `{period}` and a leading `~` filled in, as no shell does for a file or
    for Python."""
    if name not in DATED_OPTIONS:
        return value
    if isinstance(value, os.PathLike):
        return Path(_expanded(name, str(os.fspath(value)), period))
    if isinstance(value, str):
        dated = _DATE.sub(_date_text, value).replace("{period}", period or "{period}")
        return os.path.expanduser(dated) if name in PATH_OPTIONS else dated  # noqa: PTH111
    if name in ("out", "model", "where", "comment") and isinstance(value, list | tuple):
        return [_expanded(name, item, period) for item in value]
    if name in ("model", "comment") and isinstance(value, dict):
        return {key: _expanded(name, item, period) for key, item in value.items()}
    return value


def _unfilled_periods(options: Mapping[str, Any]) -> Iterator[str]:
    """Yields a mistake for each option with a `{period}` that nothing will fill in."""
    for name in DATED_OPTIONS:
        value = options.get(name)
        if not isinstance(value, str | os.PathLike | list | tuple) or "{period}" not in str(value):
            continue
        if options.get("each") is None:
            yield f"{name} has {{period}} in it, and period is not set. Add {flag('period', 'LABEL')}."
        elif name not in _OF_EACH_PERIOD:
            yield f"{name} has {{period}} in it, but {flag('each')} uses one for all periods."


def _with_urls(given: Mapping[str, Any], mistakes: list[str]) -> dict[str, Any]:
    """Returns the options with each URL marked as one, and adds to `mistakes` those that cannot be used."""

    def marked(name: str, place: Any) -> Any:
        try:
            if name in _MAY_BE_URLS:
                return as_url(place, "The data" if name == "data" else flag(name)) or place
            check_local(place, flag(name))
        except InputError as error:
            mistakes.append(error.template)
        return place

    options = dict(given)
    for name in (name for name in PATH_OPTIONS if name in given):
        is_several = name == "out" and isinstance(given[name], list | tuple)
        options[name] = (
            [marked(name, one) for one in given[name]] if is_several else marked(name, given[name])
        )
    return options


def _date_text(match: re.Match[str]) -> str:
    """Returns the date that a match of `{date}`, `{date-1}` or `{date:%Y-%m}` stands for."""
    return (current_time() + timedelta(days=int(match["days"] or 0))).strftime(match["format"] or "%Y-%m-%d")


def _described(error: ErrorDetails) -> str:
    """Returns one of pydantic's errors as a sentence about the option, with a hint for a likely slip."""
    name, given = str(error["loc"][0]), error["input"]
    if error["type"] == "extra_forbidden":
        hint = did_you_mean(_SYNONYMS.get(name.lower(), name), Settings.model_fields)
        return f"There is no option {name!r}. {hint or '`reportgen audit --help` lists them all.'}"
    if isinstance(given, list) and len(given) == 1:  # an option that repeats, given once
        given = given[0]
    is_plain = isinstance(given, str | int | float) and len(repr(given)) < _LONGEST_VALUE_SHOWN
    shown = repr(given) if is_plain else f"a {type(given).__name__}"
    return f"{name} cannot be {shown}: {_expectation(error['msg'])}. {_hint(name, error)}".rstrip()


def _expectation(message: str) -> str:
    """Returns pydantic's message as a clause, without its remarks on parsing and on Python's classes."""
    clause = message.replace("Input ", "it ").removeprefix("Value error, ")
    return clause.partition(", unable to")[0].partition(" for <class")[0]


def _hint(name: str, error: ErrorDetails) -> str:
    """Returns a hint for a misspelt choice, a percentage given for a share, or text without quotes."""
    given = error["input"]
    if error["type"] == "literal_error" and isinstance(given, str):
        return did_you_mean(given, _choices_in(Settings.model_fields[name].annotation))
    if name in ("confidence", "holdout") and (percentage := _PERCENTAGE.fullmatch(str(given))):
        return f"Did you mean {float(percentage['number']) / 100:g}?"
    if error["type"] == "string_type" and isinstance(given, float):
        return "Put it in quotes."
    return ""


def _choices_in(annotation: object) -> list[str]:
    """Returns the words that the `Literal`s of an option's type allow."""
    if isinstance(annotation, str):
        return [annotation]
    return [choice for part in get_args(annotation) for choice in _choices_in(part)]


def _omissions(given: Mapping[str, Any]) -> Iterator[str]:
    """Yields a mistake if the truth is missing, and one if there is no model."""
    if not given.keys() & {"truth", "item_score", "measure"}:
        yield f"truth is not set. Name the column of what really happened, as in {flag('truth', 'COL')}."
    if not given.keys() & MODEL_OPTIONS:
        yield (
            f"There is no model to audit. Give {flag('score', 'COL')}, {flag('pred', 'COL')}, "
            f"{flag('model', 'SPEC')} or {flag('estimator', 'SPEC')}."
        )


def _each_mistakes(given: Mapping[str, Any]) -> Iterator[str]:
    """Yields a mistake for each option that `each` needs and lacks, or cannot go with."""
    if "each" not in given:
        return
    if "time" not in given:
        yield f"{flag('each')} needs the column of dates. Add {flag('time', 'COL')}."
    if "history" not in given:
        yield f"{flag('each')} needs a folder for its runs. Add {flag('history', 'DIR')}."
    if "test" in given:
        yield f"{flag('each')} divides one table. Leave out {flag('test')}, and give its rows as DATA."


def _requirement_mistakes(given: Mapping[str, Any]) -> Iterator[str]:
    """Yields a mistake for each requirement that cannot be read, or that needs an option which is not
    given."""
    rules = given.get("require", [])
    for rule in rules if isinstance(rules, list | tuple) else [rules]:
        if not isinstance(rule, str):
            continue
        try:
            criterion = parse_requirement(rule)
        except InputError as error:
            yield error.template
            continue
        code = criterion.code if isinstance(criterion, NoFindings) else None
        is_against_last_run = isinstance(criterion, Difference) and criterion.against is None
        needs_history = code == STALE_DATA or is_against_last_run
        needs_history_or_reference = (
            code in (PERFORMANCE_DROP, POPULATION_SHIFT, BROKEN_INPUT)
            or (criterion.metric or "").lower() == PSI
        )
        if code and code not in _CODES:
            hint = did_you_mean(code, [*_CODES, "critical", "warnings"]) or f"Use: {', '.join(_CODES)}."
            yield f"The requirement {rule!r} names no finding. {hint}"
        elif needs_history and "history" not in given:
            yield f"The requirement {rule!r} needs earlier runs. Add {flag('history', 'DIR')}."
        elif needs_history_or_reference and not {"history", "reference"} & set(given):
            yield (
                f"The requirement {rule!r} needs earlier runs. Add {flag('history', 'DIR')} or "
                f"{flag('reference', 'FILE')}."
            )
        elif isinstance(criterion, Bound) and criterion.every_slice and not {"by", "protected"} & set(given):
            yield f"The requirement {rule!r} needs slices. Add {flag('by', criterion.column or 'COL')}."


def _waiver_mistakes(given: Mapping[str, Any]) -> list[str]:
    """Returns a mistake for each waiver with an unknown code or without a reason."""
    try:
        waivers = as_waivers(given.get("waive"))
        if isinstance(waivers, Mapping):
            check_waivers({str(code): str(reason) for code, reason in waivers.items()})
    except InputError as error:
        return error.template.splitlines()
    return []
