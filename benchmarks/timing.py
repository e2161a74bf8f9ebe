"""Measure time and memory, and print the results of the benchmarks."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable


def time_alternately(
    *jobs: Callable[[], object], rounds: int = 3, clock: Callable[[], float] = time.perf_counter
) -> list[float]:
    """Return each job's best time in seconds. Alternating spreads any other load evenly."""
    times = [[] for _ in jobs]
    for _ in range(rounds):
        for job, job_times in zip(jobs, times, strict=True):
            started = clock()
            job()
            job_times.append(clock() - started)
    return [min(job_times) for job_times in times]


def measure_process(code: str) -> tuple[float, float]:
    """Run `code` in a new process. Return the seconds of its last line and the peak MB (Linux)."""
    *before, last = code.splitlines()
    peak = "[l.split()[1] for l in open('/proc/self/status') if 'VmHWM' in l][0]"
    lines = ["import time, numpy as np, pandas as pd, rankmi", *before, "t = time.perf_counter()"]
    script = "\n".join([*lines, last, f"print(time.perf_counter() - t, {peak})"])
    output = subprocess.check_output([sys.executable, "-W", "ignore", "-c", script], text=True)
    seconds, kilobytes = map(float, output.split())
    return seconds, kilobytes * 1024 / 1e6


def command(*arguments: str, **environment: str) -> Callable[[], object]:
    """Return a job that runs a command with these extra environment variables."""
    full = os.environ | environment
    return lambda: subprocess.run(arguments, capture_output=True, check=True, env=full)


def print_table(title: str, header: list[str], rows: Iterable[Iterable[object]]) -> None:
    """Print a Markdown table, showing each row as soon as it is computed."""
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
