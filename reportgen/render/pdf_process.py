"""A typesetter in a second process, which loads WeasyPrint while the audit runs."""

import gc
import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

from reportgen.render.pdf import ELSEWHERE, Typesetter


@contextmanager
def typesetter_started() -> Iterator[None]:
    """Within this, PDFs are made by that process. If ours is killed, its input closes and it ends too."""
    # -P keeps the files of the working folder from being imported in place of libraries.
    process = Popen([sys.executable, "-P", "-m", __name__], stdin=PIPE, stdout=PIPE, stderr=DEVNULL)

    def ask(*request: Any) -> Any:
        assert process.stdin and process.stdout
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        return None

    token = ELSEWHERE.set(ask)
    try:
        yield
    finally:
        ELSEWHERE.reset(token)
        with suppress(OSError), process:
            process.kill()


def _serve() -> None:
    """Until the input ends, or anything else fails."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints is no answer
    gc.disable()  # the process is short-lived
    typesetter = Typesetter()
    typesetter.load()
    while True:
        work, arguments = pickle.load(sys.stdin.buffer)
        pickle.dump(work(typesetter, *arguments), answers)
        answers.flush()


if __name__ == "__main__":
    _serve()
