"""Errors that the user can fix. Each message names the cause and the fix."""


class InputError(ValueError):
    """The data, a model or an option cannot be used as given."""


class OutputError(InputError):
    """An output could not be written."""
