"""The rows that a model gets most wrong, as a data frame."""

from typing import TYPE_CHECKING, Any, Unpack

from reportgen.api.keywords import Keywords
from reportgen.errors import InputError, OutputError, flag, naming_keywords, users_code
from reportgen.output.places import protected_by
from reportgen.run.log import quietened
from reportgen.run.options import audit_settings
from reportgen.settings import Settings

if TYPE_CHECKING:
    import pandas as pd


def mistakes(data: Any = None, truth: Any = None, **options: Unpack[Keywords]) -> "pd.DataFrame":
    """Lists the rows that the model under review gets most wrong, the worst first.

    Parameters
    ----------
    data, truth, **options
        As for `audit`. No report is made and no run is stored, so `out`, `export` and `history` write
        nothing here. With `mistakes`, the rows also go to that file.

    Returns
    -------
    pandas.DataFrame
        A row for each case that has a truth and a prediction, under the index of your own frame or series.
        It has the columns of `id`, the `truth`, the `prediction` and the `loss`. With several models or
        refits, it says how many of them miss the row. docs/mistakes.md describes each column.

    Raises
    ------
    InputError
        For anything that the caller can put right.

    Examples
    --------
    >>> worst = mistakes(truth=[1.5, 2.5, 9.5, 4.5], pred=[1.0, 2.5, 3.5, 6.5])
    >>> worst.index.tolist(), worst["loss"].tolist()
    ([2, 3, 0, 1], [6.0, 2.0, 0.5, 0.0])
    """
    from reportgen.inputs.models.specs import imports_restored
    from reportgen.pipeline import find_mistakes
    from reportgen.run.copies import local_inputs
    from reportgen.run.mistakes_file import check_mistakes_file, try_mistakes

    with naming_keywords(Settings.model_fields), imports_restored():
        settings = audit_settings({"data": data, "truth": truth, **options})
        if settings.each:
            raise InputError(
                f"{flag('each')} is for audits. Leave it out, or choose a period with {flag('where')}."
            )
        check_mistakes_file(settings, protected_by(settings))
        without_history = settings.model_copy(update={"history": None})
        with quietened(settings.quiet), local_inputs(without_history) as local, users_code():
            rows = find_mistakes(local)
        problems = try_mistakes(rows, settings.mistakes)[1] if settings.mistakes else []
        if problems:
            raise OutputError("\n".join(problems))
    return rows
