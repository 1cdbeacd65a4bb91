"""What Word files and workbooks share: a library that may be missing, and a ZIP file as their wrapper."""

import io
import zipfile
from datetime import UTC, datetime
from importlib import import_module

from reportgen.errors import OutputError

_LIBRARIES = {".docx": ("docx", "python-docx"), ".xlsx": ("openpyxl", "openpyxl")}
"""The module that writes each kind of file, and the package that has it."""
OFFICE_SUFFIXES = tuple(_LIBRARIES)


def check_library(suffix: str) -> None:
    """Raises an error that says what to install, if the library for this kind of file cannot be loaded."""
    module, package = _LIBRARIES[suffix]
    try:
        import_module(module)
    except ImportError:
        raise OutputError(
            f"A {suffix} file needs {package}, which is not installed. Install the extra "
            f"reportgen-audit[office], or that library alone: pip install {package}"
        ) from None


def moment_of(created: str) -> datetime:
    """Returns the time of an audit, by which its files are dated so that their bytes are reproducible."""
    try:
        return datetime.fromisoformat(created)
    except ValueError:
        return datetime.fromtimestamp(0, UTC)


def undated(archive: io.BytesIO) -> bytes:
    """Returns the ZIP file without the times at which its members were written."""
    packed = io.BytesIO()
    with zipfile.ZipFile(archive) as old, zipfile.ZipFile(packed, "w") as new:
        for name in old.namelist():
            new.writestr(zipfile.ZipInfo(name), old.read(name), zipfile.ZIP_DEFLATED)
    return packed.getvalue()
