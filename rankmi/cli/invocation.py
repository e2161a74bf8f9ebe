"""The running command as text."""

from typing import Any

import click

from rankmi.cli.flags.base import PATH
from rankmi.files import get_file_name
from rankmi.messages import format_command
from rankmi.names import as_list


def describe_current_command(keywords: dict[str, Any]) -> str:
    """The running command, with any answers among the `keywords`, and with no folders."""
    context = click.get_current_context()
    files = []
    given = {}
    for parameter in context.command.params:
        name = parameter.name or ""
        value = keywords.get(name, context.params[name])
        if parameter.type is PATH:
            value = [get_file_name(path) for path in as_list(value)]
        if isinstance(parameter, click.Argument):
            files += value
        elif value is not None and value is not False and value != parameter.default:
            given[name] = value
    return format_command(context.command.name or "", files, given)
