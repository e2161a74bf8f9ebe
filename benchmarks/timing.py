"""Timing and printing for the benchmarks."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable


def side_by_side(*jobs: Callable[[], object], rounds: int = 3) -> list[float]:
    """Each job's best time in seconds. Jobs take turns, so that a busy spell hits them alike."""
    times = [[] for _ in jobs]
    for _ in range(rounds):
        for job, own in zip(jobs, times, strict=True):
            started = time.perf_counter()
            job()
            own.append(time.perf_counter() - started)
    return [min(own) for own in times]


def process(code: str) -> tuple[float, float]:
    """Seconds in the last line of `code`, and the whole process's peak memory in MB (Linux)."""
    *before, last = code.splitlines()
    peak = "[l.split()[1] for l in open('/proc/self/status') if 'VmHWM' in l][0]"
    lines = ["import time, numpy as np, pandas as pd, rankmi", *before, "t = time.perf_counter()"]
    script = "\n".join([*lines, last, f"print(time.perf_counter() - t, {peak})"])
    output = subprocess.check_output([sys.executable, "-W", "ignore", "-c", script], text=True)
    seconds, kilobytes = map(float, output.split())
    return seconds, kilobytes * 1024 / 1e6


def command(*arguments: str, **environment: str) -> Callable[[], object]:
    full = os.environ | environment
    return lambda: subprocess.run(arguments, capture_output=True, check=True, env=full)


def show(title: str, header: list[str], rows: Iterable[Iterable[object]]) -> None:
    """A Markdown table, a line at a time."""
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
