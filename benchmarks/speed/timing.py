"""Time a whole process, with its peak memory."""

import compileall
import os
import subprocess
import sys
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
    mebibytes: float
    output: str


def compile_bytecode():
    compileall.compile_dir(Path(reportgen.__file__).parent, quiet=1)


def timed(*command, repeats=1):
    """The fastest of `repeats` runs."""
    return min(_once([str(word) for word in command]) for _ in range(repeats))


# A child's peak memory starts at its parent's size, so a small process stands between.
_STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:])
print()
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024, end="")
sys.exit(status)
"""


def _once(command):
    watched = [sys.executable, "-S", "-c", _STOPWATCH, *command]
    done = subprocess.run(watched, capture_output=True, text=True, env=os.environ | ENVIRONMENT)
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
