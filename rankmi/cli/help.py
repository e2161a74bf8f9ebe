"""Help that is sorted by what the user wants to do."""

from collections.abc import Callable
from typing import Any

import click

# An option that is in none of these shows first, among the command's main ones.
_SECTIONS = {
    "Selection": "k method quick max_correlation group target stability supervised",
    "Directions": "higher_is_better lower_is_better",
    "Scoring": "framework basis save weight scale aggregate fill min_coverage intervals "
    "vary compare",
    "Models": "link kernel C gamma delta noise folds repeats",
    "Rows and columns": "id columns exclude where where_not drop_rows time missing min_overlap",
    "Reading the file": "sep decimal encoding sheet cells header_row no_header no_tidy na_values "
    "order pivot values transpose",
    "Output": "format json output plot",
    "Running": "n_jobs scheduler random_state quiet help",
}
_SECTION_OF = {name: title for title, names in _SECTIONS.items() for name in names.split()}
_MAIN = "Main options"


class _Command(click.Command):
    main_options: list[str]

    def format_options(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {title: [] for title in [_MAIN, *_SECTIONS]}
        for parameter in self.get_params(context):
            record = parameter.get_help_record(context)
            if record and isinstance(parameter, click.Option):
                sections[self._section_of(parameter)].append(record)
        for title, records in sections.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)

    def _section_of(self, option: click.Option) -> str:
        name = "help" if "--help" in option.opts else option.name or ""
        return _MAIN if name in self.main_options else _SECTION_OF.get(name, _MAIN)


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
