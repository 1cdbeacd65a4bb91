import gc
import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def reference():
    """The folder of real files with published answers, which are not part of the repository."""
    folder = os.environ.get("REPORTGEN_REFERENCE_DATA")
    if not folder:
        pytest.skip("REPORTGEN_REFERENCE_DATA is not set")
    return Path(folder)


def pytest_runtest_setup(item):
    if item.get_closest_marker("posix") and os.name != "posix":
        pytest.skip("needs a POSIX system")


def pytest_collection_finish():
    """The libraries' many objects live to the end, so the collector need not search them again."""
    gc.freeze()
