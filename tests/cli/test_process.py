"""Behaviour that shows only in a separate process: imports, signals, streams and caches."""

import contextlib
import os
import pty
import shlex
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import answering
import numpy as np
import pandas as pd
import pytest

RANKMI = [sys.executable, "-m", "rankmi"]


def run_python(code, **environment):
    """Run the code in a new interpreter, and return its standard output."""
    command = [sys.executable, "-W", "ignore", "-c", code]
    return subprocess.check_output(command, env=os.environ | environment, text=True, timeout=200)


def test_commands_import_only_the_libraries_that_they_need(samples):
    code = (
        "import sys, rankmi.cli.main as m\nm.cli({!r}, standalone_mode=False)\nprint(*sys.modules)"
    )
    assert not {"pandas", "numba"} & set(run_python(code.format(["select", "--help"])).split())
    modules_after_select = run_python(code.format(["select", str(samples / "countries.csv")]))
    assert not {"sklearn", "matplotlib", "distributed", "pycountry"} & set(
        modules_after_select.split()
    )


def test_import_star_and_help_work_without_the_models_extra():
    code = (
        "import sys; sys.modules['sklearn'] = None\n"
        "import pydoc; pydoc.render_doc('rankmi')\n"
        "from rankmi import *\n"
        "print(*dir())"
    )
    names = run_python(code).split()
    assert "select" in names and "SVOR" not in names


def test_results_are_the_same_on_a_generic_processor_with_no_writable_cache(tmp_path):
    code = (
        "import numpy as np, rankmi\n"
        "x = np.random.default_rng(0).normal(size=(20_000, 3)); x[:, 2] = x[:, 2].round(3)\n"
        "print(rankmi.rmi_matrix(x).to_numpy().tolist())"
    )
    no_cache = (
        "import tempfile\n"
        "def refuse(*_, **__): raise PermissionError\n"
        "tempfile.TemporaryFile = refuse\n"  # numba tests a folder by calling this.
    )
    generic = run_python(no_cache + code, NUMBA_CPU_NAME="generic", NUMBA_CACHE_DIR=str(tmp_path))
    assert generic == run_python(code) and not list(tmp_path.rglob("*.nbi"))


def test_calls_from_several_threads_give_the_same_result(related):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: answering.rank(related, intervals=4).to_dict(), range(8)))
    assert all(result == results[0] for result in results)


def test_a_child_forked_after_a_computation_gives_the_same_result():
    code = (
        "import multiprocessing as mp, numpy as np, rankmi\n"
        "x = np.random.default_rng(0).normal(size=(3000, 60))\n"
        "here = rankmi.rmi_matrix(x, n_jobs=2)\n"
        "with mp.get_context('fork').Pool(1) as pool:\n"
        "    print(pool.apply(rankmi.rmi_matrix, (x, 'unsupervised', 2)).equals(here))"
    )
    assert run_python(code) == "True\n"


def test_a_closed_pipe_ends_quietly(write):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 300))).add_prefix("c")
    command = [*RANKMI, "matrix", write(table.to_csv(index=False))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert (process.stderr.read(), process.wait(60)) == (b"", 0)


def test_a_terminal_shows_progress_and_ctrl_c_exits_130(samples):
    reader, terminal = pty.openpty()
    command = [*RANKMI, "select", samples / "countries.csv", "--stability", "200000"]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, env=environment) as process:
        os.close(terminal)
        output = b""
        while b"Resampling" not in output:
            output += os.read(reader, 4096)
        process.send_signal(signal.SIGINT)
        with contextlib.suppress(OSError):  # The terminal closes with the process.
            while more := os.read(reader, 4096):
                output += more
        assert process.wait(60) == 130
    os.close(reader)
    assert b"Traceback" not in output


@pytest.mark.parametrize(
    ("redirection", "status", "message"),
    [
        (">&-", 1, "Cannot write the result"),
        ("> /dev/full", 1, "No space left"),
        ("2>&- <&-", 0, ""),
        ("2> /dev/full", 0, ""),
        ("2>&1 | true", 0, ""),
    ],
)
def test_closed_or_full_streams_cause_no_traceback(samples, redirection, status, message):
    arguments = [*RANKMI, "rank", "countries.csv", "--higher-is-better=life_exp_at_birth"]
    command = f"set -o pipefail; {shlex.join(arguments)} {redirection}"
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    process = subprocess.run(
        ["bash", "-c", command], cwd=samples, env=environment, capture_output=True, text=True
    )
    assert (
        process.returncode == status
        and message in process.stderr
        and "Traceback" not in process.stderr
    )


def test_sigterm_removes_the_temporary_file_of_piped_data(tmp_path):
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        [*RANKMI, "select", "-"], stdin=subprocess.PIPE, env=environment
    ) as process:
        process.stdin.write(b"1,2\n" * 100_000)  # This returns once rankmi is reading.
        assert list(tmp_path.iterdir())
        process.terminate()
        assert process.wait(60) == 143 and not list(tmp_path.iterdir())


def test_a_damaged_kernel_cache_is_recompiled(tmp_path):
    code = "import rankmi; print(rankmi.rank_entropy([[1, 2], [2, 1], [3, 3]]))"
    first = run_python(code, NUMBA_CACHE_DIR=str(tmp_path))
    for path in tmp_path.rglob("*.nb?"):
        path.write_bytes(path.read_bytes()[:40])
    assert run_python(code, NUMBA_CACHE_DIR=str(tmp_path)) == first
    assert all(path.stat().st_size > 40 for path in tmp_path.rglob("*.nb?"))


def test_an_ascii_terminal_gets_ascii_tables(samples):
    command = [*RANKMI, "select", samples / "countries.csv", "--format", "table"]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert output.isascii() and b"####" in output and b"?" not in output
