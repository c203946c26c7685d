import re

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


@pytest.mark.usefixtures("ray_runtime")
def test_a_worse_model_is_not_published_at_once_or_by_steps(store_of, tmp_path):
    store, model, wrong = store_of(["Nothing yet."]), tmp_path / "model", tmp_path / "wrong.cupt"
    # Annotation that says that nearly nothing is an expression.
    unmarked = re.sub(
        r"(?m)\t[0-9][^\t]*$", "\t*", (ROOT / "pipeline/refresh/dev.cupt").read_text()
    )
    wrong.write_text(unmarked * 8)
    result = setphrase.refresh(store.path, model, annotations=wrong)
    assert result.outcome == "rejected" and result.candidate_f1 < result.current_f1 - 2
    assert setphrase.versions(model)["version"].to_pylist() == [result.version]

    worse = setphrase.refresh(store.path, model, annotations=wrong, tolerance=100)
    assert worse.outcome == "published"
    result = setphrase.refresh(store_of(Filler().around("gently wobbling", 6)).path, model)
    assert result.candidate_f1 >= result.current_f1 - 2
    assert (result.outcome, result.version) == ("rejected", worse.version)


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
