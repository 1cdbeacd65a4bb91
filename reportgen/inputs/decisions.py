"""The options that are about a model's decisions, checked against what the model gives."""

from reportgen.errors import InputError, flag
from reportgen.metrics.predictions import Predictions
from reportgen.settings import Settings
from reportgen.tasks import task_of


def check_decisions(settings: Settings, model: Predictions, *, is_scored: bool) -> None:
    """Stops if `--protected`, `--cost`, `--grade` or `--search` needs what the model under review lacks."""
    task = task_of(model)
    asked = {
        "protected": settings.favourable,
        "cost": settings.cost,
        "grade": settings.grade is not None,
        "search": settings.search is not None,
    }
    for option in (option for option, is_asked in asked.items() if is_asked):
        if not is_scored and option in ("protected", "grade", "search"):
            raise InputError(
                f"{flag(option)} needs scored rows, and {flag('holdout', '0')} leaves none. Hold some out."
            )
        if option != "search" and not task.has_positive_class:
            advice = f" Compare the groups with {flag('by')}." if option in ("protected", "grade") else ""
            raise InputError(
                f"{flag(option)} is for a decision between two classes, and this task is {task.name}.{advice}"
            )
    if settings.favourable and model.pred is None:
        raise InputError(
            f"{flag('protected')} compares decisions, and these scores have no threshold. Give "
            f"{flag('threshold')}."
        )
    if settings.grade is not None and model.score is None:
        raise InputError(
            f"{flag('grade')} is for bands of a score, and this model gives only labels. Give each row's "
            f"probability, or its grade's, with {flag('score')}."
        )
    if settings.search is not None and all(metric.lack(model) for metric in task.row_metrics()):
        raise InputError(
            f"{flag('search')} needs probabilities or decisions, and these scores are a ranking. Give "
            f"{flag('threshold')}."
        )
