"""Counts worked out the slow, plain way, from documents of known words."""

import random
from collections import Counter, defaultdict
from fractions import Fraction

WORDS = ["the", "of", "red", "tape", "no", "way", "é", "zebra", "a", "end"]


def random_documents(seed, count, words=WORDS):
    """A document is sentences; a sentence is clauses, which commas part; a clause is words."""
    rng = random.Random(seed)
    weights = [1 / (rank + 1) ** 1.5 for rank in range(len(words))]

    def several(make, most):
        return [make() for _ in range(rng.randint(1, most))]

    def clause():
        return rng.choices(words, weights, k=rng.randint(1, 14))

    return [several(lambda: several(clause, 3), 3) for _ in range(count)]


def text_of(document):
    return " ".join(", ".join(map(" ".join, sentence)) + "!" for sentence in document)


def ngram_counts(documents):
    """Every phrase of 1 to 8 words: its count and its number of documents."""
    counts, ranges = Counter(), defaultdict(set)
    for number, document in enumerate(documents):
        for clause in (clause for sentence in document for clause in sentence):
            for start in range(len(clause)):
                for end in range(start + 1, min(start + 8, len(clause)) + 1):
                    phrase = " ".join(clause[start:end])
                    counts[phrase] += 1
                    ranges[phrase].add(number)
    return {phrase: (count, len(ranges[phrase])) for phrase, count in counts.items()}


def pair_counts(documents, window):
    pairs = defaultdict(lambda: (0, Fraction()))
    for sentence in (sentence for document in documents for sentence in document):
        words = [word for clause in sentence for word in clause]
        for at, first in enumerate(words):
            for distance, second in enumerate(words[at + 1 : at + 1 + window], 1):
                count, weight = pairs[first, second]
                pairs[first, second] = count + 1, weight + Fraction(1, distance)
    return {pair: (count, float(weight)) for pair, (count, weight) in pairs.items()}


def tables_of(documents, window=10):
    counts = ngram_counts(documents)
    return (
        {word: row for word, row in counts.items() if " " not in word},
        {phrase: row for phrase, row in counts.items() if " " in phrase and row[0] >= 5},
        pair_counts(documents, window),
    )


def stored_tables(store):
    words, ngrams, pairs = store.words(), store.ngrams(), store.pairs()
    tables = (
        {row["word"]: (row["count"], row["documents"]) for row in words.to_pylist()},
        {row["phrase"]: (row["count"], row["documents"]) for row in ngrams.to_pylist()},
        {(row["first"], row["second"]): (row["count"], row["weight"]) for row in pairs.to_pylist()},
    )
    assert list(map(len, tables)) == [len(words), len(ngrams), len(pairs)], "a key has two rows"
    return tables
