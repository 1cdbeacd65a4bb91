"""The files of Stata, SAS and Weka, and Feather files, each through its library."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from reportgen.inputs.column import Spelling, ValueLabels
from reportgen.inputs.limits import check_unpacked
from reportgen.inputs.readers.arrow_tables import read_feather
from reportgen.inputs.readers.formats import damaged
from reportgen.inputs.readers.table import TOP_ROWS, Table, Wanted, at_line

_FEATHER = (".feather", ".arrow", ".ipc")

# SAS stores a date as days since 1960 and a moment as seconds, and only the column's format says so.
_SAS_MOMENTS = re.compile(r"DATETIME|DATEAMPM|MDYAMPM|DT[A-Z]+|NLDATM[A-Z]*|EURDFDT|(B|E|IS)8601(D[NTXZ]|LX)")
_SAS_DATES = re.compile(
    r"DATE|DAY|DOWNAME|JUL(DAY|IAN)|MON(NAME|TH|YY)|QTRR?|YEAR|YYMON|MINGUO|NENGO|(B|E|IS)8601DA"
    r"|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|WEEK(DAT[EX]|DAY|[UVW])|WORDDAT[EX]"
    r"|NLDATE[A-Z]*|EURDF(DD|DE|DN|DWN|MN|MY|WDX|WKX)"
)
_SECONDS_FROM_1960_TO_1970 = 3653 * 86_400


@dataclass(frozen=True, eq=False)
class _Contents:
    frame: pd.DataFrame
    value_labels: Mapping[str, ValueLabels] = field(default_factory=dict)
    """By the column's name."""
    counts_from_1960: bool = True


def _arff(path: Path, encoding: str | None) -> _Contents:
    """Returns a Weka file's contents, in which a question mark is a gap."""
    from scipy.io.arff import loadarff

    with path.open(encoding=encoding or "utf-8") as text:
        frame = pd.DataFrame(loadarff(text)[0])
    words = {name: cells.str.decode("utf-8") for name, cells in frame.items() if cells.dtype == object}
    frame = frame.assign(**{str(name): cells.mask(cells == "?") for name, cells in words.items()})
    return _Contents(frame, counts_from_1960=False)


def _stata(path: Path, encoding: str | None) -> _Contents:
    """Returns the numbers as Stata stores them, and their value labels apart. Stata fixes the encoding."""
    frame = pd.read_stata(path, convert_categoricals=False)
    with pd.read_stata(path, iterator=True) as reader:
        label_sets = reader.value_labels()
        # pandas has no public way to say which set of labels belongs to which column.
        set_names = reader._lbllist  # type: ignore[attr-defined]
    labels = {
        name: {float(number): label for number, label in label_sets[set_name].items()}
        for name, set_name in zip(frame.columns, set_names, strict=True)
        if set_name in label_sets
    }
    return _Contents(frame, labels)


def _sas7bdat(path: Path, encoding: str | None) -> _Contents:
    """Returns the contents of a SAS data set, with dates where its formats show them."""
    reader: Any
    with pd.read_sas(path, format="sas7bdat", encoding=encoding or "infer", iterator=True) as reader:
        formats = [column.format for column in reader.columns]
        return _Contents(_with_sas_dates(reader.read(), formats))


def _xport(path: Path, encoding: str | None) -> _Contents:
    """Returns the contents of a SAS transport file."""
    reader: Any
    with pd.read_sas(path, format="xport", encoding=encoding or "utf-8", iterator=True) as reader:
        formats = [column["nform"].decode("ascii") for column in reader.fields]
        # pandas reads this format's zero as its least positive number.
        return _Contents(_with_sas_dates(reader.read().replace(16.0**-65, 0.0), formats))


def _with_sas_dates(frame: pd.DataFrame, formats: list[str]) -> pd.DataFrame:
    """Returns the frame with dates in the numeric columns whose SAS format is one of a date or a moment."""
    for name, written in zip(frame.columns, formats, strict=True):
        form = written.upper().rstrip("0123456789. ")
        is_moment = _SAS_MOMENTS.fullmatch(form)
        if (is_moment or _SAS_DATES.fullmatch(form)) and frame[name].dtype.kind == "f":
            unit = 1 if is_moment else 86_400
            # In milliseconds, which reach the year 9999 that often stands for "no end".
            since_1970 = (frame[name].to_numpy() * unit - _SECONDS_FROM_1960_TO_1970) * 1000
            frame[name] = since_1970.round().astype("datetime64[ms]")
    return frame


_READERS: dict[str, tuple[str, Callable[[Path, str | None], _Contents]]] = {
    ".dta": ("Stata file", _stata),
    ".sas7bdat": ("SAS file", _sas7bdat),
    ".xpt": ("SAS transport file", _xport),
    ".arff": ("dense ARFF file of numbers and nominal values", _arff),
}


def read_other(path: Path, name: str, wanted: Wanted, encoding: str | None) -> Table | None:
    """Returns the file's table, or None if its name does not show one of these formats."""
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    if suffix in _FEATHER:
        return read_feather(path, name, wanted)
    if suffix not in _READERS:
        return None
    kind, read = _READERS[suffix]
    check_unpacked(path.stat().st_size, name)
    try:
        contents = read(path, encoding)
    except UnicodeDecodeError:
        raise  # the caller names --encoding
    except Exception as error:  # each library has errors of its own
        raise damaged(name, kind, error) from error
    frame, header = contents.frame, [str(column) for column in contents.frame.columns]
    positions = wanted.positions(header, lambda i: frame.iloc[:TOP_ROWS, i].tolist())
    return Table(
        name,
        header,
        {i: frame.iloc[:, i].reset_index(drop=True) for i in positions},
        len(frame),
        at_line(range(1, len(frame) + 1), name, "row"),
        spelling=Spelling(counts_from_1960=contents.counts_from_1960),
        value_labels={header.index(column): labels for column, labels in contents.value_labels.items()},
    )
