"""Statistical audits of machine-learning models, as HTML and PDF."""

from importlib import import_module
from typing import TYPE_CHECKING

from reportgen.errors import InputError, OutputError

if TYPE_CHECKING:
    from reportgen.api.audits import audit, load
    from reportgen.api.intervals import interval
    from reportgen.api.mistakes import mistakes
    from reportgen.api.report import Report
    from reportgen.inputs.models.own_metric import Metric
    from reportgen.result.base import Interval
else:
    # Loaded on first use, so that `reportgen --help` needs no numerical library.
    _HOMES = {
        "audit": "api.audits",
        "load": "api.audits",
        "interval": "api.intervals",
        "mistakes": "api.mistakes",
        "Report": "api.report",
        "Metric": "inputs.models.own_metric",
        "Interval": "result.base",
    }

    def __getattr__(name):
        if name == "__version__":
            return import_module("importlib.metadata").version("reportgen-audit")
        if name not in _HOMES:
            raise AttributeError(f"module 'reportgen' has no attribute {name!r}")
        return getattr(import_module(f"reportgen.{_HOMES[name]}"), name)

    def __dir__():
        return sorted({*globals(), *_HOMES})


__all__ = [
    "InputError",
    "Interval",
    "Metric",
    "OutputError",
    "Report",
    "audit",
    "interval",
    "load",
    "mistakes",
]
