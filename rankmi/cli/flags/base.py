"""The building blocks of flags: their value types, and a decorator for each section of the help."""

from collections.abc import Callable
from functools import partial
from typing import Any

import click

from rankmi.cli.help import SectionedOption

Decorator = Callable[[Any], Any]
COUNT = click.IntRange(min=1)
# This type checks nothing, since the library does that. It lets the shell complete file names.
PATH = click.Path(readable=False, allow_dash=True)

# Each of these works like `click.option`, and lists the flag under its own heading in the help.
selection_option = partial(click.option, cls=SectionedOption, section="Selection")
direction_option = partial(click.option, cls=SectionedOption, section="Directions")
scoring_option = partial(click.option, cls=SectionedOption, section="Scoring")
model_option = partial(click.option, cls=SectionedOption, section="Models")
subset_option = partial(click.option, cls=SectionedOption, section="Rows and columns")
reading_option = partial(click.option, cls=SectionedOption, section="Reading the file")
output_option = partial(click.option, cls=SectionedOption, section="Output")
runtime_option = partial(click.option, cls=SectionedOption, section="Running")


def combine(*decorators: Decorator) -> Decorator:
    """Return one decorator that acts as these would if they were stacked in this order."""

    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def choice(*words: str) -> click.Choice[str]:
    """Return the type of a flag that takes one of these words, in any letter case."""
    return click.Choice(words, case_sensitive=False)
