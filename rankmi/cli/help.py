"""The layout of `--help`, which groups commands by task and options by topic."""

from collections.abc import Callable
from typing import Any, Literal, get_args

import click

# The headings of a command's help, in the order in which they are shown.
Section = Literal[
    "Main options",
    "Selection",
    "Directions",
    "Scoring",
    "Models",
    "Rows and columns",
    "Reading the file",
    "Output",
    "Running",
]


class SectionedOption(click.Option):
    """An option that the help lists under the heading `section`.

    A plain `click.Option` is listed under "Main options".
    """

    def __init__(self, *names: Any, section: Section, **settings: Any) -> None:
        super().__init__(*names, **settings)
        self.section = section


class _SectionedCommand(click.Command):
    """A command whose help lists its options in sections.

    `main_options` names the shared options that this command moves up to "Main options".
    """

    main_options: list[str]

    def format_options(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {title: [] for title in get_args(Section)}
        for parameter in self.get_params(context):
            record = parameter.get_help_record(context)
            if record and isinstance(parameter, click.Option):
                sections[self._find_section(parameter)].append(record)
        for title, records in sections.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)

    def _find_section(self, option: click.Option) -> Section:
        if isinstance(option, SectionedOption) and option.name not in self.main_options:
            return option.section
        return "Running" if "--help" in option.opts else "Main options"


def command(summary: str, main_options: str) -> Callable[[Callable[..., Any]], click.Command]:
    """Return a decorator that makes a function into a command with sectioned help.

    `summary` is the command's line in `rankmi --help`. `main_options` holds the keywords of the
    shared options to list first, separated by spaces.
    """

    def decorate(function: Callable[..., Any]) -> click.Command:
        sectioned = click.command(cls=_SectionedCommand, short_help=summary)(function)
        sectioned.main_options = main_options.split()
        return sectioned

    return decorate


class TaskGroup(click.Group):
    """The top-level command. `tasks` maps each heading of its help to the commands under it."""

    def __init__(self, tasks: dict[str, list[click.Command]], **settings: Any) -> None:
        subcommands = [subcommand for members in tasks.values() for subcommand in members]
        super().__init__(commands=subcommands, **settings)
        self._tasks = tasks

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        # All names are padded alike, so that the summaries line up across the sections.
        name_width = max(map(len, self.commands))
        for title, subcommands in self._tasks.items():
            records = [
                (f"{subcommand.name:{name_width}}", subcommand.short_help or "")
                for subcommand in subcommands
            ]
            with formatter.section(title):
                formatter.write_dl(records)
