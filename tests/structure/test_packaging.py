import tomllib

from tests.support.commands import ROOT


def test_the_wheel_lists_every_package():
    """They are listed by hand, since discovery cannot map the top-level templates into the package."""
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {".".join(file.parent.relative_to(ROOT).parts) for file in ROOT.glob("reportgen/**/*.py")}
    assert set(listed) == folders | {"reportgen.templates"}
