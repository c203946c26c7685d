import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import setphrase
from setphrase import SetphraseError

TAGS = {"a": "DET", "bb": "NOUN", "Bb": "PROPN", "cab": "VERB", ",": "PUNCT"}
TEXTS = [
    "She made several decisions. The decision he made was poor, but we make a decision daily.",
    "They lost their minds. The governor handed over his hand to the government with kindness.",
    "Well, he gave the plan up. He finally kicked the bucket.",
]


@pytest.fixture(scope="module")
def tagged(tmp_path_factory):
    """Random sentences with tags of their own, and a store of them."""
    folder, chance = tmp_path_factory.mktemp("tagged"), random.Random(0)
    sentences = [chance.choices(list(TAGS), k=chance.randint(1, 9)) for _ in range(60)]
    (folder / "a.conllu").write_text(
        "".join(
            "".join(f"{n}\t{w}\t{w.lower()}\t{TAGS[w]}\n" for n, w in enumerate(words, 1)) + "\n"
            for words in sentences
        )
    )
    setphrase.scan(folder / "a.conllu", folder / "store", label=False, batch_size=0.001)
    return sentences, setphrase.Store(folder / "store")


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    records = [{"text": text, "group": "ab"[at % 2]} for at, text in enumerate(TEXTS)]
    setphrase.scan(records, path := tmp_path_factory.mktemp("queries") / "store")
    return setphrase.Store(path)


# Each is CQL, and the same as a regular expression over a digit for each of TAGS.
TOKENS = st.sampled_from(
    [
        ("[]", "."),
        ('[word="bb"]', "1"),
        ('[word="bb"%c]', "[12]"),
        ('[lemma=".*b" & pos!="VERB"]', "[12]"),
        ('[pos="DET|PUNCT"]', "[04]"),
        ('[!(word="a" | lc="cab")]', "[124]"),
        ('[word==","]', "4"),
    ]
)
PATTERNS = st.recursive(
    TOKENS,
    lambda inner: (
        st.tuples(inner, inner, st.sampled_from(["({} {})", "({}|{})"])).map(
            lambda t: tuple(t[2].format(a, b) for a, b in zip(*t[:2], strict=True))
        )
        | st.tuples(inner, st.sampled_from(["?", "*", "+", "{2}", "{0,2}", "{2,}"])).map(
            lambda t: tuple(f"({part}{t[1]})" for part in t[0])
        )
    ),
    max_leaves=4,
)


@settings(max_examples=120)
@given(st.lists(PATTERNS, min_size=1, max_size=2), st.booleans(), st.booleans())
def test_cql_agrees_with_a_plain_search(tagged, parts, opens, closes):
    sentences, store = tagged
    query, pattern = (" ".join(own) for own in zip(*parts, strict=True))
    query, pattern = "<s> " * opens + query + " </s>" * closes, re.compile(pattern, re.VERBOSE)
    if pattern.fullmatch(""):
        with pytest.raises(SetphraseError, match="optional"):
            store.kwic(query)
        return
    expected = []
    for words in sentences:
        digits, starts = "".join(str(list(TAGS).index(word)) for word in words), {}
        for start in range(1 if opens else len(words)):
            ends = range(len(words) if closes else start + 1, len(words) + 1)
            if end := next((e for e in ends if pattern.fullmatch(digits[start:e])), None):
                starts.setdefault(end, start)
        expected += [" ".join(words[start:end]) for end, start in starts.items()]
    assert sorted(store.kwic(query)["match"].to_pylist()) == sorted(expected)


@pytest.mark.parametrize(
    ("query", "matches"),
    [
        ('[lemma="hand" & pos="VERB"]', ["handed"]),
        ('"the" [] [relation="case"]', ["the government with"]),
        ('[kind="phrasal-verb" & lemma!="hand|over"]', ["gave", "up"]),
        ("govern*", ["governor", "government"]),
        ("the gov* * *ness", ["the government with kindness"]),
        ("make a decision", ["made several decisions", "decision he made", "make a decision"]),
        ("lose one's mind", ["lost their minds"]),
        (
            "(make|reach) [a] decision",
            ["made several decisions", "decision he made", "make a decision"],
        ),
    ],
)
def test_each_sort_of_query(store, query, matches):
    assert store.kwic(query)["match"].to_pylist() == matches
    assert store.count(query)["count"][0].as_py() == (
        1 if query == "make a decision" else len(matches)
    )
    assert len(store.collocates(query))


def test_groups_sentences_and_marked_uses(store):
    assert store.count('[lemma="they"]', "the", group="b")["count"].to_pylist() == [1, 2]
    assert store.collocates('[lemma="hand"]', window=1, side="right")["collocate"].to_pylist() == [
        "over",
        "to",
    ]
    lines = store.kwic("he", sentences=True, group="a").to_pylist()
    assert [line["left"] + line["match"] + line["right"] for line in lines][1:] == [
        "Well, he gave the plan up.",
        "He finally kicked the bucket.",
    ]
    assert store.kwic("give up", marked=True)["match"].to_pylist() == ["gave the plan up"]
    assert not len(store.kwic("the plan", marked=True))


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ('[lemma="a" pos="b"]', r"\n {13}\^"),
        ('[lemma="a"', "ends too soon"),
        ('[lema="a"]', "no such attribute"),
        ('[word="(a"]', "missing"),
        ('[word="a)|(b"]', "unexpected"),
        ('[tag="NN.*"]', "Choose from: ADJ"),
        ("[]{3,2}", "at least the first"),
        ("(([]{60}){60}){999999999}", "limit of 64"),
        ("[" + "!" * 5000 + 'word="a"]', "limit of 200"),
        ('[word="((a{1000}){1000}){1000}"]', "Invalid regular expression"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_query_says_what_is_wrong(store, query, message):
    with pytest.raises(SetphraseError, match=message):
        store.count(query)


def test_an_unlabelled_store_answers_what_it_can(store_of):
    store = store_of([*TEXTS, "a" * 200])
    assert store.count('[word="the"%c] []? ","', '[word="(a+)+b"]')["count"].to_pylist() == [0, 0]
    assert store.count('[word="poor"] ","', "*ness")["count"].to_pylist() == [1, 1]
    assert len(store.kwic("make a decision")) == 3
    for ask in (lambda: store.count('[lemma="be"]'), lambda: store.sketch("be"), store.profile):
        with pytest.raises(SetphraseError, match="scan it again without --no-label"):
            ask()
