"""Times scan and label on inputs that nothing was tuned to, at two sizes, beside their peers."""

import argparse
import random
import re
import shutil
import tempfile
from pathlib import Path

from genres import write_genres
from timing import PEERS, SETPHRASE, side_by_side


def write_awkward(corpora: Path, folder: Path, scale: int) -> dict[str, tuple[Path, list[str]]]:
    """A megabyte for each step of scale, where the source has that much."""
    chance, size = random.Random(0), scale * 2**20

    def text_of(pattern: str, root: Path = corpora) -> str:
        paths = sorted(root.glob(pattern))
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
        "technical prose.txt": re.sub(r"(?<=\S)\n(?=\S)", " ", text_of("**/*.txt", manual))[:size],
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


def jobs(corpora: Path, folder: Path):
    small, large, store = *(write_awkward(corpora, folder, n) for n in (1, 10)), folder / "store"
    for name in small:
        lines = ["--lines"] * (name not in ("one line", "tiny files"))
        for scale, (path, options) in ((1, small[name]), (10, large[name])):
            shutil.rmtree(store, ignore_errors=True)
            scan = [*SETPHRASE, "scan", path, "-o", store, "--no-label", "--top", 0]
            yield (
                f"scan: {name} x{scale}",
                scan + lines + options,
                "Polars",
                [*PEERS, "polars", path],
            )
            if name != "German" and (name, scale) != ("one line", 10):
                # spaCy refuses a text of over a million characters, and takes minutes at x10.
                spacy = [*PEERS, "spacy", path] if scale == 1 and name != "one line" else None
                label = [*SETPHRASE, "label", path, *lines]
                yield f"label: {name} x{scale}", label, "spaCy" if spacy else "", spacy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the corpora folder of nltk_data")
    with tempfile.TemporaryDirectory() as folder:
        side_by_side(jobs(parser.parse_args().corpora, Path(folder)))


if __name__ == "__main__":
    main()
