"""Which of an audit's models is the one under review."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any

from reportgen.errors import InputError, flag
from reportgen.inputs.columns.given import Outputs, same_name
from reportgen.inputs.limits import check_models
from reportgen.inputs.models.learners import Loaded
from reportgen.inputs.names import listing, name_key, quote, suggestion, tidy
from reportgen.inputs.options import ReviewOptions
from reportgen.inputs.runs import Groups, judged_names
from reportgen.settings import MODEL_OPTIONS


def model_names(outputs: Sequence[Outputs], learners: Sequence[Loaded]) -> list[str]:
    """Returns the names of all the models. Stops if there is none, or if two share one."""
    names = [model.name for model in outputs] + [learner.name for learner in learners]
    if not names:
        raise InputError(
            f"There is no model to audit. Give {flag('score')}, {flag('pred')}, {flag('model')} or "
            f"{flag('estimator')}."
        )
    check_models(len(names))
    if repeated := [name for name in names if names.count(name) > 1]:
        raise same_name(repeated[0])
    return names


def reviewed_model(
    options: ReviewOptions, outputs: Sequence[Outputs], learners: Sequence[Loaded], groups: Groups
) -> str:
    """Returns the model or group of runs that `--review` names, or else the first that the user gave."""
    judged_as = judged_names(groups, model_names(outputs, learners))
    names, asked = list(dict.fromkeys(judged_as.values())), options.review
    if asked is None:
        _refuse_choice_by_row_order(options, names)
        return judged_as.get(_first_given(options, outputs, learners) or "", names[0])
    if asked in names:
        return asked
    alike = [name for name in names if name_key(name) == name_key(asked)]
    if len(alike) != 1:
        raise InputError(
            f"{flag('review')} names no model {quote(asked)}. {suggestion(asked, names, 'models')}"
        )
    return alike[0]


def _refuse_choice_by_row_order(options: ReviewOptions, names: Sequence[str]) -> None:
    """Stops where the order of a long table's rows would choose the model that is judged or compared."""
    if options.model_column is None or len(names) < 2:
        return
    is_at_stake = options.require or options.history is not None or options.reference is not None
    are_files = name_key(options.model_column) == "file" and isinstance(options.data, str | PathLike)
    if is_at_stake and not are_files:
        raise InputError(
            f"Column {quote(options.model_column)} holds the models {listing(sorted(names))}, and the order "
            f"of its rows must not decide which is judged. Name the one under review with {flag('review')}."
        )


def _first_given(
    options: ReviewOptions, outputs: Sequence[Outputs], learners: Sequence[Loaded]
) -> str | None:
    """Returns the first model of the option that came first, where that may not be the first in the list.

    Models are listed by kind: scores, labels, fitted models, and then recipes.
    """
    option = next((name for name in options.given if name in MODEL_OPTIONS), None)
    if option != "pred":
        return next((learner.name for learner in learners if learner.role == option), None)
    name = _first_name_in(options.pred)
    if any(model.name == name for model in outputs):
        return name
    return next((model.name for model in outputs if not model.scores), None)


def _first_name_in(option: Any) -> str | None:
    """Returns the NAME of the first `NAME=COL`, or the first key of a dictionary."""
    first = option[0] if isinstance(option, list | tuple) and option else option
    if isinstance(first, Mapping):
        return next(map(tidy, first), None)
    return tidy(first.partition("=")[0]) if isinstance(first, str) and "=" in first else None
