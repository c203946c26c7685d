import json
import math
import random
import shutil

import pytest
from files import ROOT, write_jsonl
from prose import Filler, rows_by_phrase

import setphrase
from setphrase.analysis.phrases.saved import inventory_of
from setphrase.analysis.subcorpus import subcorpus_of
from setphrase.core.executor import ThreadExecutor
from setphrase.corpus.store.snapshot import Snapshot


@pytest.fixture
def filler():
    return Filler()


def listed(store, **options):
    return rows_by_phrase(store.phrases(**{"min_count": 5, **options}))


def test_a_long_phrase_is_one_row(store_of, filler):
    phrase = "quick brown foxes always jump cleanly over seven lazy farm dogs today"
    assert list(listed(store_of(filler.around(phrase, 9)))) == [phrase]


def test_a_fragment_stays_if_it_has_a_life_of_its_own(store_of, filler):
    texts = filler.around("gross domestic product", 10) + filler.around("domestic product", 6)
    rows = listed(store_of(texts))
    assert {p: (row["count"], row["independent"]) for p, row in rows.items()} == {
        "gross domestic product": (10, 10),
        "domestic product": (16, 6),
    }


def test_inflected_and_gapped_uses_gather_under_the_citation_form(store_of):
    texts = [
        "She took it into account.",
        "We must take into account the cost.",
        "He takes the weather into account.",
        "They are taking into account my age.",
        "The judge took into account his record.",
    ]
    store = store_of(texts, label=True)
    row = listed(store)["take into account"]
    assert row["count"] == sum(variant["count"] for variant in row["variants"]) == 5
    assert {"text": "took … into account", "count": 1} in row["variants"]
    assert store.kwic("take into account")["match"].to_pylist() == [
        "took it into account",
        "take into account",
        "takes the weather into account",
        "taking into account",
        "took into account",
    ]
    assert store.kwic("take into account", exact=True).num_rows == 1


def test_names_templates_and_boilerplate_are_hidden_until_asked_for(store_of, filler):
    draw = random.Random(0).randrange
    footer = "This message is meant only for the person to whom it was sent"
    texts = filler.around("Port Talbot", 8) + filler.around("red tape", 8)
    texts += [filler.around(f"{draw(99)} cts vs {draw(99)} cts")[0] for _ in range(200)]
    texts += [f"{filler(9).capitalize()}. {footer}." for _ in range(8)]
    store = store_of(texts)
    assert list(listed(store)) == ["red tape"]
    assert {p: (row["kind"], row["count"]) for p, row in listed(store, kind="all").items()} == {
        "red tape": ("collocation", 8),
        "Port Talbot": ("name", 8),
        "NUM cts vs NUM cts": ("template", 200),
        footer: ("boilerplate", 8),
    }
    assert store.count("NUM cts vs NUM cts")["count"].to_pylist() == [200]


def test_copies_make_nothing_formulaic_but_are_counted(store_of, filler):
    store = store_of(filler.around("purple monkey dishwasher") * 30 + filler.around("red tape", 5))
    assert list(listed(store)) == ["red tape"]
    assert store.summary()["copies"] == 29
    assert store.count("purple monkey")["count"].to_pylist() == [30]


def test_function_words_make_expressions_but_not_junk(store_of, filler):
    texts = [
        text
        for phrase in ("due to", "as a result of", "of the", "said it", "and then the")
        for text in filler.around(phrase, 10)
    ]
    assert set(listed(store_of(texts))) == {"due to", "as a result of"}


def test_a_frame_has_true_totals_fillers_and_entropy(store_of, filler):
    uses = ["plays a key", "played a key", "play a vital", "play a vital", "plays an important"]
    uses += [f"play a {filler.word()}" for _ in range(3)]
    store = store_of([filler.around(f"{use} role in")[0] for use in uses])
    row = listed(store)["play a * role in"]
    assert (row["kind"], row["count"]) == ("bundle", 8)
    assert row["fillers"][:2] == [{"text": "key", "count": 2}, {"text": "vital", "count": 2}]
    assert row["slot_entropy"] == pytest.approx(2 * 0.25 * 2 + 4 * 0.125 * 3)
    assert store.kwic("play a * role in").num_rows == 8


def test_dispersion_and_rate(store_of, filler):
    texts = [" ".join(filler.around("red tape", 3)), " ".join(filler.around("red tape", 2))]
    row = listed(store_of([*texts, filler(50)]))["red tape"]
    assert (row["documents"], row["per_million"]) == (2, 50_000)
    assert row["dp"] == pytest.approx((abs(0.6 - 0.3) + abs(0.4 - 0.2) + 0.5) / 2)
    assert "red tape" in row["example"]


def test_filters(store_of, filler):
    texts = [" ".join(filler.around("red tape", 6)), *filler.around("gross domestic product", 5)]
    store = store_of(texts)
    for filters in ({"min_length": 3}, {"min_documents": 2}, {"contains": "Domestic"}):
        assert list(listed(store, **filters)) == ["gross domestic product"]
    for filters in ({"max_length": 2}, {"min_count": 6}, {"kind": "collocation"}):
        assert list(listed(store, **filters)) == ["red tape"]
    assert not listed(store, contains="ape")


@pytest.mark.parametrize(
    ("shards", "min_count", "group"), [(2, None, None), (3, 5, None), (40, 3, "news")]
)
def test_shards_make_the_list_that_one_process_does(tmp_path, filler, shards, min_count, group):
    frames = [text for n in range(9) for text in filler.around(f"plays a {filler.word()} role in")]
    copies = ["This very text is posted again and again, by and large."] * 3
    extra = write_jsonl(tmp_path / "extra.jsonl", copies + frames + copies)
    setphrase.scan([ROOT / "examples", extra], tmp_path / "store", batch_size=0.003)
    snapshot = Snapshot.latest(tmp_path / "store")
    alone = inventory_of(snapshot, min_count, subcorpus_of(group, None))
    shutil.rmtree(snapshot.path / "cache")
    shared = inventory_of(
        snapshot, min_count, subcorpus_of(group, None), ThreadExecutor(size=shards)
    )
    assert shared.to_pylist() == alone.to_pylist() != []
    assert group or "play a * role in" in alone["phrase"].to_pylist()


def test_the_list_follows_the_store_and_not_its_sharding(tmp_path):
    setphrase.scan(ROOT / "examples", tmp_path / "whole")
    for genre in sorted((ROOT / "examples").iterdir()):
        setphrase.scan(genre, tmp_path / "parts")
        last = setphrase.Store(tmp_path / "parts").phrases(kind="all")
    assert last == setphrase.Store(tmp_path / "whole").phrases(kind="all")
    assert len(last) > 20


def test_a_language_without_a_model(store_of, filler):
    texts = filler.around("auf jeden Fall", 6) + filler.around("in der", 9)
    assert list(listed(store_of(texts, lang="de"))) == ["auf jeden Fall"]


def test_bundles_are_every_ngram_above_both_thresholds(store_of, filler):
    texts = filler.around("at the end of the", 5)
    texts.append(" ".join(filler.around("i don't know why", 9)))
    store = store_of(texts)
    assert list(rows_by_phrase(store.bundles(4))) == ["at the end of", "the end of the"]
    assert store.bundles(4, min_documents=1)["phrase"][0].as_py() == "i don't know why"
    assert not len(store.bundles(4, per_million=500_000))


def test_keyness_of_two_stores_and_of_two_groups(tmp_path, store_of, filler):
    ours = filler.around("red tape", 12) + filler.around("ice cream", 2)
    theirs = filler.around("red tape", 3) + filler.around("ice cream", 25)
    table = store_of(ours).phrases(vs=store_of(theirs))
    tape, cream = table.to_pylist()
    assert (tape["phrase"], tape["count"], tape["vs_count"]) == ("red tape", 12, 3)
    assert tape["log_ratio"] == pytest.approx(3)
    cells = [(12, 5), (3, 10), (128, 135), (277, 270)]
    assert tape["g2"] == pytest.approx(2 * sum(seen * math.log(seen / due) for seen, due in cells))
    assert cream["g2"] < 0 and cream["range_g2"] < 0 < tape["range_g2"]

    rows = [{"text": t, "group": g} for g, texts in (("a", ours), ("b", theirs)) for t in texts]
    (tmp_path / "both.jsonl").write_text("\n".join(map(json.dumps, rows)))
    setphrase.scan(tmp_path / "both.jsonl", tmp_path / "both", label=False)
    both = setphrase.Store(tmp_path / "both")
    assert both.phrases(group="a", vs_group="b") == table
    with pytest.raises(setphrase.SetphraseError, match="'a', 'b'"):
        both.phrases(group="c")


def test_concordance_lines_sort_and_point_into_their_documents(store_of):
    texts = ["🙂 Bold red tape, zebras.", "Zany red\ntape apes.", "Awful RED TAPE moles."]
    store = store_of(texts)
    lines = store.kwic("red tape").to_pylist()
    assert [text[row["start"] : row["end"]] for text, row in zip(texts, lines, strict=True)] == [
        "red tape",
        "red\ntape",
        "RED TAPE",
    ]
    assert [row["id"] for row in lines] == store.documents()["id"].to_pylist()
    assert store.kwic("red tape", sort="left")["left"].to_pylist() == [
        "Awful ",
        "🙂 Bold ",
        "Zany ",
    ]
    assert store.kwic("red tape", sort="right", top=1)["right"].to_pylist() == [" apes."]
    assert store.kwic("no such thing").num_rows == store.kwic("!").num_rows == 0


def test_kwic_finds_inflections_that_lie_in_a_longer_expression(store_of):
    texts = ["She took care of the kids.", "They are taking care of it.", "Take care!"]
    store = store_of(texts, label=True)
    assert store.kwic("take care")["match"].to_pylist() == ["took care", "taking care", "Take care"]


def test_a_semi_modal_has_one_row_and_no_slip_among_its_variants(store_of, filler):
    starts = ["We have to pay", "She has to pay", "They had to pay", "It is a way of to pay"]
    store = store_of([f"{start} {filler()}." for start in starts * 6], label=True)
    rows = {p: row for p, row in listed(store).items() if p.startswith("ha") and p.endswith(" to")}
    assert list(rows) == ["have to"]
    assert {v["text"] for v in rows["have to"]["variants"]} == {"have to", "has to", "had to"}
