"""Inputs that other phrase tools have been reported to get wrong."""

import math
import unicodedata

import pytest

from setphrase.models.counts.measures import MEASURES


def counts(store, *phrases):
    return [(row["count"], row["documents"]) for row in store.count(phrases).to_pylist()]


def listed(store, **options):
    return {row["phrase"]: row for row in store.phrases(**options).to_pylist()}


def test_a_repeated_word_overlaps_itself(store_of):
    store = store_of(["no no no no no no way"])
    assert counts(store, "no no no") == [(4, 1)]
    rows = [*listed(store, min_count=1).values(), *store.collocates("no no").to_pylist()]
    assert rows
    assert all(math.isfinite(row[measure]) for row in rows for measure in MEASURES)


def test_a_word_is_its_own_collocate(store_of):
    store = store_of(["ha ha ha ha ok"], window=4)
    rows = store.collocates("ha", window=4, side="right", sort="count").to_pylist()
    assert [(row["collocate"], row["count"], row["pmi"]) for row in rows] == [
        ("ha", 6, 0),
        ("ok", 4, 0),
    ]
    assert all(math.isfinite(row[measure]) for row in rows for measure in MEASURES)
    assert store.pairs()["count"].to_pylist() == [6, 4]


def test_an_underscored_token_is_not_the_pair(store_of):
    store = store_of(["new york"] * 6 + ["new_york"] * 20)
    assert counts(store, "new york", "new_york") == [(6, 6), (20, 20)]
    assert -1 <= listed(store)["new york"]["npmi"] <= 1


@pytest.mark.parametrize("measure", ["salience", "count", *MEASURES])
def test_the_minimum_count_is_inclusive(store_of, measure):
    store = store_of(["red tape"] * 3)
    assert list(listed(store, min_count=3, sort=measure)) == ["red tape"]
    assert not listed(store, min_count=4, sort=measure)


@pytest.mark.parametrize(
    "texts",
    [
        ["we sell ice", "cream is dear"],
        ["We sell ice. Cream is dear."],
        ["we sell ice\n\ncream is dear"],
        ["we sell ice\r\n \r\ncream is dear"],
        ["SHOPS SELL MORE ICE\n  Cream is dear."],
    ],
)
def test_nothing_crosses_a_document_or_sentence(store_of, texts):
    store = store_of(texts)
    assert counts(store, "ice cream") == [(0, 0)]
    assert "cream" not in store.collocates("ice", window=100)["collocate"].to_pylist()
    assert ("ice", "cream") not in zip(*list(store.pairs().to_pydict().values())[:2], strict=True)


@pytest.mark.parametrize("mark", [",", " -", " (", ";", " 🙂", "—", '"'])
def test_no_phrase_crosses_punctuation(store_of, mark):
    store = store_of([f"ice{mark} cream"] * 5)
    assert counts(store, "ice cream", "ice *", "ice") == [(0, 0), (0, 0), (5, 5)]
    assert not len(store.ngrams())


def test_fragments_are_folded(store_of):
    ends = ["we won", "it rained", "they left", "prices fell", "nobody came"]
    store = store_of([f"{end.split()[1]} on the other hand {end}." for end in ends])
    assert {p: row["count"] for p, row in listed(store).items()} == {"on the other hand": 5}
    assert counts(store, "the other hand") == [(5, 5)]


def test_empty_and_wordless_documents(store_of):
    store = store_of(["", "!!!", "hi", "of course", "of course"])
    assert counts(store, "of course", "absent words", "!!!", "") == [(2, 2), *[(0, 0)] * 3]
    assert len(store.documents()) == 5


@pytest.mark.parametrize("texts", [[], [""], ["!!!", " "]])
def test_a_store_without_words_answers(store_of, texts):
    store = store_of(texts, label=True)
    assert counts(store, "a *") == [(0, 0)]
    assert len(store.phrases()) == len(store.collocates("a")) == len(store.pairs()) == 0


def test_a_slot_counts_every_filler(store_of):
    store = store_of(["the end of", "the top of", *(f"the rare{n} of" for n in range(300))])
    assert counts(store, "the * of") == [(302, 302)]


def test_a_slot_may_end_a_phrase(store_of):
    store = store_of(["it is clear that", "it is clear why", "it is clear how", "it is clear."])
    assert counts(store, "it is clear *", "* is clear") == [(3, 3), (4, 4)]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\n    "])
def test_a_phrase_crosses_a_wrapped_line(store_of, line_end):
    store = store_of([f"It told the Securities and{line_end}Exchange Commission so."])
    assert counts(store, "securities and exchange commission") == [(1, 1)]


def test_entities_are_not_words(store_of):
    store = store_of(["Acme &lt;ABC&gt; and AT&amp;T don&#39;t own a caf&eacute;&nbsp;bar"])
    words = set(store.words()["word"].to_pylist())
    assert words == {"acme", "abc", "and", "at&t", "do", "n't", "own", "a", "café", "bar"}
    assert counts(store, "café bar") == [(1, 1)]


def test_case_unicode_form_and_apostrophes_are_ignored(store_of):
    text = "the café’s ﬁnest isn’t"
    spellings = [text, text.upper(), text.replace("’", "'"), text.replace("’", "ʼ")]
    spellings += [unicodedata.normalize(form, text) for form in ("NFD", "NFKC")]
    assert counts(store_of(spellings), *spellings) == [(6, 6)] * 6


def test_hyphenated_words_are_found_as_written(store_of):
    store = store_of(["a state-of-the-art lab"] * 2 + ["the state of the art"])
    assert counts(store, "state-of-the-art", "state of the art") == [(2, 2), (1, 1)]


def test_one_long_sentence_is_counted(store_of):
    store = store_of(["at the end of " * 100_000])
    assert counts(store, "at the end of", "of at") == [(100_000, 1), (99_999, 1)]
