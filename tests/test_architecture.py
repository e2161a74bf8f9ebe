"""The packages import each other in one direction only, and every module says what it is for."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MODULES = sorted((ROOT / "rankmi").rglob("*.py"))


def read_layers():
    """Return the names in the manual's table of packages, each of which may import earlier ones."""
    table = (ROOT / "CONTRIBUTING.md").read_text("utf-8").split("| In `rankmi/`")[1]
    rows = table.split("\n\n")[0].splitlines()[2:]
    return re.findall(r"`([\w.]+)`", "".join(row.split("|")[1] for row in rows))


def find_layer(module, layers):
    matches = [layer for layer in layers if f"{module}.".startswith(f"{layer}.")]
    return layers.index(max(matches, key=len))


def test_no_package_imports_a_later_one():
    layers = read_layers()
    for path in MODULES:
        module = ".".join(path.relative_to(ROOT / "rankmi").with_suffix("").parts)
        if module.startswith("__"):
            continue
        for imported in re.findall(r"from rankmi\.([\w.]+)", path.read_text("utf-8")):
            assert find_layer(imported, layers) <= find_layer(module, layers), (module, imported)


@pytest.mark.parametrize("package", sorted({path.parent.name for path in MODULES}))
def test_every_module_has_a_docstring(package):
    paths = [path for path in MODULES if path.parent.name == package]
    assert [path for path in paths if not ast.get_docstring(ast.parse(path.read_bytes()))] == []
