"""Documents, corpus formats and containers give the counts of their plain text."""

import gzip
import json
import subprocess
import sys

import pytest
from documents import PARAGRAPHS, files_of, pdf, tarred, workbook, zipped
from hypothesis import given, settings
from hypothesis import strategies as st

import setphrase
from setphrase.corpus.documents import BadRecord, Document
from setphrase.corpus.reading.columnar import read_columns
from setphrase.corpus.reading.decoding import Held
from setphrase.corpus.reading.formats import read_source
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sources import Source, Split
from setphrase.corpus.store.schemas import documents_of
from setphrase.corpus.tokens.tokeniser import tokenise

FILES = files_of(PARAGRAPHS)


def read(name, content, **options):
    content = content.encode() if isinstance(content, str) else content
    held = Held(name[name.rfind(".") :], content)
    source = Source(None, name, name, len(content), is_found=True, held=held)
    return list(read_source(source, ReadOptions(**options)))


def sentences(records):
    assert all(isinstance(record, Document) for record in records), records
    return [" ".join(words) for words in tokenise(records, "en").sentences()]


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_plain_text(name):
    expected = sentences(read("a.txt", "\n\n".join(PARAGRAPHS)))
    assert sentences(read(name, FILES[name])) == expected
    if not name.endswith(".gz"):
        assert sentences(read(f"{name}.gz", gzip.compress(FILES[name]))) == expected


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "  \n"])
def test_markdown_front_matter_is_metadata(end):
    [document] = read("a.md", end.join(["---", 'level: "B2"', "---", "They gave up.", ""]))
    assert (document.text.strip(), document.metadata) == ("They gave up.", {"level": "B2"})


@pytest.mark.parametrize(
    "text",
    [
        "and/or he/she 1/2 km/h input/output w/o a/c",
        "snake_case new_york __init__ my_var other_name file_1",
        "<3 you, if a < b and c > d",
        "<name> was here",
        "apple\npear\nplum\nfig\n",
        "(See below) (a) first (b) second",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert [record.text for record in read("a.txt", text)] == [text]


def test_markup_that_is_not_read_is_never_counted_in_silence(tmp_path):
    assert "LaTeX" in read("a.tex", "\\documentclass{article}\nHi")[0].reason
    assert "style sheet" in read("a.css", "p { color: red }")[0].reason
    with pytest.warns(UserWarning, match="HTML or XML tags"):
        assert setphrase.scan(["It is <b>here</b> now."], tmp_path, label=False).bad_records == 0


def test_a_pdf_loses_its_heads_and_keeps_a_phrase_across_pages():
    def page(number, *lines):
        body = [(700 - 14 * at, 11, line) for at, line in enumerate(lines)]
        return [(750, 11, "Annual Report"), *body, (40, 11, f"Page {number} of 2")]

    first = page(1, "The central govern-", "ment cut all the red")
    first.insert(1, (720, 18, "Results"))
    found = sentences(read("a.pdf", pdf([first, page(2, "tape in a long-", "term plan.")])))
    assert found == [
        "Results",
        "The central government cut all the red tape in a long - term plan .",
    ]
    assert "no text layer" in read("a.pdf", pdf([[]]))[0].reason


def test_attributes_headers_and_speakers_are_fields():
    play = """<TEI><teiHeader><title>T</title><date when="1601"/></teiHeader><text level="B2">
        <sp><speaker>Ann</speaker><l>Go on.</l></sp><u who="#b">No.</u></text></TEI>"""
    first, second = read("a.xml", play)
    assert first.metadata == {"title": "T", "date": "1601", "level": "B2", "speaker": "Ann"}
    assert (second.text, second.metadata["speaker"], second.time.year) == ("No.", "b", 1601)
    records = "<all><r><a>1</a><body>One</body><z>9</z></r><r><body>Two</body></r></all>"
    assert [r.metadata for r in read("a.xml", records)] == [{"a": "1", "z": "9"}, None]
    [turn] = read("a.cha", "@Begin\n@ID:\teng|x|CHI|2;06.|female\n*CHI:\t(be)cause ice+cream@c .")
    assert (turn.text, turn.metadata["age"]) == ("because ice cream.", "2;06.")


def test_own_tags_and_a_side_table_can_be_queried(tmp_path):
    (folder := tmp_path / "corpus").mkdir()
    for name in ("a.vrt", "slashes", "a.docx"):
        (folder / name).write_bytes(FILES[name])
    (folder / "bad.docx").write_bytes(FILES["a.docx"][:100])
    rows = [["File name", "level"], ["A.vrt", "B2"], ["slashes", "B2"], ["a.docx", "C1"]]
    (table := folder / "about.xlsx").write_bytes(workbook(rows))
    summary = setphrase.scan(folder, tmp_path / "store", label=False, metadata=table)
    assert (summary.documents, summary.bad_records) == (3, 1)
    store = setphrase.Store(tmp_path / "store")
    assert store.count('[tag="JJ"] "tape"')["count"].to_pylist() == [6]
    assert store.count("red tape", where="level=C1")["count"].to_pylist() == [3]


def test_one_bad_member_is_set_aside_and_folders_are_groups():
    files = {"c/news/a.txt": "One", "c/news/b.pdf": "%PDF-broken", "c/posts/c.txt": "Two"}
    for name, content in (("c.zip", zipped(files)), ("c.tgz", tarred(files))):
        one, bad, two = read(name, content)
        assert (one.group, bad.file, bad.line, two.group) == (
            "news",
            f"{name}/c/news/b.pdf",
            0,
            "posts",
        )


def test_no_entity_is_fetched_and_no_member_is_written(tmp_path, monkeypatch):
    (secret := tmp_path / "secret").write_text("hidden")
    markup = f'<!DOCTYPE a [<!ENTITY x SYSTEM "{secret.as_uri()}">]><a>Shown &x;</a>'
    warning, document = read("a.xml", markup)
    assert warning.is_warning and document.text == "Shown"
    monkeypatch.chdir(tmp_path)
    assert read("a.zip", zipped({"../../out.txt": "One", "in.txt": "Two"}))[0].text == "One"
    assert [*tmp_path.iterdir()] == [secret] and not (tmp_path / "../../out.txt").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="It needs RLIMIT_DATA.")
def test_limits_hold_under_a_cap_on_memory(tmp_path):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    nested = zipped({"a.txt": "One"})
    for _ in range(4):
        nested = zipped({"a.zip": nested})
    far = '<worksheet><sheetData><row><c r="XFD1048576"><v>1</v></c></row></sheetData></worksheet>'
    files = {
        "laughs.xml": f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><a>&e10;</a>'.encode(),
        "deep.xml": b"<a>" * 10**6,
        "large.zip": zipped({"a.txt": bytes(270 * 2**20)}),
        "nested.zip": nested,
        "far.xlsx": zipped({"xl/worksheets/sheet1.xml": far}),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    program = f"""import resource, pathlib
from setphrase.corpus.reading import formats, options, sources
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
with sources.find_sources([{str(tmp_path)!r}]) as found:
    print(*(r for s in found for r in formats.read_source(s, options.ReadOptions())), sep="\\n")"""
    lines = subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()
    assert len(lines) == len(files) and all("limit" in line for line in lines), lines


@settings(max_examples=400, deadline=None)
@given(st.sampled_from(sorted(FILES)), st.data())
def test_a_damaged_file_gives_documents_or_bad_records(name, data):
    content, pieces = (
        bytearray(FILES[name]),
        [b"", b"<", b">", b"</s>", b"\n", b"\t", b"/", b"&", b"("],
    )
    for _ in range(data.draw(st.integers(1, 4))):
        at, size = data.draw(st.integers(0, len(content))), data.draw(st.integers(0, 30))
        content[at : at + size] = data.draw(st.sampled_from(pieces) | st.binary(max_size=2))
    records = read(name, bytes(content))
    tokenise([record for record in records if isinstance(record, Document)], "en")
    if content.isascii() and not name.endswith((".pdf", ".rtf")):
        # Only a library's own failure is worded so.
        assert not any(isinstance(r, BadRecord) and "can't be read" in r.reason for r in records)


FIELDS = {
    "ID": st.sampled_from([" x", "y"]) | st.integers(-5, 5),
    "time": st.sampled_from(
        [10**9, 2020, 2020010112, "2024-01-02", "2024-01-02T03:04+01:00", "9:30"]
    ),
    "group": st.sampled_from(["g ", "", None]),
    " level": st.sampled_from(["B2", "2020-01-01", 7, 1.5, True, {"a": 1}]),
}


@settings(max_examples=300, deadline=None)
@given(
    st.lists(
        st.fixed_dictionaries({"text": st.sampled_from(["a b", " é\u2028", ""])}, optional=FIELDS),
        min_size=1,
        max_size=2,
    ),
    st.sampled_from(["\n", "\n \n", "\r\n", " "]),
    st.sampled_from(["text", "jsonl"]),
)
def test_reading_into_columns_gives_the_same_documents(records, gap, form):
    content = gap.join(json.dumps(record, ensure_ascii=False) for record in records * 2).encode()
    source = Source(
        None, "a", "a", len(content), "folder", Split(0, 1, "utf-8"), held=Held("", content)
    )
    options = ReadOptions(input_format=form, lines=True)
    table = read_columns(source, form, options)
    assert table is not None or form == "jsonl" or "\r" in gap
    assert table is None or documents_of(table) == list(read_source(source, options))
