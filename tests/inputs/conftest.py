import numpy as np
import pandas as pd
import pytest

from reportgen.errors import InputError
from reportgen.inputs.assemble import read_dataset
from reportgen.settings import Settings


@pytest.fixture
def read():
    def read(data=None, truth=None, **options):
        return read_dataset(Settings(data=data, truth=truth, **options))

    return read


@pytest.fixture
def refusal(read):
    """The message with which the input is refused."""

    def refusal(*args, **options):
        with pytest.raises(InputError) as raised:
            read(*args, **options)
        return str(raised.value)

    return refusal


@pytest.fixture
def write(tmp_path):
    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def visits():
    """Predictions with something awkward in each column: leading zeros, a region NA, accents."""
    rng = np.random.default_rng(0)
    ill = np.arange(40) % 3 == 0
    return pd.DataFrame(
        {
            "patient": np.resize(["007", "7", "07", "12", "30"], 40),
            "day": pd.date_range("2024-01-05", periods=40, freq="2D").strftime("%Y-%m-%d"),
            "region": np.resize(["NA", "Zürich", "None", "Bogotá"], 40),
            "ill": ill.astype(int),
            "risk": (0.3 * ill + 0.7 * rng.random(40)).round(2),
            "share": (0.5 + rng.random(40)).round(2),
        }
    )
