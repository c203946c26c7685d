"""Five corpora of different genres, as inputs for `scan`."""

import json
import re
from pathlib import Path

NOVEL = "austen-emma.txt"


def write_genres(corpora: Path, manual: Path, folder: Path) -> dict[str, Path]:
    """corpora: that folder of nltk_data. manual: the `_sources` folder of Python's HTML docs."""

    def texts(root: Path, pattern: str) -> list[str]:
        return [path.read_text("utf-8", "replace") for path in sorted(root.glob(pattern))]

    tweets = "".join(texts(corpora, "twitter_samples/*.json")).splitlines()
    genres = {
        "reuters": texts(corpora, "reuters/t*/*"),
        "brown": [re.sub(r"/[^/\s]+(?=\s)", "", text) for text in texts(corpora, "brown/c[a-r]??")],
        "novel": re.split(r"\nCHAPTER [IVX]+\n", texts(corpora, f"gutenberg/{NOVEL}")[0]),
        "tweets": [json.loads(tweet)["text"] for tweet in tweets],
        "manual": texts(manual, "**/*.txt"),
    }
    for name, documents in genres.items():
        lines = (json.dumps({"text": text}) + "\n" for text in documents)
        (folder / f"{name}.jsonl").write_text("".join(lines))
    return {name: folder / f"{name}.jsonl" for name in genres}
