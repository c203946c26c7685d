"""Writes the benchmark corpus, a document a line: python benchmarks/corpus.py CORPORA OUT.txt

CORPORA is the `corpora` folder of nltk_data.
"""

import re
import sys
from pathlib import Path

# Files that hold a document each, and files that are split into paragraphs or lines.
WHOLE = ("reuters/t*/*", "movie_reviews/*/*.txt", "state_union/*.txt", "inaugural/*.txt")
SPLIT = {
    "gutenberg/*.txt": r"\n\s*\n",
    "abc/*.txt": r"\n\s*\n",
    "webtext/*.txt": r"\n\s*\n",
    "europarl_raw/english/*.en": r"\n",
}


def main(corpora: Path, output: Path) -> None:
    with output.open("w", encoding="utf-8") as file:
        for pattern in (*WHOLE, *SPLIT):
            for path in sorted(corpora.glob(pattern)):
                text = path.read_text("utf-8", "replace")
                for document in re.split(SPLIT[pattern], text) if pattern in SPLIT else [text]:
                    if words := document.split():
                        print(*words, file=file)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
