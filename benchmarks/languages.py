"""Scores the top 100 phrases of four parts of Europarl: python benchmarks/languages.py CORPORA

A language model judged the rows in labels/languages.tsv. A row that it hasn't seen counts as bad.
"""

import csv
import sys
import tempfile
from pathlib import Path

import setphrase


def main(corpora: str) -> None:
    with (Path(__file__).with_name("labels") / "languages.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for language in dict.fromkeys(row["language"] for row in rows):
        kept = {row["phrase"]: int(row["is_kept"]) for row in rows if row["language"] == language}
        with tempfile.TemporaryDirectory() as store:
            setphrase.scan(Path(corpora, "europarl_raw", language), store, lang=language)
            listed = setphrase.Store(store).phrases(top=100)["phrase"].to_pylist()
        unseen = [phrase for phrase in listed if phrase not in kept]
        print(f"{language}: {sum(kept.get(p, 0) for p in listed)} of 100 kept; unjudged: {unseen}")


if __name__ == "__main__":
    main(*sys.argv[1:])
