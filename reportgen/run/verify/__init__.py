"""`reportgen verify`: whether these files are a report's inputs, and give its figures again."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reportgen.errors import InputError, flag, users_code
from reportgen.history.stored import read_result
from reportgen.inputs.digests import input_files
from reportgen.inputs.each import Log
from reportgen.pipeline import run_audit
from reportgen.result.audit import Result
from reportgen.result.provenance import InputFile
from reportgen.run.copies import local_copy, local_inputs
from reportgen.run.options import audit_settings, settings_from
from reportgen.run.verify.differences import differences_between
from reportgen.run.verify.pages import compare_pages
from reportgen.run.verify.recipe import earlier_runs, folders_to_search, options_to_repeat
from reportgen.settings import CODE_OPTIONS, Settings
from reportgen.urls import Place
from reportgen.wording import listed


@dataclass
class Verification:
    """What was found, each as a sentence. The report holds if there is no difference."""

    agreements: list[str] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def verify(report: Place, given: Mapping[str, Any], mistakes: Sequence[str] = ()) -> Verification:
    """Audits again as the report records, but with the `given` options, and compares. Nothing is written."""
    found = Verification()
    with ExitStack() as stack:
        file = stack.enter_context(local_copy(report))
        stored = read_result(file)
        if not stored.provenance.options:
            raise InputError(
                f"{report.name} was made before reportgen recorded its inputs, so it cannot be verified. "
                "Audit the data again."
            )
        folders = folders_to_search(report, given.get("data"))
        # A TOML file's period may be today's date, and the report is about its own.
        given = {name: value for name, value in given.items() if name != "period" or "{" not in str(value)}
        options, lacking = options_to_repeat(stored, given, folders)
        settings = stack.enter_context(local_inputs(settings_from(options, mistakes)))
        files = input_files(settings)
        _compare_files(stored.provenance.inputs, files, found)
        try:
            if lacking:
                raise InputError("\n".join(lacking))
            audit_settings(options)
            if stored.provenance.has_history:
                history = stack.enter_context(earlier_runs(stored, settings.history, folders))
                settings = settings.model_copy(update={"history": history})
            again = _audited(settings, stored)
        except InputError as error:
            if not found.differences:
                raise
            found.notes.append(f"The audit could not be repeated. {error}")
            return found
        _compare_results(stored, again, found)
        if stored.comments:
            sections = listed(dict.fromkeys(comment.section for comment in stored.comments))
            found.notes.append(
                f"The reviewer's comments ({sections}) are not verified. No audit gives them, and anyone who "
                "has the result can change them."
            )
        if file.suffix.lower() == ".pdf" and not found.differences:
            _compare_pages(file, stored, settings, found)
    return found


def _audited(settings: Settings, stored: Result) -> Result:
    """Returns the result of the audit, which for a run of `--each` is that of its period."""
    with users_code():
        if settings.each:
            log = Log.of(settings)
            settings = log.settings_for(list(log.periods)[-1])
        return run_audit(settings, repeats=stored)


def _compare_files(recorded: Sequence[InputFile], files: Sequence[InputFile], found: Verification) -> None:
    """Notes of each file whether it has the SHA-256 that the report records for its option."""
    for file in files:
        of_option = [one for one in recorded if one.option == file.option]
        what = f"{file.name} ({file.option})"
        if any(one.sha256 == file.sha256 for one in of_option):
            found.agreements.append(f"{what} is the file that was audited: SHA-256 {file.sha256}.")
        elif of_option:
            expected = next((one for one in of_option if one.name == file.name), of_option[0])
            found.differences.append(
                f"{what} is not the file that was audited: its SHA-256 is {file.sha256}, and the report has "
                f"{expected.sha256}."
            )
        else:
            found.notes.append(f"The report has no SHA-256 for {what}, so only what it gives is compared.")
    found.notes += _files_not_seen(recorded, files)


def _files_not_seen(recorded: Sequence[InputFile], files: Sequence[InputFile]) -> Iterator[str]:
    """Yields a note for each recorded file in whose place no file was read, as with standard input."""
    for one in recorded:
        if all(file.option != one.option for file in files):
            yield f"No file was read in place of {one.name} ({one.option}), so its SHA-256 was not compared."


def _compare_results(stored: Result, again: Result, found: Verification) -> None:
    """Notes each setting and figure that differs, and then any software that may be why."""
    differences = differences_between(stored, again)
    found.differences += differences
    if not differences:
        found.agreements.append("Auditing again gives the same settings, figures, findings and verdict.")
    then, now = stored.provenance.versions, again.provenance.versions
    found.notes += [
        f"The report was made with {name} {version}, and this is {now[name]}."
        for name, version in then.items()
        if now.get(name, version) != version
    ]
    if differences and any(stored.provenance.options.get(name) for name in CODE_OPTIONS[:2]):
        found.notes.append("A model that is random without a seed gives other figures each time.")


def _compare_pages(pdf: Path, stored: Result, settings: Settings, found: Verification) -> None:
    """Notes any figure that the PDF prints, and that its attached result does not give."""
    pages = compare_pages(pdf, stored, settings.templates)
    found.differences += pages.misprints
    if pages.other_text:
        found.notes.append(
            f"The words of page {listed(map(str, pages.other_text), 8)} differ from those made here, so "
            "only decimals and percentages were checked. Other fonts or paper do that, and so do templates, "
            f"which you can give with {flag('templates')}. `reportgen render` makes a copy that is sure."
        )
    elif not pages.misprints:
        found.agreements.append("Its pages have the words and numbers that its attached result gives.")
