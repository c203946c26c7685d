import pytest

from setphrase.corpus.reading.annotated import AnnotatedSentence, Expression
from setphrase.models.identifier.scoring import score

GOLD = [Expression((0, 3, 4), "verbal-idiom"), Expression((6, 7), "compound")]
PREDICTED = [
    Expression((0, 4), "verbal-idiom"),
    Expression((6, 7), "name"),
    Expression((8, 9), "fixed"),
    Expression((1, 2), "collocation"),
]


def scores(coverage, gold=GOLD):
    rows = score(
        [AnnotatedSentence(["w"] * 10, gold, coverage)], [PREDICTED], lambda s, e: 6 in e.members
    )
    return {(row.subset, row.measure): (row.precision, row.recall) for row in rows}


def test_a_case_worked_out_on_paper():
    found = scores("all")
    assert found["strong", "exact"] == pytest.approx((100 / 3, 50))
    # Links 0-4 and 6-7 lie within a gold expression; of gold's 0-3, 3-4 and 6-7, one is found.
    assert found["strong", "link"] == pytest.approx((200 / 3, 100 / 3))
    assert found["gappy", "link"] == (100, 0)
    assert found["unseen", "exact"] == (100, 100)
    assert found["compound", "exact"] == (0, 0)


def test_a_verbal_file_judges_only_verbal_predictions():
    assert scores("verbal", GOLD[:1])["strong", "link"] == (100, 0)


def test_a_file_without_kinds_judges_every_prediction():
    assert scores("all", [Expression((1, 2), None)])["all", "exact"] == (25, 100)
