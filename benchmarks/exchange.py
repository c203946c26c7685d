"""A commit's messages, and the driver's CPU time on Ray: exchange.py CORPUS SHARDS [ray]"""

import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import setphrase
from setphrase.api import scanning
from setphrase.core.communicator import Communicator
from setphrase.core.executor import ThreadExecutor
from setphrase.pipeline import scan
from setphrase.workers.executor import RayExecutor


def main(corpus: str, shards: str, on_ray: str = "") -> None:
    """The last of three commits of 300 lines each."""
    rounds, exchange, commit, figures = [], Communicator._exchange, scan.commit_batch, []

    def counted(comm, messages, senders):
        rounds.append(sum(len({*ranks} - {comm.rank}) for ranks, _ in messages))
        return exchange(comm, messages, senders)

    def timed(*arguments):
        rounds.clear()
        start = time.process_time()
        commit(*arguments)
        figures.append((len(rounds) // int(shards), sum(rounds), time.process_time() - start))

    executor = RayExecutor(int(shards), None) if on_ray else ThreadExecutor(size=int(shards))
    with (
        tempfile.TemporaryDirectory() as folder,
        Path(corpus).open() as lines,
        patch.object(Communicator, "_exchange", counted),
        patch.object(scan, "commit_batch", timed),
        patch.object(scan, "inventory_of"),
        patch.object(scanning, "choose_executor", return_value=executor),
    ):
        texts = [line[:300].ljust(300) for line in islice(lines, 900)]
        setphrase.scan(texts, Path(folder) / "store", label=False, batch_size=300 * 316 / 2**20)
    number, messages, seconds = figures[2]
    print(
        f"driver {1000 * seconds:.0f} ms" if on_ray else f"{number} rounds, {messages:,} messages"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
