import re
import unicodedata
from itertools import pairwise

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from setphrase.core.errors import SetphraseError
from setphrase.corpus.tokens import english
from setphrase.corpus.tokens.spelling import fold, spell_out
from setphrase.corpus.tokens.tokeniser import tokenise_texts

FRAGMENTS = [
    *"aI1 .,'’-\n\t\"(é\u0301\u00a0\u00ad\u200d🙂…½ß",
    "n't",
    "&amp;",
    "&nbsp;",
    "www.",
    "@",
]
texts = st.text() | st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join)


def surface(text, language="en"):
    tokens = tokenise_texts([text], language)
    return [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]


def sentences(text):
    tokens = tokenise_texts([text], "en")
    bounds = pairwise(tokens.sentence_offsets)
    return [text[tokens.starts[first] : tokens.ends[last - 1]] for first, last in bounds]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I can't, won’t & cannot.", "I ca n't , wo n’t & can not ."),
        ("O'Brien's dogs' gonna", "O'Brien 's dogs ' gon na"),
        ("Mr. J. Smith of the U.S. etc.", "Mr. J. Smith of the U.S. etc."),
        ("a well-known e-mail", "a well - known e-mail"),
        ("$1,200.50 (5%) at 10:30pm", "$ 1,200.50 ( 5 % ) at 10:30 pm"),
        (
            "See https://example.org/a?b=1, me@example.org.",
            "See https://example.org/a?b=1 , me@example.org .",
        ),
        ("Wait... what?! :) #tag @name", "Wait ... what ?! :) #tag @name"),
        ("👩‍👩‍👧👍🏽 ok", "👩‍👩‍👧 👍🏽 ok"),
        ("&lt;ABC&gt; &notes;", "&lt; ABC &gt; & notes ;"),
        ("cafe\u0301, co\u00adoperate Acme™", "cafe\u0301 , co\u00adoperate Acme ™"),
    ],
)
def test_english_conventions(text, expected):
    assert surface(text) == expected.split(" ")


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Lee left.", "She came back!", "why not?"],
        ['"Why?" he asked.', '"Go home."', "Nobody did."],
        ["They sold it to Acme Inc.", "The U.S. Senate objected."],
        ["It was... odd...", "Then it stopped."],
    ],
)
def test_sentences(expected):
    assert sentences(" ".join(expected)) == expected


@pytest.mark.parametrize("language", ["en", "de"])
@given(st.lists(texts, max_size=4))
def test_tokens_tile_the_text_whatever_it_is_batched_with(language, batch):
    together = tokenise_texts(batch, language)
    bounds = together.sentence_offsets[together.document_offsets]
    assert all(first < last for first, last in pairwise(together.sentence_offsets))
    for text, (first, last) in zip(batch, pairwise(bounds), strict=True):
        alone = tokenise_texts([text], language)
        assert together.starts[first:last].tolist() == alone.starts.tolist()
        assert [together.forms[i] for i in together.form_ids[first:last]] == [
            alone.forms[i] for i in alone.form_ids
        ]
        edges = [edge for pair in zip(alone.starts, alone.ends, strict=True) for edge in pair]
        edges = [0, *edges, len(text)]
        assert edges == sorted(edges)
        between = "".join(text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        assert not any(map(str.isalnum, between.replace("&nbsp;", "")))


@given(st.lists(st.sampled_from([*"abé'-. ,1", "n't", "mr.", "'s"]), max_size=20).map("".join))
def test_words_ignore_case_and_normalisation(text):
    def words(spelling):
        tokens = tokenise_texts([spelling], "en")
        return fold([tokens.forms[form] for form in tokens.form_ids])

    assert words(unicodedata.normalize("NFD", text.upper().replace("'", "’"))) == words(text)


@pytest.mark.parametrize("unit", ["x", "a.", "a-", "1,", "'", "a@", "www.)", "\u0301", "&a"])
def test_a_huge_chunk_is_split_whole(unit):
    text = unit * 50_000 + " end"
    assert "".join(surface(text)) == text.replace(" ", "")


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", "Das gibt's z.B. in Baden-Württemberg (nicht)."),
        ("fr", "L'homme qu'il a vu, là-bas."),
    ],
)
def test_other_languages_follow_spacy(language, text):
    assert surface(text, language) == [token.text for token in spacy.blank(language)(text)]


def test_an_unknown_language_is_a_clear_error():
    with pytest.raises(SetphraseError, match="'klingon'"):
        tokenise_texts(["x"], "klingon")


def test_tokens_are_spelled_out_as_people_write_them():
    assert spell_out("do n't keep at arm 's length - wise") == "don't keep at arm's length-wise"


WORDS = [
    "a",
    "Word",
    "internal",
    "dont",
    "shouldnt",
    "re",
    "Mr",
    "www",
    "com",
    "gonna",
    "Im",
    "s",
    "D",
]
MARKS = [*"  .,;:!?\"'()-@/&1[]*=%", "''", "mailto", "12", "n't", "pm"]


@settings(max_examples=3000)
@given(st.lists(st.sampled_from(WORDS + MARKS), max_size=7).map("".join))
def test_shortcuts_change_nothing(text):
    rules = re.compile(f"[ ]*+((?i:{english._RULES}))", english._TOKEN.flags)
    assert english.split_english(text) == rules.findall(text + " ")
