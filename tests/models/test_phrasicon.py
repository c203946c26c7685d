"""The phrasicon's text files, and the shipped model's use of them."""

import re
from collections import Counter

import numpy as np
import pytest
from files import ROOT, run

from setphrase.corpus.patterns import without_edge_objects, wordings_of
from setphrase.corpus.tokens.tokeniser import tokenise_texts
from setphrase.models.identifier.training.phrasicon_files import compile_phrasicon, read_phrasicon

ENTRIES = read_phrasicon(ROOT / "recipes/phrasicon")


def test_every_entry_is_a_phrase_and_has_no_duplicate():
    assert len(ENTRIES) > 6000
    wordings = [wordings_of(entry.pattern) for entry in ENTRIES]
    assert [w for w, n in Counter(own[0].lower() for own in wordings).items() if n > 1] == []
    phrases = (without_edge_objects(wording) for own in wordings for wording in own)
    assert [p for p in phrases if not {" ", "-"} & {*p} or {*"[]()|"} & {*p}] == []


def test_every_entry_matches_its_example_and_is_shipped(labeller):
    knowledge = labeller.model.knowledge
    phrasicon = compile_phrasicon(ENTRIES, knowledge.lemmas, knowledge.phrasicon.word_tags, "en")
    tokens = tokenise_texts([entry.example for entry in ENTRIES], "en")
    found = phrasicon.candidates(tokens)
    owners = np.searchsorted(
        tokens.sentence_offsets[tokens.document_offsets], found.starts, "right"
    )
    matched = {(n - 1, phrasicon.citations[e]) for n, e in zip(owners, found.entries, strict=True)}
    assert [e.pattern for n, e in enumerate(ENTRIES) if (n, e.citation) not in matched] == []
    # An entry that the recipe makes a collocation is cited with its object.
    shipped, written = (
        {
            re.sub(" some(?:one|thing)", "", cited)
            for cited in np.compress(p.is_written, p.citations)
        }
        for p in (knowledge.phrasicon, phrasicon)
    )
    assert not shipped ^ written


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("It is raining cats and dogs.", ["rain cats and dogs"]),
        ("He has lost his mind.", ["lose one's mind"]),
        ("We made a real effort.", ["make an effort"]),
        ("Traffic has ground to a halt.", ["grind to a halt"]),
        ("The beans were finally spilled.", ["spill the beans"]),
        ("Stop pulling my leg.", ["pull someone's leg"]),
        ("The cat sat on the mat and ate a fish.", []),
    ],
)
def test_citation_forms(labeller, text, phrases):
    assert [span["phrase"] for span in labeller.label(text)["spans"]] == phrases


def test_a_function_and_a_meaning_are_shown(labeller, store_of):
    text = "On the other hand, he kicked the bucket last year."
    assert labeller.label(text)["spans"][0]["function"] == "contrasting"
    [meaning] = [entry.meaning for entry in ENTRIES if entry.citation == "kick the bucket"]
    for form in ("text", "html"):
        assert meaning in run("label", "--text", text, "--format", form).stdout
    store = store_of(
        [text, "On the other hand, we won.", "It was, on the other hand, late."], label=True
    )
    row = store.phrases(contains="hand").to_pylist()[0]
    assert (row["function"], bool(row["meaning"])) == ("contrasting", True)
