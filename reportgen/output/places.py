"""Checks where outputs may go, so that none replaces an input or a stored run."""

import fnmatch
import glob
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from reportgen.errors import InputError, OutputError, flag
from reportgen.output.storage import filesystem_of
from reportgen.output.writing import check_writable, reason_of
from reportgen.settings import TABLE_OPTIONS, Settings
from reportgen.urls import Place, Url, as_url, scheme_of

REPORT_SUFFIXES = (".html", ".pdf", ".docx", ".xlsx", ".json", ".md", ".xml")


@dataclass(frozen=True)
class Protected:
    """What an output must not replace. Paths are absolute, so a later change of folder does no harm."""

    files: tuple[Path, ...] = ()
    patterns: tuple[Path, ...] = ()
    """Globs of inputs: an output that matches one would be read as data by the next run."""
    history: Path | None = None
    urls: tuple[str, ...] = ()
    """The files, folders and globs in object storage that are read."""
    remote_history: Url | None = None

    @classmethod
    def of_result(cls, place: Place) -> "Protected":
        """Returns the protection of a stored result that is being read."""
        return cls(urls=(str(place),)) if isinstance(place, Url) else cls((place.absolute(),))

    def with_comments(self, settings: Settings) -> "Protected":
        """Returns a copy that also protects the files of the reviewer's comments."""
        files = [user_path(file).absolute() for _section, file in settings.comment_files]
        return replace(self, files=(*self.files, *files))

    def with_templates(self, folder: Path | None) -> "Protected":
        """Returns a copy that also protects the user's templates, or raises if their folder does not
        exist."""
        if folder is None:
            return self
        check_local(folder, flag("templates"))
        if not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir can raise)
            raise OutputError(f"There is no templates folder {folder}. Check {flag('templates')}.")
        partials = [*folder.absolute().glob("*"), *folder.absolute().glob("*/*")]
        return replace(self, files=(*self.files, *partials))

    def objection(self, out: Place) -> str | None:
        """Returns why `out` must not be written, or None if it may be."""
        if isinstance(out, Url):
            return self._objection_in_storage(out)
        if any(same_file(out, file) for file in self.files):
            return "it is one of the inputs"
        if any(_matches(out, pattern) for pattern in self.patterns):
            return "it matches the pattern of the input files"
        if self.history and self._is_stored(out.resolve(), self.history.resolve()):
            return "that place in the history folder is for stored runs"
        return None

    def _objection_in_storage(self, out: Url) -> str | None:
        """Returns why this object must not be written. Schemes are not compared: s3 and s3a are one place."""
        key = _key_of(out)
        inputs = [_key_of(url) for url in self.urls]
        if any(
            key.is_relative_to(one) or fnmatch.fnmatch(str(key), str(one).replace("**/", "*"))
            for one in inputs
        ):
            return "it is one of the inputs, or would be read as one"
        if self.remote_history and self._is_stored(key, _key_of(self.remote_history)):
            return "that place in the history folder is for stored runs"
        return None

    @staticmethod
    def _is_stored(out: PurePath, history: PurePath) -> bool:
        """Returns whether `out` is where the history keeps its runs or their reports."""
        return out.parent == history / "reports" or (out.parent == history and out.suffix.lower() == ".json")


def _key_of(url: Url | str) -> PurePosixPath:
    """Returns the bucket and the path in it."""
    return PurePosixPath(str(url).partition("://")[2])


def protected_by(settings: Settings, *others: Path) -> Protected:
    """Returns the protection of all that a run reads, of its history, and of `others`.

    Code needs none, since no output has its suffix.
    """
    tables = [
        user_path(table)
        for table in (settings.data, settings.test, settings.truth_from, settings.reference)
        if _is_path(table)
    ]
    patterns = [table for table in tables if glob.has_magic(str(table)) and not os.path.lexists(table)]
    files = [*others, *tables, *_model_files([settings.model, settings.estimator])]
    files += [Path(match) for pattern in patterns for match in glob.glob(str(pattern), recursive=True)]  # noqa: PTH207
    if any(str(table) == "-" for table in tables):
        files.append(Path("/dev/stdin"))
    if settings.logo:
        files.append(settings.logo)
    protected = Protected(
        tuple(file.absolute() for file in files),
        tuple(pattern.absolute() for pattern in patterns),
        settings.history.absolute() if isinstance(settings.history, Path) else None,
        tuple(str(url) for name in TABLE_OPTIONS if isinstance(url := getattr(settings, name), Url)),
        settings.history if isinstance(settings.history, Url) else None,
    )
    return protected.with_comments(settings).with_templates(settings.templates)


def _model_files(option: Any) -> Iterator[Path]:
    """Yields every path that a `[NAME=]SPEC` could mean."""
    if isinstance(option, Mapping | list | tuple):
        for item in option.values() if isinstance(option, Mapping) else option:
            yield from _model_files(item)
    elif _is_path(option):
        yield user_path(option)
        if isinstance(option, str) and "=" in option:
            yield user_path(option.partition("=")[2].strip())


def user_path(path: str | os.PathLike[str]) -> Path:
    """Returns the path with a leading ~ expanded.

    Path.expanduser would raise for a name such as ~$book.xlsx, which is Office's lock file.
    """
    return Path(os.path.expanduser(path))  # noqa: PTH111


def user_place(place: str | os.PathLike[str], name: str) -> Place:
    """Returns the URL or the path that the user wrote. `name` is what an error calls it."""
    return as_url(place, name) or user_path(place)


def check_local(place: object, name: str) -> None:
    """Raises if `place` is a URL, which would be taken for a local folder with a name such as `s3:`.

    The message gives only the scheme, since the rest may hold a password.
    """
    if scheme := scheme_of(place):
        raise InputError(
            f"{name} is a URL ({scheme}://...), and only tables, reports and a history may lie in object "
            "storage. Give a local or mounted path."
        )


def _is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def same_file(first: Path, second: Path) -> bool:
    """Returns whether both paths exist and lead to one file."""
    try:
        return first.samefile(second)
    except (OSError, ValueError):
        return False


def _matches(out: Path, pattern: Path) -> bool:
    """Returns whether the glob of input files would take in `out`."""
    text = str(pattern.resolve())
    if "**" in text:  # any depth, none included, which Path.match does not know
        return fnmatch.fnmatch(str(out.resolve()), text.replace(f"**{os.sep}", "*"))
    return out.resolve().match(text)


def check_outputs(
    outputs: Sequence[Place],
    protected: Protected,
    *,
    suffixes: Sequence[str] = REPORT_SUFFIXES,
    make_folders: bool = False,
    option: str = "out",
) -> None:
    """Raises one error that names every output which could not, or must not, be written."""
    for out in outputs:
        if isinstance(out, Url):
            filesystem_of(out)  # which says now what has to be installed
    problems = []
    for out in outputs:
        problem = _problem(out, protected, suffixes, make_folders, option)
        if problem:
            problems.append(f"Cannot write {out}: {problem}.")
    if problems:
        raise OutputError("\n".join(problems))


def _problem(
    out: Place, protected: Protected, suffixes: Sequence[str], make_folders: bool, option: str
) -> str | None:
    """Returns why `out` could not or must not be written, and what to do, or None if all is well."""
    try:
        objection = protected.objection(out)
        if objection:
            return f"{objection}. Choose another name for {flag(option)}"
        if out.suffix.lower() not in suffixes:
            return f"its name must end in {', '.join(suffixes[:-1])} or {suffixes[-1]}"
        if isinstance(out, Url):  # a trial object would need the right to delete it
            return None
        if out.resolve().suffix.lower() not in suffixes and out.is_file():
            return (
                "it is a link to another kind of file, which may be one of the inputs. Choose "
                f"another name for {flag(option)}"
            )
        if out.exists() and not out.is_file():
            return f"it is a folder or a device. Give {flag(option)} the name of a file"
        if out.exists() and not os.access(out, os.W_OK):
            return f"it is read-only. Choose another name for {flag(option)}"
        folder = out.resolve().parent
        if not make_folders and not folder.exists():
            return "its folder does not exist. Create the folder, or choose another"
        check_writable(folder)
    except (OSError, ValueError, RuntimeError) as error:  # RuntimeError is a loop of links
        return f"{reason_of(error)}. Choose another place for {flag(option)}"
    return None
