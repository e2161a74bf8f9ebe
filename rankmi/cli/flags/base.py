"""The building blocks of flags."""

from collections.abc import Callable
from functools import partial
from typing import Any

import click

from rankmi.cli.help import SectionedOption

Decorator = Callable[[Any], Any]
COUNT = click.IntRange(min=1)
PATH = click.Path(readable=False, allow_dash=True)  # checks nothing, but completes file names
# A flag is made under its heading in the help.
selection_option = partial(click.option, cls=SectionedOption, section="Selection")
direction_option = partial(click.option, cls=SectionedOption, section="Directions")
scoring_option = partial(click.option, cls=SectionedOption, section="Scoring")
model_option = partial(click.option, cls=SectionedOption, section="Models")
subset_option = partial(click.option, cls=SectionedOption, section="Rows and columns")
reading_option = partial(click.option, cls=SectionedOption, section="Reading the file")
output_option = partial(click.option, cls=SectionedOption, section="Output")
runtime_option = partial(click.option, cls=SectionedOption, section="Running")


def combine(*decorators: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def choice(*words: str) -> click.Choice[str]:
    return click.Choice(words, case_sensitive=False)
