"""What each command does, once its flags are parsed. Each returns the exit status."""

import sys
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from reportgen.cli.flags import options_given
from reportgen.errors import InputError, OutputError, spelled, users_code
from reportgen.output.places import Protected, check_local, check_outputs, user_place
from reportgen.render.formats.head_start import HeadStart
from reportgen.render.formats.terminal import terminal_summary
from reportgen.render.formats.unused_templates import warn_of_unused_templates
from reportgen.render.shared.lookup import explanation
from reportgen.result.audit import Result
from reportgen.result.voice import in_voice_of
from reportgen.run.comments import read_comments, with_comments
from reportgen.run.config import read_config
from reportgen.run.export import check_export, try_export
from reportgen.run.head_start import head_start_for
from reportgen.run.log import LOG, logging_to_stderr, say
from reportgen.run.options import audit_settings, settings_from
from reportgen.run.reports import write_reports
from reportgen.settings import Settings
from reportgen.urls import Place
from reportgen.wording import in_language

STATUS_OF_VERDICT = {None: 0, "pass": 0, "fail": 3, "inconclusive": 4}

Flags = dict[str, Any]


def demo(flags: Flags) -> int:
    """Audits the bundled flights. A flag replaces the demo's own value."""
    from reportgen.cli.demo import demo_options

    options, mistakes = options_given(flags)
    with in_language(str(options.get("language")).lower()):
        options = {**demo_options(), "out": ["demo.html", "demo.pdf"], **options}
    return _audit(audit_settings(options, mistakes))


def audit(flags: Flags, head_start: HeadStart) -> int:
    """Audits the table that the flags name, and returns the exit status."""
    options, mistakes = options_given(flags)
    if not options.keys() & {"data", "database_env", "query"}:
        mistakes.append("There is no table to audit. Name a file after `reportgen audit`.")
    return _audit(audit_settings({"out": "audit.html", **options}, mistakes), started=head_start)


def run(file: Path, flags: Flags) -> int:
    """Audits as the settings file says. A flag replaces the file's value."""
    options, mistakes = options_given(flags)
    check_local(file, "The settings file")
    with users_code():
        config = read_config(file, overridden=options.keys())
    options = {"out": file.parent / "audit.html", **config.options, **options}
    return _audit(audit_settings(options, [*config.mistakes, *mistakes]), (file,))


def _audit(settings: Settings, config_files: tuple[Path, ...] = (), started: HeadStart | None = None) -> int:
    """Runs the audit, prints its summary, and returns the status of its verdict.

    `started` holds the processes for charts and the PDF, if the caller has already started them.
    """
    processes = nullcontext(started) if started else head_start_for(settings.out, settings.jobs)
    with processes as head_start, logging_to_stderr(settings.quiet):
        from reportgen.run.job import run_job

        finished = run_job(settings, config_files, head_start)
        result = finished.result
        if not settings.quiet:
            say(terminal_summary(result), sys.stdout)
        elif STATUS_OF_VERDICT[result.verdict]:  # cron sends mail only when there is output
            with in_voice_of(result):
                say(_alarm(result), sys.stderr)
        _conclude(finished.written, finished.problems)
    return STATUS_OF_VERDICT[result.verdict]


def _alarm(result: Result) -> str:
    """Returns what a quiet run still prints: the unmet requirements, and the warnings not waived."""
    unmet = [requirement for requirement in result.requirements if requirement.verdict != "pass"]
    grave = [finding for finding in result.findings if finding.severity != "note" and not finding.waived]
    lines = [
        f"{requirement.verdict.upper()}: {requirement.description}. {explanation(requirement)}"
        for requirement in unmet
    ]
    return "\n".join(lines + [f"{finding.severity} [{finding.code}] {finding.message}" for finding in grave])


def init(flags: Flags) -> int:
    """Prints a commented settings file for the table that the flags name."""
    from reportgen.cli.starter import starter_config

    with logging_to_stderr(quiet=True):
        click.echo(starter_config(*options_given(flags)).encode(), nl=False)  # TOML is UTF-8 in any locale
    return 0


def render(name: str, flags: Flags) -> int:
    """Writes the reports of a stored result again."""
    from reportgen.run.copies import result_at

    options, mistakes = options_given(flags)
    file = user_place(name, "The stored result")
    style = settings_from({"out": "audit.html", **options}, mistakes)
    protected = Protected.of_result(file).with_comments(style).with_templates(style.templates)
    comments = read_comments(style)
    if style.export:
        check_export(style.export, protected)
    check_outputs(style.out, protected)
    paper = style.paper if "paper" in options else None
    with logging_to_stderr(style.quiet):
        result = result_at(file)
        if style.standard:
            review = result.review.model_copy(update={"standard": list(style.standard)})
            result = result.model_copy(update={"review": review})
        result = with_comments(result, comments)
        written, problems = write_reports(
            result, style.out, summary=style.summary, paper=paper, templates=style.templates
        )
        exported, unexported = try_export(result, style.export, protected, style.templates)
        _conclude([*written, *exported], problems + unexported)
    return 0


def history(names: tuple[str, ...], flags: Flags) -> int:
    """Writes the page of trends for the runs in a folder, or the portfolio of several."""
    from reportgen.cli.history import write_history

    options, mistakes = options_given(flags)
    places = list(dict.fromkeys(user_place(name, "The history") for name in names))
    # A shell's runs/* also matches files, such as the page from last time.
    folders = [place for place in places if not (isinstance(place, Path) and place.is_file())] or places
    style = settings_from({"out": "history.html", **options}, mistakes)
    warn_of_unused_templates(style.templates)
    with logging_to_stderr(style.quiet):
        _conclude(*write_history(folders, style))
    return 0


def verify(name: str, flags: Flags) -> int:
    """Says whether a report's inputs are these files and give its figures again."""
    from reportgen.run.verify import verify as verified

    options, mistakes = options_given(flags)
    report = user_place(name, "The report")
    if report.suffix.lower() not in (".pdf", ".json"):
        raise InputError(f"{report.name} holds no result. Give the audit's PDF or its JSON.")
    if str(options.get("data")).lower().endswith(".toml"):
        file = Path(options.pop("data"))
        check_local(file, "The settings file")
        with users_code():
            config = read_config(file, overridden=options.keys())
        options, mistakes = {**config.options, **options}, [*config.mistakes, *mistakes]
    with logging_to_stderr(quiet=True):
        found = verified(report, options, mistakes)
    lines = [*found.differences, *found.agreements, *map(spelled, found.notes)]
    if found.differences:
        say("\n  ".join([f"{report.name} is NOT verified.", *lines]), sys.stdout)
    elif not options.get("quiet"):
        say("\n  ".join([f"{report.name} is verified.", *lines]), sys.stdout)
    return STATUS_OF_VERDICT["fail" if found.differences else "pass"]


def _conclude(written: Sequence[Place], problems: list[str]) -> None:
    """Logs the files that were written, and then raises OutputError if any were not."""
    if written:
        LOG.info("Wrote %s", ", ".join(map(str, written)))
    if problems:
        raise OutputError("\n".join(problems))
