"""One run from start to end, the same from the shell and from Python: check, audit, store, write."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from reportgen.errors import InputError, users_code
from reportgen.history.store import KEPT_SUFFIXES, check_history, keep_report, store_run
from reportgen.output.places import Protected, check_outputs, protected_by
from reportgen.pipeline import run_audit
from reportgen.render.formats.head_start import NO_HEAD_START, HeadStart
from reportgen.result.audit import Result
from reportgen.run.export import check_export, try_export
from reportgen.run.mistakes_file import check_mistakes_file, try_mistakes
from reportgen.run.reports import write_reports
from reportgen.settings import Settings


@dataclass(frozen=True)
class Finished:
    """What a run gave: its result, the inputs that must not be overwritten, and the files that it wrote."""

    result: Result
    protected: Protected
    written: list[Path]
    problems: list[str]
    """Why an output or the stored run could not be written."""


def run_job(
    settings: Settings, config_files: tuple[Path, ...] = (), head_start: HeadStart = NO_HEAD_START
) -> Finished:
    """Audits as the settings say, writes the outputs, and returns what came of it.

    The places to write are checked first, so that a long audit is not wasted. A run from a file creates its
    output folders: a fresh checkout has none, nor has a new `{date}`.
    """
    protected = protected_by(settings, *config_files)
    if settings.history:
        check_history(settings.history)
    if settings.export:  # first, since it makes the folder, which may be that of the reports too
        check_export(settings.export, protected)
    check_outputs(settings.out, protected, make_folders=bool(config_files))
    check_mistakes_file(settings, protected, make_folders=bool(config_files))

    mistakes: list[pd.DataFrame] = []
    with users_code():
        result = run_audit(settings, mistakes.append if settings.mistakes else None)

    # Stored first, since any report can be made again from the stored run.
    stored, problems = None, []
    try:
        if settings.history:
            stored = store_run(settings.history, result)
    except InputError as error:
        problems.append(error.template)
    written, unwritten = write_reports(
        result,
        settings.out,
        summary=settings.summary,
        paper=None,
        templates=settings.templates,
        head_start=head_start,
    )
    by_suffix = {out.suffix.lower(): content for out, content in written.items()}
    try:
        for suffix, content in by_suffix.items():
            if stored and suffix in KEPT_SUFFIXES:
                keep_report(stored, suffix, content)
    except InputError as error:
        problems.append(error.template)
    exported, unexported = try_export(result, settings.export, protected, settings.templates)
    listed, unlisted = try_mistakes(mistakes[0], settings.mistakes) if settings.mistakes else ([], [])
    problems += unwritten + unexported + unlisted
    return Finished(result, protected, [*written, *exported, *listed], problems)
