import itertools
import re

import numpy as np
import pytest

from setphrase.core.errors import SetphraseError
from setphrase.corpus.morphology import Lemmas
from setphrase.models.identifier.training.frame_grammar import compile_frames

GRAMMAR = """
X = a | b [c]  # a comment
X [d] (a | X
    d) b
c c c | [d a] [d] b X c
"""
X = "(a|bc?)"
SAME = re.compile(f"{X}d?(a|{X}d)b|ccc|(da)?d?b{X}c")


def test_the_automaton_accepts_what_the_grammar_says():
    frames = compile_frames(GRAMMAR, Lemmas({}, {}))
    for length in range(3, 7):
        for words in itertools.product("abcd", repeat=length):
            found = frames.find(words, np.arange(length), np.array([0, length])).tolist()
            if SAME.fullmatch("".join(words)):
                assert found == [[0, length]]
            matches = [
                (start, end)
                for start, end in itertools.combinations(range(length + 1), 2)
                if end - start > 2 and SAME.fullmatch("".join(words[start:end]))
            ]
            assert {at for pair in found for at in range(*pair)} == {
                at for pair in matches for at in range(*pair)
            }


def test_an_undefined_slot_is_named():
    with pytest.raises(SetphraseError, match="NOUN"):
        compile_frames("the NOUN of", Lemmas({}, {}))


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        (
            "There is a growing body of evidence that bees dance.",
            "there is a growing body of evidence that",
        ),
        ("Sleep plays an important role in memory.", "play an important role in"),
        ("It should be noted that bees dance.", "it should be noted that"),
    ],
)
def test_the_shipped_model_marks_frames(labeller, text, phrase):
    spans = labeller.label(text)["spans"]
    assert [span["phrase"] for span in spans if span["kind"] == "bundle"] == [phrase]
