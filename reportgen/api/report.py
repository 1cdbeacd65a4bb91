"""The object that `audit` and `load` return."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from reportgen.api.spelling import page_with_keywords, with_keywords
from reportgen.errors import InputError, OutputError, naming_keywords
from reportgen.output.places import Protected, check_local, check_outputs, user_path, user_place
from reportgen.render.contents import charts_of, table_named, tables_of
from reportgen.render.formats.files import notebook_html
from reportgen.render.formats.terminal import terminal_summary, unmet_requirements
from reportgen.result.audit import Result
from reportgen.run.comments import read_comments, with_comments
from reportgen.run.export import check_export, try_export
from reportgen.run.options import settings_from
from reportgen.run.reports import write_reports
from reportgen.settings import Settings

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    _Fields = Result  # so that an editor completes what `__getattr__` passes on
else:
    _Fields = object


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
        comment: Mapping[str, str | os.PathLike[str]] | str | Sequence[str] | None = None,
        export: str | os.PathLike[str] | None = None,
        summary: bool | None = None,
        paper: Literal["a4", "letter"] | None = None,
        templates: str | os.PathLike[str] | None = None,
    ) -> None:
        """Writes .html, .pdf, .docx, .xlsx, .json, .md or .xml files. One that fails costs no other.

        Parameters
        ----------
        *paths
            The suffix of each chooses its format.
        comment
            Your own Markdown files by section, as in `{"conclusion": "opinion.md"}`, for these files only.
        export
            A folder for every chart as SVG and PNG, and every table as CSV. It needs no `paths`.
        summary, paper, templates
            Page one alone, the paper size, and a folder with a house style. By default as in the audit.
        """
        places = paths if export is None else (*paths, export)
        if not places or not all(isinstance(place, str | os.PathLike) for place in places):
            raise InputError('Name each file to write, as in report.save("audit.html", "audit.pdf").')
        if paper not in (None, "a4", "letter"):
            raise InputError(f"paper cannot be {paper!r}: it should be 'a4' or 'letter'.")
        outputs = [user_place(path, "The file to write") for path in paths]
        check_local(export, "The folder to export to")
        folder = self._templates if templates is None else Path(templates)
        with naming_keywords(["comment"]):
            remarks = settings_from({"comment": comment})
            result = with_comments(self.result, read_comments(remarks))
        protected = self._protected.with_comments(remarks).with_templates(folder)
        export_folder = None if export is None else user_path(export)
        if export_folder:
            check_export(export_folder, protected)
        check_outputs(outputs, protected)
        summary = self._summary if summary is None else summary
        problems = write_reports(result, outputs, summary=summary, paper=paper, templates=folder)[1]
        problems += try_export(result, export_folder, protected, folder)[1]
        if problems:
            raise OutputError("\n".join(problems))

    def assert_passed(self) -> None:
        """Raises AssertionError unless the verdict is a pass, for use in a test or at the end of training.

        The message gives each requirement that failed or is inconclusive. An audit without requirements
        has passed nothing, and so raises too.

        Examples
        --------
        >>> from reportgen import audit
        >>> audit(truth=[0, 1] * 50, pred=[0, 1, 1, 1] * 25, require="accuracy >= 0.6").assert_passed()
        """
        __tracebackhide__ = True  # pytest then points to the caller's line
        if not self.result.requirements:
            raise AssertionError(
                'There are no requirements to meet. Give some, as in require="accuracy >= 0.9".'
            )
        if self.result.verdict != "pass":
            raise AssertionError(with_keywords(unmet_requirements(self.result)))

    @property
    def figures(self) -> list[str]:
        """The names of this report's charts, each of which `figure` draws."""
        return list(charts_of(self.result))

    def figure(self, name: str, ax: "Axes | None" = None) -> "Figure":
        """Returns one of the report's charts as a matplotlib figure, in the report's language.

        Parameters
        ----------
        name
            A name from `figures`, such as "roc"; docs/python.md describes each.
        ax
            Axes to draw into; the figure that holds them is then returned. A chart of several plots divides
            their room. Without `ax`, the figure is new, as wide as a journal's column, and unknown to pyplot.

        Examples
        --------
        >>> from reportgen import audit
        >>> report = audit(truth=[0, 1] * 50, score=[0.2, 0.9, 0.6, 0.4] * 25)
        >>> report.figure("roc").get_suptitle()
        'ROC curve'
        """
        charts = charts_of(self.result)
        if not isinstance(name, str) or name not in charts:
            known = f"Use one of {', '.join(charts)}." if charts else "It has none."
            raise InputError(f"This report has no figure {name!r}. {known}")
        from matplotlib.axes import Axes

        from reportgen.render.charts.images import figure_of

        if ax is not None and not isinstance(ax, Axes):
            raise InputError(f"ax cannot be a {type(ax).__name__}: it should be one of matplotlib's Axes.")
        return figure_of(charts[name], self._templates, ax)

    @property
    def tables(self) -> list[str]:
        """The names of this report's tables, each of which `to_frame` gives."""
        return [table.name for table in tables_of(self.result)]

    def to_frame(self, table: str = "estimates") -> "pd.DataFrame":
        """Returns one of the report's tables as a tidy frame, with its numbers unrounded.

        Parameters
        ----------
        table
            A name from `tables`; docs/python.md describes each. A table that does not apply has no rows.

        Examples
        --------
        >>> from reportgen import audit
        >>> report = audit(truth=[0, 1] * 50, pred=[0, 1, 1, 1] * 25, metric="recall")
        >>> report.to_frame()[["metric", "n", "value"]].values.tolist()
        [['recall', 100, 1.0]]
        """
        import pandas as pd

        wanted = table_named(table)
        frame = pd.DataFrame(wanted.rows(self.result), columns=list(wanted.columns))
        return frame.astype({name: float for name, kind in wanted.columns.items() if kind is float})

    if not TYPE_CHECKING:  # else a checker would accept any name

        def __getattr__(self, name):
            if name.startswith("_") or name == "result":
                raise AttributeError(f"'Report' object has no attribute {name!r}")
            return getattr(self.result, name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *Result.model_fields, "estimate", "headline", "metric"]

    def __repr__(self) -> str:
        return with_keywords(terminal_summary(self.result))

    def _repr_html_(self) -> str:
        return notebook_html(self.result, page_with_keywords)
