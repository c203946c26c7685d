"""Counts ten times the usual corpus, and one worker against two: python benchmarks/scale.py

The large corpus is the usual one ten times over, with words respelled in each copy so that its
vocabulary grows by Heaps' law and most longer n-grams are new.
"""

import argparse
import os
import pickle
import re
import shutil
import sys
import tempfile
import time
import zlib
from collections import Counter
from itertools import takewhile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from timing import PEERS, SETPHRASE, compare, side_by_side

import setphrase
from corpus import write_corpus, write_dated
from setphrase.api import scanning
from setphrase.core.communicator import Communicator
from setphrase.core.executor import ThreadExecutor
from setphrase.corpus.store.manifest import Manifest, file_of
from setphrase.corpus.store.snapshot import Snapshot, summed
from setphrase.corpus.tokens.tokeniser import tokenise_texts
from setphrase.pipeline import commit
from setphrase.pipeline.update import update

CHECKED_WORD = "against"
CAPPED = ["prlimit", f"--data={4 * 10**9}"]


def write_large(small: Path, large: Path, copies: int) -> Path:
    """In each copy, a third of the rarer words are new, and the rest trade places with peers."""
    pieces = re.split(r"([a-z]{2,})", small.read_text())
    words = [word for word, _ in Counter(pieces[1::2]).most_common()]
    with large.open("w") as file:
        for copy in range(copies):
            ranks = np.arange(len(words)) * np.random.default_rng(copy).uniform(1, 1.1, len(words))
            traded = [words[at] for at in np.argsort(ranks)] if copy else words
            spellings = {
                word: other
                + ("qzxjkvbwyf"[copy % 10] + "q" * (copy // 10))
                * (copy and rank > 5000 and zlib.crc32(f"{other}{copy}".encode()) % 3 == 0)
                for rank, (word, other) in enumerate(zip(words, traded, strict=True))
            }
            respelled = list(pieces)
            respelled[1::2] = map(spellings.get, pieces[1::2])
            file.write("".join(respelled))
    return large


def traffic(corpus: Path, store: Path, shards: int) -> None:
    """What actors would send each other, measured on threads."""
    spent, sizes, exchange = {}, [], Communicator._exchange

    def measured(comm, messages, senders):
        start = time.thread_time()
        for ranks, message in messages:
            sizes.append(len(pickle.dumps(message, 5)) * len({*ranks} - {comm.rank}))
        spent[comm.rank] = spent.get(comm.rank, 0) - (time.thread_time() - start)
        return exchange(comm, messages, senders)

    def timed(comm, job):
        result = update(comm, job)
        spent[comm.rank] += time.thread_time()
        return result

    with (
        patch.object(Communicator, "_exchange", measured),
        patch.object(commit, "update", timed),
        patch.object(scanning, "choose_executor", return_value=ThreadExecutor(size=shards)),
    ):
        start = time.thread_time()
        words = setphrase.scan(corpus, store, lines=True, label=False).words
        driver = time.thread_time() - start
    exchanged, seconds = sum(sizes), list(spent.values())
    names = Manifest.read(store).runs[0].names
    rows = [pq.read_metadata(store / file_of("pairs", name)).num_rows for name in names]
    stored = sum(file.stat().st_size for file in store.rglob("*") if file.is_file())
    print(
        f"{shards} shards: {exchanged / words:.0f} bytes exchanged and {stored / words:.0f} stored "
        f"a word; the hottest has {max(seconds) / np.mean(seconds):.2f} of the mean CPU time and "
        f"{max(rows) / np.mean(rows):.2f} of the mean pairs; the driver used {driver:.2f} s"
    )


def speed_up(small: Path, large: Path, store: Path) -> None:
    """On a running Ray, with the actors' start included."""
    from setphrase.workers.runtime import connected

    for cores, workers in (({0, 1}, 2), ({0, 1}, 1), ({0}, 1)):
        os.sched_setaffinity(0, cores)
        with connected(None, 2):
            for name, file, label in (
                ("warming up", small, False),
                ("counting the usual corpus", small, False),
                ("counting the large one", large, False),
                ("counting, labelling and listing the usual one", small, True),
            ):
                shutil.rmtree(store, ignore_errors=True)
                start = time.perf_counter()
                setphrase.scan(
                    file, store, lines=True, label=label, workers=workers, address="local"
                )
                seconds = time.perf_counter() - start
                print(f"{workers} actors, {len(cores)} cores, {name}: {seconds:.1f} s", flush=True)


def analyses(dated: Path, store: Path):
    """What runs in one process, with its memory capped."""
    for name, *arguments in (
        ("scan --no-label", "scan", dated, "-o", store, "--no-label"),
        ("phrases", "phrases", store),
        ("phrases --vs", "phrases", store, "--where", "time<2001-09-14", "--vs", store),
        ("trends", "trends", store),
        ("embed --method glove", "embed", store, "--method", "glove", "-o", f"{dated}.txt"),
        ("report", "report", store, "-o", f"{dated}.html"),
        ("refresh", "refresh", store, "-o", f"{dated}.model"),
    ):
        yield f"`{name}`", [*CAPPED, *SETPHRASE, *arguments], "", None
    program = f"import setphrase; sum(map(len, setphrase.Store({str(store)!r}).pair_batches()))"
    yield "`pair_batches()`", [*CAPPED, sys.executable, "-c", program], "", None


def check_counts(corpus: Path, store: Path) -> None:
    """Against plain Python over the tokens: words, and the n-grams and pairs that hold one word."""
    words, ngrams, pairs = Counter(), Counter(), Counter()
    with corpus.open() as file:
        while lines := file.readlines(2**24):
            tokens = tokenise_texts(lines, "en")
            folded = np.array([*tokens.folded, ""], object)
            ids = np.where(tokens.is_counted(), tokens.form_ids, len(folded) - 1)
            for word, count in zip(
                folded, np.bincount(ids, minlength=len(folded)).tolist(), strict=True
            ):
                words[word] += count
            for at in np.flatnonzero((folded == CHECKED_WORD)[ids]):
                end = tokens.sentence_offsets[np.searchsorted(tokens.sentence_offsets, at, "right")]
                phrase = list(takewhile(bool, folded[ids[at:end][:8]]))
                ngrams.update(" ".join(phrase[:n]) for n in range(2, len(phrase) + 1))
                pairs.update(list(filter(None, folded[ids[at + 1 : end]]))[:10])
    del words[""]
    words = +words
    snapshot = Snapshot.latest(store)

    def stored(table: str, column: str, wanted: pc.Expression) -> dict[str, int]:
        files = [store / file_of(table, name) for name in snapshot.manifest.names_in(table)]
        rows = summed(pa.concat_tables(pq.read_table(file, filters=wanted) for file in files))
        return dict(zip(rows[column].to_pylist(), rows["count"].to_pylist(), strict=True))

    assert stored("words", "word", pc.scalar(True)) == words
    frequent = {phrase: count for phrase, count in ngrams.items() if count >= 5}
    begins = pc.starts_with(pc.field("phrase"), f"{CHECKED_WORD} ")
    assert stored("ngrams", "phrase", begins) == frequent
    assert stored("pairs", "second", pc.field("first") == CHECKED_WORD) == pairs
    print(
        f"Exact: {len(words):,} distinct words of {words.total():,}, and the {len(frequent):,} "
        f"n-grams and {len(pairs):,} pairs that begin with {CHECKED_WORD!r}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["large", "polars", "workers", "traffic", "analyses"])
    parser.add_argument("corpora", type=Path, help="the corpora folder of nltk_data")
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--keep", type=Path, help="where `analyses` leaves its store")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small, store = write_corpus(arguments.corpora, folder / "small.txt"), folder / "store"
        if arguments.part == "traffic":
            for shards in (2, 8, 32, 128):
                traffic(small, folder / str(shards), shards)
            return
        large = write_large(small, folder / "large.txt", arguments.copies)
        if arguments.part == "workers":
            speed_up(small, large, store)
            return
        if arguments.part == "analyses":
            side_by_side(
                analyses(write_dated(large, folder / "dated.jsonl"), arguments.keep or store)
            )
            return
        command = [*CAPPED, *SETPHRASE, "scan", "-o", store, "--lines", "--no-label"]
        if arguments.part == "polars":
            command = [*PEERS, "polars"]
        commands = {"usual": [*command, small], "large": [*command, large]}
        compare(commands, 1, lambda: shutil.rmtree(store, ignore_errors=True))
        if store.exists():
            check_counts(large, store)
            print(
                f"{sum(f.stat().st_size for f in store.rglob('*') if f.is_file()):,} bytes stored"
            )


if __name__ == "__main__":
    main()
