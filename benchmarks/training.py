"""Trains on one Ray Train worker and on two, over three seeds: training.py TRAIN DEV"""

import argparse
import tempfile
import time
from pathlib import Path

import setphrase
from setphrase.workers.runtime import connected


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("dev", type=Path)
    parser.add_argument("--epochs", type=int, default=6)
    arguments = vars(parser.parse_args())
    files = arguments.pop("train")
    with connected(None, 2), tempfile.TemporaryDirectory() as folder:
        for seed in range(3):
            for workers in (1, 2):
                start = time.perf_counter()
                kept = setphrase.train(
                    files, f"{folder}/m", seed=seed, workers=workers, **arguments
                )
                seconds = time.perf_counter() - start
                print(f"seed {seed}, {workers} workers: {kept}, {seconds:.0f} s", flush=True)


if __name__ == "__main__":
    main()
