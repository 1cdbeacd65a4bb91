"""Time a whole process, with its peak memory."""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import reportgen

REPORTGEN = str(Path(sys.executable).with_name("reportgen"))
INCONCLUSIVE = 4
# The peers' own advice: rapidstats overflows its stack on large inputs, and evidently reports its use.
ENVIRONMENT = {"RUST_MIN_STACK": "268435456", "DO_NOT_TRACK": "1"}


@dataclass(frozen=True, order=True)
class Run:
    seconds: float
    processor_seconds: float
    mebibytes: float
    output: str


def compile_bytecode():
    compileall.compile_dir(Path(reportgen.__file__).parent, quiet=1)


@contextmanager
def installed(checkout):
    """Yields a folder with another checkout's package, which holds its templates as the wheel does."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(checkout / "reportgen", Path(folder, "reportgen"))
        shutil.copytree(checkout / "templates", Path(folder, "reportgen", "templates"))
        compileall.compile_dir(folder, quiet=1)
        yield folder


def timed(*command, repeats=1, package=None):
    """The fastest of `repeats` runs. With `package`, reportgen is imported from that folder."""
    environment = os.environ | ENVIRONMENT | ({"PYTHONPATH": package} if package else {})
    return min(_once([str(word) for word in command], environment) for _ in range(repeats))


# A child's peak memory starts at its parent's size, so a small process stands between.
_STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:])
print()
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, end="")
sys.exit(status)
"""


def _once(command, environment):
    watched = [sys.executable, "-S", "-c", _STOPWATCH, *command]
    done = subprocess.run(watched, capture_output=True, text=True, env=environment)
    if done.returncode not in (0, INCONCLUSIVE):
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr}")
    output, _, measures = done.stdout.rpartition("\n")
    return Run(*map(float, measures.split()), output)


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*titles):
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))
