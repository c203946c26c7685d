import pytest

from setphrase.core.errors import SetphraseError
from setphrase.corpus.reading.annotated import read_annotated

WORDS = ["took", "New", "York", "into", "account"]
TAGS = ["VERB", "PROPN", "PROPN", "ADP", "NOUN"]


def write(path, *columns, encoding="utf-8"):
    rows = zip(range(1, 6), WORDS, WORDS, TAGS, *columns, strict=True)
    lines = ["# text = x", *("\t".join(map(str, row)) for row in rows)]
    path.write_text("\n".join(lines), encoding, newline="\r\n")
    return path


def conllu_columns():
    return ["_____", "_____", "01251", "_____", "_____", "_____"]


def test_cupt(tmp_path):
    codes = ["1:VID;3:LVC.full", "2:name", "2", "1", "1"]
    [sentence] = read_annotated(write(tmp_path / "a", *conllu_columns(), codes, encoding="utf-16"))
    assert sentence.expressions == [((0, 3, 4), "verbal-idiom"), ((1, 2), "name")]
    assert (sentence.coverage, sentence.heads, sentence.tags) == ("all", [0, 0, 1, 4, 0], TAGS)


def test_a_cupt_file_with_only_verbal_expressions_says_nothing_of_others(tmp_path):
    [sentence] = read_annotated(write(tmp_path / "a", *conllu_columns(), ["1:VID", *"**11"]))
    assert sentence.coverage == "verbal"


def test_conllulex(tmp_path):
    strong, categories = ["_", "1:1", "1:2", "_", "_"], ["V", "N", "_", "P", "N"]
    weak = ["2:1", "_", "_", "2:2", "2:3"]
    columns = [*conllu_columns(), strong, categories, *["_____"] * 3, weak, *["_____"] * 3]
    [sentence] = read_annotated(write(tmp_path / "a", *columns))
    assert sorted(sentence.expressions) == [((0, 3, 4), "collocation"), ((1, 2), "name")]


def test_dimsum(tmp_path):
    [sentence] = read_annotated(write(tmp_path / "a", "BbiII", "00214", *[[""] * 5] * 3))
    assert sentence.expressions == [((0, 3, 4), None), ((1, 2), None)]


def test_errors_name_the_line(tmp_path):
    with pytest.raises(SetphraseError, match=r"a:1: 'x' is not an expression code"):
        read_annotated(write(tmp_path / "a", *conllu_columns(), "x****"))
    (tmp_path / "b").write_text("just some prose\n")
    with pytest.raises(SetphraseError, match=r"b:1: .*tabs"):
        read_annotated(tmp_path / "b")
