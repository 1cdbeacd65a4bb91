"""The command's flags, made from the fields of `Settings`."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, get_args, get_origin

import click

from reportgen.settings import Option, Settings

OPTIONS: dict[str, Option] = {
    name: next(item for item in field.metadata if isinstance(item, Option))
    for name, field in Settings.model_fields.items()
}


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def is_switch(name: str) -> bool:
    return Settings.model_fields[name].annotation is bool


def metavar_of(name: str) -> str:
    annotation = Settings.model_fields[name].annotation
    literals = [kind for kind in (annotation, *get_args(annotation)) if get_origin(kind) is Literal]
    return OPTIONS[name].metavar or "|".join(choice for kind in literals for choice in get_args(kind))


def default_of(name: str) -> str | int | float | None:
    """The default, where it is a value worth showing."""
    default = Settings.model_fields[name].default
    return default if isinstance(default, str | int | float) and not is_switch(name) else None


def flags_for(names: Iterable[str]) -> list[click.Parameter]:
    """Every value stays text: `Settings` converts it, and so can report all mistakes together."""
    return [_switch(name) if is_switch(name) else _valued(name) for name in names]


def _switch(name: str) -> click.Option:
    spelling = f"{flag_of(name)}/{flag_of('no_' + name)}"
    return click.Option([spelling], default=None, help=OPTIONS[name].help)


def _valued(name: str) -> click.Option:
    default = "" if default_of(name) is None else f" Default: {default_of(name)}."
    text = OPTIONS[name].help + default + (" Repeats." if OPTIONS[name].repeats else "")
    return click.Option([flag_of(name)], metavar=metavar_of(name), multiple=True, help=text)


def options_given(parsed: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The options that were set on the command line, and the mistakes that only flags can make."""
    options, mistakes = {}, []
    for name, value in parsed.items():
        if value is None or value == ():
            continue
        if not isinstance(value, tuple):
            options[name] = value
        elif name == "train_size":
            options[name] = [part.strip() for item in value for part in item.split(",")]
        elif name in ("cluster", "id", "fold"):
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
        groups: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                option = OPTIONS.get(parameter.name or "")
                spelling = record[0].partition(" / ")[0]
                groups.setdefault(option.group if option else "Output", []).append((spelling, record[1]))
        for heading, records in groups.items():
            with formatter.section(heading):
                formatter.write_dl(records)
