"""Help that is sorted by what the user wants to do."""

from collections.abc import Callable
from typing import Any, Literal, get_args

import click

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
    """One that shows under a heading. Any other shows first, among the command's main ones."""

    def __init__(self, *names: Any, section: Section, **settings: Any) -> None:
        super().__init__(*names, **settings)
        self.section = section


class _Command(click.Command):
    main_options: list[str]

    def format_options(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {title: [] for title in get_args(Section)}
        for parameter in self.get_params(context):
            record = parameter.get_help_record(context)
            if record and isinstance(parameter, click.Option):
                sections[self._section_of(parameter)].append(record)
        for title, records in sections.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)

    def _section_of(self, option: click.Option) -> Section:
        if isinstance(option, SectionedOption) and option.name not in self.main_options:
            return option.section
        return "Running" if "--help" in option.opts else "Main options"


def command(summary: str, main_options: str) -> Callable[[Callable[..., Any]], click.Command]:
    def decorate(function: Callable[..., Any]) -> click.Command:
        made = click.command(cls=_Command, short_help=summary)(function)
        made.main_options = main_options.split()
        return made

    return decorate


class TaskGroup(click.Group):
    def __init__(self, tasks: dict[str, list[click.Command]], **options: Any) -> None:
        super().__init__(
            commands=[one for commands in tasks.values() for one in commands], **options
        )
        self._tasks = tasks

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for title, commands in self._tasks.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{one.name:{width}}", one.short_help or "") for one in commands]
                )
