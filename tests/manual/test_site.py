"""MkDocs builds the manual strictly, and every link of the site leads to one of its files."""

import re
import shutil
import subprocess
import sys
from urllib.parse import unquote

import pytest

from tests.support.commands import ROOT


def build(repository, site):
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", site]
    return subprocess.run(command, cwd=repository, capture_output=True, text=True)


@pytest.mark.slow
def test_the_site_builds_and_holds_all_that_it_links_to(tmp_path):
    done = build(ROOT, tmp_path)
    assert done.returncode == 0, done.stderr
    broken = [
        f"{page.relative_to(tmp_path)}: {link}"
        for page in tmp_path.rglob("*.html")
        if page.name != "404.html"  # it is served from any depth, so its links start at the root
        for link in re.findall(r'<[^<>]* (?:href|src)="(?!\w+:)([^"#]+)', page.read_text(encoding="utf-8"))
        if not (page.parent / unquote(link)).exists()
    ]
    assert broken == []
    assert "import reportgen" in (tmp_path / "examples/tagger.py.html").read_text(encoding="utf-8")


def test_a_broken_link_out_of_the_manual_fails_the_build(tmp_path):
    copy = tmp_path / "repository"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests", "site"))
    (copy / "examples/tagger.py").unlink()
    done = build(copy, tmp_path / "site")
    assert done.returncode != 0 and "examples/tagger.py" in done.stderr
