import random
import unicodedata
from itertools import pairwise

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from setphrase.core.errors import SetphraseError
from setphrase.corpus.tokens import english, tokeniser
from setphrase.corpus.tokens.expressions import rules_from
from setphrase.corpus.tokens.rules import rules_for
from setphrase.corpus.tokens.spelling import fold, spell_out
from setphrase.corpus.tokens.tokeniser import tokenise_texts

FRAGMENTS = [
    *"aI1 .,'’-\n\t\"(é\u0301\u00a0\u00ad\u200d\u200b\f_l经🙂…½ß",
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


@pytest.mark.parametrize("language", ["en", "fr", "zh"])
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
        ("da", "Det er f.eks. en god idé (ikke)."),
        ("fr-x-spacy", "L'homme qu'il a vu, là-bas."),
    ],
)
def test_other_languages_and_format_1_follow_spacy(language, text):
    assert surface(text, language) == [token.text for token in spacy.blank(language[:2])(text)]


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
    rules = rules_from(f"(?i:{english._RULES})", "")
    assert rules_for("en").split(text) == rules.split(text)


PIECES = [
    *WORDS,
    *MARKS,
    *"xXnN3_<#$’“…—éÉяß\u00ad\u0301🙂",
    *("cannot", "etc", "km", "http://", "ll", "The", "a1", "&amp;", "qu", "il", "bzw", "Стр", "là"),
]


@pytest.mark.parametrize("language", ["en", "fr", "de", "ru"])
def test_shapes_change_nothing(language, monkeypatch):
    chance = random.Random(0)
    chunks = ("".join(chance.choices(PIECES, k=chance.randint(1, 6))) for _ in range(20_000))
    by_shape = tokenise_texts([text := " ".join(chunks)], language)
    monkeypatch.setattr(tokeniser, "_MANY_CHUNKS", 10**9)
    plain = tokenise_texts([text], language)
    assert by_shape.sentences() == plain.sentences()
    for name in ("starts", "ends", "flags"):
        assert getattr(by_shape, name).tolist() == getattr(plain, name).tolist()


def counted(text, language="en"):
    """Sentences of words, with a comma for each punctuation mark."""
    tokens = tokenise_texts([text], language)
    words = [tokens.folded[form] for form in tokens.form_ids]
    words = [
        word if is_word else "," for word, is_word in zip(words, tokens.is_counted(), strict=True)
    ]
    return " / ".join(" ".join(words[a:b]) for a, b in pairwise(tokens.sentence_offsets))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the parlia-\nment sat", "the parliament sat"),
        ("PARLIA-\r\n   MENT", "parliament"),
        ("com-\nmunica-\n\ftion", "communication"),
        ("a short-\nterm, high-\nlevel plan", "a short - term , high - level plan"),
        ("zorb-\nling and zorb-ling", "zorb - ling and zorb - ling"),
        ("sea-\nwall and seawall", "seawall and seawall"),
        ("Anglo-\nSaxon 10-\nyear", "anglo - saxon 10 - year"),
        ("first-\nand thous-\nand", "first , and thousand"),
        ("so--\nthen -\nno end-\n\nof it", "so , then , no end , / of it"),
        ("high\u00ad\nlevel commit¬\ntee", "highlevel committee"),
        ("par\u200blia\u200cme\u2060n\u200dt", "parliament"),
        ("one\n\u200b\ntwo", "one / two"),
        ("white\n\n\felephant", "white elephant"),
        ("a _white\nele-\nphant_ or white _elephant_.", "a white elephant or white elephant ,"),
        ("__init__ new_york _private\n\nname_", "__init__ new_york _private / name_"),
    ],
)
def test_text_from_print(text, expected):
    assert counted(text) == expected


def test_offsets_of_print_point_into_the_text():
    assert surface("é _parlia-\n ment_, so") == ["é", "parlia-\n ment", ",", "so"]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("fr", "Qu’a-t-il dit aujourd'hui ?", "qu' a -t-il dit aujourd'hui ,"),
        ("fr", "Donne-le-moi à Aix-en-Provence", "donne -le -moi à aix-en-provence"),
        ("fr", "peut-\nêtre, dit-\nil", "peut-être , dit -il"),
        ("it", "Un po' dell'acqua dell ' Unione", "un po' dell' acqua dell' unione"),
        ("pt", "Trata-se da segunda-feira", "trata -se da segunda-feira"),
        ("es", "¿Vino el Sr. Gil? ¡Sí!", ", vino el sr. gil , / , sí ,"),
        ("de", "Am 3. Mai z.B. um 1,5. Es ging.", "am 3 mai z.b. um 1,5 , / es ging ,"),
        ("de", "Haus-\ntürschloss, Ein-\nund Ausgang", "haustürschloss , ein , und ausgang"),
        ("ru", "Кто-то, т.е. я. Стр. 5", "кто-то , т.е. я , / стр. 5"),
        ("tr", "IRMAK İzmir'de Ilık", "ırmak izmir'de ılık"),
        ("ar", "شكـــرا جزيلا", "شكرا جزيلا"),
        ("zh", "我们保护环境！他们学习中文。", "我们 保护 环境 , / 他们 学习 中文 ,"),
        ("zh", "我 们 保护环境 。", "我 们 保护环境 ,"),
        ("ja", "東京は大きい。", "東京 は 大きい ,"),
        ("th", "ฉันดื่มน้ำ", "ฉัน ดื่ม น้ำ"),
    ],
)
def test_other_languages(language, text, expected):
    assert counted(text, language) == expected
