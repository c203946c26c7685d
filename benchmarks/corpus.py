"""The benchmark corpus: eight parts of nltk_data, a document a line."""

import json
import re
from pathlib import Path

# Files that hold a document each, and files that are split into paragraphs or lines.
WHOLE = ("reuters/t*/*", "movie_reviews/*/*.txt", "state_union/*.txt", "inaugural/*.txt")
SPLIT = {
    "gutenberg/*.txt": r"\n\s*\n",
    "abc/*.txt": r"\n\s*\n",
    "webtext/*.txt": r"\n\s*\n",
    "europarl_raw/english/*.en": r"\n",
}


def write_corpus(corpora: Path, output: Path) -> Path:
    with output.open("w", encoding="utf-8") as file:
        for pattern in (*WHOLE, *SPLIT):
            for path in sorted(corpora.glob(pattern)):
                text = path.read_text("utf-8", "replace")
                for document in re.split(SPLIT[pattern], text) if pattern in SPLIT else [text]:
                    if words := document.split():
                        print(*words, file=file)
    return output


def write_dated(corpus: Path, path: Path) -> Path:
    """The same lines as JSON Lines, a second apart."""
    with corpus.open() as lines, path.open("w") as file:
        for number, line in enumerate(lines):
            print(json.dumps({"text": line.rstrip("\n"), "time": 10**9 + number}), file=file)
    return path
