"""What the page shows of each phrase: lines, and where and when it is used. Bounded in size."""

from typing import Any, NamedTuple

import numpy as np

from setphrase.analysis.corpus import Corpus
from setphrase.analysis.uses import Spellings, Uses, find_uses, lines_at
from setphrase.core.arrays import Ints, offsets_of

_WIDTH, _LONGEST_ID, _LONGEST_MATCH = 48, 40, 200
STRETCHES = 80
_MOST_PERIODS = 60
# NumPy's units of time, from the finest that gives few enough periods.
_UNITS = ("m", "10m", "h", "6h", "D", "W", "M", "3M", "Y", "5Y", "10Y", "100Y", "1000Y")


class Timeline(NamedTuple):
    starts: list[str]
    words: Ints
    # For each part, each document's period, or -1.
    periods: list[Ints]


def timeline_of(corpus: Corpus) -> Timeline | None:
    """None unless documents have different times."""
    times = corpus.each(lambda part: part.times())
    known = np.concatenate([np.empty(0, "M8[us]"), *(t[~np.isnat(t)] for t in times)])
    if not len(known) or known.min() == known.max():
        return None
    for unit in _UNITS:
        first, last = np.array([known.min(), known.max()]).astype(f"M8[{unit}]")
        if len(starts := np.arange(first, last + 1)) <= _MOST_PERIODS:
            break
    periods = [np.where(np.isnat(t), -1, np.searchsorted(starts, t, "right") - 1) for t in times]
    words = sum(
        np.bincount(own + 1, part.index.document_words(), len(starts) + 1)[1:]
        for part, own in zip(corpus.parts, periods, strict=True)
    )
    return Timeline(starts.astype("M8[m]").astype(str).tolist(), np.array(words, int), periods)


def sample_lines(
    corpus: Corpus, found: list[Uses], per_row: Ints, width: int = _WIDTH
) -> list[list[list[str]]]:
    """For each row, a fair sample of its uses in corpus order: id, left, match, right."""
    drawn = [
        uses.where(_lowest(uses.rows, part.index.random_keys(uses.firsts, uses.documents), per_row))
        for part, uses in zip(corpus.parts, found, strict=True)
    ]
    random_keys = [
        part.index.random_keys(uses.firsts, uses.documents)
        for part, uses in zip(corpus.parts, drawn, strict=True)
    ]
    is_chosen = _lowest(
        np.concatenate([u.rows for u in drawn]), np.concatenate(random_keys), per_row
    )
    choices = np.split(is_chosen, np.cumsum([len(uses.rows) for uses in drawn])[:-1])
    lines: list[list[list[str]]] = [[] for _ in per_row]
    for part, uses, chosen in zip(corpus.parts, drawn, choices, strict=True):
        uses = uses.where(np.flatnonzero(chosen)[np.argsort(uses.firsts[chosen], kind="stable")])
        ids = part.documents(uses.documents, ["id"])["id"].fill_null("").to_pylist()
        for row, name, (left, match, right) in zip(
            uses.rows.tolist(), ids, lines_at(part, uses, width), strict=True
        ):
            lines[row].append([name[-_LONGEST_ID:], left, match[:_LONGEST_MATCH], right])
    return lines


def _lowest(rows: Ints, random_keys: Ints, per_row: Ints) -> Any:
    order = np.lexsort((random_keys, rows))
    is_chosen = np.zeros(len(rows), bool)
    is_chosen[order] = (
        np.arange(len(rows)) - np.searchsorted(rows[order], rows[order]) < per_row[rows[order]]
    )
    return is_chosen


def evidence_for(
    corpus: Corpus, spellings: Spellings, timeline: Timeline | None, lines_per_row: int
) -> list[dict[str, Any]]:
    if not spellings.size:
        return []
    found = corpus.each(lambda part: find_uses(part, spellings))
    bounds = offsets_of(np.array([len(part.index.tokens) for part in corpus.parts]))

    def histogram(bins: list[Ints], size: int) -> Any:
        keys = [uses.rows * size + own for uses, own in zip(found, bins, strict=True)]
        counts = np.bincount(np.concatenate(keys), minlength=spellings.size * size)
        return counts.reshape(-1, size)

    places = [
        (u.firsts + at) * STRETCHES // bounds[-1] for u, at in zip(found, bounds, strict=False)
    ]
    columns = {
        "lines": sample_lines(corpus, found, np.full(spellings.size, lines_per_row)),
        "spread": histogram(places, STRETCHES).tolist(),
    }
    if timeline:
        periods = [own[u.documents] + 1 for u, own in zip(found, timeline.periods, strict=True)]
        columns["trend"] = histogram(periods, len(timeline.starts) + 1)[:, 1:].tolist()
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
