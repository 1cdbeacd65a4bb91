"""What the report calls each method of making an interval."""

from functools import cache

from reportgen.wording import N_, _

# Both are keyed by `Interval.method`. Names of people and acronyms are the same in every language.
_PROPER_NAMES = {
    "bca": "BCa",
    "fisher z": "Fisher z",
    "mover": "MOVER",
    "newcombe": "Newcombe",
    "wilson": "Wilson",
}
_DESCRIPTIONS = (
    N_("adjusted t"),
    N_("constant"),
    N_("corrected resampled t"),
    N_("exact"),
    N_("gamma"),
    N_("identical"),
    N_("imagined misses"),
    N_("implied"),
    N_("jackknife t"),
    N_("order statistics"),
    N_("paired"),
    N_("percentile"),
    N_("prediction-powered"),
    N_("projected"),
    N_("rows and runs"),
    N_("score"),
    N_("studentised"),
)


def method_name(method: str | None) -> str:
    """Returns the name, in the reader's language, of a method as `Interval.method` stores it."""
    if not method:
        return _("none")
    names = _plain_methods()
    return names.get(method) or _with_variants(tuple(names.items())).get(method, method)


def _plain_methods() -> dict[str, str]:
    """Returns the name of each method by its stored form."""
    described = {method: _(method) for method in _DESCRIPTIONS}
    return _PROPER_NAMES | described | {"expanded bca": _("expanded BCa")}


@cache  # a report on many models asks hundreds of times
def _with_variants(pairs: tuple[tuple[str, str], ...]) -> dict[str, str]:
    """Returns the name of each method and of each of its variants, by the stored form.

    A variant is stored as one text, such as "bca (grouped)". So every combination is built here as the
    analysis builds it, and can be looked up without parsing.
    """
    plain = dict(pairs)
    names = plain | _inside(N_("{method} with wald"), plain)
    shortcuts = {"grouped": _("grouped"), "linearised": _("linearised")}
    names |= {
        f"{stored} ({shortcut})": f"{name} ({shortcut_name})"
        for stored, name in names.items()
        for shortcut, shortcut_name in shortcuts.items()
    }
    names |= _inside(N_("{method}, widened for the folds"), names)
    return names | _inside(N_("{method} on the held-out rows, widened by the refits"), names)


def _inside(phrase: str, names: dict[str, str]) -> dict[str, str]:
    """Returns `names` with each stored form and each name set into a phrase about {method}."""
    return {_(phrase, method=stored): _(phrase, method=name) for stored, name in names.items()}
