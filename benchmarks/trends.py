"""Replays Reuters with a planted phrase, and shuffled: python benchmarks/trends.py CORPORA"""

import json
import random
import sys
import tempfile
from pathlib import Path

import setphrase

PLANTED = "velvet hammer"


def trends_of(texts: list[str], folder: Path) -> list[str]:
    """A document a minute."""
    folder.mkdir()
    rows = (json.dumps({"text": text, "time": 6e8 + 60 * n}) for n, text in enumerate(texts))
    (folder / "a.jsonl").write_text("\n".join(rows))
    setphrase.scan(folder / "a.jsonl", folder / "store", label=False)
    return setphrase.Store(folder / "store").trends(kind="all")["phrase"].to_pylist()


def main(corpora: str) -> None:
    paths = sorted(Path(corpora).glob("reuters/t*/*"), key=lambda path: int(path.name))
    texts, chance = [path.read_text("utf-8", "replace") for path in paths], random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        for times in (5, 8, 12):
            planted = list(texts)
            for at in chance.sample(range(len(texts) - 900, len(texts)), times):
                words = planted[at].split(" ")
                words.insert(chance.randrange(len(words)), PLANTED)
                planted[at] = " ".join(words)
            found = trends_of(planted, Path(folder) / f"planted-{times}")
            print(f"in {times} documents: found {PLANTED in found}, among {len(found)} trends")
        alarms = [
            trends_of(chance.sample(texts, len(texts)), Path(folder) / str(n)) for n in range(10)
        ]
        print("false alarms in ten shuffled replays:", alarms)


if __name__ == "__main__":
    main(*sys.argv[1:])
