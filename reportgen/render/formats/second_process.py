"""A second process, which loads a slow library while the audit runs and then works with it on request."""

import gc
import os
import pickle
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from subprocess import DEVNULL, PIPE, Popen
from typing import Any, Self


class SecondProcess:
    """Calls the methods of one worker, in the order in which they are asked for.

    The process ends with the `with` block. If ours is killed, its input closes and it ends too.
    """

    def __init__(self, module: str, worker: str) -> None:
        """`worker` names a class in `module`. The process makes one, and calls its `load` at once."""
        # -P keeps the files of the working folder from being imported in place of libraries.
        command = [sys.executable, "-P", "-m", __name__, module, worker]
        self._process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
        self._asked = 0
        self._answers: list[Any] = []

    def ask(self, method: str, *arguments: object) -> Callable[[], Any]:
        """Starts a call, and returns a function that waits for its answer. That is None after a failure."""
        assert self._process.stdin
        place, self._asked = self._asked, self._asked + 1
        with suppress(OSError):
            pickle.dump((method, arguments), self._process.stdin)
            self._process.stdin.flush()
        return lambda: self._answer(place)

    def _answer(self, place: int) -> Any:
        """Returns the answer to the call of this number once it has come, or None after a failure."""
        assert self._process.stdout
        try:
            while len(self._answers) <= place:
                self._answers.append(pickle.load(self._process.stdout))
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        return self._answers[place]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


def _serve(module: str, name: str) -> None:
    """Makes a worker of the class `name`, and answers requests until the input ends or anything fails."""
    # The answers get a private copy of stdout (1). What a library prints goes to stderr (2) instead.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    gc.disable()  # the process is short-lived

    def send(answer: object) -> None:
        pickle.dump(answer, answers)
        answers.flush()

    worker = getattr(import_module(module), name)()
    worker.load()
    # A thread sends the answers, so that the work goes on while nobody reads them.
    sender = ThreadPoolExecutor(1)
    try:
        while True:
            method, arguments = pickle.load(sys.stdin.buffer)
            sender.submit(send, getattr(worker, method)(*arguments))
    finally:
        os._exit(1)  # at once, since the thread may be waiting for a reader


if __name__ == "__main__":
    _serve(*sys.argv[1:])
