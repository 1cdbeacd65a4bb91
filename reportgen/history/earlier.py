"""The runs that today's is set against: the last one, and a fixed point."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

from reportgen.history.runs import has_break, is_repeat
from reportgen.history.store import (
    Entry,
    check_period,
    count_later_periods,
    entries_before,
    opened,
    version_tag,
)
from reportgen.history.stored import MAX_RESULT_BYTES
from reportgen.inputs.columns.search import means_all
from reportgen.result.audit import Result
from reportgen.result.changes import has_drop
from reportgen.settings import Settings
from reportgen.urls import Url

FIRST_RUNS = 3
"""So many are pooled as the fixed point, so that the luck of one does not haunt every later run."""


@dataclass(frozen=True, eq=False)
class Earlier:
    """The stored runs before this one, and the reference if there is one.

    Files are opened one at a time and only as far as is needed, however long the history.
    """

    entries: list[Entry]
    """The oldest first; of each period its latest statement."""
    version: str
    reference: Result | None
    watches_all: bool = False
    reference_is_training: bool = False
    later_periods: int = 0

    @classmethod
    def of(cls, settings: Settings) -> "Earlier":
        """Returns the stored runs. A reference comes later, since it is read as today's table was."""
        folder = settings.history
        assert not isinstance(folder, Url), "a run reads its local copy"
        entries, later_periods = [], 0
        if folder and folder.is_dir():
            entries = entries_before(folder, settings.period)
            if settings.period:
                check_period(folder, settings.period)
                later_periods = count_later_periods(folder, settings.period)
        version = version_tag(settings.model_version)
        return cls(entries, version, None, means_all(settings.watch), later_periods=later_periods)

    def latest_first(self) -> Iterator[Result]:
        """Returns the runs that open, the latest first."""
        undamaged = self.entries[: len(self.entries) - len(self.damaged)]
        return filter(None, (opened(entry.file) for entry in reversed(undamaged)))

    def with_data_of(self, now: Result) -> Iterator[Result]:
        """Yields the runs whose files hold one of this run's hashes, the latest first. No other is parsed."""
        hashes = [text.encode() for text in now.provenance.hashes()]
        for entry in reversed(self.entries):
            run = opened(entry.file) if _holds_any(entry.file, hashes) else None
            if run:
                yield run

    @cached_property
    def damaged(self) -> list[str]:
        """The names of the files after the last one that opens, the latest first."""
        names = []
        for entry in reversed(self.entries):
            if opened(entry.file, warns=True) is not None:
                break
            names.append(entry.file.name)
        return names

    @cached_property
    def last(self) -> Result | None:
        """The latest run that opens."""
        return next(self.latest_first(), None)

    def run_to_compare(self, now: Result) -> Result | None:
        """Returns the latest run with sound outcomes that `now` does not repeat, or else the last run.

        Repeats are passed over, so that running an audit again does not clear a drop.
        """

        def serves(run: Result) -> bool:
            return run.stands_for_its_rows and not is_repeat(now, run)

        if self.last is None or serves(self.last):
            return self.last
        return next(filter(serves, self.latest_first()), self.last)

    def of_this_version(self) -> Iterator[Result]:
        """Returns the runs of today's --model-version, the oldest first."""
        return filter(None, (opened(entry.file) for entry in self.entries if entry.version == self.version))

    def for_columns(self, now: Result, fixed: Sequence[Result]) -> Iterator[Result]:
        """Returns the runs that a column may be compared with, in the order of preference.

        After the `fixed` point come this version's runs, the first first, and then all runs, the latest
        first. One with a broken input is no standard.
        """
        stored = chain(self.of_this_version(), self.latest_first())
        return chain(fixed, (run for run in stored if not (is_repeat(now, run) or has_break(run))))

    def baseline_for(self, now: Result) -> list[Result]:
        """Returns the fixed point; without one the last run, if it asks the same question on other rows."""
        fixed_point = self.fixed_point(now)
        if fixed_point:
            return fixed_point
        last = self.run_to_compare(now)
        if last is None or is_repeat(now, last) or has_break(last):
            return []
        return [last] if last.is_like(now) else []

    def fixed_point(self, now: Result) -> list[Result]:
        """Returns the reference; else this version's first runs that are like `now`, up to any drop.

        A run counts if it has a profile, sound outcomes and no broken input, and its data differ from today's
        and from those of the runs already chosen.
        """
        if self.reference:
            return [self.reference]
        first_runs: list[Result] = []
        for run in self.of_this_version():
            if has_break(run):
                continue
            if first_runs and has_drop(run.findings):
                break
            has_same_data = any(run.has_data_of(other) for other in (now, *first_runs))
            if run.profile and not has_same_data and run.is_like(now) and run.stands_for_its_rows:
                first_runs.append(run)
            if len(first_runs) == FIRST_RUNS:
                break
        return first_runs


def _holds_any(file: Path, texts: list[bytes]) -> bool:
    """Returns whether a file can be read as a result would be, and holds one of the texts."""
    with suppress(OSError):
        if file.stat().st_size <= MAX_RESULT_BYTES:
            content = file.read_bytes()
            return any(text in content for text in texts)
    return False
