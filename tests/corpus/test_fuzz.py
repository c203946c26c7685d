"""Damaged copies of good input give documents or a clear error, and never a wrong offset."""

import contextlib
import io
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import setphrase
from setphrase.core.durations import seconds_in
from setphrase.corpus.documents import Document
from setphrase.corpus.reading.annotated import read_annotated
from setphrase.corpus.reading.formats import read_source, splits_of
from setphrase.corpus.reading.live import read_live
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.phrase_lists import read_phrase_list
from setphrase.corpus.reading.sources import find_sources
from setphrase.corpus.reading.times import AmbiguousDateError, parse_time
from setphrase.corpus.store.schemas import table_of
from setphrase.corpus.tokens.spelling import clean_form
from setphrase.corpus.tokens.tokeniser import tokenise
from setphrase.models.identifier.evaluation import evaluate
from setphrase.models.identifier.listed_phrases import Lexicon

CSV = 'id,text,time\na,"Café, ""of"" course",25/03/2024\nb,"two\nlines",1711324800\n'
JSONL = '{"id": 1, "text": "gave up é", "time": "March 2, 2024 5pm EST"}\n{"text": "\\u00e9"}\n'
ROWS = ("1 gave give VERB _ _ 0 _ _ _", "2 it it PRON _ _ 1 _ _ _", "3 up up ADP _ _ 1 _ _ _")
CUPT = "# newdoc id = d\n# text = gave it up\n" + "".join(
    f"{row} {code}\n".replace(" ", "\t")
    for row, code in zip(ROWS, ["1:VPC", "*", "1"], strict=True)
)
LEX = "".join(
    f"{row} {code} V _ _ _ _ _ _ _\n".replace(" ", "\t")
    for row, code in zip(ROWS, ["1:1", "_", "1:2"], strict=True)
)
DIMSUM = "1 gave give VERB B 0\n2 it it PRON o 0\n3 up up ADP I 1\n".replace(" ", "\t")
LEXICON = "phrase;kind;status\ngive something up;phrasal-verb;\nmake up one's *;;reject\n"
PIECES = [
    *(piece.encode() for piece in [*"\t\n\r\0 ,;\"'{}[]#:-._*/0129é²\u00ad\u2028\ufeff", "\n\n"]),
    *(b"\xff", b"\xff\xfe", b"\x81", b"\\ud800", b"9" * 30, b"9" * 5000, b"[" * 300, b"&#0;"),
]


@st.composite
def damaged(draw, text):
    content = text.encode(draw(st.sampled_from(["utf-8", "utf-8", "utf-8", "utf-16"])))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(content)))
        piece = draw(st.sampled_from([b"", *PIECES]) | st.binary(max_size=3))
        content = content[:start] + piece + content[start + draw(st.integers(0, 6)) :]
    return content


def damaged_text(text):
    return damaged(text).map(lambda content: content.decode(errors="surrogateescape"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def check(records):
    documents = [record for record in records if isinstance(record, Document)]
    assert len(table_of("documents", documents)) == len(documents)
    for document in documents:
        tokens = tokenise([document], "en")
        for start, end, form in zip(tokens.starts, tokens.ends, tokens.form_ids, strict=True):
            assert 0 <= start <= end <= len(document.text)
            assert not document.conll or clean_form(document.text[start:end]) == tokens.forms[form]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "One line.\nAnd é another.\n" * 3),
        ("a.csv", CSV),
        ("a.tsv", CSV.replace(",", "\t")),
        ("a.jsonl", JSONL),
        ("a.json", "[" + JSONL.replace("}\n{", "},{") + "]"),
        ("a.cupt", f"{CUPT}\n{CUPT}"),
    ],
    ids=lambda value: value[:7],
)
@given(data=st.data())
def test_corpora(folder, name, text, data):
    (folder / name).write_bytes(data.draw(damaged(text)))
    options = ReadOptions(lines=data.draw(st.booleans()))
    with find_sources([folder / name]) as [source]:
        splits = splits_of(source, options, 16)
        try:
            check(records := list(read_source(source, options)))
        except setphrase.SetphraseError as error:
            with pytest.raises(setphrase.SetphraseError, match=re.escape(str(error))):
                [record for split in splits for record in read_source(split, options)]
        else:
            assert [record for split in splits for record in read_source(split, options)] == records


@given(damaged(JSONL + "Plain text.\n"))
def test_a_pipe(content):
    batches = list(read_live(io.BytesIO(content), ReadOptions()))
    check(record for batch in batches for record in batch)


@pytest.mark.parametrize("text", [CUPT, LEX, DIMSUM], ids=["cupt", "conllulex", "dimsum"])
@given(data=st.data())
def test_annotated_files(folder, labeller, text, data):
    (folder / "a").write_bytes(data.draw(damaged(f"{text}\n{text}")))
    with contextlib.suppress(setphrase.SetphraseError):
        for sentence in (sentences := read_annotated(folder / "a")):
            members = [member for e in sentence.expressions for member in e.members]
            assert all(0 <= at < len(sentence.words) for at in members + (sentence.heads or []))
        assert 0 <= evaluate(labeller, sentences)[0].f1 <= 100


@pytest.mark.parametrize("text", [LEXICON, "give up\n# note\nby and large\n"], ids=["csv", "list"])
@given(data=st.data())
def test_lexicons(folder, labeller, text, data):
    (folder / "a").write_bytes(data.draw(damaged(text)))
    with contextlib.suppress(setphrase.SetphraseError):
        entries, lemmas = read_phrase_list(folder / "a"), labeller.model.knowledge.lemmas
        tokens = tokenise([Document(None, "They gave it up, and made up my mind.")], "en")
        pos = labeller.run_network(tokens)[1].pos
        for number, members, _ in Lexicon(entries, lemmas, "en").matches(tokens, pos):
            assert number < len(entries) and members[-1] < len(tokens.form_ids)


@given(
    damaged_text("2024-03-25T10:00+01:00") | damaged_text("25.03.24 5pm") | damaged_text("45376")
)
@example("9" * 400)
@example("9h" + "9" * 40)
def test_times(text):
    with contextlib.suppress(ValueError, AmbiguousDateError):
        time = parse_time(text)
        assert time is None or not time.utcoffset()


@given(damaged_text("1h 30.5min"))
def test_durations(text):
    with contextlib.suppress(setphrase.SetphraseError):
        assert seconds_in(text) > 0


@pytest.fixture(scope="module")
def store(folder):
    (folder / "text").write_text("They gave up, of course, 2 times. " * 3)
    setphrase.scan(folder / "text", folder / "store")
    return setphrase.Store(folder / "store")


@given(damaged_text("gave * , of NUM"))
@example("")
@example("\udcff")
def test_queries(store, phrase):
    with contextlib.suppress(setphrase.SetphraseError):
        count = store.count(phrase)["count"][0].as_py()
        assert len(store.kwic(phrase, exact=True)) == count <= len(store.kwic(phrase))
        assert count or not len(store.collocates(phrase))
