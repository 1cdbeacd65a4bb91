"""Starts the processes that a run's reports will need. It imports little, so that it can come first."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from reportgen.render.formats.head_start import HeadStart
from reportgen.render.formats.second_process import SecondProcess
from reportgen.stats.threads import cores


@contextmanager
def head_start_for(outputs: Iterable[object], jobs: int | None) -> Iterator[HeadStart]:
    """Starts a process for each library that these files need, and ends them after the block.

    None is started for a library that is loaded already, nor where there is only one core to use.
    """
    suffixes = {Path(str(out)).suffix.lower() for out in outputs} if cores(jobs) > 1 else set()
    with ExitStack() as processes:
        painter = typesetter = None
        if suffixes & {".html", ".pdf"} and "matplotlib" not in sys.modules:
            painter = processes.enter_context(
                SecondProcess("reportgen.render.charts.painter", "PainterAhead")
            )
        if ".pdf" in suffixes and "weasyprint" not in sys.modules:
            typesetter = processes.enter_context(SecondProcess("reportgen.render.formats.pdf", "Typesetter"))
        yield HeadStart(painter, typesetter)
