import tomllib

from tests.support.commands import ROOT


def test_the_wheel_needs_no_list_of_packages():
    """Without a list, setuptools finds every package in the mapped folders. `.ci/run` checks the wheel."""
    setuptools = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    assert "packages" not in setuptools
    assert setuptools["package-dir"] == {"reportgen": "reportgen", "reportgen.templates": "templates"}
