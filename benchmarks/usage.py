"""Times queries, sketches, frames, profiles and checks: usage.py LABELLED_STORE CORPUS"""

import sys
from pathlib import Path

from timing import PEERS, SETPHRASE, side_by_side

QUERIES = ('[lemma="hand" & pos="VERB"]', '[lemma="take"] []{0,3} [word="account"]', "govern*")


def jobs(store: Path, corpus: Path):
    rows = ["--format", "csv"]
    for query in QUERIES:
        yield f"`count '{query}'`", [*SETPHRASE, "count", store, query], "", None
    for query in (QUERIES[0], "make a decision"):
        yield f"`kwic '{query}'`", [*SETPHRASE, "kwic", store, query], "", None
    yield "`sketch make`", [*SETPHRASE, "sketch", store, "make"], "", None
    yield "`frames`", [*SETPHRASE, "frames", store], "Polars", [*PEERS, "frames", corpus]
    yield "`profile`", [*SETPHRASE, "profile", store, *rows], "Polars", [*PEERS, "profile", store]
    yield "`check`", [*SETPHRASE, "check", corpus, "--lines", *rows], "", None


if __name__ == "__main__":
    side_by_side(jobs(*map(Path, sys.argv[1:])))
