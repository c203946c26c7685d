import csv
import io
import subprocess
import sys

import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from broker import free_ports
from click.testing import CliRunner
from files import COMMAND, ROOT, json_lines, run, write_jsonl

import setphrase
from setphrase.cli.main import main
from setphrase.corpus.reading.annotated import read_annotated

TEXT = "She took it into account, of course."


def invoke(*arguments, status=0, stdin=None):
    result = CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *map(str, arguments)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    path = tmp_path_factory.mktemp("cli") / "store"
    result = invoke("scan", ROOT / "examples", "-o", path)
    assert "36 documents" in result.stderr
    assert result.stdout.split()[:4] == ["phrase", "kind", "count", "documents"]
    return path


def test_commands_import_only_what_they_need(store, tmp_path):
    assert not imported_by("--help") & {"numpy", "pyarrow"}
    assert not imported_by("count", store, "of course") & {"numba", "onnxruntime"}
    heavy = {"ray", "spacy", "torch"}
    assert not imported_by("scan", ROOT / "examples", "-o", tmp_path, "--workers", 1) & heavy


def test_every_row_format_holds_the_same_rows(store, tmp_path):
    arguments = ["count", store, "Of course", "no such phrase"]
    expected = [
        {"phrase": "Of course", "count": 3, "documents": 3},
        {"phrase": "no such phrase", "count": 0, "documents": 0},
    ]
    assert json_lines(invoke(*arguments, "--format", "jsonl").stdout) == expected
    rows = csv.DictReader(io.StringIO(invoke(*arguments, "--format", "csv").stdout))
    assert list(rows) == [{key: str(value) for key, value in row.items()} for row in expected]
    assert not invoke(*arguments, "-o", tmp_path / "rows.parquet").stdout
    assert pq.read_table(tmp_path / "rows.parquet").to_pylist() == expected
    assert invoke(*arguments).stdout.splitlines()[2].split() == ["Of", "course", "3", "3"]


def test_phrases_filter_and_sort(store):
    def phrases(*options):
        return json_lines(invoke("phrases", store, "--format", "jsonl", *options).stdout)

    rows = phrases("--sort", "count", "--min-count", 3)
    assert rows == sorted(rows, key=lambda row: (-row["count"], row["phrase"]))
    assert min(row["count"] for row in rows) == 3
    assert phrases("--sort", "count", "--min-count", 3, "--top", 7) == rows[:7]
    assert {row["kind"] for row in phrases("--kind", "compound")} == {"compound"}
    assert "logdice" not in invoke("phrases", store, "--sort", "logDice").stderr
    assert "Choose from" in invoke("phrases", store, "--sort", "magic", status=1).stderr


def test_collocates(store):
    output = invoke(
        "collocates", store, "red", "--window", 1, "--side", "right", "--format", "jsonl"
    )
    assert [(row["collocate"], row["count"]) for row in json_lines(output.stdout)] == [("tape", 2)]


def test_text_stays_text(store):
    assert "\n'=1+1," in invoke("count", store, "=1+1", "--format", "csv").stdout
    page = invoke("label", "--text", "<script>gave up</script>", "--format", "html").stdout
    assert "<script>" not in page
    assert "\x1b" not in run("label", "--text", "\x1b[2J of course", "--format", "text").stdout


def test_scan_reads_stdin_once_and_reports_bad_records(tmp_path):
    content = '{"text": "red tape"}\n{oops\n{"text": "red tape"}\n'
    first = invoke("scan", "-", "-o", tmp_path, "--no-label", stdin=content).stderr
    assert "stdin:2: is not valid JSON" in first
    assert "1 bad record" in first
    invoke("scan", "-", "-o", tmp_path, "--no-label", stdin=content)
    assert setphrase.Store(tmp_path).count("red tape")["count"].to_pylist() == [2]


def test_another_language_is_counted_without_the_english_model(tmp_path):
    corpus = write_jsonl(tmp_path / "de.jsonl", ["Das ist z.B. in Ordnung."] * 2)
    assert "Not labelling" in invoke("scan", corpus, "-o", tmp_path / "s", "--lang", "de").stderr
    assert setphrase.Store(tmp_path / "s").count("ist z.B. in")["count"].to_pylist() == [2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["scan", "missing", "-o", "store"], "No such file or folder: missing"),
        (["scan", "a.csv", "-o", "store"], "no field or column 'text'"),
        (["count", ".", "x"], "is not a store"),
        (["label", "a.csv", "--model", "nowhere"], "not a model"),
        (["evaluate", "missing.cupt"], "missing.cupt: No such file"),
        (["train", "a.csv", "-o", "model"], "a.csv:1"),
    ],
)
def test_mistakes_get_clear_errors(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("id,body\n1,x\n")
    assert message in invoke(*arguments, status=1).stderr


def test_label_gives_one_result_from_text_file_and_pipe(tmp_path, labeller):
    corpus = write_jsonl(tmp_path / "a.jsonl", [TEXT])
    for result in (
        invoke("label", "--text", TEXT),
        invoke("label", corpus),
        invoke("label", "-", stdin=TEXT),
        invoke("label", "-", stdin=corpus.read_text()),
    ):
        [record] = json_lines(result.stdout)
        assert record | {"id": None} == labeller.label(TEXT)
    marked = invoke("label", "--text", TEXT, "--format", "text").stdout
    assert marked.startswith("She [took] it [into account], [of course].\n")


def test_cupt_output_reads_back_and_keeps_its_input(tmp_path):
    first, second = tmp_path / "first.cupt", tmp_path / "second.cupt"
    invoke("label", "--text", f"Hello there. {TEXT}", "-o", first)
    assert read_annotated(first)[1].expressions == [((1, 3, 4), "verbal-idiom"), ((6, 7), "fixed")]
    invoke("label", first, "-o", second)
    assert second.read_text() == first.read_text()
    assert "also an input" in invoke("label", first, "-o", first, status=2).stderr


def test_label_answers_each_line_as_it_comes():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, "label", "-"], **pipes) as process:
        for text in (TEXT, "They gave up."):
            print(text, file=process.stdin, flush=True)
            assert json_lines(process.stdout.readline())[0]["text"] == text
    assert process.returncode == 0


def test_an_exported_list_comes_back_as_a_lexicon(store, tmp_path):
    path = tmp_path / "phrases.csv"
    invoke("phrases", store, "-o", path)
    edited = path.read_text().replace("\nof course,fixed,,", "\nof course,fixed,reject,")
    path.write_text(edited + "zig zag,compound\n")
    text = "Of course the red tape made us zig zag."
    [record] = json_lines(invoke("label", "--text", text, "--lexicon", path).stdout)
    assert [(s["phrase"], s["source"]) for s in record["spans"]] == [
        ("red tape", "lexicon"),
        ("zig zag", "lexicon"),
    ]
    assert "of course" not in invoke("phrases", store, "--lexicon", path).stdout
    assert (
        "your decisions" in invoke("phrases", store, "--lexicon", path, "-o", path, status=2).stderr
    )


def test_tokens_for_gensim():
    joined = invoke("label", "--text", f"{TEXT} Bye.", "--format", "tokens").stdout
    assert joined == "She took_into_account it , of_course .\nBye .\n"


def test_kwic_and_bundles(store):
    assert invoke("kwic", store, "red tape", "--sort", "left").stdout.count("red tape") == 2
    bundles = invoke("bundles", store, "--length", 2, "--format", "jsonl").stdout
    assert "of the" in [row["phrase"] for row in json_lines(bundles)]


@pytest.mark.parametrize("name", ["spans.csv", "spans.parquet"])
def test_label_writes_a_row_a_span(tmp_path, name):
    invoke("label", write_jsonl(tmp_path / "a.jsonl", [TEXT, "Nothing."]), "-o", tmp_path / name)
    table = (pq.read_table if "parquet" in name else pyarrow.csv.read_csv)(tmp_path / name)
    assert table.select(["start", "match", "phrase"]).to_pylist() == [
        {"start": 4, "match": "took … into account", "phrase": "take into account"},
        {"start": 26, "match": "of course", "phrase": "of course"},
    ]


def test_cupt_marks_every_word_of_a_multiword_token(tmp_path):
    rows = ["1-2 au", "1 à", "2 le", "3 bord"]
    (tmp_path / "a.conllu").write_text("# sent_id = s\n" + "\n".join(rows).replace(" ", "\t"))
    (tmp_path / "list.txt").write_text("au bord\n")
    options = ["--lexicon", tmp_path / "list.txt", "--format", "cupt"]
    _, *comments, whole, first, second, third, _ = invoke(
        "label", tmp_path / "a.conllu", *options
    ).stdout.splitlines()
    assert comments[1:] == ["# source_sent_id = . . s", "# text = au bord"]
    assert [line.split("\t")[10][0] for line in (whole, first, second, third)] == [
        "*",
        "1",
        "1",
        "1",
    ]


def test_the_address_of_a_job_server_leaves_a_scan_local(tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", f"http://127.0.0.1:{free_ports(1)[0]}")
    assert "6 documents" in invoke("scan", ROOT / "examples/news", "-o", tmp_path).stderr


def test_top_0_is_all_and_a_huge_query_is_refused(store):
    asked = setphrase.Store(store)
    assert asked.kwic("of", top=0) == asked.kwic("of") and asked.phrases(top=0) == asked.phrases()
    for ask in (asked.count, asked.kwic, asked.collocates, lambda q: asked.phrases(contains=q)):
        with pytest.raises(setphrase.SetphraseError, match="limit"):
            ask("of " * 10**6)
