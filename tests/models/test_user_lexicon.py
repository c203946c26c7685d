import codecs

import pytest
from prose import Filler

import setphrase
from setphrase.corpus.documents import ListedPhrase
from setphrase.corpus.reading.phrase_lists import read_phrase_list


@pytest.fixture
def spans_with(tmp_path):
    def spans(lexicon, text):
        (tmp_path / "lexicon.csv").write_text(lexicon)
        record = setphrase.Labeller(lexicon=tmp_path / "lexicon.csv").label(text)
        return {
            "…".join(text[a:b] for a, b in s["parts"]): (s["phrase"], s["kind"], s["source"])
            for s in record["spans"]
        }

    return spans


def test_entries_match_inflections_slots_and_placeholders(spans_with):
    lexicon = "phrase,kind\nflux capacitor,\nbend a * spoon,bundle\npolish one's halo,verbal-idiom"
    spans = spans_with(lexicon, "Flux capacitors bent an old spoon. She polished her halo.")
    assert spans["Flux capacitors"] == ("flux capacitor", "compound", "lexicon")
    assert spans["bent an…spoon"] == ("bend a * spoon", "bundle", "lexicon")
    assert spans["polished her halo"] == ("polish one's halo", "verbal-idiom", "lexicon")


def test_a_rejected_phrase_is_never_marked(spans_with):
    text = "Of course she gave up. They give it up."
    assert len(spans_with("", text)) == 3
    assert list(spans_with("phrase,status\ngive up,reject", text)) == ["Of course"]


def test_a_kind_can_be_changed(spans_with):
    spans = spans_with("phrase,kind\nred tape,fixed", "We hate red tape.")
    assert spans == {"red tape": ("red tape", "fixed", "lexicon")}


@pytest.mark.parametrize(
    "content",
    [
        b"phrase,kind,status\ncaf\xc3\xa9 noir,fixed,\nred tape,,reject\n",
        b"My list\r\n\r\nStatus;Phrase;KIND\r\n;caf\xe9 noir;Fixed\r\n;;\r\nNo;red tape;\r\n",
        codecs.BOM_UTF16_LE
        + "phrase\tkind\tstatus\ncafé noir\tfixed\tok\nred tape\t\tREJECT".encode("utf-16-le"),
    ],
)
def test_a_lexicon_as_spreadsheets_save_it(tmp_path, content):
    (tmp_path / "a.csv").write_bytes(content)
    assert read_phrase_list(tmp_path / "a.csv") == [
        ListedPhrase("café noir", "fixed"),
        ListedPhrase("red tape", None, True),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("phrase,status\nred tape,maybe", r"a\.csv:2: the status 'maybe'"),
        ("phrase,kind\nred tape,compund", r"a\.csv:2: there is no kind 'compund'"),
        ("term,kind\nred tape,fixed", "none is headed 'phrase'"),
    ],
)
def test_a_mistake_in_a_lexicon_is_an_error(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(setphrase.SetphraseError, match=message):
        read_phrase_list(tmp_path / "a.csv")


def test_a_store_adds_its_own_phrases(store_of, labeller):
    store = store_of(Filler().around("gently wobbling", 6))
    text = "It was gently wobbling, of course."
    spans = setphrase.Labeller(store=store.path).label(text)["spans"]
    assert [(s["phrase"], s["source"]) for s in spans] == [
        ("gently wobbling", "corpus"),
        ("of course", "model"),
    ]
    assert spans[1:] == labeller.label(text)["spans"]


def test_words_in_capitals_are_only_words(spans_with):
    spans = spans_with(
        "PET OWNER\nSELF HELP", "I pet my cat and let myself help. A pet owner came."
    )
    assert [text for text, (_, _, source) in spans.items() if source == "lexicon"] == ["pet owner"]


@pytest.mark.parametrize("entry", ["make up one's mind", "make up mind", "make one's mind up"])
def test_one_use_is_one_span(spans_with, entry):
    assert [phrase for phrase, _, _ in spans_with(entry, "She made up her mind.").values()] == [
        entry
    ]


@pytest.mark.parametrize(
    ("entry", "text"),
    [
        ("lose mind", "He lost his mind."),
        ("make effort", "We made an effort."),
        ("have ground to a halt", "Talks have ground to a halt."),
    ],
)
def test_a_rejection_needs_no_articles_or_placeholders(spans_with, entry, text):
    assert spans_with("", text)
    assert not spans_with(f"phrase,status\n{entry},reject", text)
