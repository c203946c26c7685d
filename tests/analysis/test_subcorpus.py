from datetime import UTC, datetime

import pytest
from files import json_lines, run

import setphrase
from setphrase.core.executor import ThreadExecutor
from setphrase.corpus.documents import Document
from setphrase.corpus.store.schemas import Stretch
from setphrase.corpus.store.writer import writing
from setphrase.pipeline.batch import Batch
from setphrase.pipeline.commit import commit_batch

ESSAYS = [
    ("a", "Red tape is red tape.", 2019, "uk", {"Level": "B2", "age": "9"}),
    ("b", "Red tape, of course.", 2020, "uk", {"Level": "C1", "age": "31"}),
    ("c", "Of course, of course.", 2021, "us", {"level": "C1", "age": "n/a"}),
    ("d", "Nothing here.", 2021, None, None),
]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with writing(path := tmp_path_factory.mktemp("essays") / "store") as writer:
        writer.settle("en", None)
        documents = [
            Document(name, text, datetime(year, 3, 1, tzinfo=UTC), group, None, fields)
            for name, text, year, group, fields in ESSAYS
        ]
        batch = Batch(stretches=[Stretch("essays", "", 0, len(documents), True)])
        for document in documents:
            batch.add(document)
        commit_batch(writer, ThreadExecutor(size=2), batch, 2**20)
    return setphrase.Store(path)


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ("level=B2", "a"),
        ("LEVEL = C1", "bc"),
        ("level!=C1", "ad"),
        (["level=B2", "level=C1"], "abc"),
        (["level=C1", "group=uk"], "b"),
        ("age>=10", "b"),
        ("level<C1", "a"),
        ("time=2021", "cd"),
        (["time>2019", "time<=2020-03"], "b"),
        ({"age": [9, 31]}, "ab"),
        ({"id": "d"}, "d"),
    ],
)
def test_where_chooses_documents(store, where, ids):
    assert "".join(store.kwic("*", where=where)["id"].unique().to_pylist()) == ids


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("level", "not a condition"),
        ("grade=B2", "no field 'grade'. Its fields: 'Level', 'age'"),
        ("level=A1", "no level 'A1'. Its values: 'B2', 'C1'"),
        (["level=B2", "group=us"], "has group=us and level=B2"),
    ],
)
def test_a_condition_that_chooses_nothing_says_why(store, where, message):
    with pytest.raises(setphrase.SetphraseError, match=message):
        store.count("red tape", where=where)


def test_a_field_divides_counts(store):
    rows = store.count("red tape", by="level").drop_columns("phrase").to_pylist()
    assert [tuple(row.values()) for row in rows] == [
        ("B2", 2, 400_000, 1, 5),
        ("C1", 1, 125_000, 1, 8),
        (None, 0, 0, 0, 2),
    ]
    assert {
        "field": "group",
        "value": "uk",
        "documents": 2,
        "words": 9,
    } in store.fields().to_pylist()


def test_two_values_are_compared(store):
    where = "--where", "level=B2", "--vs-where", "level=C1"
    rows = json_lines(run("phrases", store.path, *where, "--format", "jsonl").stdout)
    counts = {row["phrase"].lower(): (row["count"], row["vs_count"]) for row in rows}
    assert counts["red tape"] == (2, 1)


def test_a_profile_of_some_documents_has_all_their_spans(tmp_path):
    rows = [{"text": "They gave up, of course.", "group": group} for group in "ab"]
    setphrase.scan(rows, tmp_path / "store")
    store = setphrase.Store(tmp_path / "store")
    assert store.profile(group="b").to_pylist() == store.profile().to_pylist()[1:]
