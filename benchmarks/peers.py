"""What other tools take to do the same work: python benchmarks/peers.py PEER CORPUS [PHRASE]"""

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

MIN_COUNT, LONGEST, WINDOW = 5, 8, 10
# A word, or a mark that ends a phrase.
TOKEN = r"\w+(?:['-]\w+)*|[^\w\s]"


def _texts(corpus: Path) -> list[str]:
    if corpus.is_dir():
        return [path.read_text() for path in corpus.iterdir()]
    lines = corpus.read_text().splitlines()
    return [json.loads(line)["text"] for line in lines] if corpus.suffix == ".jsonl" else lines


def _words(corpus: Path):
    """A frame with a row for each word."""
    import polars as pl

    token = pl.col("token")
    is_word = token.str.contains(r"^\w")
    begins = pl.col("document").diff().fill_null(0) != 0
    return (
        pl.LazyFrame({"text": _texts(corpus)})
        .with_row_index("document")
        .select("document", token=pl.col("text").str.to_lowercase().str.extract_all(TOKEN))
        .explode("token")
        .with_columns(
            is_word=is_word,
            clause=(~is_word | begins).cum_sum(),
            sentence=(token.is_in([".", "!", "?"]) | begins).cum_sum(),
        )
        .filter("is_word")
        .select("document", "clause", "sentence", word=token.cast(pl.Categorical))
    )


def polars(corpus: Path) -> None:
    """N-grams of 2 to 8 words with their range, and co-occurrence, raw and 1/d. Stores nothing."""
    import polars as pl

    word = pl.col("word")
    words = _words(corpus).with_columns(word.to_physical()).collect()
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


def count(corpus: Path, pattern: str) -> None:
    """By a regular expression over the text."""
    import polars as pl

    counts = pl.Series(_texts(corpus)).str.count_matches(rf"(?i)\b{pattern}\b")
    print(counts.sum(), (counts > 0).sum())


def kwic(corpus: Path, phrase: str) -> None:
    """One spelling, sorted by what follows."""
    import polars as pl

    texts = pl.Series(_texts(corpus))
    texts = texts.filter(texts.str.contains(f"(?i){phrase}"))
    lines = texts.str.extract_all(rf"(?i).{{0,50}}\b{phrase}\b.{{0,50}}").explode().drop_nulls()
    print(lines.gather(lines.str.slice(50).arg_sort()[:50]))


def collocates(corpus: Path, node: str) -> None:
    import polars as pl

    words, sentence = _words(corpus).collect(), pl.col("sentence")
    near = pl.concat(
        words.filter(pl.col("word").shift(step) == node, sentence.shift(step) == sentence)["word"]
        for step in (*range(-5, 0), *range(1, 6))
    )
    print(near.value_counts().join(words["word"].value_counts(), "word"))


def bundles(corpus: Path) -> None:
    import polars as pl

    words = {f"word {at}": pl.col("word").shift(-at) for at in range(4)}
    whole = _words(corpus).with_columns(**words).filter(pl.col("clause").diff(-3) == 0)
    counts = whole.group_by(*words).agg(pl.len(), pl.col("document").n_unique())
    print(counts.top_k(50, by="len").collect())


def frames(corpus: Path) -> None:
    import polars as pl

    words = {f"word {at}": pl.col("word").shift(-at) for at in range(4)}
    whole = _words(corpus).with_columns(**words).filter(pl.col("clause").diff(-3) == 0).collect()
    for slot in ("word 1", "word 2"):
        rest, count = [name for name in words if name != slot], pl.col("len")
        documents = whole.lazy().group_by(rest).agg(pl.len(), pl.col("document").n_unique())
        frequent = documents.filter(count >= max(MIN_COUNT, 3 * len(whole) // 10**6)).drop("len")
        fillers = whole.lazy().join(frequent, rest, "semi").group_by(*words).len()
        best = pl.col(slot).top_k_by(count, 10)
        rows = fillers.group_by(rest).agg(count.sum(), best, entropy=count.entropy(2))
        print(rows.join(frequent, rest).top_k(50, by="len").collect())


def profile(store: Path) -> None:
    """Coverage by kind and function, and types, from a store's own tokens and spans."""
    import polars as pl

    for segment in json.loads((store / "setphrase-store.json").read_text())["segments"]:
        spans = pl.scan_parquet(store / f"spans/{segment['spans']}.parquet")
        tokens = pl.scan_parquet(store / f"tokens/{segment['tokens']}.parquet")
        words = tokens.filter(pl.col("pos") != "PUNCT").select(
            pl.col("document").cast(pl.Int64), "start"
        )
        part = pl.col("parts").list
        parts = spans.select("document", "kind", "function", "parts").explode("parts")
        parts = parts.with_columns(start=pl.int_ranges(part.get(0), part.get(1), dtype=pl.Int32))
        inside = parts.drop("parts").explode("start").join(words, ["document", "start"]).collect()
        for keys in ([], ["kind"], ["function"]):
            print(inside.group_by("document", *keys).agg(pl.col("start").n_unique()))
        types = spans.group_by("document").agg(pl.len(), pl.col("phrase").n_unique())
        print(types.join(words.group_by("document").len(), "document").collect())


def _sentences(corpus: Path) -> Iterator[list[str]]:
    with corpus.open() as lines:
        yield from (re.findall(r"\w+", line.lower()) for line in lines)


def colibri_model(sentences: Iterable[list[str]], folder: Path):
    """N-grams of up to 8 words, and what spells them."""
    import colibricore

    text, classes, encoded = (str(folder / name) for name in ("text", "classes", "encoded"))
    Path(text).write_text("".join(" ".join(words) + "\n" for words in sentences))
    encoder = colibricore.ClassEncoder()
    encoder.build(text)
    encoder.save(classes)
    encoder.encodefile(text, encoded)
    model = colibricore.UnindexedPatternModel()
    model.train(encoded, colibricore.PatternModelOptions(mintokens=MIN_COUNT, maxlength=LONGEST))
    return model, colibricore.ClassDecoder(classes)


def colibri(corpus: Path) -> None:
    print(len(colibri_model(_sentences(corpus), corpus.parent)[0]))


def gensim(corpus: Path) -> None:
    """Bigram phrases only."""
    from gensim.models.phrases import Phrases

    print(len(Phrases(_sentences(corpus), MIN_COUNT).export_phrases()))


def word2vec(corpus: Path) -> None:
    """Leaves its vectors beside the corpus."""
    from gensim.models import Word2Vec

    Word2Vec(list(_sentences(corpus)), workers=os.cpu_count()).wv.save(f"{corpus}.vectors")


def neighbours(corpus: Path, word: str) -> None:
    from gensim.models import KeyedVectors

    print(KeyedVectors.load(f"{corpus}.vectors").most_similar(word))


def spacy(corpus: Path) -> None:
    """Tags and parses."""
    import spacy

    pipeline = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])
    print(sum(map(len, pipeline.pipe(_texts(corpus), batch_size=64))))


if __name__ == "__main__":
    globals()[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:])
