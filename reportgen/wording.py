"""Readers' language. Each sentence goes through the catalogue whole, with named placeholders."""

import gettext
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

_catalogue = ContextVar("catalogue", default=gettext.NullTranslations())  # noqa: B039 (it is never changed)


@contextmanager
def translated(catalogue: gettext.NullTranslations) -> Iterator[None]:
    token = _catalogue.set(catalogue)
    try:
        yield
    finally:
        _catalogue.reset(token)


def pattern(one: str, many: str | None = None, n: float = 1) -> str:
    """A message in the reader's language, with its placeholders still open."""
    catalogue = _catalogue.get()
    return catalogue.gettext(one) if many is None else catalogue.ngettext(one, many, round(n))


def _(message: str, /, **values: object) -> str:
    return pattern(message).format(**values)


def n_(one: str, many: str, n: float, /, **values: object) -> str:
    """The form that fits `n`, which fills {n}."""
    return pattern(one, many, n).format(n=f"{n:,.0f}", **values)


def N_(message: str) -> str:
    """Marks a message that is defined now and goes through `_` when it is used."""
    return message


def listed(items: Iterable[str], most: int | None = None, total: int | None = None) -> str:
    """'a, b and c'. Past `most`, or when there are `total` in all, 'a, b and 7 more'."""
    every = list(items)
    shown = every[:most]
    if left := (len(every) if total is None else total) - len(shown):
        shown.append(n_("{n} more", "{n} more", left))
    if len(shown) < 2:
        return "".join(shown)
    return _("{others} and {last}", others=_(", ").join(shown[:-1]), last=shown[-1])


def sentences(*parts: object) -> str:
    """Whole sentences in a row, without those that are missing."""
    return " ".join(str(part) for part in parts if part)


def rows(n: float) -> str:
    return n_("{n} row", "{n} rows", n)


def quoted(name: object) -> str:
    return _("“{name}”", name=clip_middle(str(name), 60))


def clip_middle(name: str, length: int) -> str:
    """Long names often differ only at their ends."""
    if len(name) <= length:
        return name
    tail = (length - 1) // 2
    return f"{name[: length - 1 - tail]}…{name[-tail:]}"


def row_numbers(numbers: Sequence[object], total: int | None = None, most: int = 10) -> str:
    return n_(
        "row {which}", "rows {which}", total or len(numbers), which=listed(map(str, numbers), most, total)
    )
