"""Time a whole process, with its peak memory."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import reportgen

REPORTGEN = str(Path(sys.executable).with_name("reportgen"))
# The peers' own advice: rapidstats overflows its stack on large inputs, and evidently reports its use.
ENVIRONMENT = {"RUST_MIN_STACK": "268435456", "DO_NOT_TRACK": "1"}


@dataclass(frozen=True, order=True)
class Run:
    seconds: float
    mebibytes: float
    output: str


def compile_bytecode():
    compileall.compile_dir(Path(reportgen.__file__).parent, quiet=1)


def timed(*command, repeats=1):
    """The fastest of `repeats` runs."""
    return min(_once([str(word) for word in command]) for _ in range(repeats))


def _once(command):
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=errors, env=os.environ | ENVIRONMENT)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0), errors.seek(0)
        if process.returncode:
            raise RuntimeError(f"{' '.join(command)} failed:\n{errors.read()}")
        return Run(seconds, usage.ru_maxrss / 1024, output.read())


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*titles):
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))
