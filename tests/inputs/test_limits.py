"""What the reader imports and what it refuses, in a process of its own."""

import gzip
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import reportgen

READ = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
from reportgen import InputError
from reportgen.inputs.assemble import read_dataset
from reportgen.settings import Settings
for path in sys.argv[1:]:
    try:
        print(len(read_dataset(Settings(data=path, truth="y", score="p")).rows))
    except InputError as error:
        print(error)
print([name for name in ("sklearn", "scipy.stats") if name in sys.modules])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
@pytest.mark.slow
def test_input_past_a_limit_is_refused_under_a_memory_cap(write):
    long = write(gzip.compress(b"y,p\n") + gzip.compress(b"1,1\n" * 1_000_000) * 21, "long.csv.gz")
    bomb = write(gzip.compress(b"0" * 2**24) * 200, "bomb.csv.gz")
    fine = write("y,p\n0,0.1\n1,0.8\n")
    ran = subprocess.run(
        [sys.executable, "-c", READ, long, bomb, fine], capture_output=True, text=True, check=True
    )
    too_long, too_large, rows, heavy_imports = ran.stdout.splitlines()
    assert "more than 20,000,000 rows" in too_long
    assert "more than 1 GiB" in too_large
    assert (rows, heavy_imports) == ("2", "[]")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
@pytest.mark.slow
def test_a_wide_table_is_read_under_a_memory_cap(write):
    header, row = ",".join(["y", *(f"x{i}" for i in range(3000))]), ",".join(["0.12345"] * 3000)
    wide = write("\n".join([header, *(f"{i % 2},{row}" for i in range(200))]), "wide.csv")
    script = READ[: READ.index("for path")] + (
        "from reportgen.inputs.options import FormatOptions\n"
        "from reportgen.inputs.readers.sources import read_table\n"
        "from reportgen.inputs.readers.table import Wanted\n"
        "print(len(read_table(sys.argv[1], Wanted(frozenset('y'), everything=True), FormatOptions()).cells))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, wide], text=True).strip() == "3001"


def numbered(count, name="v"):
    return [f"{name}{k}" for k in range(count)]


def filler(count):
    return dict.fromkeys(numbered(count), np.arange(1200) % 3)


@pytest.mark.parametrize(
    ("limit", "columns", "options"),
    [
        (200, {"m": np.resize(numbered(300), 1200)}, {"score": "p", "model_column": "m"}),
        (
            250,
            {"g": np.resize(numbered(251), 5020)},
            {"score": "p", "protected": "g", "favourable": "flagged"},
        ),
        (100, filler(101), {"score": "p", "search": "all"}),
        (2000, filler(2001), {"score": "p", "watch": "all"}),
        (200, filler(201), {"quantile": {(k + 1) / 250: name for k, name in enumerate(numbered(201))}}),
        (500, {"y": numbered(501), "q": numbered(501)}, {"pred": "q", "task": "multilabel"}),
    ],
)
def test_each_stated_limit_is_named_when_it_is_passed(limit, columns, options):
    rows = np.arange(len(next(iter(columns.values()))))
    table = pd.DataFrame({"y": rows % 2, "p": rows % 7 / 10} | columns)
    with pytest.raises(reportgen.InputError, match=rf"the limit .*is {limit:,}\."):
        reportgen.audit(table, "y", **options)
