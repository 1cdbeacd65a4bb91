"""Options that cannot go together. These are refused before any table is read."""

from itertools import combinations

from reportgen.errors import InputError, flag
from reportgen.inputs.columns.given import names_in
from reportgen.settings import Settings
from reportgen.tasks import ITEM_SCORES, QUANTILES, RATES, REGRESSION, TASKS
from reportgen.tasks.base import Task

_OPTIONS_OF_CLASSES = ("score", "pred", "positive", "classes", "threshold", "score_type")


def refuse_clashing_options(settings: Settings, *, has_learners: bool) -> None:
    """Stops at the first option that lacks another, or that another rules out."""
    marks = _given(settings, ("item_score", "measure"))
    if settings.checked is not None and settings.item_score is None:
        raise InputError(
            f"{flag('checked')} corrects a judge. Name the judge's marks with {flag('item_score')}."
        )
    if settings.truth is None and not marks:
        raise InputError(f"There is no truth. Name the column of what really happened with {flag('truth')}.")
    _refuse_half_of_fairness(settings)
    not_for_items = ("truth", "truth_from", "quantile", "search", *_OPTIONS_OF_CLASSES)
    _refuse_options_of_other_tasks(settings, ITEM_SCORES, marks[0] if marks else "item_score", not_for_items)
    _refuse_options_of_other_tasks(settings, QUANTILES, "quantile", _OPTIONS_OF_CLASSES)
    if settings.exposure is not None and settings.score is not None:
        raise InputError(
            f"{flag('score')} does not apply to rates, which {flag('exposure')} asks for. Give a predicted "
            f"rate with {flag('pred')}. For a probability, give an amount at risk to {flag('weight')}, or "
            f"the time that each row was watched to {flag('follow_up')}."
        )
    not_for_rates = ("item_score", "measure", "quantile", "search", *_OPTIONS_OF_CLASSES[2:])
    _refuse_options_of_other_tasks(settings, RATES, "exposure", not_for_rates, wider=REGRESSION)
    if settings.lower_is_better and not marks:
        raise InputError(
            f"{flag('lower_is_better')} is about {flag('item_score')}. Every other metric knows its "
            "direction."
        )
    if settings.runs is not None and settings.estimator is not None:
        raise InputError(
            f"{flag('runs')} is for models that you have trained, and {flag('estimator')} for a recipe that "
            "the audit trains. They count different kinds of luck, so audit them apart."
        )
    _refuse_mixed_shapes(settings)
    if has_learners:
        _refuse_options_for_columns(settings)


def _given(settings: Settings, options: tuple[str, ...]) -> list[str]:
    """Returns those of the options that have a value."""
    return [option for option in options if getattr(settings, option) is not None]


def _refuse_half_of_fairness(settings: Settings) -> None:
    """Stops unless `--protected` and `--favourable` come together."""
    if settings.protected is not None and settings.favourable is None:
        raise InputError(
            f"{flag('protected')} needs {flag('favourable')}, which says what a person wants: flagged, as "
            "for a grant or a treatment, or unflagged, as where the score is a risk of default."
        )
    if settings.favourable and settings.protected is None:
        raise InputError(
            f"{flag('favourable')} is for {flag('protected')}, which names the column of the groups."
        )


def _refuse_options_of_other_tasks(
    settings: Settings, task: Task, own_option: str, ruled_out: tuple[str, ...], wider: Task | None = None
) -> None:
    """Stops unless `task` and `own_option`, which names its columns, go together and without `ruled_out`.

    The user may also call it by the name of the `wider` task, of which it is a kind.
    """
    asked = TASKS[settings.task] if settings.task else None
    if getattr(settings, own_option) is None:
        if asked is task:
            raise InputError(f"For {task.kind}, name the columns with {flag(own_option)}.")
        return
    clashes = _given(settings, ruled_out)
    if asked not in (None, task, wider):
        clashes.append("task")
    if clashes:
        raise InputError(
            f"{flag(clashes[0])} does not apply to {task.kind}. Leave it out, or leave out "
            f"{flag(own_option)}."
        )


def _refuse_mixed_shapes(settings: Settings) -> None:
    """Stops at two ways of reshaping the table whose combination has no single meaning."""
    shapes = _given(settings, ("truth_from", "model_column", "count", "test"))
    for first, second in combinations(shapes, 2):
        if second == "test" or (first, second) == ("model_column", "count"):
            raise InputError(f"{flag(first)} cannot be used with {flag(second)}. Prepare one table first.")
    if settings.truth_from is not None and not any(names_in(settings.truth)):
        raise InputError(f"With {flag('truth_from')}, {flag('truth')} names a column of that table.")


def _refuse_options_for_columns(settings: Settings) -> None:
    """Stops at options that describe columns of predictions, when there are models or recipes to run."""
    if settings.fold is not None:
        raise InputError(
            f"{flag('fold')} is for columns of predictions from cross-validation. Leave out {flag('model')} "
            f"and {flag('estimator')}."
        )
    if settings.model_column is not None:
        raise InputError(
            f"{flag('model_column')} is for a table of predictions. Leave out {flag('model')} and "
            f"{flag('estimator')}."
        )
