"""Plain words in a column's name that say which end of it is good."""

import re

from rankmi.names import Name

_WORD = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[A-Z]?[^\W\dA-Z_]+")

# Short on purpose: a word belongs here only if it points the same way in nearly every table.
_BETTER_LOWER = (
    "mortality|death|murder|homicide|crime|violen(t|ce)|poverty|unemploy(ment|ed)|illitera(cy|te)"
    "|pollut(ion|ed|ant)|emission|debt|error|loss|latenc(y|ie)|delay(ed)?|defect(ive)?"
    "|fail(ure|ed)|complaint|risky?|accident|disease|obes(ity|e)|smok(ing|er)|drop ?out"
    "|inequalit(y|ie)|gini|inflation|churn(ed)?"
)
_BETTER_HIGHER = (
    "life ?exp(ectancy)?|income|gdp|gni|litera(cy|te)|educat(ion|ional|ed)|schooling"
    "|grad(uation|uate|uated)?|score|rating|quality|accura(cy|te)|revenue|profit"
    "|satisf(action|ied)|happ(iness|y)|freedom|safe(ty)?|win|salar(y|ie)|wage|healthy?"
    "|achievement|performance"
)
_REVERSING = re.compile(r"\b(low|no|non|not|free|less|lack|gap|adjusted|incident)s?\b")
# Lower comes first, as it wins within one name: crime score, income inequality.
_DIRECTIONS = {
    -1: re.compile(rf"\b({_BETTER_LOWER})(s|(?<=ss)es)?\b"),
    1: re.compile(rf"\b({_BETTER_HIGHER})s?\b"),
}


def guess_direction_from_name(name: Name) -> int:
    """1 if a word says that higher is better, -1 that lower is, and else 0.

    >>> [guess_direction_from_name(name) for name in ("GDPPerHead", "crimeScore2020", "low_income")]
    [1, -1, 0]
    """
    words = " ".join(_WORD.findall(str(name))).casefold()
    if _REVERSING.search(words):
        return 0
    for direction, pattern in _DIRECTIONS.items():
        if pattern.search(words):
            return direction
    return 0
