"""Times `setphrase scan --no-label` beside its peers: python benchmarks/counting.py CORPORA

CORPORA is the `corpora` folder of nltk_data, or a text file with a document a line.
"""

import argparse
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from timing import PEERS, SETPHRASE, compare

from corpus import write_corpus, write_dated


def on_running_ray(corpus: Path, store: Path, runs: int) -> None:
    """The Python interface, with Ray up and imports done. Each scan still starts its actors."""
    import setphrase
    from setphrase.workers.runtime import connected

    with connected(None, 2):
        for name, workers in (("one thread", 1), ("threads", None), ("2 Ray actors", 2)):
            seconds = []
            for _ in range(runs + 1):
                shutil.rmtree(store, ignore_errors=True)
                start = time.perf_counter()
                setphrase.scan(corpus, store, lines=True, label=False, workers=workers)
                seconds.append(time.perf_counter() - start)
            print(f"setphrase.scan, {name}: {statistics.median(seconds[1:]):.2f} s")
    extra = store.with_name("extra.txt")
    extra.write_bytes(b"".join(corpus.read_bytes().splitlines(keepends=True)[::100]))
    start = time.perf_counter()
    setphrase.scan(extra, store, lines=True, label=False)
    print(f"setphrase.scan, adding 1% more: {time.perf_counter() - start:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        corpus, store = arguments.corpora, Path(folder) / "store"
        if corpus.is_dir():
            corpus = write_corpus(corpus, Path(folder) / "corpus.txt")
        dated = write_dated(corpus, Path(folder) / "dated.jsonl")
        scan = [*SETPHRASE, "scan", corpus, "-o", store, "--no-label"]
        commands = {
            "setphrase": [*scan, "--lines"],
            "Polars": [*PEERS, "polars", corpus],
            "setphrase, as JSON Lines": [*SETPHRASE, "scan", dated, "-o", store, "--no-label"],
            "setphrase, on one thread": [*scan, "--lines", "--workers", "1"],
            "gensim Phrases": [*PEERS, "gensim", corpus],
            "setphrase, as one document": scan,
            "setphrase --workers 2, starting Ray": [*scan, "--lines", "--workers", "2"],
        }
        # Compiles the kernels.
        subprocess.run(commands["setphrase"], check=True, capture_output=True)
        compare(commands, arguments.runs, lambda: shutil.rmtree(store, ignore_errors=True))
        on_running_ray(corpus, store, arguments.runs)


if __name__ == "__main__":
    main()
