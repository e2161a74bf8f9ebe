"""Guess from the words in a column's name whether higher or lower values are better.

The guess never sets a direction. It orders the answers to a question, and keeps a column from
following a group that would turn it against its name.
"""

import re

from rankmi.names import Name

# This splits camel case but keeps acronyms whole, so GDPPerHead gives GDP, Per and Head.
_WORD = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[A-Z]?[^\W\dA-Z_]+")

# The lists are short on purpose. A word belongs here only if it has the same direction in nearly
# every table.
_LOWER_IS_BETTER_WORDS = (
    "mortality|death|murder|homicide|crime|violen(t|ce)|poverty|unemploy(ment|ed)|illitera(cy|te)"
    "|pollut(ion|ed|ant)|emission|debt|error|loss|latenc(y|ie)|delay(ed)?|defect(ive)?"
    "|fail(ure|ed)|complaint|risky?|accident|disease|obes(ity|e)|smok(ing|er)|drop ?out"
    "|inequalit(y|ie)|gini|inflation|churn(ed)?"
)
_HIGHER_IS_BETTER_WORDS = (
    "life ?exp(ectancy)?|income|gdp|gni|litera(cy|te)|educat(ion|ional|ed)|schooling"
    "|grad(uation|uate|uated)?|score|rating|quality|accura(cy|te)|revenue|profit"
    "|satisf(action|ied)|happ(iness|y)|freedom|safe(ty)?|win|salar(y|ie)|wage|healthy?"
    "|achievement|performance"
)
_LOWER_IS_BETTER = re.compile(rf"\b({_LOWER_IS_BETTER_WORDS})(s|(?<=ss)es)?\b")
_HIGHER_IS_BETTER = re.compile(rf"\b({_HIGHER_IS_BETTER_WORDS})s?\b")
# These words can reverse the meaning of the others, as in "low income" and "debt free".
_MAY_REVERSE = re.compile(r"\b(low|no|non|not|free|less|lack|gap|adjusted|incident)s?\b")


def guess_direction_from_name(name: Name) -> int:
    """Return 1 if the name suggests that higher is better, -1 if lower is better, and else 0.

    >>> names = ["GDPPerHead", "crimeScore2020", "low_income"]
    >>> [guess_direction_from_name(name) for name in names]
    [1, -1, 0]
    """
    words = " ".join(_WORD.findall(str(name))).casefold()
    if _MAY_REVERSE.search(words):
        return 0
    # In a name with both kinds of word, such as "crime score" or "income inequality", lower is
    # better, so this check comes first.
    if _LOWER_IS_BETTER.search(words):
        return -1
    if _HIGHER_IS_BETTER.search(words):
        return 1
    return 0
