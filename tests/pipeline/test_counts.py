"""The count tables against a plain oracle, however the work is divided."""

import random
from collections import Counter

import oracle
import pyarrow as pa
import pytest
from files import write_jsonl

import setphrase
from setphrase.corpus.store.manifest import Manifest
from setphrase.models.counts import pairs
from setphrase.pipeline import recount
from setphrase.pipeline import scan as scan_steps


def write(path, documents):
    return write_jsonl(path, map(oracle.text_of, documents))


@pytest.mark.parametrize("count", [1, 2, 9])
@pytest.mark.parametrize("batch_size", [None, 0.004])
@pytest.mark.parametrize("window", [3, 10])
def test_tables_are_exact_for_any_shards_and_batches(store_of, shards, count, batch_size, window):
    shards(count)
    documents = oracle.random_documents(count, 120)
    store = store_of(map(oracle.text_of, documents), batch_size=batch_size, window=window)
    assert oracle.stored_tables(store) == oracle.tables_of(documents, window)
    keys = [("first", "ascending"), ("second", "ascending")]
    assert pa.concat_tables(store.pair_batches()).sort_by(keys) == store.pairs()


def test_pairs_are_exact_across_blocks(store_of, shards, monkeypatch):
    shards(2)
    monkeypatch.setattr(pairs, "_BLOCK_ROWS", 16)
    documents = oracle.random_documents(0, 60, [f"w{n}" for n in range(200)])
    store = store_of(map(oracle.text_of, documents))
    assert oracle.stored_tables(store) == oracle.tables_of(documents)


@pytest.mark.parametrize("seed", range(6))
def test_any_history_of_additions_and_changes_equals_one_scan(tmp_path, shards, seed):
    rng, files = random.Random(seed), {}
    (tmp_path / "in").mkdir()
    for _ in range(7):
        for name in rng.sample("abcde", rng.randint(1, 3)):
            words = rng.sample(oracle.WORDS, 6) if rng.random() < 0.5 else oracle.WORDS
            files[name] = oracle.random_documents(rng.random(), rng.choice([0, 1, 3, 25]), words)
            write(tmp_path / "in" / f"{name}.jsonl", files[name])
        shards(rng.randint(1, 4))
        batch_size = rng.choice([None, 0.001])
        setphrase.scan(tmp_path / "in", tmp_path / "store", label=False, batch_size=batch_size)
        documents = [document for file in files.values() for document in file]
        store = setphrase.Store(tmp_path / "store")
        assert oracle.stored_tables(store) == oracle.tables_of(documents)
        texts = store.documents()["text"].to_pylist()
        assert Counter(texts) == Counter(map(oracle.text_of, documents))


def test_an_unchanged_file_adds_nothing(tmp_path):
    corpus = write(tmp_path / "a.jsonl", oracle.random_documents(0, 20))
    setphrase.scan(corpus, tmp_path / "store", label=False)
    files = set((tmp_path / "store").rglob("*.parquet"))
    corpus.touch()
    (tmp_path / "link.jsonl").symlink_to(corpus)
    again = setphrase.scan([corpus, tmp_path / "link.jsonl"], tmp_path / "store", label=False)
    assert (again.added_documents, again.unchanged_files, again.documents) == (0, 1, 20)
    assert set((tmp_path / "store").rglob("*.parquet")) == files


def test_adding_text_writes_rows_only_for_what_it_holds(tmp_path):
    import pyarrow.parquet as pq

    store = tmp_path / "store"
    setphrase.scan(write(tmp_path / "a.jsonl", oracle.random_documents(0, 200)), store, label=False)
    before = {file: file.read_bytes() for file in store.glob("*/*")}
    setphrase.scan(write_jsonl(tmp_path / "b.jsonl", ["the the"]), store, label=False)
    assert all(file.read_bytes() == content for file, content in before.items())
    new = set(store.glob("*/*.parquet")) - set(before)
    rows = {file.parent.name: pq.read_metadata(file).num_rows for file in new}
    assert rows.pop("positions") == 3 and {*rows.values()} == {1}


def test_a_phrase_that_turns_frequent_has_its_full_count(tmp_path):
    for number in range(6):
        corpus = write_jsonl(tmp_path / f"{number}.jsonl", ["a stitch in time saves nine"])
        setphrase.scan(corpus, tmp_path / "store", label=False)
        ngrams = oracle.stored_tables(setphrase.Store(tmp_path / "store"))[1]
        expected = (number + 1, number + 1) if number >= 4 else None
        assert ngrams.get("a stitch in time saves nine") == expected


def test_count_is_exact_for_rare_phrases_and_slots(store_of):
    documents = oracle.random_documents(3, 80)
    store = store_of(map(oracle.text_of, documents), batch_size=0.005)
    expected = oracle.ngram_counts(documents)
    rng = random.Random(0)
    phrases = rng.sample(sorted(expected), 150)
    rows = store.count(phrases).to_pylist()
    assert [(row["count"], row["documents"]) for row in rows] == [expected[p] for p in phrases]
    for phrase in phrases[:40]:
        pattern = ["*" if rng.random() < 0.4 else word for word in phrase.split()]
        total = sum(
            count
            for other, (count, _) in expected.items()
            if other.count(" ") == len(pattern) - 1
            and all(slot in ("*", word) for slot, word in zip(pattern, other.split(), strict=True))
        )
        assert store.count(" ".join(pattern))["count"].to_pylist() == [total]


def test_count_answers_for_more_than_eight_words(store_of):
    start = "one two three four five six seven eight nine"
    store = store_of([f"{start} ten", f"{start} more", f"{start} ten"])
    assert store.count(f"{start} ten", f"{start} *")["count"].to_pylist() == [2, 3]


@pytest.mark.parametrize("side", ["left", "right", "both"])
@pytest.mark.parametrize("window", [1, 4, 15])
def test_collocates_take_their_margins_from_the_pairs(store_of, side, window):
    documents = oracle.random_documents(5, 40)
    store = store_of(map(oracle.text_of, documents), batch_size=0.002)
    table, weights = Counter(), Counter()
    for (first, second), (count, weight) in oracle.pair_counts(documents, window).items():
        sides = {"right": [(first, second)], "left": [(second, first)]}
        for pair in sides.get(side, [(first, second), (second, first)]):
            table[pair] += count
            weights[pair] += weight
    rows = store.collocates("Red", window=window, side=side).to_pylist()
    assert {row["collocate"] for row in rows} == {other for node, other in table if node == "red"}
    for row in rows:
        pair = "red", row["collocate"]
        margins = [sum(n for key, n in table.items() if key[k] == pair[k]) for k in (0, 1)]
        assert (row["count"], row["weight"]) == (table[pair], pytest.approx(weights[pair]))
        assert 2 ** row["pmi"] == pytest.approx(
            table[pair] * table.total() / margins[0] / margins[1]
        )


@pytest.mark.parametrize("count", [1, 3])
def test_a_long_scan_recounts_ngrams_at_its_end(tmp_path, shards, monkeypatch, count):
    def scan(name, documents, **options):
        setphrase.scan(
            write(tmp_path / name, documents), tmp_path / "store", label=False, **options
        )
        return oracle.stored_tables(setphrase.Store(tmp_path / "store"))

    shards(count)
    monkeypatch.setattr(scan_steps, "_LONG_SCAN_BYTES", 0)
    monkeypatch.setattr(recount, "_WORDS_AT_ONCE", 200)
    first, long, last = (oracle.random_documents(seed, 60) for seed in range(3))
    scan("a.jsonl", first)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(recount, "_recount", lambda *_: 1 / 0)
        scan("b.jsonl", long, batch_size=0.0005)
    assert oracle.stored_tables(setphrase.Store(tmp_path / "store")) == oracle.tables_of(
        first + long
    )
    assert scan("b.jsonl", long) == oracle.tables_of(first + long)
    assert len(Manifest.read(tmp_path / "store").recounted) > count
    assert scan("a.jsonl", last) == oracle.tables_of(long + last)
