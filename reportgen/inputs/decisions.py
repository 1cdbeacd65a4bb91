"""The options that are about a model's decisions, checked against what the model gives."""

from reportgen.errors import InputError
from reportgen.metrics.predictions import Predictions
from reportgen.settings import Settings
from reportgen.tasks import task_of


def check_pairs(settings: Settings) -> None:
    if settings.protected is not None and settings.favourable is None:
        raise InputError(
            "--protected needs --favourable, which says what a person wants: flagged, as for a grant or a "
            "treatment, or unflagged, as where the score is a risk of default."
        )
    if settings.favourable and settings.protected is None:
        raise InputError("--favourable is for --protected, which names the column of the groups.")


def check_decisions(settings: Settings, model: Predictions, *, is_scored: bool) -> None:
    """`model` is the one under review."""
    task = task_of(model)
    asked = {
        "--protected": settings.favourable,
        "--cost": settings.cost,
        "--search": settings.search is not None,
    }
    for flag in (flag for flag, is_asked in asked.items() if is_asked):
        if not is_scored and flag != "--cost":
            raise InputError(f"{flag} needs scored rows, and --holdout 0 leaves none. Hold some out.")
        if flag != "--search" and not task.has_positive_class:
            raise InputError(
                f"{flag} is for a decision between two classes, and this task is {task.name}."
                + " Compare the groups with --by." * (flag == "--protected")
            )
    if settings.favourable and model.pred is None:
        raise InputError(
            "--protected compares decisions, and these scores have no threshold. Give --threshold."
        )
    if settings.search is not None and all(metric.lack(model) for metric in task.row_metrics()):
        raise InputError(
            "--search needs probabilities or decisions, and these scores are a ranking. Give --threshold."
        )
