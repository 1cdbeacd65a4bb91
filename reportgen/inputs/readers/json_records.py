"""A JSON file that holds its records as a list, at the top or nested in objects."""

import json
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from reportgen.errors import InputError
from reportgen.inputs.limits import check_rows, check_unpacked
from reportgen.inputs.names import listing
from reportgen.inputs.readers.delimited import TextFile
from reportgen.inputs.readers.evaluation_logs import is_promptfoo_record, with_promptfoo_systems
from reportgen.inputs.readers.formats import read_json_lines, series_of
from reportgen.inputs.readers.table import TOP_ROWS, Table, Wanted, at_line

Records = list[dict[str, Any]]

_LOOKED_AT = 1 << 24
"""So many characters show whether a file is JSON Lines, none of whose lines may be longer."""


def read_json(file: TextFile, wanted: Wanted) -> Table:
    """Returns the wanted fields of a file's records, whether it is one document or has a record a line."""
    document = _promptfoo_lines(file) or _document(file)
    records = None if document is None else _records_in(document, file.name, wanted)
    if records is None:
        return read_json_lines(file, wanted)
    check_rows(len(records), file.name)
    records = with_promptfoo_systems(records, file.name, wanted)[: wanted.rows]
    header = list(dict.fromkeys(key for record in records for key in record))
    positions = wanted.positions(header, partial(_cells, records[:TOP_ROWS], header))
    cells = {place: series_of(_cells(records, header, place)) for place in positions}
    place = at_line(range(1, len(records) + 1), file.name, "record")
    return Table(file.name, header, cells, len(records), place, is_text=True)


def _cells(records: Records, header: list[str], place: int) -> list[Any]:
    return [record.get(header[place]) for record in records]


def _promptfoo_lines(file: TextFile) -> Records | None:
    """Returns the records if promptfoo wrote them one to a line. They need the same care as its JSON."""
    with file.open() as text:
        first = text.readline(_LOOKED_AT)
        try:
            if '"testIdx"' not in first or not is_promptfoo_record(json.loads(first)):
                return None
            check_unpacked(file.path.stat().st_size, file.name)
            return [json.loads(line) for line in (first, *text) if line.strip()]
        except (json.JSONDecodeError, RecursionError):
            return None  # the reader of JSON Lines says where the fault is


def _document(file: TextFile) -> Any:
    """Returns the file's one value, or None if it has a value on each line or is no JSON at all."""
    with file.open() as text:
        lines = list(islice(filter(str.strip, iter(partial(text.readline, _LOOKED_AT), "")), 2))
        if not lines or (len(lines) > 1 and lines[0].rstrip().endswith("}") and lines[1].lstrip()[0] == "{"):
            return None
        check_unpacked(file.path.stat().st_size, file.name)
        text.seek(0)
        try:
            return json.loads(text.read().removeprefix("\ufeff"))
        except (json.JSONDecodeError, RecursionError) as error:
            is_one_document = lines[0].lstrip().startswith("[") or lines[0].rstrip().endswith(("{", "["))
            if is_one_document:
                raise InputError(f"{file.name} is not whole JSON ({error}). Write it again.") from None
            return None


def _records_in(document: Any, name: str, wanted: Wanted) -> Records | None:
    """Returns the list whose records have most of the wanted fields, or None if there is no such list."""
    lists = dict(_lists_in(document, ""))
    found = {path: wanted.found_in(set().union(*records)) for path, records in lists.items()}
    most = max(found.values(), default=0)
    if not lists or (isinstance(document, dict) and wanted.found_in(document) > most):
        return None  # it may be the only line of JSON Lines
    best = [path for path in lists if found[path] == most]
    if len(best) > 1 and most:
        raise InputError(
            f"{name} has several lists of such records: {listing(best)}. Save the one to audit by itself."
        )
    return max((lists[path] for path in best), key=len)


def _lists_in(value: Any, path: str) -> Iterator[tuple[str, Records]]:
    """Yields each list of records that is reached through objects alone, with its path."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _lists_in(item, f"{path}.{key}" if path else key)
    elif isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        yield path, value
