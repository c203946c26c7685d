import gzip
import json
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from setphrase.core.errors import SetphraseError
from setphrase.corpus.documents import BadRecord, Document
from setphrase.corpus.reading import decoding
from setphrase.corpus.reading.annotated import read_annotated
from setphrase.corpus.reading.formats import read_source, splits_of
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sources import find_sources
from setphrase.corpus.tokens.tokeniser import tokenise

TIME = datetime(2024, 3, 25, tzinfo=UTC)
EXPECTED = [
    Document("a", "Café “au lait”, please", TIME, "x"),
    Document("b", "two\nlines", None, "y"),
]
CSV = 'id,text,time,group\na,"Café “au lait”, please",2024-03-25,x\nb,"two\nlines",,y\n'
ROWS = [
    {"id": "a", "text": EXPECTED[0].text, "time": "2024-03-25", "group": "x"},
    {"id": "b", "text": EXPECTED[1].text, "time": None, "group": "y"},
]
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


def read(*inputs, **options):
    with find_sources(inputs) as sources:
        return [
            record for source in sources for record in read_source(source, ReadOptions(**options))
        ]


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


def summary(records):
    return [record.line if isinstance(record, BadRecord) else record.text for record in records]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("a.CSV", CSV.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.csv", CSV.encode("cp1252")),
        ("a.csv", CSV.replace(",", ";").replace("”;", "”,")),
        ("a.csv", "sep=,\nMy corpus,,,\n\n" + CSV.replace("id,text", " ID ,Text") + ",,,\n\n"),
        ("a.csv", CSV.replace("2024-03-25", "25/03/2024")),
        ("a.csv", CSV.replace("2024-03-25", '"March 25, 2024"')),
        ("a.csv", CSV.replace("2024-03-25", "45376")),
        ("a.tsv", CSV.replace(",", "\t").replace("”\t", "”,").encode("utf-16")),
        ("a.csv.gz", gzip.compress(CSV.encode())),
        ("a.jsonl", JSONL),
        ("a.jsonl", JSONL.replace("\n", "\r\n\r\n").encode("utf-16")),
        ("a.jsonl", JSONL.replace('"2024-03-25"', "1711324800000").encode("utf-8-sig")),
        ("a.jsonl.zst", pa.compress(JSONL.encode(), "zstd", asbytes=True)),
        ("a.json", json.dumps(ROWS, indent=2)),
        ("a.json", JSONL),
        ("a.jsonl", json.dumps(ROWS, indent=2)),
        ("a.jsonl", JSONL.replace('"text"', '"Text"', 1).replace('"id"', '"ID"', 1)),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_files_as_people_save_them(file, name, content):
    assert read(file(name, content)) == EXPECTED


def test_parquet_with_fields_of_other_names(tmp_path):
    columns = {"key": ["a", "b"], "Body": [d.text for d in EXPECTED], "when": [TIME, None]}
    pq.write_table(pa.table({**columns, "group": ["x", "y"]}), tmp_path / "a.parquet")
    first, second = read(tmp_path, text_field="body", id_field="key", time_field="when")
    assert [first, second] == [EXPECTED[0]._replace(metadata={"when": str(TIME)}), EXPECTED[1]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["naïve", "It’s £5 – “cheap”\r\nfor a café", "of course"])
def test_plain_text_in_any_usual_encoding(file, encoding, text):
    assert summary(read(file("a.txt", text.encode(encoding)))) == [text]
    assert summary(read("a.txt", lines=True)) == text.split("\r\n")


@pytest.mark.parametrize(
    "text", ["🙂🙂🙂 ∑∫√ ░▒▓", "привет мир", "日本語のテキスト", "é", "a\x03", ""]
)
def test_unusual_utf8_is_not_taken_for_a_code_page(file, text):
    assert summary(read(file("a.txt", text))) == [text]


def test_a_large_file_is_judged_by_its_start(file, monkeypatch):
    monkeypatch.setattr(decoding, "_SAMPLE_SIZE", 101)
    for encoding in ("utf-8", "utf-16"):
        assert (
            summary(read(file("a", ("éé é\n" * 99).encode(encoding)), lines=True)) == ["éé é"] * 99
        )


def test_another_encoding_can_be_named(file):
    assert summary(read(file("a.txt", "привет".encode("cp1251")), encoding="cp1251")) == ["привет"]


def test_bad_json_records_are_reported_and_the_rest_kept(file):
    lines = [
        '{"text": "é"}',
        "{oops",
        '{"text": 5}',
        "[1]",
        '{"id": 1}',
        '{"text": "", "time": "x"}',
    ]
    records = read(file("a.jsonl", "\n".join(lines).encode() + b'\n\xff\xfe\n{"text": "last"}'))
    assert summary(records) == ["é", 2, 3, 4, 5, 6, 7, "last"]
    assert str(records[2]) == "a.jsonl:3: 'text' is not a string"


def test_a_broken_json_array_is_one_message_with_the_line(file):
    [bad] = read(file("a.json", '[\n{"text": "a"},\n{"text": "b",}\n]'))
    assert "line 3: trailing comma" in bad.reason


def test_bad_csv_rows_cost_only_themselves(file):
    content = 'id,text\n1,"two\nlines"\n2,a,b\n3,"never closed\n4,fine\n5\n6,"quoted"\n'
    assert summary(read(file("a.csv", content))) == ["two\nlines", 4, 5, "fine", 7, "quoted"]


def test_quotes_in_a_tsv_may_be_plain_text(file):
    assert summary(read(file("a.tsv", 'id\ttext\n1\t"Hi" he said\n2\tok\n'))) == [
        '"Hi" he said',
        "ok",
    ]


@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", "id,body\n1,x\n"), ("a.jsonl", '{"body": ""}')]
)
def test_a_missing_text_column_names_those_there_are(file, name, content):
    with pytest.raises(SetphraseError, match=r"no field or column 'text'.*'body'.*--text-field"):
        read(file(name, content))


def test_an_ambiguous_date_is_never_guessed(file):
    name = file("a.csv", "text,time\nx,01/02/2024\n")
    with pytest.raises(SetphraseError, match=r"a\.csv:2.*--date-order"):
        read(name)
    assert read(name, date_order="mdy")[0].time.month == 1
    assert read(file("b.csv", "text,time\nx,01/02/2024\ny,13/02/2024\n"))[0].time.month == 2


def test_a_truncated_archive_keeps_what_came_before(file):
    content = "".join(f"line {n * 7919}\n" for n in range(200_000))
    *documents, last = read(
        file("a.txt.gz", gzip.compress(content.encode())[:-9000]), lines=True, encoding="utf-8"
    )
    assert len(documents) > 100_000
    assert "can't be read" in last.reason


def test_a_document_past_the_limit_is_refused(file, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_DOCUMENT_SIZE", 100_000)
    name = file("a.txt.gz", gzip.compress(b"x" * 10**7))
    assert "limit" in read(name)[0].reason
    assert "limit" in read(name, lines=True)[0].reason


def test_folders_and_globs(file):
    for name in ("c/news/é 1.txt", "c/top", "c/.hidden", "c/.git/x", "c/s/setphrase-store.json"):
        file(name, "words")
    file("c/picture.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    first, picture, top = read("c")
    assert (first.id, first.group, top.id, top.group) == ("c/news/é 1.txt", "news", "c/top", None)
    assert "not text" in picture.reason
    assert [document.id for document in read("c/**/*.txt", "c/news/*")] == ["c/news/é 1.txt"]
    with pytest.raises(SetphraseError, match="No such file or folder: c/missing"):
        read("c/missing")


def test_conll_keeps_its_tokens_and_sentences(file):
    content = (
        "# newdoc id = d\n# text = Don't go. Stay\n1-2\tDon't\n1\tDo\n2\tn't\n3\tgo.\n4\tStay\n\n"
        "1\twell-known\n1.1\tgone\n2\tNew York\n\n1 no tabs\n\n# newdoc\n1\tend\n"
    )
    bad, *documents = read(file("a.cupt", content))
    assert (bad.line, documents[0].id) == (13, "d")
    assert [d.text for d in documents] == ["Don't go. Stay\nwell-known New York", "end"]
    tokens = tokenise(documents, "en")
    assert tokens.sentences() == [["Do", "n't", "go.", "Stay"], ["well-known", "New_York"], ["end"]]
    assert documents[0].text[tokens.starts[5] : tokens.ends[5]] == "New York"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Тем не менее мы пришли вовремя, и никто нас не заметил.", "cp1251"),
        ("经济发展是我们最重要的任务，也是人民的希望。", "gbk"),
        ("Zażółć gęślą jaźń, mówił dziadek, gdy wracaliśmy późno.", "cp1250"),
        ("Ça va très bien, répondit l’élève à côté de la fenêtre.", "mac-roman"),
        ("No mark tells the byte order.", "utf-16-le"),
    ],
)
def test_other_encodings_are_detected(file, text, encoding):
    assert summary(read(file("a.txt", text.encode(encoding)))) == [text]


def test_a_stray_byte_garbles_nothing(file):
    name = file("a.txt", "I don’t know.\nA café.\n".encode() + b"A caf\xe9.\n")
    [bad] = read(name)
    assert "a.txt" in str(bad) and "--encoding" in str(bad)
    assert summary(read(name, lines=True)) == ["I don’t know.", "A café.", 3]


def test_a_quotation_that_runs_over_tsv_rows_swallows_none(file):
    texts = ['"We came.', "We saw.", 'We left."']
    content = "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))
    assert summary(read(file("a.tsv", content))) == texts


@pytest.mark.parametrize("time", ["202403", "2024.03", "2024-03", "20240301", "202403010000"])
def test_a_year_and_month(file, time):
    assert read(file("a.csv", f"text,time\nx,{time}\n"))[0].time == datetime(2024, 3, 1, tzinfo=UTC)


@pytest.mark.parametrize("time", ["2024.5", "240325", "17"])
def test_a_small_number_is_not_taken_for_1970(file, time):
    assert "not a date" in read(file("a.csv", f"text,time\nx,{time}\n"))[0].reason


def test_a_file_has_one_date_order_however_it_is_split(file):
    def months(*times):
        name = file("a.jsonl", "".join(json.dumps({"text": "x", "time": t}) + "\n" for t in times))
        with find_sources([name]) as [source]:
            splits = splits_of(source, ReadOptions(), 16)
            assert len(splits) == len(times)
            return [r.time.month for split in splits for r in read_source(split, ReadOptions())]

    assert months("01/02/2024", "03/04/2024", "25/12/2024") == [2, 4, 12]
    with pytest.raises(SetphraseError, match="another order"):
        months("25/12/2024", "01/02/2024", "12/25/2024")


def test_parquet_with_nanoseconds(tmp_path):
    times = pa.array([int(TIME.timestamp()) * 10**9 + 1], pa.timestamp("ns"))
    pq.write_table(pa.table({"text": ["a"], "time": times}), tmp_path / "a.parquet")
    assert [type(d.time) is datetime and d.time for d in read(tmp_path)] == [TIME]


def test_zstd_with_a_long_window(file):
    zstd = decoding.zstd
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 30})
    assert read(file("a.jsonl.zst", packer.compress(JSONL.encode()) + packer.flush())) == EXPECTED


def test_a_multiword_token_stays_as_it_was_written(file):
    rows = "1 vit\n2-3 au\n2 à\n3 le\n4 bord\n".replace(" ", "\t")
    documents = read(file("a.conllu", f"# text = vit  au bord\n{rows}"))
    assert summary(documents) == ["vit  au bord"]
    assert tokenise(documents, "en").sentences() == [["vit", "au", "bord"]]


@pytest.mark.parametrize(
    ("category", "kind"),
    [
        ("_|MWE-LVC.full|_", "light-verb"),
        ("_|MWE-VID|_", "verbal-idiom"),
        ("ADV|MWE|IRREG", "fixed"),
        ("PROPN|NE-PERS.final|_", "name"),
    ],
)
def test_the_categories_of_parseme_fr_give_kinds(file, tmp_path, category, kind):
    name = file("a.cupt", f"# global.columns = PARSEME:MWE FORM\n1:{category}\ta\n1\tb\n")
    assert read_annotated(tmp_path / name)[0].expressions == [((0, 1), kind)]


def test_conllu_plus_names_its_columns(file, tmp_path):
    rows = "1:VID gave\n1 up\n2:NotMWE the\n2 plan\n".replace(" ", "\t")
    name = file("a.conllup", f"# global.columns = PARSEME:MWE FORM\n{rows}\n{rows}")
    assert summary(read(name)) == ["gave up the plan"] * 2
    assert [s.expressions for s in read_annotated(tmp_path / name)] == [
        [((0, 1), "verbal-idiom")]
    ] * 2
