"""Run numpydoc's validation on rankmi's public names, and on the methods of its public classes."""

import inspect
import sys
from collections.abc import Iterator

from numpydoc.validate import validate

import rankmi

# The summary starts on the line of the opening quotes, and an extended summary is optional.
IGNORED = {"GL01", "ES01"}
# A class's own docstring has the examples and cross-references for its methods.
IGNORED_FOR_METHODS = {"SA01", "EX01"}
# Users receive results and never construct them, so their fields are attributes, not parameters.
IGNORED_FOR_RESULTS = {"PR01"}


def list_public_objects() -> Iterator[tuple[str, set[str]]]:
    """Yield the import path of each object to validate, with the checks that do not apply to it."""
    for name in rankmi.__all__:
        value = getattr(rankmi, name)
        path = f"{value.__module__}.{name}"
        if not inspect.isclass(value):
            yield path, IGNORED
            continue
        is_estimator = hasattr(value, "get_params")
        yield path, IGNORED if is_estimator else IGNORED | IGNORED_FOR_RESULTS
        for member, method in inspect.getmembers(value, inspect.isfunction):
            if not member.startswith("_") and method.__module__.startswith("rankmi"):
                yield f"{path}.{member}", IGNORED | IGNORED_FOR_METHODS


def main() -> None:
    problems = [
        f"{path}: {code} {message}"
        for path, ignored in list_public_objects()
        for code, message in validate(path)["errors"]
        if code not in ignored
    ]
    if problems:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
