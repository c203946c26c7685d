"""Times every whole command on one corpus, and scan and label on awkward inputs at two sizes."""

import argparse
import random
import re
import shutil
import sys
import tempfile
from pathlib import Path

from genres import write_genres
from tabulate import tabulate
from timing import measure

from corpus import write_corpus

SETPHRASE = [sys.executable, "-m", "setphrase"]
PEERS = [sys.executable, Path(__file__).with_name("peers.py")]


def queries(corpora: Path, folder: Path) -> list[tuple]:
    store = folder / "store"
    scan = ["scan", write_corpus(corpora, folder / "corpus.txt"), "--lines", "-o", store]
    commands = {
        "scan --no-label": [*scan, "--no-label"],
        "phrases, first time": ["phrases", store],
        "scan, labelling": scan,
        "phrases": ["phrases", store],
        "count": ["count", store, "in the * of"],
        "kwic, rare": ["kwic", store, "take into account"],
        "kwic, common": ["kwic", store, "of the", "--sort", "right"],
        "collocates": ["collocates", store, "the"],
        "bundles": ["bundles", store],
        "embed, map": ["embed", store, "-o", folder / "a.parquet"],
        "embed, particles": ["embed", store, "--method", "particles", "-o", folder / "a.parquet"],
        "embed, GloVe": ["embed", store, "--method", "glove", "-o", folder / "a.txt"],
        "neighbours": ["neighbours", store, "interest rate"],
        "report": ["report", store, "-o", folder / "a.html"],
        "refresh": ["refresh", store, "-o", folder / "model"],
    }
    return [(name, *measure(SETPHRASE + arguments)) for name, arguments in commands.items()]


def write_awkward(corpora: Path, folder: Path, scale: int) -> dict[str, tuple[Path, list[str]]]:
    """A megabyte for each step of scale, where the source has that much."""
    chance, size = random.Random(0), scale * 2**20

    def text_of(pattern: str) -> str:
        paths = sorted(corpora.glob(pattern))
        return "\n".join(path.read_text("utf-8", "replace") for path in paths)

    def link() -> str:
        return f"Order {chance.random():.6f} at https://example.org/{chance.getrandbits(60):x}?n=3,"

    prose, manual = text_of("gutenberg/*.txt"), Path("/usr/share/doc/python3.11/html/_sources")
    tweets = write_genres(corpora, manual, folder)["tweets"].read_text().splitlines(keepends=True)
    (files := folder / f"files-{scale}").mkdir()
    for number in range(10_000 * scale):
        (files / f"{number}.txt").write_text(prose[100 * number : 100 * number + 100])
    texts = {
        "one line.txt": " ".join((prose * 10)[: 10 * size].split()),
        "endless sentences.txt": re.sub(r"[.!?]", ",", prose[:size]),
        "numbers and links.txt": "\n".join(f"{link()} {link()}" for _ in range(size // 120)),
        "tweets.jsonl": "".join(tweets[: 3000 * scale]),
        "German.txt": text_of("europarl_raw/german/*.de")[: size // 3],
    }
    inputs = {"tiny files": (files, [])}
    for name, text in texts.items():
        (path := folder / f"{scale} {name}").write_text(text)
        inputs[path.stem.partition(" ")[2]] = path, ["--lang", "de"] * (name == "German.txt")
    return inputs


def awkward(corpora: Path, folder: Path) -> list[tuple]:
    rows, store = [], folder / "store"
    for scale in (1, 10):
        for name, (path, options) in write_awkward(corpora, folder, scale).items():
            shutil.rmtree(store, ignore_errors=True)
            lines = ["--lines"] * (name not in ("one line", "tiny files"))
            scan = ["scan", path, "-o", store, "--no-label", "--top", "0", *lines, *options]
            row = [f"{name} x{scale}", measure(SETPHRASE + scan)[0]]
            row.append(measure([*PEERS, "polars", path])[0] if path.is_file() else None)
            if name != "German" and (name, scale) != ("one line", 10):
                row.append(measure([*SETPHRASE, "label", path, *lines])[0])
            rows.append(row)
    return sorted(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["queries", "awkward"])
    parser.add_argument("corpora", type=Path, help="the corpora folder of nltk_data")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.part == "queries":
            rows, titles = queries(arguments.corpora, Path(folder)), ["seconds", "MB"]
        else:
            rows = awkward(arguments.corpora, Path(folder))
            titles = ["scan", "Polars", "label"]
    print(tabulate(rows, ["", *titles], floatfmt=".1f"))


if __name__ == "__main__":
    main()
