"""Precision, recall and F1 of predicted expressions against annotated ones."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from setphrase.corpus.kinds import STRONG_KINDS, TRAINED_KINDS, VERBAL_KINDS
from setphrase.corpus.reading.annotated import AnnotatedSentence, Expression

Filter = Callable[[AnnotatedSentence, Expression], bool]


class Score(NamedTuple):
    subset: str
    measure: str
    precision: float
    recall: float
    f1: float
    predicted: int
    gold: int


def _is_strong(sentence: AnnotatedSentence, expression: Expression) -> bool:
    return expression.kind is None or expression.kind in STRONG_KINDS


def _comparable(sentence: AnnotatedSentence, predicted: list[Expression]) -> list[Expression]:
    """The predictions that the sentence's annotation could confirm."""
    if sentence.coverage == "verbal":
        return [expression for expression in predicted if expression.kind in VERBAL_KINDS]
    return predicted


def _exact(ours: list[Expression], theirs: list[Expression]) -> tuple[int, int]:
    members = {expression.members for expression in theirs}
    return sum(expression.members in members for expression in ours), len(ours)


def _linked(ours: list[Expression], theirs: list[Expression]) -> tuple[int, int]:
    """Links between consecutive members, right if both ends lie in one of their expressions."""
    links = [link for expression in ours for link in pairwise(expression.members)]
    hits = sum(any(a in other.members and b in other.members for other in theirs) for a, b in links)
    return hits, len(links)


def score(
    sentences: Sequence[AnnotatedSentence],
    predictions: Sequence[list[Expression]],
    is_unseen: Filter | None = None,
) -> list[Score]:
    """Strong expressions first, then those with a gap, unseen ones and each kind."""
    has_kinds = any(e.kind for sentence in sentences for e in sentence.expressions)
    subsets: dict[str, Filter] = {"strong" if has_kinds else "all": _is_strong}
    subsets["gappy"] = lambda s, e: _is_strong(s, e) and e.has_gap
    if is_unseen:
        subsets["unseen"] = lambda s, e: _is_strong(s, e) and is_unseen(s, e)
    pairs = [
        (sentence, _comparable(sentence, predicted) if has_kinds else _unkinded(predicted))
        for sentence, predicted in zip(sentences, predictions, strict=True)
        if sentence.coverage != "none"
    ]
    for kind in TRAINED_KINDS if has_kinds else ():
        subsets[kind] = _of_kind(kind)
    scores = [
        _score(name, measure, keep, pairs)
        for name, keep in subsets.items()
        for measure in ("exact", "link")
    ]
    return scores[:2] + [row for row in scores[2:] if row.gold or row.predicted]


def _of_kind(kind: str) -> Filter:
    return lambda sentence, expression: expression.kind == kind


def _unkinded(expressions: list[Expression]) -> list[Expression]:
    """No annotated corpus marks frames."""
    return [e._replace(kind=None) for e in expressions if e.kind != "bundle"]


def _score(
    subset: str, measure: str, keep: Filter, pairs: list[tuple[AnnotatedSentence, list[Expression]]]
) -> Score:
    compare = _exact if measure == "exact" else _linked
    right = predicted = found = gold = 0
    for sentence, prediction in pairs:
        ours = [expression for expression in prediction if keep(sentence, expression)]
        theirs = [expression for expression in sentence.expressions if keep(sentence, expression)]
        hits, total = compare(ours, theirs)
        right, predicted = right + hits, predicted + total
        hits, total = compare(theirs, ours)
        found, gold = found + hits, gold + total
    precision, recall = 100 * right / max(predicted, 1), 100 * found / max(gold, 1)
    f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
    return Score(subset, measure, precision, recall, f1, predicted, gold)
