"""The names of tables that are objects and not files. Errors use them in English, and reports translated."""

from reportgen.wording import N_, _

DATA_FRAME, ARRAY, DATASET = N_("the data frame"), N_("the array"), N_("the dataset")


def is_only_a_kind(source: str) -> bool:
    """Returns whether what the report calls the data is no name, but only the kind of object."""
    return source in (_(DATA_FRAME), _(ARRAY), _(DATASET), _("arrays"))


def for_readers(name: str) -> str:
    """Returns a table's name in the report's language. A file's name stays as it is."""
    return _(name) if name in (DATA_FRAME, ARRAY, DATASET) else name
