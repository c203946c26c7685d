"""Times whole commands in turn, so that all meet the same machine."""

import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

SETPHRASE = [sys.executable, "-m", "setphrase"]
PEERS = [sys.executable, Path(__file__).with_name("peers.py")]


def measure(command: list) -> tuple[float, float]:
    """Seconds, and the peak megabytes of the command's largest process."""
    # A child starts with its parent's peak, so a small process stands between.
    timer = subprocess.run(
        [sys.executable, "-S", __file__, *map(str, command)], capture_output=True
    )
    if timer.returncode:
        raise SystemExit(f"Failed: {' '.join(map(str, command))}\n{timer.stderr.decode()[-2000:]}")
    seconds, megabytes = map(float, timer.stdout.split())
    return seconds, megabytes


def compare(commands: dict[str, list], runs: int, reset: Callable[[], None] = lambda: None) -> None:
    """Print each command's median time, and its ratio to the first command's."""
    from tabulate import tabulate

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


def side_by_side(jobs: Iterable[tuple[str, list, str, list | None]]) -> None:
    """Each job is a name, our command, and a peer's name and command. One run of each."""
    print("| | seconds | MB | peer | seconds | MB | ratio |\n" + "| --- " * 7 + "|")
    for name, ours, peer, theirs in jobs:
        seconds, megabytes = measure(ours)
        cells = [name, f"{seconds:.1f}", f"{megabytes:,.0f}", peer, "", "", ""]
        if theirs:
            other, memory = measure(theirs)
            cells[4:] = f"{other:.1f}", f"{memory:,.0f}", f"{other / seconds:.1f}"
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    start = time.perf_counter()
    subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(time.perf_counter() - start, peak / 1024)
