"""`--each`: which periods of a log are new to the history, and what is written for each."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from reportgen.errors import InputError, flag
from reportgen.history.earlier import Earlier
from reportgen.history.store import entries_in, opened
from reportgen.inputs.assemble import read_dataset
from reportgen.inputs.each import Log
from reportgen.inputs.provenance import recorded_options
from reportgen.output.storage import names_in
from reportgen.result.audit import Result
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.periods import order_of
from reportgen.result.provenance import InputFile
from reportgen.run.log import LOG
from reportgen.settings import Settings
from reportgen.urls import Place, Url
from reportgen.wording import listed

_MAY_GROW = ("data", "truth_from")
"""These tables gain rows of later periods, so only one period's part of them counts."""


def periods_to_audit(log: Log) -> list[str]:
    """Returns the periods with enough rows for a figure, and warns of the others."""
    is_counted = log.settings.count is not None
    small = [label for label in log.periods if log.rows_in(label) < SMALLEST_GROUP and not is_counted]
    if len(small) == len(log.periods):
        raise InputError(f"No period has {SMALLEST_GROUP} rows. Choose a longer one for {flag('each')}.")
    if small:
        LOG.warning("Left out %s, with under %d rows.", listed(small, 5), SMALLEST_GROUP)
    return [label for label in log.periods if label not in small]


def period_hash(log: Log, settings: Settings, files: Sequence[InputFile]) -> str:
    """Returns a hash of all that a period's audit rests on: its rows, the settings and the other files."""
    assert settings.period
    recorded = recorded_options(settings, log.table.rows)
    options = {name: value for name, value in recorded.items() if name not in _MAY_GROW}
    parts = [log.digest_of(settings.period), json.dumps(options)]
    parts += [file.sha256 for file in files if file.option not in _MAY_GROW]
    # Only the dataset shows which truths have arrived, what a model that is no file predicts, and what rows
    # an engine holds.
    if log.truth_table is not None or settings.model is not None or log.rows_in_line is not None:
        origin = read_dataset(settings, Earlier.of(settings).last).origin
        parts.append(origin.unordered_hash or origin.data_hash)
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:32]


def stored_already(history: Path, period: str, digest: str) -> Result | None:
    """Returns the period's stored run if it was made from the same, and after those of earlier periods.

    A run that came before an earlier period's was not compared with that one, and so must be made again.
    """
    entries = [entry for entry in entries_in(history) if entry.period <= order_of(period)]
    latest = max(entries, key=lambda entry: entry.file.name, default=None)
    run = opened(latest.file) if latest and latest.period == order_of(period) else None
    return run if run and run.provenance.period_hash == digest else None


def outputs_of(settings: Settings, period: str, *, is_latest: bool, is_new: bool = True) -> Settings:
    """Returns the settings with the places that this period is written to.

    A place with `{period}` in its name is for every period, and any other for the latest. A period that the
    history has already is not stored again, and gets only those of its own files that are missing.
    """

    def place_for(pattern: Place | None) -> Place | None:
        if pattern is None or "{period}" not in str(pattern):
            return pattern if is_latest else None
        place: Place
        if isinstance(pattern, Url):
            place = Url(pattern.address.replace("{period}", period))
            return place if is_new or place.name not in names_in(place.parent) else None
        place = Path(str(pattern).replace("{period}", period))
        return place if is_new or not place.exists() else None

    places = {"export": place_for(settings.export), "mistakes": place_for(settings.mistakes)}
    history = settings.history if is_new else None
    out = tuple(filter(None, map(place_for, settings.out)))
    return settings.model_copy(update={**places, "out": out, "history": history})
