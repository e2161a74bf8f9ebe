"""Errors cross process boundaries, and a missing extra says what to install."""

import importlib
import multiprocessing
import pickle
import pkgutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

import rankmi
from rankmi.io.unreadable_cells import UnreadableCellsError


def find_exception_classes():
    for module in pkgutil.walk_packages(rankmi.__path__, "rankmi."):
        if module.name == "rankmi.__main__":
            continue
        for value in vars(importlib.import_module(module.name)).values():
            is_exception = isinstance(value, type) and issubclass(value, BaseException)
            if is_exception and value.__module__ == module.name:
                yield value


def test_every_exception_class_survives_pickling():
    classes = list(find_exception_classes())
    assert UnreadableCellsError in classes and rankmi.DataWarning in classes
    for error_class in classes:
        # This holds what an error of any class holds, whatever arguments its `__init__` takes.
        error = error_class.__new__(error_class)
        error.args = ("The message.",)
        error.details = [1, 2]
        copy = pickle.loads(pickle.dumps(error))
        assert (type(copy), copy.args, vars(copy)) == (error_class, error.args, vars(error))


def test_errors_return_from_a_process_pool(related, write):
    cells = UnreadableCellsError(
        "a", ["1", "x"], np.array([False, True]), None, "is bad", "Fix it."
    )
    path = write("a,b\n" + "".join(f"{row},{row % 7}\n" for row in range(40)) + "1x2,3\n4,5\n")
    calls = [(rankmi.read_table, path), (rankmi.rank, related.head(30)), (rankmi.select, "absent")]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(str, cells).result() == "In row 2, column 'a', 'x' is bad. Fix it."
        for function, data in calls:
            with pytest.raises(rankmi.InputError) as local:
                function(data)
            remote = pool.submit(function, data).exception()
            assert (type(remote), str(remote)) == (local.type, str(local.value))
            assert vars(remote).keys() == vars(local.value).keys()


def test_the_models_are_absent_without_their_extra_and_say_what_to_install():
    code = """
import sys
sys.modules["sklearn"] = None
import pytest, rankmi
from click.testing import CliRunner
from rankmi.cli.main import cli

assert not hasattr(rankmi, "fit") and not hasattr(rankmi, "SVOR") and hasattr(rankmi, "select")
with pytest.raises(AttributeError, match="pip install"):
    rankmi.fit
with pytest.raises(ImportError, match="pip install"):
    from rankmi import fit
for command in ("fit t.csv --target y -o m.json", "evaluate t.csv --target y", "predict m t.csv"):
    result = CliRunner().invoke(cli, command.split(), catch_exceptions=False)
    assert result.exit_code == 1 and "pip install" in result.stderr
"""
    process = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
