"""The object that `audit` and `load` return."""

import os
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from reportgen.errors import InputError, OutputError
from reportgen.output.places import Protected, check_outputs, user_path
from reportgen.render.formats import notebook_html
from reportgen.render.terminal import terminal_summary
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.run.reports import write_reports
from reportgen.settings import Settings

if TYPE_CHECKING:
    import pandas as pd

    _Fields = Result  # so that an editor completes what `__getattr__` passes on
else:
    _Fields = object

Table = Literal[
    "estimates",
    "comparisons",
    "slice_gaps",
    "slice_calibration",
    "found_slices",
    "fairness",
    "ranking",
    "drift",
    "expected",
    "more_data",
    "refit_scores",
    "refits",
    "decompositions",
    "findings",
    "checks",
    "requirements",
]
_LEADING = ("model", "against", "metric", "slice_column", "slice_value", "n")


class Report(_Fields):
    """A finished audit. The result's fields are attributes too: `report.verdict`, `report.findings`."""

    result: Result

    def __init__(
        self, result: Result, style: Settings | None = None, protected: Protected | None = None
    ) -> None:
        self.result = result
        style = style or Settings()
        self._summary = style.summary
        self._templates = style.templates and style.templates.absolute()
        self._protected = protected or Protected()

    def save(
        self,
        *paths: str | os.PathLike[str],
        summary: bool | None = None,
        paper: Literal["a4", "letter"] | None = None,
        templates: str | os.PathLike[str] | None = None,
    ) -> None:
        """Write .html, .pdf, .json, .md or .xml files. If one fails, the others are still written.

        Parameters
        ----------
        *paths
            The suffix of each chooses its format.
        summary, paper, templates
            Page one alone, the PDF's paper size, and a folder of partials. By default as in the audit.
        """
        if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
            raise InputError('Name each file to write, as in report.save("audit.html", "audit.pdf").')
        if paper not in (None, "a4", "letter"):
            raise InputError(f"paper cannot be {paper!r}: it should be 'a4' or 'letter'.")
        outputs = [user_path(path) for path in paths]
        folder = self._templates if templates is None else Path(templates)
        check_outputs(outputs, self._protected.with_templates(folder))
        summary = self._summary if summary is None else summary
        if problems := write_reports(self.result, outputs, summary=summary, paper=paper, templates=folder)[1]:
            raise OutputError("\n".join(problems))

    def to_frame(self, table: Table = "estimates") -> "pd.DataFrame":
        """One of the result's lists as a tidy table, without chart data.

        Examples
        --------
        >>> from reportgen import audit
        >>> report = audit(truth=[0, 1] * 50, pred=[0, 1, 1, 1] * 25, metric="recall")
        >>> report.to_frame()[["metric", "n", "value"]].values.tolist()
        [['recall', 100, 1.0]]
        """
        import pandas as pd

        if table not in get_args(Table):
            raise InputError(f"There is no table {table!r}. Use one of {', '.join(get_args(Table))}.")
        if table == "refit_scores":
            scores = [
                (refit.model, refit.metric, place, *pair)
                for refit in self.result.refits
                for place, pair in enumerate(zip_longest(refit.out_of_bag, refit.held_out), start=1)
            ]
            frame = pd.DataFrame(scores, columns=["model", "metric", "refit", "out_of_bag", "held_out"])
            return frame.astype({"out_of_bag": float, "held_out": float})
        (kind,) = get_args(Result.model_fields[table].annotation)
        intervals = [
            n for n, f in kind.model_fields.items() if Interval in (f.annotation, *get_args(f.annotation))
        ]
        rows = [_flat(record.model_dump(), intervals) for record in getattr(self.result, table)]
        frame = pd.DataFrame(rows, columns=list(_flat(dict.fromkeys(kind.model_fields), intervals)))
        leading = [name for name in _LEADING if name in frame]
        return frame[[*leading, *frame.columns.drop(leading)]]

    if not TYPE_CHECKING:  # else a checker would accept any name

        def __getattr__(self, name):
            if name.startswith("_") or name == "result":
                raise AttributeError(f"'Report' object has no attribute {name!r}")
            return getattr(self.result, name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *Result.model_fields, "estimate", "headline", "metric"]

    def __repr__(self) -> str:
        return terminal_summary(self.result)

    def _repr_html_(self) -> str:
        return notebook_html(self.result)


def _flat(row: dict[str, Any], intervals: list[str]) -> dict[str, Any]:
    for name in ("histogram", "curve", "out_of_bag", "held_out"):
        row.pop(name, None)
    if "slice" in row:
        part = row.pop("slice") or {}
        row |= {"slice_column": part.get("column"), "slice_value": part.get("value")}
    for name in intervals:
        interval = row.pop(name) or {}
        row |= {f"{name}_{key}": interval.get(key) for key in ("value", "low", "high")}
    return row
