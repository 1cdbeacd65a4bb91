"""MkDocs hooks that lay the site out like the repository, so that one link works in both.

MkDocs publishes docs/ alone, but the manual links to the README, the examples and the templates. Here the
README becomes the home page, the manual moves to docs/, and each of those files and folders gets a page.
"""

from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel

ROOT = Path(__file__).parents[1]
_PUBLISHED_AS_THEY_ARE = ("README.md", "CHANGELOG.md", "CONTRIBUTING.md")
_DEMO_CREDITS = ("reportgen/demo_data/README.md", "reportgen/demo_data/LICENSE.txt")
_SHOWN_AS_SOURCE = ("examples", "examples/**/*", "templates", "templates/**/*", "reportgen/**/*.mplstyle")


class _SourcePage(File):
    """A page that links reach by the path of the file or folder that it shows."""

    def is_documentation_page(self) -> bool:
        return True


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Return the theme's files, and the repository's pages under the paths that they have there."""
    theme = [file for file in files if file.src_dir != config.docs_dir]
    manual = [f"docs/{file.src_uri}" for file in files if file.src_dir == config.docs_dir]
    pages = [
        File(path, str(ROOT), config.site_dir, config.use_directory_urls)
        for path in (*_PUBLISHED_AS_THEY_ARE, *_DEMO_CREDITS, *manual)
        if not path.endswith((".py", ".pyc"))
    ]
    sources = [path for pattern in _SHOWN_AS_SOURCE for path in ROOT.glob(pattern) if _is_source(path)]
    return Files([*theme, *pages, *(_source_page(path, config) for path in sources)])


def _is_source(path: Path) -> bool:
    return "__pycache__" not in path.parts and not path.name.startswith(".")


def _source_page(path: Path, config: MkDocsConfig) -> File:
    """Return a page that lists a folder's entries, or shows a file's text."""
    name = path.relative_to(ROOT).as_posix()
    if path.is_dir():
        entries = sorted(entry.name for entry in path.iterdir() if _is_source(entry))
        body = "\n".join(f"- [`{entry}`]({path.name}/{entry})" for entry in entries)
    elif path.suffix == ".docx":
        body = "This is a Word file. Open it from a clone of the repository."
    else:
        body = f"`````\n{path.read_text(encoding='utf-8')}\n`````"  # a longer fence than any inside
    page = _SourcePage.generated(
        config, name, content=f"# `{name}`\n\n{body}\n", inclusion=InclusionLevel.NOT_IN_NAV
    )
    page.dest_uri = f"{name}/index.html" if path.is_dir() else f"{name}.html"
    return page
