"""Local copies of the inputs that lie in object storage, so that the audit itself reads only files."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from reportgen.history.store import local_history
from reportgen.history.stored import read_result
from reportgen.output.storage import download
from reportgen.result.audit import Result
from reportgen.settings import TABLE_OPTIONS, Settings
from reportgen.urls import Place, Url


@contextmanager
def local_copy(place: Place) -> Iterator[Path]:
    """Yields a path as it is, and for a URL a private copy that lasts as long as the block."""
    if isinstance(place, Path):
        yield place
        return
    with TemporaryDirectory(prefix="reportgen-") as folder:
        yield download(place, Path(folder))


@contextmanager
def local_inputs(settings: Settings) -> Iterator[Settings]:
    """Yields the settings with a copy in place of each table, and of a history, that is given as a URL."""
    with ExitStack() as stack:
        urls = {name: url for name in TABLE_OPTIONS if isinstance(url := getattr(settings, name), Url)}
        # One copy serves for options that name one table, which a reference's checks rely on.
        copies = {url: stack.enter_context(local_copy(url)) for url in dict.fromkeys(urls.values())}
        paths = {name: copies[url] for name, url in urls.items()}
        if isinstance(settings.history, Url):
            paths["history"] = stack.enter_context(local_history(settings.history))
        yield settings.model_copy(update=paths)


def result_at(place: Place) -> Result:
    """Returns the stored result in a local file or in object storage."""
    with local_copy(place) as file:
        return read_result(file)
