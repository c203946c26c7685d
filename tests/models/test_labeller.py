"""The shipped model, through the Python interface."""

import json
import pickle
import shutil
import warnings

import pytest
from files import ROOT
from hypothesis import given
from hypothesis import strategies as st

import setphrase
from setphrase.models.identifier.folder import SHIPPED_MODEL
from setphrase.models.identifier.tagger import LanguageWarning

EXAMPLES = [path.read_text() for path in sorted(ROOT.glob("examples/*/*.txt"))]


def spans(labeller, text):
    return {span["phrase"]: span for span in labeller.label(text)["spans"]}


def test_the_record():
    record = setphrase.label("She took it into account.")
    [span] = record.pop("spans")
    assert 0.35 <= span.pop("score") <= 1
    assert record.pop("model").startswith("en-")
    assert record == {"id": None, "text": "She took it into account."}
    assert span == {
        "start": 4,
        "end": 24,
        "parts": [[4, 8], [12, 24]],
        "phrase": "take into account",
        "kind": "verbal-idiom",
        "source": "model",
        "function": None,
    }


@pytest.mark.parametrize(
    ("text", "phrase", "kind"),
    [
        ("They finally gave up.", "give up", "phrasal-verb"),
        ("We lost our credit cards.", "credit card", "compound"),
        ("I moved to New York.", "New York", "name"),
        ("It was late, of course.", "of course", "fixed"),
        ("It rained, according to the report.", "according to", None),
        ("The balance of payments improved.", "balance of payments", None),
    ],
)
def test_citation_forms_and_kinds(labeller, text, phrase, kind):
    assert kind in (None, spans(labeller, text)[phrase]["kind"])


@pytest.mark.parametrize(
    ("before", "start"), [("x" * 5000, 5001), ("🙂🙂", 3), ("e\u0301\ud83d", 4)]
)
def test_offsets_are_code_points(labeller, before, start):
    span = spans(labeller, before + " as well as")["as well as"]
    assert (span["start"], span["end"]) == (start, start + 10)


def test_offsets_hold_at_the_end_of_a_huge_sentence(labeller):
    text = "at the end of " * 100_000 + "it, as well as that"
    last = labeller.label(text)["spans"][-1]
    assert text[last["start"] : last["end"]] == "as well as"


@given(
    st.lists(st.text(max_size=5) | st.sampled_from([" gave up ", " of course", "\n"])).map("".join)
)
def test_spans_are_well_formed(labeller, text):
    record = labeller.label(text)
    assert record["text"] == text
    for span in record["spans"]:
        edges = [edge for part in span["parts"] for edge in part]
        assert edges == sorted(edges)
        assert 0 <= span["start"] == edges[0] < edges[-1] == span["end"] <= len(text)


def test_spans_do_not_depend_on_the_batch(labeller, monkeypatch):
    alone = [labeller.label(text) for text in ["", *EXAMPLES]]
    assert list(labeller.label_many(["", *EXAMPLES])) == alone
    monkeypatch.setattr("setphrase.models.identifier.tagger._SLICE_TOKENS", 100)
    assert list(labeller.label_many(["", *EXAMPLES])) == alone
    monkeypatch.setattr("setphrase.corpus.documents.BATCH_CHARACTERS", 3000)
    assert list(labeller.label_many(["", *EXAMPLES], threads=3)) == alone


def test_a_higher_threshold_keeps_the_surer_spans(labeller):
    text = " ".join(EXAMPLES)
    every, sure = (
        labeller.label(text)["spans"],
        setphrase.Labeller(threshold=0.9).label(text)["spans"],
    )
    assert 0 < len(sure) < len(every)
    assert all(span in every and span["score"] >= 0.9 for span in sure)


@pytest.mark.parametrize(
    ("phrase", "idiomatic", "literal"),
    [
        (
            "kick the bucket",
            "The old man finally kicked the bucket.",
            "He kicked the bucket across the yard.",
        ),
        ("piece of cake", "The exam was a piece of cake.", "She ate a piece of cake with her tea."),
    ],
)
def test_literal_uses_score_lower(phrase, idiomatic, literal):
    labeller = setphrase.Labeller(threshold=0.01)

    def score(text):
        found = spans(labeller, text).items()
        return max((span["score"] for name, span in found if name.endswith(phrase)), default=0)

    assert score(idiomatic) > score(literal)


def test_damaged_and_newer_models_are_clear_errors(tmp_path):
    folder = shutil.copytree(SHIPPED_MODEL, tmp_path / "model")
    (folder / "network.onnx").write_bytes(b"junk")
    with pytest.raises(setphrase.SetphraseError, match=r"damaged: network\.onnx"):
        setphrase.Labeller(folder)
    (folder / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(setphrase.SetphraseError, match="Upgrade"):
        setphrase.Labeller(folder)
    with pytest.raises(setphrase.SetphraseError, match="not a model"):
        setphrase.Labeller(tmp_path)


def test_a_store_keeps_spans_through_changes(tmp_path, labeller):
    corpus, path = shutil.copytree(ROOT / "examples/news", tmp_path / "news"), tmp_path / "store"

    def assert_labelled(skipping=None):
        store = setphrase.Store(path)
        expected = [
            {"id": document["id"], **span}
            for document in store.documents().to_pylist()
            for span in labeller.label(document["text"])["spans"]
            if document["text"] != skipping
        ]
        assert store.spans().to_pylist() == expected != []

    setphrase.scan(corpus, path)
    assert_labelled()
    (corpus / "flood.txt").write_text("They gave up.")
    setphrase.scan(corpus, path, label=False)
    assert_labelled(skipping="They gave up.")
    setphrase.scan(corpus, path)
    assert_labelled()


def test_text_in_another_language_gets_a_note(labeller):
    with pytest.warns(LanguageWarning):
        labeller.label("Das ist ein ganz anderer Satz, der nicht auf Englisch geschrieben wurde.")
    with warnings.catch_warnings(action="error", category=LanguageWarning):
        assert all(map(labeller.label, EXAMPLES))


@pytest.mark.parametrize("missing", [None, float("nan")])
def test_a_missing_text_is_a_clear_error(labeller, missing):
    for label in (setphrase.label, lambda text: list(labeller.label_many(["a", text]))):
        with pytest.raises(setphrase.SetphraseError, match="fillna"):
            label(missing)


def test_a_labeller_pickles_with_its_lexicon(tmp_path):
    (lexicon := tmp_path / "a.txt").write_text("zig zag\n")
    labeller = setphrase.Labeller(lexicon=lexicon)
    expected = labeller.label("They zig zag, of course.")
    lexicon.unlink()
    assert pickle.loads(pickle.dumps(labeller)).label(expected["text"]) == expected
