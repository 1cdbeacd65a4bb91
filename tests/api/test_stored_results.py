import json
import pickle
import runpy
from pathlib import Path

import jsonschema
import pytest

import reportgen
from reportgen.history.stored import SCHEMA_VERSION
from tests.support.commands import FIXTURES, ROOT

VERSIONS = [FIXTURES / f"result-v{version}.json" for version in range(1, SCHEMA_VERSION + 1)]


def current():
    return json.loads(VERSIONS[-1].read_text())


@pytest.mark.parametrize("fixture", VERSIONS, ids=lambda path: path.stem)
def test_a_result_of_each_version_opens_whole_and_renders(fixture, command):
    report = reportgen.load(fixture)
    assert report.result.model_dump(mode="json", exclude_unset=True) == json.loads(fixture.read_text())
    assert command("render", fixture, "--out", "a.html", "--out", "a.md").status == 0
    assert all("A stored result" in Path(name).read_text() for name in ("a.html", "a.md"))


def test_the_published_schema_describes_a_result():
    schema = json.loads((ROOT / "docs/result.schema.json").read_text())
    jsonschema.validate(current(), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(current() | {"verdict": "maybe"}, schema)


def test_the_generated_pages_are_current():
    for name, page in runpy.run_path(ROOT / "docs/generate.py")["PAGES"].items():
        is_current = (ROOT / "docs" / name).read_text(encoding="utf-8") == page()
        assert is_current, f"Run python docs/generate.py to update {name}."


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"schema_version": SCHEMA_VERSION + 1}, "newer than .* Upgrade reportgen"),
        ({"forecast": 1}, "'forecast'.* newer reportgen"),
        ({"rows": "many"}, "damaged at 'rows'"),
        ({"metrics": []}, "no metric"),
        ({"reviewed": "nobody"}, "under review"),
    ],
)
def test_a_result_that_cannot_be_used_says_why(folder, change, words):
    Path("r.json").write_text(json.dumps(current() | change))
    with pytest.raises(reportgen.InputError, match=words):
        reportgen.load("r.json")


@pytest.mark.parametrize("content", [b"", b"[]", b'{"a": 1}', b"\xff\xfe", b"[" * 9999, b'{"schema_v'])
def test_other_files_are_refused(folder, content):
    Path("r.json").write_bytes(content)
    with pytest.raises(reportgen.InputError, match="not JSON|not a reportgen result"):  # noqa: RUF043
        reportgen.load("r.json")


class Trap:
    def __reduce__(self):
        return Path("ran").touch, ()


def test_nothing_that_is_read_runs(command):
    Path("runs").mkdir()
    Path("runs/pickle.json").write_bytes(pickle.dumps(Trap()))
    Path("trap.py").write_text("open('ran', 'w')")
    result = current()
    result["review"]["title"] = "{{ cycler.__init__.__globals__.os.mkdir('ran') }}"
    result["provenance"]["settings"] = {"estimator": "trap.py:x", "templates": ".", "allow_pickle": True}
    Path("runs/text.json").write_text(json.dumps(result))
    assert command("render", "runs/pickle.json").status == 2
    assert command("render", "runs/text.json", "--summary").status == 0
    assert command("history", "runs").status == 0
    assert not Path("ran").exists()
