"""The entry point for the shell. Commands import what they need when they run, so that help is instant."""

import codecs
import gc
import io
import os
import sys
import traceback
from pathlib import Path
from typing import Any, NoReturn

import click
from anyascii import anyascii

from reportgen.cli.flags import GroupedHelp, flags_for
from reportgen.errors import InputError
from reportgen.settings import OPTIONS

FAULT, BAD_INPUT, INTERRUPTED = 1, 2, 130

_AUDIT_FLAGS = [name for name in OPTIONS if name != "data"]
# A stored result holds no rows, so only an audit can list its mistakes.
_OUTPUT_FLAGS = [name for name, option in OPTIONS.items() if option.group == "Output" and name != "mistakes"]
_STATUSES = (
    "Exit status: 0 done, and any requirements met; 1 a fault in reportgen; 2 bad usage or input, or an "
    "output that could not be written; 3 a requirement failed; 4 one is inconclusive and none failed."
)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="reportgen-audit", prog_name="reportgen")
def cli() -> None:
    """Statistical audits of machine-learning models, as HTML and PDF. Start with `reportgen demo`."""


@cli.command(cls=GroupedHelp, params=flags_for([*_OUTPUT_FLAGS, "mistakes", "language"]))
def demo(**flags: Any) -> int:
    """Audit a model on bundled data.

    Writes demo.html and demo.pdf unless --out is given.
    """
    from reportgen.cli import commands

    return commands.demo(flags)


@cli.command(cls=GroupedHelp, params=flags_for(_AUDIT_FLAGS), epilog=_STATUSES)
@click.argument("data", required=False)
def audit(**flags: Any) -> int:
    """Audit predictions, a fitted model or a training recipe.

    DATA is a table: a path, a quoted glob, a URL, or - for standard input. Writes audit.html unless --out
    is given.

    \b
      reportgen audit predictions.csv --truth outcome --score risk --by region
      reportgen audit train.csv --truth price --estimator recipes.py:forest --out audit.pdf
    """
    from reportgen.run.head_start import head_start_for

    # Before the other imports, which take most of a small audit's time.
    with head_start_for(flags["out"] or ["audit.html"], jobs=1 if "1" in flags["jobs"] else None) as started:
        from reportgen.cli import commands

        return commands.audit(flags, started)


@cli.command(cls=GroupedHelp, params=flags_for(OPTIONS), epilog=_STATUSES)
@click.argument("file", default="audit.toml", type=click.Path(path_type=Path))
def run(file: Path, **flags: Any) -> int:
    """Audit as a TOML file says.

    Paths in FILE (by default audit.toml) are relative to it. A flag replaces the file's value.
    """
    from reportgen.cli import commands

    return commands.run(file, flags)


@cli.command(cls=GroupedHelp, params=flags_for(_AUDIT_FLAGS))
@click.argument("data", required=False)
def init(**flags: Any) -> int:
    """Print a commented audit.toml for a table.

    Flags are written into it. Without --score or --pred, it proposes a column.

    \b
      reportgen init predictions.csv --truth outcome > audit.toml
    """
    from reportgen.cli import commands

    return commands.init(flags)


@cli.command(cls=GroupedHelp, params=flags_for(_OUTPUT_FLAGS))
@click.argument("result")
def render(result: str, **flags: Any) -> int:
    """Write the report again from its JSON or its PDF, without the data.

    Writes audit.html unless --out is given.
    """
    from reportgen.cli import commands

    return commands.render(result, flags)


@cli.command(
    cls=GroupedHelp,
    params=flags_for(
        name for name in _OUTPUT_FLAGS if name not in ("out", "comment", "standard", "export", "summary")
    ),
)
@click.argument("folders", metavar="DIR...", nargs=-1, required=True)
@click.option(
    "--out",
    metavar="FILE",
    multiple=True,
    help="A .html, .pdf, .docx, .xlsx or .json file to write. Repeats.",
)
def history(folders: tuple[str, ...], **flags: Any) -> int:
    """Show trends across the runs stored in DIR, or one page for the models of several.

    Writes history.html unless --out is given.
    """
    from reportgen.cli import commands

    return commands.history(folders, flags)


@cli.command(
    cls=GroupedHelp,
    params=flags_for(
        [*(name for name in _AUDIT_FLAGS if OPTIONS[name].group != "Output"), "templates", "quiet"]
    ),
    epilog="Exit status: 0 the report holds; 2 it could not be checked; 3 something differs.",
)
@click.argument("report")
@click.argument("data", required=False)
def verify(report: str, **flags: Any) -> int:
    """Check that a report came from these files, and that they give its figures again.

    REPORT is a PDF or a JSON result. DATA is its table, or the TOML file of its audit. The settings come from
    the report, and other files are looked for beside the two. Give a flag only for a file that has moved, or
    for a model or a metric that is code.
    """
    from reportgen.cli import commands

    return commands.verify(report, flags)


def main() -> None:
    """Sets the process up for a short run, runs the command, and exits with its status."""
    # Arrow's own allocator reserves a gigabyte of address space, which a memory cap counts.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Idle BLAS threads otherwise spin for a while, and take a core from ours.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    codecs.register_error("plain", _in_plain_letters)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # cron's locale may have no minus sign or Chinese
            stream.reconfigure(errors="plain")
    # Imports and page layout make many objects that live on; searching them for cycles is wasted.
    gc.set_threshold(500_000)
    gc.callbacks.append(lambda _phase, _info: gc.set_threshold(100_000))  # once the imports are done
    guard = _HardExitGuard()
    os._exit = guard.exit
    guard.status = exit_status(sys.argv[1:])
    gc.freeze()  # spares the search for cycles as Python exits
    sys.exit(guard.status)


class _HardExitGuard:
    """Stands in for `os._exit`, with which a user's code could make an unfinished audit look like a pass."""

    def __init__(self) -> None:
        self.status: int | None = None
        """The command's own exit status, once it has one."""
        self._hard_exit = os._exit
        self._process = os.getpid()

    def exit(self, status: int) -> NoReturn:
        """Ends the process with the command's status. A forked child keeps the status that it asked for."""
        if os.getpid() != self._process:
            self._hard_exit(status)
        if self.status is None:
            _complain(
                "Error: A model or metric ended the process with os._exit, so the audit did not finish."
            )
            self.status = BAD_INPUT
        self._hard_exit(self.status)


def _in_plain_letters(error: UnicodeError) -> tuple[str, int]:
    """Returns in ASCII what the terminal cannot show, so that a minus sign is not lost.

    It is a codec's error handler, and so also returns the position at which encoding goes on.
    """
    assert isinstance(error, UnicodeEncodeError)
    return anyascii(error.object[error.start : error.end]), error.end


def exit_status(arguments: list[str]) -> int:
    """Runs the command and returns its status. Whatever goes wrong becomes a message, not a traceback."""
    try:
        return int(cli.main(arguments, "reportgen", standalone_mode=False, windows_expand_args=False))
    except click.ClickException as error:
        error.show()
        return BAD_INPUT
    except (click.Abort, KeyboardInterrupt):
        _complain("Interrupted.")
        return INTERRUPTED
    except InputError as error:
        _complain(f"Error: {error}")
        return BAD_INPUT
    except MemoryError:
        _complain("Error: The memory ran out. Audit a sample of the rows, or use fewer --jobs or --refits.")
        return BAD_INPUT
    except Exception as error:
        if os.environ.get("REPORTGEN_DEBUG"):
            traceback.print_exc()
        place = traceback.extract_tb(error.__traceback__)[-1]
        _complain(
            f"This is a fault in reportgen: {type(error).__name__} at {Path(place.filename).name}, "
            f"line {place.lineno}: {error}\nPlease report it. REPORTGEN_DEBUG=1 shows the traceback."
        )
        return FAULT


def _complain(message: str) -> None:
    """Prints a message on standard error."""
    from reportgen.run.log import say

    say(message, sys.stderr)
