"""`reportgen history`: the page of one model's runs, or that of several models."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from reportgen.errors import InputError, OutputError
from reportgen.history.portfolio import read_portfolio
from reportgen.history.store import KEPT_SUFFIXES, Entry, ReportLinks, local_history, read_history, run_files
from reportgen.output.places import Protected, check_outputs
from reportgen.output.writing import write_whole
from reportgen.render.formats.files import render_history
from reportgen.render.formats.office import OFFICE_SUFFIXES
from reportgen.render.portfolio import render_portfolio
from reportgen.result.audit import Result
from reportgen.settings import Settings
from reportgen.urls import Place, Url


def write_history(folders: Sequence[Place], style: Settings) -> tuple[list[Place], list[str]]:
    """Writes each output, and returns those that were written and what went wrong.

    JSON is always the portfolio, so that its form does not depend on how many folders a glob matches.
    """
    _check_outputs(folders, style)
    written, problems = [], []
    model = _OneModel(folders[0])
    for out in style.out:
        suffix = out.suffix.lower()
        try:
            if len(folders) == 1 and suffix != ".json":
                page = model.page(out, style)
            else:
                portfolio = read_portfolio(folders, out)
                page = render_portfolio(portfolio, suffix, paper=style.paper, templates=style.templates)
                problems += [f"{model.name}: {model.problem}" for model in portfolio.models if model.problem]
            write_whole(out, page)
            written.append(out)
        except OutputError as error:
            problems.append(str(error))
    return written, list(dict.fromkeys(problems))


def _check_outputs(folders: Sequence[Place], style: Settings) -> None:
    """Stops if an output could not be written, or would lie among the runs of any of the folders."""
    protected = Protected().with_templates(style.templates)
    for folder in folders:
        if isinstance(folder, Url):
            of_folder = replace(protected, remote_history=folder)
        else:
            of_folder = replace(protected, files=(*protected.files, *_files_in(folder)), history=folder)
        check_outputs(style.out, of_folder, suffixes=(*KEPT_SUFFIXES, *OFFICE_SUFFIXES, ".json"))


def _files_in(folder: Path) -> list[Path]:
    """Returns the runs' files. A folder that cannot be listed is reported when it is read."""
    try:
        return run_files(folder)
    except InputError:
        return []


@dataclass(frozen=True)
class _OneModel:
    """One history, which is read once however many pages are made of it."""

    folder: Place

    @cached_property
    def _runs(self) -> tuple[list[tuple[Entry, Result]], list[tuple[str, str]]]:
        with local_history(self.folder) as local:
            if isinstance(self.folder, Url) and not run_files(local):
                raise InputError(f"{self.folder} holds no stored run. Check the address.")
            return read_history(local)

    def page(self, out: Place, style: Settings) -> bytes:
        """Returns the page of its trends, with links as seen from `out`."""
        (runs, skipped), links = self._runs, ReportLinks(self.folder)
        linked = [(result, links.of(entry.file, out), entry.is_restated) for entry, result in runs]
        return render_history(
            linked, skipped, out.suffix.lower(), paper=style.paper, templates=style.templates
        )
