import random
import re
from itertools import combinations, pairwise

import numpy as np
import pytest

from setphrase.corpus.matching import variation as v
from setphrase.corpus.matching.matcher import Matcher
from setphrase.corpus.matching.trie import Trie, places_of
from setphrase.corpus.morphology import Lemmas
from setphrase.corpus.patterns import wordings_of
from setphrase.corpus.syntax import POS_IDS
from setphrase.corpus.tokens.tokeniser import tokenise_texts

VERBS = {"spilled": "spill", "made": "make", "lost": "lose", "gave": "give", "took": "take"}
LEMMAS = Lemmas(VERBS | {"enjoyed": "enjoy"}, {"beans": "bean", "decisions": "decision"})
TAGS = {
    "political": "ADJ",
    "the": "DET",
    "several": "DET",
    "were": "AUX",
    "she": "PRON",
    "up": "ADP",
}


def test_wordings():
    assert wordings_of("take a [deep|long] (breath|rest [or two])")[:4] == [
        "take a breath",
        "take a rest",
        "take a rest or two",
        "take a deep breath",
    ]
    for plain in ("a (b) c", "a [b", "a | b", "(a|b]"):
        assert wordings_of(plain) == [plain]
    with pytest.raises(Exception, match="wordings"):
        wordings_of("(a|b) " * 40)


@pytest.mark.parametrize(
    ("pattern", "text", "variation"),
    [
        ("spill the beans", "<spilled> <the> <beans>", v.INFLECTED),
        ("spill the beans", "<spill> <the> political <beans>", v.MODIFIED),
        ("spill the beans", "<spill> <the> <bean>", v.REINFLECTED),
        ("spill the beans", "<the> <beans> were <spilled>", v.REORDERED | v.INFLECTED),
        ("make a decision", "the <decision> she <made>", v.REORDERED | v.INFLECTED),
        ("make a decision", "<make> several <decisions>", v.DETERMINER_CHANGED | v.INFLECTED),
        ("make a decision", "<make> <decision>", v.DETERMINER_DROPPED),
        ("make effort", "<make> an <effort>", v.DETERMINER_ADDED),
        ("lose one's mind", "<lose> <her> <mind>", 0),
        ("lose someone's mind", "<lose> the cook 's <mind>", 0),
        ("make up one's mind", "<make> <your> <mind> <up>", 0),
        ("enjoy oneself", "<enjoy> <themselves>", 0),
        ("give up", "<give> the plan <up>", v.OBJECT_ADDED),
        ("give up", "<give> the plan <up> the hill", v.OBJECT_ADDED | v.LOOSE),
        ("take something into account", "<take> <into> <account>", v.OBJECT_DROPPED),
        ("state of the art", "<state><-><of><-><the><-><art>", v.HYPHENATED),
        ("easy come easy go", "<easy> <come> <,> <easy> <go>", v.PUNCTUATED),
        ("a * of NUM", "<a> box <of> <12>", 0),
        ("lose one's mind", "lose the mind", None),
        ("spill the beans", "spill ; the beans", None),
        ("a lot", "the lot", None),
        ("c++", "c", None),
    ],
)
def test_variation(pattern, text, variation):
    tokens = tokenise_texts([re.sub("[<>]", "", text)], "en")
    [words] = tokens.sentences()
    verbs = {*LEMMAS.verbs, *LEMMAS.base_verbs}
    pos = np.array([POS_IDS["VERB" if w in verbs else TAGS.get(w, "NOUN")] for w in words])

    def uses(allowed):
        found = Matcher.compile([([pattern], allowed)], LEMMAS, "en").find(tokens, pos)
        rows = zip(*(column.tolist() for column in found), strict=True)
        return [
            ([words[at] for at in places_of(start, bits)], how) for _, start, bits, _, how in rows
        ]

    everything = 2**v.VARIATIONS - 1
    assert uses(everything) == (
        [] if variation is None else [(re.findall("<(.*?)>", text), variation)]
    )
    assert not variation or not uses(everything ^ (variation & -variation))


@pytest.mark.parametrize("one_gap", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_the_trie_against_every_choice_of_tokens(seed, one_gap):
    rng = random.Random(seed)
    entries = sorted({tuple(rng.choices(range(3), k=rng.randint(1, 4))) for _ in range(12)})
    ids, text = np.concatenate(entries), rng.choices(range(-1, 3), k=12)
    trie, _ = Trie.build("abc", ids, np.cumsum([0, *map(len, entries)]), np.full(len(ids), 2))
    expected = set()
    for number, entry in enumerate(entries):
        for places in combinations(range(len(text)), len(entry)):
            gaps = [(text[a + 1 : b], text[b]) for a, b in pairwise(places)]
            is_near = all(len(gap) <= 2 and (one_gap or word not in gap) for gap, word in gaps)
            is_few = not one_gap or sum(bool(gap) for gap, _ in gaps) <= 1
            if tuple(text[at] for at in places) == entry and is_near and is_few:
                expected.add((number, places))
    found = trie.match(np.array(text, np.int32), np.array([0, len(text)]), one_gap=one_gap)
    assert {(n, tuple(places_of(a, int(b)))) for n, a, b in zip(*found, strict=True)} == expected
