"""What other tools take to do the same work: python benchmarks/peers.py PEER CORPUS.txt"""

import re
import sys
from pathlib import Path

MIN_COUNT, LONGEST, WINDOW = 5, 8, 10
# A word, or a mark that ends a phrase.
TOKEN = r"\w+(?:['-]\w+)*|[^\w\s]"


def polars(corpus: Path) -> None:
    """N-grams of 2 to 8 words with their range, and co-occurrence, raw and 1/d. Stores nothing."""
    import polars as pl

    token, word = pl.col("token"), pl.col("word")
    is_word = token.str.contains(r"^\w")
    begins = pl.col("document").diff().fill_null(0) != 0
    words = (
        pl.LazyFrame({"text": corpus.read_text().splitlines()})
        .with_row_index("document")
        .select("document", token=pl.col("text").str.to_lowercase().str.extract_all(TOKEN))
        .explode("token")
        .with_columns(
            is_word=is_word,
            clause=(~is_word | begins).cum_sum(),
            sentence=(token.is_in([".", "!", "?"]) | begins).cum_sum(),
        )
        .filter("is_word")
        .select("document", "clause", "sentence", word=token.cast(pl.Categorical).to_physical())
        .collect()
    )
    rows = words["word"].value_counts().height
    grams = words.with_columns(key=word.cast(pl.UInt64))
    for length in range(2, LONGEST + 1):
        grams = grams.with_columns(key=pl.col("key").hash() + word.shift(1 - length))
        whole = grams.lazy().filter(pl.col("clause") == pl.col("clause").shift(1 - length))
        counts = whole.group_by("key").len().filter(pl.col("len") >= MIN_COUNT)
        ranges = whole.join(counts, "key").group_by("key").agg(pl.col("document").n_unique())
        rows += ranges.collect().height
    pairs = pl.concat(
        words.lazy()
        .select(
            key=word.cast(pl.UInt64) * 2**32 + word.shift(-distance),
            weight=pl.lit(2520 // distance),
            is_near=pl.col("sentence") == pl.col("sentence").shift(-distance),
        )
        .filter("is_near")
        for distance in range(1, WINDOW + 1)
    )
    print(rows, pairs.group_by("key").agg(pl.len(), pl.col("weight").sum()).collect().height)


def gensim(corpus: Path) -> None:
    """Bigram phrases only."""
    from gensim.models.phrases import Phrases

    with corpus.open() as lines:
        phrases = Phrases((re.findall(r"\w+", line.lower()) for line in lines), MIN_COUNT)
    print(len(phrases.export_phrases()))


def spacy(corpus: Path) -> None:
    """Tags and parses."""
    import spacy

    pipeline = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])
    with corpus.open() as lines:
        print(sum(map(len, pipeline.pipe(lines, batch_size=64))))


if __name__ == "__main__":
    {"polars": polars, "gensim": gensim, "spacy": spacy}[sys.argv[1]](Path(sys.argv[2]))
