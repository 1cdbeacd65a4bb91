"""Making an audit, and opening a stored one."""

import inspect
import os
import textwrap
from inspect import Parameter
from typing import Any, Unpack

from reportgen.api.keywords import Keywords
from reportgen.api.report import Report
from reportgen.errors import InputError, OutputError, naming_keywords
from reportgen.output.places import Protected, user_place
from reportgen.run.log import quietened
from reportgen.run.options import audit_settings
from reportgen.settings import Option, Settings


def audit(data: Any = None, truth: Any = None, **options: Unpack[Keywords]) -> Report:
    """Audits predictions, a fitted model or a training recipe.

    Parameters
    ----------
    data
        A path, a pandas or polars frame, or an array. It can be left out when all columns are arrays.
    truth
        What really happened: a column's name, or an array.
    score, pred
        A model's probabilities or ranking, and its labels or numbers. A dict names several models.
    model, estimator
        Fitted models, and recipes to refit on resampled training sets.
    **options
        Each flag of `reportgen audit`: `--train-size` is `train_size`. docs/options.md lists them all,
        and so does `help(audit)`.

    Returns
    -------
    Report
        Nothing is written unless `out`, `export` or `history` is given. A requirement that is not met
        raises nothing, and shows in `report.verdict`.

    Raises
    ------
    InputError
        For anything that the caller can put right.

    Notes
    -----
    Intervals are made as by `interval`. A recipe's .632 estimate is 0.368 a + 0.632 e, from its training
    score a and its leave-one-out bootstrap score e. For .632+, the weight of e is 0.632 / (1 − 0.368 R),
    with R = (e − a) / (γ − a) and γ the score of truths and predictions paired at random (Efron and
    Tibshirani 1997).

    Examples
    --------
    >>> truth = [0, 1] * 100
    >>> report = audit(truth=truth, pred=[0] * 20 + truth[20:], require="accuracy >= 0.9")
    >>> report.verdict, report.estimate("accuracy").value
    ('pass', 0.95)
    """
    from reportgen.inputs.models.specs import imports_restored
    from reportgen.run.job import run_job

    with naming_keywords(Settings.model_fields), imports_restored():
        settings = audit_settings({"data": data, "truth": truth, **options})
        with quietened(settings.quiet):
            finished = run_job(settings)
        if finished.problems:
            raise OutputError("\n".join(finished.problems))
    return Report(finished.result, settings, finished.protected)


def _keywords_section() -> str:
    """Returns a docstring's section that says what each keyword means, in the words of the command's help."""
    lines = ["Keywords", "--------"]
    for name in Keywords.__annotations__:
        field = Settings.model_fields[name]
        option = next(item for item in field.metadata if isinstance(item, Option))
        has_default = isinstance(field.default, str | int | float)
        form = f" : {option.metavar}{', or several' if option.repeats else ''}" if option.metavar else ""
        meaning = option.help + (f" Default: {field.default!r}." if has_default else "")
        lines += [name + form, *textwrap.wrap(meaning, 100, initial_indent="    ", subsequent_indent="    ")]
    return "\n".join(lines)


audit.__doc__ = f"{inspect.getdoc(audit)}\n\n{_keywords_section()}"

# Notebooks complete keywords from the signature, and do not read `Unpack`.
audit.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
    [
        Parameter(
            name,
            Parameter.KEYWORD_ONLY if name in Keywords.__annotations__ else Parameter.POSITIONAL_OR_KEYWORD,
            default=field.default,
        )
        for name, field in Settings.model_fields.items()
    ],
    return_annotation=Report,
)


def load(path: str | os.PathLike[str]) -> Report:
    """Opens a result that was saved as JSON, or a stored run. It needs no data and runs no code.

    Parameters
    ----------
    path
        A file written by `out="audit.json"`, by `Report.save`, or into a history folder.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     audit(truth=[0, 1] * 50, pred=[0, 1, 1, 1] * 25).save(f"{folder}/audit.json")
    ...     load(f"{folder}/audit.json").rows
    100
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"load takes the path of a result's JSON file, not a {type(path).__name__}.")
    from reportgen.run.copies import result_at

    place = user_place(path, "The stored result")
    return Report(result_at(place), protected=Protected.of_result(place))
