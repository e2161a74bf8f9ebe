"""Helpers for tests in which it does not matter whether higher or lower is better."""

import rankmi
from rankmi.names import as_list
from rankmi.ranking.questions import MissingDirectionError


def answered(function, *arguments, **options):
    """Call the function, and give each question about a direction its most likely answer."""
    while True:
        try:
            return function(*arguments, **options)
        except MissingDirectionError as error:
            likely = error.questions[0].answers[0]
            options[likely.keyword] = [*as_list(options.get(likely.keyword)), likely.name]
            if error.questions[0].needs_auto([likely]):
                options["k"] = "auto"


def rank(*arguments, **options):
    return answered(rankmi.rank, *arguments, **options)
