"""Writes a result's charts and tables, each to a file of its own."""

from dataclasses import replace
from pathlib import Path

from reportgen.errors import InputError
from reportgen.output.export_folder import check_export_folder, is_exported, write_export_folder
from reportgen.output.places import Protected
from reportgen.render.contents import TABLES, tables_of
from reportgen.render.formats.images import figure_files
from reportgen.render.formats.spreadsheet import csv_of
from reportgen.result.audit import Result


def check_export(folder: Path, protected: Protected) -> None:
    """Raises an error, before there is a result, if the folder could not take any table that it may have."""
    check_export_folder(folder, (f"{name}.csv" for name in TABLES), protected)


def try_export(
    result: Result, folder: Path | None, protected: Protected, templates: Path | None
) -> tuple[list[Path], list[str]]:
    """Writes every chart as NAME.svg and NAME.png and every table as NAME.csv, if a folder is given.

    Returns the folder if that worked, and otherwise why it did not, each in a list.
    """
    if folder is None:
        return [], []
    # A stored result knows only the name of the table that it was made from, and that table may be here.
    source = folder / result.data.source
    if not is_exported(source):
        protected = replace(protected, files=(*protected.files, source))
    try:
        files = {f"{table.name}.csv": csv_of(table, result) for table in tables_of(result)}
        write_export_folder(folder, files | figure_files(result, templates), protected)
    except InputError as error:
        return [], [error.template]
    return [folder], []
