"""One run from start to end, the same from the shell and from Python: check, audit, store, write."""

from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from reportgen.errors import InputError, users_code
from reportgen.history.store import KEPT_SUFFIXES, check_history, keep_report, store_run, update_copy
from reportgen.inputs.digests import input_files
from reportgen.inputs.each import Log
from reportgen.output.places import Protected, check_outputs, protected_by
from reportgen.pipeline import find_mistakes, run_audit
from reportgen.render.formats.head_start import NO_HEAD_START, HeadStart
from reportgen.result.audit import Result
from reportgen.result.provenance import Comment, InputFile
from reportgen.run.comments import read_comments, with_comments
from reportgen.run.copies import local_inputs
from reportgen.run.each import outputs_of, period_hash, periods_to_audit, stored_already
from reportgen.run.export import check_export, try_export
from reportgen.run.log import LOG
from reportgen.run.mistakes_file import check_mistakes_file, try_mistakes
from reportgen.run.reports import check_formats, write_reports
from reportgen.settings import Settings
from reportgen.stats.threads import cores
from reportgen.urls import Place, Url
from reportgen.wording import listed


@dataclass(frozen=True)
class Finished:
    """What a run gave: its result, the inputs that must not be overwritten, and the files that it wrote."""

    result: Result
    """With `each`, that of the latest period."""
    protected: Protected
    written: list[Place]
    problems: list[str]
    """Why an output or the stored run could not be written, or a period could not be audited."""


def run_job(
    settings: Settings, config_files: tuple[Path, ...] = (), head_start: HeadStart = NO_HEAD_START
) -> Finished:
    """Audits as the settings say, writes the outputs, and returns what came of it.

    The places to write are checked first, so that a long audit is not wasted. A run from a file creates its
    output folders: a fresh checkout has none, nor has a new `{date}`. So does `each`, for a new `{period}`.
    """
    make_folders = bool(config_files or settings.each)
    job = _Job(protected_by(settings, *config_files), make_folders, head_start, read_comments(settings))
    if settings.history:
        check_history(settings.history)
    if settings.each:
        with local_inputs(settings) as local:
            return _run_each(job, settings, local)
    job.check(settings)
    with local_inputs(settings) as local, ThreadPoolExecutor(1) as hasher:
        digests = hasher.submit(input_files, local)
        # The files are hashed while they are read, unless the user's code may change the working folder.
        has_code = settings.model is not None or settings.estimator is not None or bool(settings.metric)
        if cores(settings.jobs) == 1 or has_code:
            wait([digests])
        result, mistakes = _audited(local)
        result = _with_provenance(result, inputs=digests.result())
    return job.deliver(settings, with_comments(result, job.comments), mistakes)


def _audited(settings: Settings, **provenance: Any) -> tuple[Result, pd.DataFrame | None]:
    """Returns the result, with these facts added to its provenance, and any list of mistakes."""
    mistakes: list[pd.DataFrame] = []
    with users_code():
        result = run_audit(settings, mistakes.append if settings.mistakes else None)
    return _with_provenance(result, **provenance), mistakes[0] if mistakes else None


def _with_provenance(result: Result, **facts: Any) -> Result:
    return result.model_copy(update={"provenance": result.provenance.model_copy(update=facts)})


@dataclass(frozen=True)
class _Job:
    """Checks the places to write, and writes to them."""

    protected: Protected
    make_folders: bool
    head_start: HeadStart
    comments: list[Comment]
    """With `each`, they are about the latest period."""

    def check(self, settings: Settings) -> None:
        """Raises an error if an output could not, or must not, be written."""
        if settings.export:  # first, since it makes the folder, which may be that of the reports too
            check_export(settings.export, self.protected)
        check_outputs(settings.out, self.protected, make_folders=self.make_folders)
        check_formats(settings.out, settings.templates)
        check_mistakes_file(settings, self.protected, make_folders=self.make_folders)

    def deliver(self, settings: Settings, result: Result, mistakes: pd.DataFrame | None) -> Finished:
        """Stores the run and writes the outputs. Trouble with one never costs the others."""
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
            head_start=self.head_start,
        )
        by_suffix = {out.suffix.lower(): content for out, content in written.items()}
        try:
            for suffix, content in by_suffix.items():
                if stored and suffix in KEPT_SUFFIXES:
                    keep_report(stored, suffix, content)
        except InputError as error:
            problems.append(error.template)
        exported, unexported = try_export(result, settings.export, self.protected, settings.templates)
        places: list[Place] = [*written, *exported]
        problems += unwritten + unexported
        if settings.mistakes and mistakes is not None:
            in_list, unlisted = try_mistakes(mistakes, settings.mistakes)
            places, problems = [*places, *in_list], problems + unlisted
        return Finished(result, self.protected, places, problems)


def _run_each(job: _Job, settings: Settings, local: Settings) -> Finished:
    """Audits each new period in turn. One that cannot be audited is an error, and costs no other."""
    files = input_files(local)
    with users_code():
        log = Log.of(local)
    periods = periods_to_audit(log)
    job.check(outputs_of(settings, periods[-1], is_latest=True))
    result, written, problems = None, [], []
    failed: dict[str, list[str]] = {}
    for period in periods:
        try:
            done = _run_period(job, settings, log, period, files, is_latest=period == periods[-1])
        except InputError as error:
            failed.setdefault(error.template, []).append(period)
            continue
        result = done.result
        written += done.written
        problems += done.problems
    problems += [f"{listed(labels, 5)} could not be audited. {why}" for why, labels in failed.items()]
    if result is None:
        raise InputError("\n".join(problems[:3]))
    return Finished(result, job.protected, written, problems)


def _run_period(
    job: _Job, settings: Settings, log: Log, period: str, files: list[InputFile], *, is_latest: bool
) -> Finished:
    """Audits one period unless the history has it already, and writes its outputs."""
    of_period = log.settings_for(period)
    assert isinstance(of_period.history, Path)
    if isinstance(settings.history, Url):
        update_copy(settings.history, of_period.history)
    with users_code():
        digest = period_hash(log, of_period, files)
    result = stored_already(of_period.history, period, digest)
    outputs = outputs_of(settings, period, is_latest=is_latest, is_new=result is None)
    job.check(outputs)
    of_period = of_period.model_copy(update={"mistakes": outputs.mistakes})
    if result:
        LOG.info("%s: in the history already", period)
        with users_code():
            mistakes = find_mistakes(of_period) if outputs.mistakes else None
    else:
        result, mistakes = _audited(of_period, inputs=files, period_hash=digest)
        LOG.info("%s: %s", period, result.verdict or "audited")
    return job.deliver(outputs, with_comments(result, job.comments if is_latest else []), mistakes)
