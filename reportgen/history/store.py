"""The history folder: one JSON file a run, written whole and never replaced."""

import hashlib
import logging
import os
import posixpath
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote, urlsplit

from reportgen.errors import InputError, OutputError, flag
from reportgen.history.stored import UnreadableResult, read_result
from reportgen.output.storage import download_files, names_in, put
from reportgen.output.writing import check_writable, reason_of, staged, write_whole
from reportgen.result.audit import Result
from reportgen.result.periods import form_of, order_of
from reportgen.urls import Place, Url

KEPT_SUFFIXES = (".html", ".pdf")

# The serial number and the time, then any of -pPERIOD, -vVERSION and -u for a run without outcomes. An
# example is 000012-20270301T060000Z-p2027_03-v1a2b3c4d.
_RUN_NAME = re.compile(
    r"([0-9]{6,})-[0-9]+T[0-9]+Z(?:-p(?P<period>[0-9_]+))?(?:-v(?P<version>[0-9a-f]{8}))?(?P<unlabelled>-u)?"
)
_log = logging.getLogger("reportgen")


@dataclass(frozen=True)
class Entry:
    """A stored run, as far as its name tells: the period and the version need no file to be opened."""

    file: Path
    period: tuple[int, ...]
    """A run without one has that of the run stored before it."""
    version: str
    is_restated: bool


def version_tag(version: str | None) -> str:
    """Returns the short hash that stands for a model's version in a file name; empty without a version."""
    return hashlib.sha256(version.encode(errors="replace")).hexdigest()[:8] if version else ""


def stamp_of(created: str) -> str:
    """Returns the time of a run's making as its file's name has it."""
    return re.sub("[^0-9TZ]", "", created)


def entries_in(folder: Path) -> list[Entry]:
    """Returns the stored runs in the order of their periods.

    The latest run of a period stands for it, and the others count as restated. But no run without outcomes
    displaces one with them.
    """
    named = [(file, _RUN_NAME.match(file.name)) for file in run_files(folder)]
    dated = [(file, match) for file, match in named if match and match["period"]]
    # The last run of a period wins in `latest`, so those with outcomes are moved to the end.
    dated.sort(key=lambda pair: not pair[1]["unlabelled"])
    latest = {order_of(match["period"]): file for file, match in dated}
    entries, period = [], tuple[int, ...]()
    for file, match in named:
        named_period = order_of(match["period"]) if match and match["period"] else None
        period = named_period or period  # a run without a period is sorted with the run before it
        version = match["version"] if match and match["version"] else ""
        is_restated = named_period is not None and latest[named_period] != file
        entries.append(Entry(file, period, version, is_restated))
    return sorted(entries, key=lambda entry: (entry.period, not entry.is_restated))


def entries_before(folder: Path, period: str | None) -> list[Entry]:
    """Returns the runs that stand for their periods, and that come before this period if one is given."""
    entries = [entry for entry in entries_in(folder) if not entry.is_restated]
    return entries if period is None else [entry for entry in entries if entry.period < order_of(period)]


def count_later_periods(folder: Path, period: str) -> int:
    """Returns how many stored periods come after this one; 0 if the history began with this period."""
    names = (_RUN_NAME.match(file.name) for file in run_files(folder))
    stored = [order_of(name["period"]) for name in names if name and name["period"]]
    if stored and stored[0] == order_of(period):
        return 0
    return len({other for other in stored if other > order_of(period)})


def check_period(folder: Path, period: str) -> None:
    """Stops at a period whose form differs from that of the latest stored one."""
    runs = (opened(entry.file) for entry in reversed(entries_in(folder)) if entry.period)
    latest = next((run.review.period for run in runs if run and run.review.period), None)
    if latest is not None and form_of(latest) != form_of(period):
        raise InputError(
            f"{flag('period', period)} cannot be put in order with the stored periods, such as {latest}. "
            f"Write it in the same form, or start another {flag('history')} folder."
        )


def opened(file: Path, *, warns: bool = False) -> Result | None:
    """Returns the result in a file, or None if it cannot be opened."""
    try:
        return read_result(file)
    except UnreadableResult as error:
        if warns:
            _warn_skipped(file, error)
        return None


def _warn_skipped(file: Path, error: UnreadableResult) -> None:
    _log.warning("Skipped %s in the history: %s.", file.name, error.reason)


def run_files(folder: Path) -> list[Path]:
    """Returns the runs' files in the order of storing, whatever the clocks said. Files added by hand lead."""
    try:
        files = [file for file in folder.iterdir() if file.suffix == ".json" and file.is_file()]
    except OSError as error:
        raise InputError(
            f"Cannot read the history {folder}: {reason_of(error)}. Give the folder that {flag('history')} "
            "names."
        ) from None
    return sorted(files, key=lambda file: (_number_of(file), file.name))


def _number_of(file: Place) -> int:
    """Returns the serial number in a file's name, or 0 for a file that was added by hand."""
    match = _RUN_NAME.match(file.name)
    return int(match[1]) if match else 0


@contextmanager
def local_history(folder: Place) -> Iterator[Path]:
    """Yields a local folder as it is, and otherwise a private copy of its runs."""
    if isinstance(folder, Path):
        yield folder
        return
    with TemporaryDirectory(prefix="reportgen-") as copy:
        update_copy(folder, Path(copy))
        yield Path(copy)


def update_copy(folder: Url, copy: Path) -> None:
    """Fetches the runs that the copy lacks. One that cannot be fetched is an error, and no damaged run."""
    names = [name for name in names_in(folder) if name.endswith(".json") and not (copy / name).exists()]
    download_files(folder, names, copy)


def check_history(folder: Place) -> None:
    """Raises an error now if a run could not be stored in a local folder later."""
    if isinstance(folder, Url):
        return
    try:
        check_writable(folder)
    except (OSError, ValueError) as error:
        raise _cannot_store(folder, error) from None


def _cannot_store(folder: Path, error: Exception) -> OutputError:
    return OutputError(
        f"Cannot store runs in {folder}: {reason_of(error)}. Check the {flag('history')} folder."
    )


def store_run(folder: Place, result: Result) -> Place:
    """Stores the result under the next serial number, and returns its path."""
    stamp = stamp_of(result.provenance.created)
    period, version = result.review.period, version_tag(result.review.model_version)
    if period:
        stamp += "-p" + "_".join(f"{part:02}" for part in order_of(period))
    if version:
        stamp += f"-v{version}"
    if period and result.data.scored == "unlabelled":
        stamp += "-u"
    if isinstance(folder, Url):
        # Not every storage can refuse a name that is taken, so runs that coincide differ in a random ending.
        number = max((_number_of(folder / name) for name in names_in(folder)), default=0) + 1
        run = folder / f"{number:06}-{stamp}-{secrets.token_hex(8)}.json"
        put(run, result.model_dump_json().encode())
        return run
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with staged(folder, result.model_dump_json().encode()) as whole:
            number, path = max(map(_number_of, run_files(folder)), default=0), None
            while path is None:
                number += 1
                path = _claim(whole, folder / f"{number:06}-{stamp}.json")
    except OSError as error:
        raise _cannot_store(folder, error) from None
    _sync(folder)
    return path


def _claim(whole: Path, path: Path) -> Path | None:
    """Gives the file this name and returns its path, or returns None if another run has the name.

    Unlike a rename, a hard link never replaces a file.
    """
    try:
        path.hardlink_to(whole)
    except FileExistsError:
        return None
    except OSError:  # a file system without hard links
        return whole.rename(path.with_stem(f"{path.stem}-{secrets.token_hex(8)}"))
    return path


def _sync(folder: Path) -> None:
    """Makes the folder's new name survive a power cut, where the system can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _kept_report(run: Place, suffix: str) -> Place:
    """Returns where the copy of a run's report is kept."""
    return run.parent / "reports" / (run.stem + suffix)


def keep_report(run: Place, suffix: str, content: bytes) -> None:
    """Keeps a copy for the history page to link to, since the next run may overwrite the report itself."""
    copy = _kept_report(run, suffix)
    check_history(copy.parent)
    write_whole(copy, content)


def read_history(folder: Path) -> tuple[list[tuple[Entry, Result]], list[tuple[str, str]]]:
    """Returns the runs in order, cut down to their main figures; and each skipped file with the reason."""
    runs, skipped = [], []
    for entry in entries_in(folder):
        try:
            runs.append((entry, _main_figures(read_result(entry.file))))
        except UnreadableResult as error:
            _warn_skipped(entry.file, error)
            skipped.append((entry.file.name, error.reason))
    if not runs:
        raise InputError(
            f"{folder} holds no stored run that opens. Audit with {flag('history', folder)} first."
        )
    runs.sort(key=lambda run: (run[0].period, not run[0].is_restated, run[1].provenance.created))
    return runs, skipped


def _main_figures(result: Result) -> Result:
    """Returns only what the history page shows of a run, so that memory hardly grows with the runs."""
    kept = (
        "task",
        "rows",
        "verdict",
        "reviewed",
        "metrics",
        "findings",
        "provenance",
        "expected",
        "items",
        "since_last_run",
        "since_reference",
        "drop_criteria",
        "breaks",
        "requirements",
    )
    calibration = result.calibration
    if calibration:
        calibration = calibration.model_copy(
            update={"bands": [], "smooth": None, "by_outcome": [], "rivals": {}}
        )
    return Result.model_construct(
        **{name: getattr(result, name) for name in kept},
        models=[model for model in result.models if model.name == result.reviewed],
        data=result.data.model_copy(update={"prediction_quantiles": [], "truth_histogram": None}),
        review=result.review.model_copy(update={"logo": None}),
        estimates=[
            estimate.model_copy(update={"histogram": None})
            for estimate in result.estimates
            if estimate.model == result.reviewed and not estimate.slice
        ],
        refits=[
            refit.model_copy(update={"out_of_bag": [], "held_out": [], "histogram": None})
            for refit in result.refits
        ],
        calibration=calibration,
        drift=[drift.model_copy(update={"bins": [], "before": [], "now": []}) for drift in result.drift],
    )


class ReportLinks:
    """The links from a page to the reports that a history keeps."""

    def __init__(self, folder: Place) -> None:
        self._reports = folder / "reports"
        if isinstance(self._reports, Url):
            self._names = set(names_in(self._reports))
        else:
            self._names = {file.name for file in self._reports.glob("*") if file.is_file()}

    def of(self, run: Path, page: Place) -> dict[str, str]:
        """Returns the address of each of the run's reports, by suffix."""
        names = {suffix: run.stem + suffix for suffix in KEPT_SUFFIXES}
        links = {
            suffix: _link(self._reports / name, page) for suffix, name in names.items() if name in self._names
        }
        return {suffix: link for suffix, link in links.items() if link}


def _link(report: Place, page: Place) -> str | None:
    """Returns a relative URL, or None if the two lie in different storages, where a browser finds no way."""
    if isinstance(report, Path) and isinstance(page, Path):
        return quote(Path(os.path.relpath(report.resolve(), page.resolve().parent)).as_posix())
    if (
        isinstance(report, Url)
        and isinstance(page, Url)
        and urlsplit(str(report))[:2] == urlsplit(str(page))[:2]
    ):
        return quote(
            posixpath.relpath(urlsplit(str(report)).path, posixpath.dirname(urlsplit(str(page)).path))
        )
    return None
