"""Sketches, frames, bundles' classes, profiles, and the list's explanations."""

import math
import random
from collections import Counter, defaultdict

import pytest
from click.testing import CliRunner
from prose import Filler

import setphrase
from setphrase.analysis.bundle_classes import classes_of
from setphrase.analysis.corpus import Corpus
from setphrase.analysis.phrase_frames import list_frames
from setphrase.analysis.profile import profile
from setphrase.analysis.sketch import word_sketch
from setphrase.cli.main import main
from setphrase.core.executor import ThreadExecutor
from setphrase.corpus.store.snapshot import Snapshot

ESSAYS = {
    "b1/a.txt": "She made a big mistake. He made a mistake in the test. We took a risk.",
    "b1/b.txt": "They made a decision. Of course, cats and dogs chase birds.",
    "c1/c.txt": "On the other hand, we took a decision. Thank you very much.",
    "c1/d.txt": "",
}


@pytest.fixture(scope="module")
def essays(tmp_path_factory):
    folder = tmp_path_factory.mktemp("usage")
    for name, text in ESSAYS.items():
        (file := folder / "essays" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    setphrase.scan(folder / "essays", folder / "store", batch_size=0.00005)
    return setphrase.Store(folder / "store")


def rows_of(table, *keys):
    return {tuple(row[key] for key in keys): row for row in table.to_pylist()}


def test_a_sketch_scores_each_relation(essays):
    rows = rows_of(essays.sketch("make", pos="verb"), "relation", "collocate")
    assert [key[1] for key in rows if key[0] == "object"] == ["mistake", "decision"]
    decision = rows["object", "decision"]
    assert decision["log_dice"] == pytest.approx(14 + math.log2(2 * 1 / (3 + 2)))
    assert decision["wording"] == "made a decision" and "They made a" in decision["example"]
    rows = rows_of(essays.sketch("mistake"), "relation", "collocate")
    assert rows["object_of", "make"]["count"] == 2 and ("modifier", "big") in rows
    assert ("and_or", "cat") in rows_of(essays.sketch("dog"), "relation", "collocate")
    assert not len(essays.sketch("make", pos="NOUN")) and not len(essays.sketch("zebra"))


def test_a_sketch_contrasts_two_lemmas(essays):
    rows = [
        row for row in essays.sketch("make", vs="take").to_pylist() if row["relation"] == "object"
    ]
    assert [(row["collocate"], row["count"], row["vs_count"]) for row in rows] == [
        ("mistake", 2, 0),
        ("decision", 1, 1),
        ("risk", 0, 1),
    ]


@pytest.mark.parametrize(("length", "edges"), [(2, True), (3, False), (5, False)])
def test_frames_equal_a_plain_count(store_of, length, edges):
    chance = random.Random(length)
    texts = [" ".join(chance.choices(["ab", "cd", "ef", "gh", ","], k=40)) for _ in range(30)]
    fillers, holders = defaultdict(Counter), defaultdict(set)
    for number, words in enumerate(map(str.split, texts)):
        for run in zip(*(words[at:] for at in range(length)), strict=False):
            for slot in range(1 - edges, length - 1 + edges) if "," not in run else ():
                frame = " ".join([*run[:slot], "*", *run[slot + 1 :]])
                fillers[frame][run[slot]] += 1
                holders[frame].add(number)
    rows = rows_of(
        store_of(texts, batch_size=0.001).frames(length, min_count=3, edges=edges), "phrase"
    )
    assert {frame for (frame,) in rows} == {
        f for f, own in fillers.items() if own.total() > 2 and len(own) > 1
    }
    for (frame,), row in rows.items():
        own = fillers[frame]
        assert [tuple(f.values()) for f in row["fillers"]] == sorted(
            own.items(), key=lambda f: (-f[1], f[0])
        )
        assert (row["count"], row["documents"], row["types"]) == (
            own.total(),
            len(holders[frame]),
            len(own),
        )
        shares = [count / own.total() for count in own.values()]
        assert row["entropy"] == pytest.approx(-sum(p * math.log2(p) for p in shares))


@pytest.mark.parametrize(
    ("phrase", "structure", "function"),
    [
        ("the end of the", "noun phrase with of", "referential"),
        ("on the other hand", "other prepositional phrase", "discourse"),
        ("it is important to", "anticipatory it", "stance"),
        ("do you want to", "question", "stance"),
        ("was taken to hospital", "passive verb", None),
    ],
)
def test_a_bundle_has_its_classes(phrase, structure, function):
    assert classes_of(phrase) == (structure, function)


def test_bundles_merge_and_compare(store_of):
    filler = Filler()
    ours = store_of(
        filler.around("it has been suggested that long-term", 8) + filler.around("at the end of", 6)
    )
    theirs = store_of(filler.around("at the end of", 20))
    assert len(ours.bundles()) == 4
    assert ours.bundles(merge=True).select(["phrase", "count"]).to_pylist() == [
        {"phrase": "it has been suggested that long-term", "count": 8},
        {"phrase": "at the end of", "count": 6},
    ]
    last = ours.bundles(vs=theirs).to_pylist()[-1]
    assert (last["phrase"], last["count"], last["vs_count"], last["function"]) == (
        "at the end of",
        6,
        20,
        "referential",
    )
    assert last["g2"] < 0


def test_a_profile_counts_the_words_inside_spans(essays):
    spans, rows = essays.spans().to_pylist(), essays.profile(reference=essays).to_pylist()
    for row, text in zip(rows, ESSAYS.values(), strict=True):
        own = [span for span in spans if span["id"] == row["id"]]
        inside = {at for span in own for part in span["parts"] for at in range(*part)}
        starts = [at for at in range(len(text)) if text[at].isalpha() and text[at - 1] in " ."]
        assert row["words"] == len(starts)
        assert row["coverage"] == len(inside.intersection(starts)) / max(1, len(starts))
    assert rows[0]["light-verb"] > 0 == rows[0]["function:thanking"] < rows[2]["function:thanking"]
    assert rows[0]["mean_pmi"] > 2 and rows[0]["unattested"] == 0 and rows[3]["mean_pmi"] is None
    first, _ = essays.profile(by="group").to_pylist()
    assert (first["group"], first["documents"], first["words"]) == ("b1", 2, 27)
    types = {span["phrase"] for span in spans if "b1" in span["id"]}
    assert first["types_per_thousand"] == pytest.approx(1000 * len(types) / 27)


def test_one_command_takes_essays_to_a_csv(essays, tmp_path):
    for given in ("essays", "store"):
        arguments = [
            "profile",
            str(essays.path.parent / given),
            "-o",
            str(tmp_path / f"{given}.csv"),
        ]
        assert CliRunner().invoke(main, arguments).exit_code == 0
    assert (text := (tmp_path / "essays.csv").read_text()) == (tmp_path / "store.csv").read_text()
    assert text.startswith("id,group,words,coverage,") and text.count("\n") == 5


@pytest.mark.parametrize(
    "ask",
    [
        lambda corpus: word_sketch(corpus, "make", None, None, 1, None),
        lambda corpus: list_frames(corpus, 3, [0, 1], 2, None).sort_by("phrase"),
        lambda corpus: profile(corpus, None, None),
        lambda corpus: profile(corpus, "group", None),
    ],
)
def test_shards_give_the_same_answer(essays, ask):
    snapshot = Snapshot.latest(essays.path)
    answers = ThreadExecutor(size=4).run(lambda comm, _: ask(Corpus(snapshot, (), comm)), [0] * 4)
    assert len(answers[0]) and answers[0].to_pylist() == ask(Corpus(snapshot)).to_pylist()


def test_the_list_explains_itself_and_takes_settings(store_of):
    store = store_of(Filler().around("lunar cheese factory", 12))

    def failed(phrase, **options):
        return {
            r["test"]: r["reason"]
            for r in store.explain(phrase, **options).to_pylist()
            if not r["passed"]
        }

    assert failed("lunar cheese factory").keys() == {"marked"}
    assert "'lunar cheese factory'" in failed("lunar cheese")["independent"]
    assert failed("solar cheese").keys() == {"count", "listed"}
    assert "lunar cheese factory" in store.phrases()["phrase"].to_pylist()
    assert store.phrases(settings={"boilerplate_edge": 1, "usual_share": 0}, kind="boilerplate")[
        "phrase"
    ].to_pylist() == ["lunar cheese factory"]
    with pytest.raises(setphrase.SetphraseError, match="from 0 to 1"):
        store.phrases(settings={"least_npmi": "high"})


def test_a_lexicon_has_kinds_of_its_own(store_of, tmp_path):
    (lexicon := tmp_path / "own.csv").write_text("phrase,kind\nlunar cheese,Legal term\n")
    store = store_of(Filler().around("lunar cheese", 12))
    assert store.phrases(lexicon=lexicon, kind="legal-term")["phrase"].to_pylist() == [
        "lunar cheese"
    ]
    arguments = ["label", "--text", "Of course it is lunar cheese.", "--lexicon", str(lexicon)]
    joined = CliRunner().invoke(main, [*arguments, "--format", "tokens", "--kind", "legal-term"])
    assert joined.stdout == "Of course it is lunar_cheese .\n"
    page = CliRunner().invoke(main, [*arguments, "--format", "html"]).stdout
    assert '[class~="legal-term"] { --c:' in page and '<mark class="legal-term"' in page
