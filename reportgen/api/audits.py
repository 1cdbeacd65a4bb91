"""The door from Python."""

import os
from typing import Any

from reportgen.api.report import Report
from reportgen.errors import InputError, OutputError
from reportgen.history.stored import read_result
from reportgen.output.places import Protected, user_path
from reportgen.run.log import quietened
from reportgen.run.options import audit_settings, naming_keywords


@naming_keywords()
def audit(data: Any = None, truth: Any = None, **options: Any) -> Report:
    """Audit predictions, a fitted model or a training recipe.

        audit("predictions.csv", "outcome", score={"new": "p1", "old": "p0"}, by=["region"])
        audit(X, y, estimator={"tree": tree, "forest": forest})
        audit(truth=y, score=p, require="roc_auc >= 0.8")

    `data` is a path, a pandas or polars frame, or an array; a column is a name or an array. Each flag of
    `reportgen audit` is a keyword: `--train-size` is `train_size`. Nothing is written unless `out` or
    `history` is given. Raises `InputError` for anything that the caller can put right; a requirement that
    is not met raises nothing, and shows in `report.verdict`.
    """
    from reportgen.run.job import run_job

    settings = audit_settings({"data": data, "truth": truth, **options})
    with quietened(settings.quiet):
        finished = run_job(settings)
    if finished.problems:
        raise OutputError("\n".join(finished.problems))
    return Report(finished.result, settings, finished.protected)


def load(path: str | os.PathLike[str]) -> Report:
    """Open a result that was saved as JSON, or a stored run. It needs no data and runs no code."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"load takes the path of a result's JSON file, not a {type(path).__name__}.")
    file = user_path(path).absolute()
    return Report(read_result(file), protected=Protected((file,)))
