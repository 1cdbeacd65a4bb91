"""The address of a file or a folder in object storage. As text it never shows a credential."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from reportgen.errors import InputError, flag

# pathlib makes s3:/bucket of s3://bucket, so one slash is enough. A single letter is a drive on Windows.
_URL = re.compile(r"\s*(?:\w+::)*(?P<scheme>[A-Za-z][A-Za-z0-9+.-]+):[/\\]")
# A secret key may hold slashes, so only a port's number shows that the colon starts no password.
_PASSWORD = re.compile(r"://[^/:]*:(?!\d+/|/).*@")
_USER = re.compile(r"(?<=://)[^/]*@")
# A signed link holds its credentials after the question mark.
_QUERY = re.compile(r"\?.*", re.DOTALL)


@dataclass(frozen=True, repr=False)
class Url:
    """It is no `PathLike`, so that nothing can take it for a local folder with a name such as `s3:`."""

    address: str
    """As the user gave it, for fsspec alone."""

    def __str__(self) -> str:
        return _USER.sub("", _QUERY.sub("", self.address))

    __repr__ = __str__

    def __truediv__(self, name: str) -> "Url":
        return Url(f"{self.address.rstrip('/')}/{name}")

    @property
    def parent(self) -> "Url":
        """The folder that it lies in."""
        return Url(self.address.rstrip("/").rpartition("/")[0])

    @property
    def name(self) -> str:
        """Its last part. Of a chain such as `zip://a.csv::s3://b/c.zip`, that of the first link."""
        return PurePosixPath(str(self).partition("://")[2].partition("::")[0]).name

    @property
    def stem(self) -> str:
        """Its name without the suffix."""
        return PurePosixPath(self.name).stem

    @property
    def suffix(self) -> str:
        """The end of its name, from the last dot."""
        return PurePosixPath(self.name).suffix


Place = Path | Url


def scheme_of(place: object) -> str | None:
    """Returns the scheme, such as `s3`, if the text or the path is written as a URL."""
    match = _URL.match(str(place)) if isinstance(place, str | Path | Url) else None
    return match["scheme"] if match else None


def as_url(place: object, name: str) -> Url | None:
    """Returns the URL that `place` spells, or None if it spells none. `name` is what an error calls it."""
    if isinstance(place, Url):
        return place
    scheme = scheme_of(place)
    if scheme is None:
        return None
    # Each message gives only the scheme, since the rest may hold a password.
    said, address = f"{name} is a URL ({scheme}://...)", str(place).strip()
    if f"{scheme}://" not in address:
        raise InputError(f"{said} that lacks a slash. Give it as text, since a Path drops one.")
    if scheme in ("file", "local"):
        raise InputError(f"{said} of a local file. Give its plain path.")
    if _PASSWORD.search(address):
        raise InputError(
            f"{said} with a password in it, which a log or a list of processes would show. Put the "
            "credentials in the storage's own environment variables, such as AWS_SECRET_ACCESS_KEY. For a "
            f"database, give {flag('database_env')} and {flag('query')}."
        )
    return Url(address)
