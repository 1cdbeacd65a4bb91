"""A query's result as a table. The URL comes from the environment, and no part of it is ever shown."""

import os
import re
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.limits import check_rows
from reportgen.inputs.numbers import TEXT
from reportgen.inputs.readers.table import TOP_ROWS, Table, Wanted, at_line

_NAME = "the query's result"
_BATCH = 50_000
_PASSWORD_BEFORE_HOST = re.compile(r"^(?:[^:]*://)?[^:]*:(.*)@", flags=re.DOTALL)
_SECRET_PARAMETER = re.compile(r"(?i)(?:password|passwd|pwd|token|secret|key)=([^&;]+)")


def read_query(variable: str | None, query: str | None, wanted: Wanted) -> Table:
    """Returns the wanted columns of the query's result, from the database whose URL is in `variable`."""
    if not variable or not query:
        raise InputError(
            f"A database needs both {flag('database_env')}, the variable that holds its URL, and "
            f"{flag('query')}."
        )
    if not re.fullmatch(r"[A-Za-z_]\w*", variable):
        raise InputError(
            f"{flag('database_env')} takes the name of an environment variable, such as DATABASE_URL, not a "
            "URL."
        )
    if not (url := os.environ.get(variable, "").strip()):
        raise InputError(f"The environment variable {variable} is not set. Set it to a SQLAlchemy URL.")
    try:
        import sqlalchemy  # noqa: F401
    except ImportError:
        raise InputError("Reading a database needs SQLAlchemy. Install it: pip install sqlalchemy") from None

    try:
        return _fetch(url, query, wanted)
    except InputError:
        raise
    except ImportError as error:
        problem = f"The driver for the database in {variable} is missing. Install the package {error.name}."
    except Exception as error:
        cause = _without_secrets(" ".join(str(getattr(error, "orig", error)).split()), url)[:300].rstrip(".")
        problem = f"The database in {variable} could not be read ({cause}). Check the URL and the query."
    # Raised out here, so that no traceback carries the driver's own words along.
    raise InputError(problem)


def _fetch(url: str, query: str, wanted: Wanted) -> Table:
    """Returns the query's result, read in batches so that only the wanted columns are held."""
    import sqlalchemy

    try:
        address = sqlalchemy.make_url(url)
    except (ValueError, sqlalchemy.exc.ArgumentError):  # no telling which part is the password
        raise ValueError("the URL is not like dialect+driver://user:password@host:port/database") from None
    file = address.database
    if address.get_backend_name() == "sqlite" and file and not address.query and not Path(file).is_file():
        raise FileNotFoundError(f"there is no file {Path(file).name}")  # SQLite would create it

    engine = sqlalchemy.create_engine(address, poolclass=sqlalchemy.NullPool)
    batches: list[pd.DataFrame] = []
    rows = 0
    # The transaction is never committed. Without parameters, % and : in the query are plain text.
    with engine.connect().execution_options(no_parameters=True, stream_results=True) as connection:
        if address.get_backend_name() == "sqlite":
            connection.exec_driver_sql("PRAGMA query_only = ON")
        result = connection.exec_driver_sql(query)
        header = list(result.keys())
        top = result.fetchmany(TOP_ROWS)
        positions = wanted.positions(header, lambda i: (row[i] for row in top))
        rest = result.partitions(wanted.rows or _BATCH)
        # The rows that were fetched to choose the columns join the first batch.
        for batch in chain([[*top, *next(rest, ())]], rest) if top else ():
            rows += len(batch)
            check_rows(rows, _NAME)
            records = [tuple(row[i] for i in positions) for row in batch]
            batches.append(pd.DataFrame(records, columns=positions, dtype=object))
            if wanted.rows:
                break
    cells = {
        i: _typed(pd.concat([batch[i] for batch in batches], ignore_index=True)) for i in positions if batches
    }
    return Table(_NAME, header, cells, rows, at_line(range(1, rows + 1), _NAME, "row"))


def _typed(values: "pd.Series[Any]") -> "pd.Series[Any]":
    """Returns a driver's values with a pandas type.

    Whole numbers too long for a float become text, so that ids stay exact beside a NULL.
    """
    cells = values.tolist()
    if pd.api.types.infer_dtype(values, skipna=True) in ("decimal", "integer"):
        if values.dropna().abs().max() >= 2**53 and all(cell == int(cell) for cell in values.dropna()):
            return pd.Series([None if cell is None else str(int(cell)) for cell in cells], dtype=TEXT)
        numbers = pd.to_numeric(values)
        return numbers.astype("int64") if (numbers % 1 == 0).all() else numbers
    return pd.Series(cells)


def _without_secrets(message: str, url: str) -> str:
    """Returns the driver's message with the URL and any password in it masked.

    An unescaped @ or / in a password moves part of it into the host's name, so its parts are masked too.
    """
    secrets = _PASSWORD_BEFORE_HOST.findall(url)
    secrets += _SECRET_PARAMETER.findall(f"{url}&{unquote(url)}")
    secrets += [unquote(secret) for secret in secrets]
    parts = {part for secret in secrets for part in [secret, *re.split(r"[@/:?#&\s]", secret)] if part}
    # The longest go first, since masking a piece would keep the whole from being found.
    for part in sorted({url, *parts}, key=len, reverse=True):
        # A very short part is masked only as a whole word, or it would garble the message.
        pattern = re.escape(part) if len(part) > 3 else rf"\b{re.escape(part)}\b"
        message = re.sub(pattern, "***", message, flags=re.IGNORECASE)
    return message
