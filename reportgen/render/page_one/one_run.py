"""Names the training run wherever page one gives figures that are not of the whole group."""

from collections.abc import Iterable

from reportgen.result.audit import Result
from reportgen.wording import _, quoted, sentences


def of_one_run(result: Result, texts: Iterable[str | None]) -> list[str]:
    """Returns the sentences, with the name of the reviewed group's first run added to the last."""
    given, runs = [text for text in texts if text], result.runs_of(result.reviewed)
    if not given or not runs or quoted(runs[0]) in given[-1]:
        return given
    return [*given[:-1], sentences(given[-1], _("That is for the run {run}.", run=quoted(runs[0])))]
