"""Lists, marks and queries in languages other than English, with no model."""

import pickle
import random

import pytest
import spacy

import setphrase
from setphrase.corpus.languages import LanguageWarning

PARADIGMS = {
    "es": ["llevar a cabo", "llevaron a cabo", "llevado a cabo", "lleva a cabo"],
    "fr": ["mettre en œuvre", "mis en œuvre", "mettent en œuvre"],
    "de": ["zur Verfügung stellen", "zur Verfügung gestellt", "zur Verfügung zu stellen"],
    "it": ["prendere atto", "preso atto", "prendiamo atto"],
    "pt": ["levar a cabo", "levou a cabo", "levadas a cabo"],
    "nl": ["vooruitgang boeken", "vooruitgang geboekt", "vooruitgang te boeken"],
    "ru": ["принимать участие", "принимает участие", "принимали участие"],
    "pl": ["brać udział", "bierze udział", "brali udział"],
    "sv": ["äga rum", "ägde rum", "ägt rum"],
    "tr": ["karar vermek", "karar verdi", "karar veriyor"],
}
SPANISH = "El informe que la comisión ha presentado no es el que los diputados esperaban de ella."


def texts_with(spellings, times=8):
    rng = random.Random(0)

    def words():
        return " ".join("".join(rng.choices("bdfgkmpz", k=6)) for _ in range(4))

    return [f"{words()} {spelling} {words()}." for spelling in spellings * times]


@pytest.mark.parametrize("lang", PARADIGMS)
def test_inflections_share_a_row_a_search_and_a_lexicon_entry(tmp_path, lang):
    cited, texts = PARADIGMS[lang][0], texts_with(PARADIGMS[lang])
    setphrase.scan(texts, path := tmp_path / "store", lang=lang)
    store = setphrase.Store(path)
    rows = store.phrases().select(["phrase", "count"]).to_pylist()
    assert rows == [{"phrase": cited, "count": len(texts)}]
    assert len(store.kwic(cited)) == len(texts)
    (tmp_path / "lexicon.txt").write_text(cited, "utf-8")
    for options in ({"store": path}, {"lexicon": tmp_path / "lexicon.txt", "lang": lang}):
        labeller = pickle.loads(pickle.dumps(setphrase.Labeller(**options)))
        for record, spelling in zip(labeller.label_many(texts), PARADIGMS[lang], strict=False):
            [span] = record["spans"]
            assert (span["phrase"], record["text"][span["start"] : span["end"]]) == (
                cited,
                spelling,
            )


def test_a_noun_that_looks_like_a_verb_is_cited_as_a_noun(store_of):
    store = store_of(texts_with(["estado de derecho", "estados de derecho"]), lang="es")
    assert store.phrases()["phrase"].to_pylist() == ["estado de derecho"]


def test_lemmas_are_stored(tmp_path):
    setphrase.scan(texts_with(PARADIGMS["es"], 1), tmp_path / "store", lang="Spanish")
    assert setphrase.Store(tmp_path / "store").count('[lemma="llevar"]')["count"][0].as_py() == 4


def test_a_corpus_in_another_language_is_not_analysed_as_english(tmp_path, store_of):
    with pytest.warns(LanguageWarning, match="Spanish"):
        setphrase.scan([SPANISH], tmp_path / "new")
    assert not len(setphrase.Store(tmp_path / "new").spans())
    setphrase.scan(["Otro informe."], tmp_path / "new", lang="es")
    english = store_of(["It is the end of the day."])
    with pytest.raises(setphrase.SetphraseError, match=r"looks like Spanish.*--lang en"):
        setphrase.scan([SPANISH], english.path)
    with pytest.warns(LanguageWarning):
        assert setphrase.scan([SPANISH], english.path, lang="en", label=False).documents == 2
    with pytest.raises(setphrase.SetphraseError, match="--store, --lexicon or --model"):
        setphrase.Labeller(lang="es")


def test_a_pipeline_annotates_this_scan_and_later_ones(tmp_path):
    pipeline = spacy.blank("de")
    ruler = pipeline.add_pipe("attribute_ruler")
    ruler.add([[{"LOWER": "häuser"}]], {"LEMMA": "Haus", "POS": "NOUN", "TAG": "NN"})
    pipeline.to_disk(tmp_path / "pipeline")
    setphrase.scan(["Alte Häuser."], path := tmp_path / "store", spacy=str(tmp_path / "pipeline"))
    setphrase.scan(["Neue Häuser."], path)
    found = setphrase.Store(path).count('[lemma="Haus" & pos="NOUN" & tag="NN"]')
    assert found["count"].to_pylist() == [2]


def test_sketches_read_a_scheme_in_which_prepositions_are_heads(tmp_path):
    rows = [
        "Er PRON 2 sb",
        "trinkt VERB 0 root",
        "Tee NOUN 2 oa",
        "mit ADP 2 mo",
        "Milch NOUN 4 nk",
    ]
    cells = enumerate(map(str.split, rows), 1)
    lines = [
        f"{n}\t{w}\t{w}\t{pos}\t_\t_\t{head}\t{rel}\t_\t_\n" for n, (w, pos, head, rel) in cells
    ]
    (tmp_path / "a.conllu").write_text("".join(lines))
    setphrase.scan(tmp_path / "a.conllu", tmp_path / "store", lang="de")
    table = setphrase.Store(tmp_path / "store").sketch("trinkt").to_pydict()
    found = dict(zip(table["relation"], table["collocate"], strict=True))
    assert found == {"object": "Tee", "preposition": "mit"}
