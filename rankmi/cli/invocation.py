"""The running command and its options, which a workbook records among its notes."""

from typing import Any

import click

from rankmi.cli.flags import PATH
from rankmi.files import get_file_name
from rankmi.names import as_list
from rankmi.output.withheld import Invocation


def describe_invocation(keywords: dict[str, Any]) -> Invocation:
    """Return the command, files and options that repeat the current run.

    `keywords` override the flags that were typed, so that answers to prompts are included. Paths
    are reduced to file names, because the workbook may be passed on and folder names are private.
    """
    context = click.get_current_context()
    files = []
    options = {}
    for parameter in context.command.params:
        name = parameter.name or ""
        value = keywords.get(name, context.params[name])
        if parameter.type is PATH:
            value = [get_file_name(path) for path in as_list(value)]
        if isinstance(parameter, click.Argument):
            files += value
        elif value not in (None, (), [], {}) and value is not False and value != parameter.default:
            options[name] = value
    return Invocation(context.command.name or "", files, options)
