"""The stated limits of an audit's input."""

from reportgen.errors import InputError

MAX_ROWS = 20_000_000
"""Of a table in memory. Larger Parquet, Delta and CSV files go through an engine."""
MOST_COLLECTED = 2_000_000
"""Of an engine's own frame. Past this, the engine counts or samples the rows."""
MAX_CLASSES = 2_000
MAX_LABELS = 500
MAX_LEVELS = 200
MAX_MODELS = 200
MAX_PROTECTED_GROUPS = 250
MAX_COLUMNS = {"search": 100, "watch": 2000}
MAX_SHEET_CELLS = 30_000_000
MAX_UNPACKED_BYTES = 2**30
"""Of compressed or piped input."""


def check_rows(rows: int, source: str) -> None:
    """Stops if `source` has more rows than an audit takes."""
    if rows > MAX_ROWS:
        raise InputError(
            f"{source} has more than {MAX_ROWS:,} rows, which is the limit. Give them as Parquet or CSV "
            "files, or as a lazy frame of DuckDB, Polars, Dask or Spark, which may be of any size."
        )


def check_unpacked(size: int, source: str) -> None:
    """Stops if compressed or piped input is past the limit."""
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{source} unpacks to more than {MAX_UNPACKED_BYTES / 2**30:g} GiB, the limit for compressed "
            "or piped input. Give it as a plain text file, or keep only the columns and rows that you need."
        )


def check_models(models: int) -> None:
    """Stops if there are more models than an audit takes."""
    if models > MAX_MODELS:
        raise InputError(f"There are {models:,} models, and the limit is {MAX_MODELS}. Audit them in groups.")
