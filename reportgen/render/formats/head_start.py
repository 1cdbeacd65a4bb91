"""The processes that load the slow libraries of rendering, while the audit runs in this one."""

from dataclasses import dataclass

from reportgen.render.formats.second_process import SecondProcess


@dataclass(frozen=True)
class HeadStart:
    """The processes that draw the charts and typeset the PDF. Work that has none is done in our own."""

    painter: SecondProcess | None = None
    typesetter: SecondProcess | None = None


NO_HEAD_START = HeadStart()
