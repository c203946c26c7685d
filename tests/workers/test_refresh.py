import pytest
from files import ROOT, json_lines, run
from prose import Filler

import setphrase

EXAMPLES = [path.read_text() for path in sorted(ROOT.glob("examples/*/*"))]


def marked(model, text):
    return {(s["phrase"], s["source"]) for s in setphrase.Labeller(model).label(text)["spans"]}


def test_versions_are_published_listed_and_rolled_back(store_of, tmp_path):
    store, model = store_of(Filler().around("gently wobbling", 6)), tmp_path / "model"
    assert "Published" in run("refresh", store.path, "-o", model).stderr
    assert marked(model, "It was gently wobbling.") == {("gently wobbling", "corpus")}
    assert setphrase.refresh(store.path, model).outcome == "unchanged"
    run("rollback", model)
    rows = json_lines(run("versions", model, "--format", "jsonl").stdout)
    assert [(row["number"], row["current"]) for row in rows] == [(1, True), (2, False)]
    assert not marked(model, "It was gently wobbling.")
    with pytest.raises(setphrase.SetphraseError, match="no earlier version"):
        setphrase.rollback(model)
    assert setphrase.rollback(model, rows[1]["version"])["number"] == 2


def test_a_candidate_below_the_bar_is_not_published(store_of, tmp_path):
    store = store_of(EXAMPLES)
    result = setphrase.refresh(store.path, tmp_path / "model", tolerance=-50)
    assert result.outcome == "rejected"
    assert setphrase.versions(tmp_path / "model")["version"].to_pylist() == [result.version]


@pytest.mark.usefixtures("ray_runtime")
def test_a_fine_tune_learns_decisions_and_keeps_the_rest(store_of, tmp_path):
    subjects = ["We", "They", "The pilots", "My aunts", "Some people", "Our guests"]
    ends = ["on Monday", "at home", "last week", "before lunch", "in the garden"]
    texts = [f"{who} were gently wobbling {when}." for who in subjects for when in ends]
    store, model, lexicon = store_of(EXAMPLES + texts), tmp_path / "model", tmp_path / "a.csv"
    lexicon.write_text("phrase,kind\ngently wobbling,fixed\n")
    result = setphrase.refresh(store.path, model, lexicon=lexicon)
    assert (result.outcome, result.fine_tuned) == ("published", True)
    assert result.candidate_f1 >= result.current_f1 - 2 > 75
    assert ("gently wobbling", "model") in marked(model, "The tables were gently wobbling today.")
    assert setphrase.refresh(store.path, model, lexicon=lexicon).outcome == "unchanged"
