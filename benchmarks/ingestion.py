"""Times `ingest`: its commits into stores of any size, and its rate from a broker (`make kafka`).

python benchmarks/ingestion.py CORPUS.txt [STORE...]
"""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from streaming import Bench
from timing import SETPHRASE, measure

from setphrase.core.executor import ThreadExecutor
from setphrase.corpus.documents import Document
from setphrase.corpus.store.schemas import Stretch
from setphrase.corpus.store.writer import writing
from setphrase.pipeline.batch import Batch
from setphrase.pipeline.commit import commit_batch

BROKER, MESSAGES, COMMITS = "127.0.0.1:9092", 1000, 7


def commit_seconds(store: Path, texts: list[str]) -> list[float]:
    seconds = []
    with writing(store) as writer:
        writer.settle(None, None)
        for start in range(COMMITS):
            batch = Batch(stretches=[Stretch.of_topic("bench", MESSAGES)])
            for text in texts[start::COMMITS][:MESSAGES]:
                batch.add(Document("a", text))
            began = time.perf_counter()
            commit_batch(writer, ThreadExecutor(), batch, 2**26)
            seconds.append(time.perf_counter() - began)
    return seconds


def main(corpus: str, *stores: str) -> None:
    texts = [line[:200] for line in Path(corpus).read_text().splitlines()]
    with tempfile.TemporaryDirectory() as folder:
        for number, store in enumerate(["", *stores]):
            copy = Path(folder) / str(number)
            if store:
                shutil.copytree(store, copy)
            first, *rest = commit_seconds(copy, texts)
            print(
                f"{store or 'empty'}: {first:.2f} s at first, then {statistics.median(rest):.2f} s"
            )
        for flag, some in (("--no-label", texts * 2), ("--label", texts[:40_000])):
            (bench := Bench(BROKER)).send(some)
            options = ["--broker", BROKER, "--topic", bench.source, "--until-end", flag]
            seconds, _ = measure([*SETPHRASE, "ingest", *options, "-o", Path(folder) / flag[2:]])
            print(f"{flag}: {len(some) / seconds:,.0f} messages a second, with its start")


if __name__ == "__main__":
    main(*sys.argv[1:])
