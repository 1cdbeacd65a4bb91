"""The command's flags, made from the fields of `Settings`."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, get_args, get_origin

import click

from reportgen.settings import OPTIONS, Settings


def flag_of(name: str) -> str:
    """Returns an option's flag, such as `--train-size` for `train_size`."""
    return "--" + name.replace("_", "-")


def is_switch(name: str) -> bool:
    """Returns whether the option is only on or off."""
    return Settings.model_fields[name].annotation is bool


def metavar_of(name: str) -> str:
    """Returns what stands for the option's value in the help: a word such as COL, or its choices."""
    annotation = Settings.model_fields[name].annotation
    literals = [kind for kind in (annotation, *get_args(annotation)) if get_origin(kind) is Literal]
    return OPTIONS[name].metavar or "|".join(choice for kind in literals for choice in get_args(kind))


def default_of(name: str) -> str | int | float | None:
    """Returns the option's default if it is a value worth showing, and otherwise None."""
    default = Settings.model_fields[name].default
    return default if isinstance(default, str | int | float) and not is_switch(name) else None


def flags_for(names: Iterable[str]) -> list[click.Parameter]:
    """Returns the options' flags. Their values stay text, so that `Settings` can report all mistakes
    together."""
    return [_switch(name) if is_switch(name) else _valued(name) for name in names]


def _switch(name: str) -> click.Option:
    """Returns a pair of flags such as `--summary` and `--no-summary`. Without either, the value is None."""
    spelling = f"{flag_of(name)}/{flag_of('no_' + name)}"
    return click.Option([spelling], default=None, help=OPTIONS[name].help)


def _valued(name: str) -> click.Option:
    """Returns a flag that takes a value. It keeps every value given, so that a repeat can be reported."""
    default = "" if default_of(name) is None else f" Default: {default_of(name)}."
    text = OPTIONS[name].help + default + (" Repeats." if OPTIONS[name].repeats else "")
    return click.Option([flag_of(name)], metavar=metavar_of(name), multiple=True, help=text)


def options_given(parsed: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """Returns the options that were set on the command line, and the mistakes that only flags can make."""
    options, mistakes = {}, []
    for name, value in parsed.items():
        if value is None or value == ():
            continue
        if not isinstance(value, tuple):  # a switch or an argument; other flags give every value
            options[name] = value
        elif name == "train_size":
            options[name] = [part.strip() for item in value for part in item.split(",")]
        elif name in ("cluster", "id", "fold"):  # several columns make one key
            options[name] = ",".join(value)
        elif OPTIONS[name].repeats:
            options[name] = list(value)
        else:
            options[name] = value[-1]
            if len(set(value)) > 1:
                mistakes.append(f"{flag_of(name)} is given {len(value)} times, but takes one value.")
    return options, mistakes


class GroupedHelp(click.Command):
    """Lists the flags under the headings of their groups."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Writes the options' help under the heading of each one's group."""
        groups: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            record = parameter.get_help_record(ctx) if isinstance(parameter, click.Option) else None
            if record:
                option = OPTIONS.get(parameter.name or "")
                usage, help_text = record
                spelling = usage.partition(" / ")[0]  # of "--x / --no-x", only the first is shown
                groups.setdefault(option.group if option else "Output", []).append((spelling, help_text))
        for heading, records in groups.items():
            with formatter.section(heading):
                formatter.write_dl(records)
