import json
import random
from datetime import UTC, datetime, timedelta

import pytest
from prose import Filler, rows_by_phrase

import setphrase

START = datetime(2024, 1, 1, tzinfo=UTC)


@pytest.fixture
def dated(tmp_path):
    """A document an hour."""

    def scan(texts):
        rows = ({"text": t, "time": str(START + timedelta(hours=n))} for n, t in enumerate(texts))
        (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
        setphrase.scan(tmp_path / "a.jsonl", tmp_path / "store", label=False)
        return setphrase.Store(tmp_path / "store")

    return scan


def mixed(filler, size, **phrases):
    texts = [t for phrase, n in phrases.items() for t in filler.around(phrase.replace("_", " "), n)]
    texts += [filler(10) for _ in range(size - len(texts))]
    return random.Random(0).sample(texts, size)


def test_new_and_rising_phrases_but_not_steady_ones(dated):
    filler = Filler()
    before = mixed(filler, 900, red_tape=9, ice_cream=180)
    recent = mixed(filler, 100, red_tape=25, ice_cream=20, purple_monkey=12)
    store = dated(before + recent)
    rows = rows_by_phrase(store.trends())
    assert {p: row["trend"] for p, row in rows.items()} == {
        "red tape": "rising",
        "purple monkey": "new",
    }
    tape, monkey = rows["red tape"], rows["purple monkey"]
    assert (tape["per_million"], tape["baseline_per_million"]) == (25_000, 1000)
    first = next(n for n, text in enumerate(before + recent) if "purple" in text)
    assert monkey["first_seen"] == START + timedelta(hours=first)
    assert ["purple monkey" in example for example in monkey["examples"]] == [True] * 3
    assert store.trends(window="100h") == store.trends()
    assert not len(store.trends(at=START + timedelta(hours=899)))
    assert not len(dated(random.Random(1).sample(before + recent, 1000)).trends())


@pytest.mark.parametrize(
    "repost", ["Buy cheap pills", "{}: you will not believe what this dog did next"]
)
def test_reposts_raise_nothing(dated, repost):
    filler = Filler()
    reposts = [repost.format(f"RT @{filler.word()}") for _ in range(40)]
    assert not len(dated(mixed(filler, 960) + reposts).trends(kind="all"))


def test_a_store_without_times_says_so(store_of):
    with pytest.raises(setphrase.SetphraseError, match="time-field"):
        store_of(["red tape"]).trends()


@pytest.mark.parametrize("year", [2025, 2999])
def test_one_wrong_date_does_not_move_the_window(dated, tmp_path, year):
    filler = Filler()
    store = dated(mixed(filler, 900) + mixed(filler, 100, purple_monkey=12))
    (tmp_path / "b.jsonl").write_text(json.dumps({"text": "From afar.", "time": f"{year}-01-01"}))
    setphrase.scan(tmp_path / "b.jsonl", store.path, label=False)
    assert store.trends(window="100h")["phrase"].to_pylist() == ["purple monkey"]
