"""Times whole commands in turn, so that all meet the same machine."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable

from tabulate import tabulate


def measure(command: list) -> tuple[float, float]:
    """Seconds, and the peak megabytes of the command's largest process."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {' '.join(map(str, command))}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def compare(commands: dict[str, list], runs: int, reset: Callable[[], None] = lambda: None) -> None:
    """Print each command's median time, and its ratio to the first command's."""
    results: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    for _ in range(runs):
        for name, command in commands.items():
            reset()
            results[name].append(measure(command))
    rows = []
    for name, measures in results.items():
        seconds, megabytes = zip(*measures, strict=True)
        median = statistics.median(seconds)
        ratio = median / (rows[0][1] if rows else median)
        rows.append((name, median, min(seconds), max(seconds), ratio, round(max(megabytes))))
    print(
        tabulate(rows, ["", "seconds", "least", "most", "ratio", "MB"], floatfmt=".2f"), flush=True
    )
