"""Divides a corpus into stretches of text, periods of time, or the values of a field."""

from datetime import datetime
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.corpus import Corpus
from setphrase.analysis.subcorpus import check_field
from setphrase.core.arrays import Ints

_STRETCHES, _MOST_PERIODS = 50, 30
# NumPy's units of time, and how many of one make a period.
_PERIODS = {
    "m": (1, 10),
    "h": (1, 6),
    "D": (1, 7),
    "M": (1, 3),
    "Y": (1, 5, 10, 25, 50, 100, 250),
}
# NumPy counts from a Thursday in 1970. Weeks begin on Monday, and decades at a round year.
_ORIGINS = {"D": 3, "Y": 1970}


class Bins(NamedTuple):
    # A row for each. The first column, `value`, names it.
    rows: pa.Table
    # For each part, each document's bin or -1. None if the bins are equal stretches of the text.
    of_documents: list[Ints] | None


def bins_of(corpus: Corpus, by: str) -> Bins:
    """by: "position", "time" or another field."""
    if by == "position":
        step = 100 // _STRETCHES
        return Bins(pa.table({"value": [f"{n}–{n + step}%" for n in range(0, 100, step)]}), None)
    return corpus.remembered(
        ("bins", by), lambda: _periods(corpus) if by.lower() == "time" else values_of(corpus, by)
    )


def values_of(corpus: Corpus, field: str) -> Bins:
    check_field(corpus.snapshot, field)
    own = corpus.each(lambda part: part.values(field))
    values = pa.chunked_array(own, pa.string()).unique().sort()
    places = [pc.index_in(given, values).to_numpy() for given in own]
    return _with_words(corpus, pa.table({"value": values}), places)


def _with_words(corpus: Corpus, rows: pa.Table, places: list[Ints]) -> Bins:
    words = np.zeros(len(rows) + 1, np.int64)
    for part, own in zip(corpus.parts, places, strict=True):
        np.add.at(words, own, part.document_words())
    return Bins(rows.append_column("words", pa.array(words[:-1])), places)


def _periods(corpus: Corpus) -> Bins:
    """The shortest of which there are few enough, but none finer than the documents' times."""
    times = corpus.each(lambda part: part.times())
    known = np.concatenate([np.empty(0, "M8[us]"), *(t[~np.isnat(t)] for t in times)])
    units = list(_PERIODS)
    finest = max(
        at for at, u in enumerate(units) if not at or (known.astype(f"M8[{u}]") == known).all()
    )
    edges, unit = known, "Y"
    for unit, step in [(u, s) for u in units[finest:] for s in _PERIODS[u] if len(known)]:
        ends = np.array([known.min(), known.max()]).astype(f"M8[{unit}]").astype(np.int64)
        first, last = ends - (ends + _ORIGINS.get(unit, 0)) % step
        if (last - first) // step < _MOST_PERIODS:
            edges = np.arange(first, last + 2 * step, step).astype(f"M8[{unit}]")
            break
    # Python's dates have four digits.
    edges = edges.astype("M8[m]").clip(*np.array([datetime.min, datetime.max], "M8[m]"))
    bounds = edges[:-1].tolist(), (edges[1:] - 1).tolist()
    columns = {
        "value": [_period_name(*pair, unit) for pair in zip(*bounds, strict=True)],
        "start": edges[:-1].astype(str),
        "end": edges[1:].astype(str),
    }
    rows = pa.table({name: pa.array(own, pa.string()) for name, own in columns.items()})
    places = [np.where(np.isnat(t), -1, np.searchsorted(edges[:-1], t, "right") - 1) for t in times]
    return _with_words(corpus, rows, places)


def _period_name(first: datetime, last: datetime, unit: str) -> str:
    """From its first minute and its last: 1935–1939, or Jan–Mar 2024."""

    def between(start: object, end: object) -> str:
        return f"{start}" if start == end else f"{start}–{end}"

    def day(time: datetime) -> str:
        return f"{time.day} {time:%b} {time.year}"

    if unit == "Y":
        return between(first.year, last.year)
    if unit == "M":
        return f"{between(f'{first:%b}', f'{last:%b}')} {first.year}"
    if unit == "D":
        return between(day(first), day(last))
    return f"{day(first)} {between(f'{first:%H:%M}', f'{last:%H:%M}')}"


def places_in(corpus: Corpus, bins: Bins, part: int, firsts: Ints, documents: Ints) -> Ints:
    """The bin of each of a part's uses, or -1."""
    if bins.of_documents is not None:
        return bins.of_documents[part].take(documents)
    sizes = [len(own.index) for own in corpus.parts]
    return (firsts.astype(np.int64) + sum(sizes[:part])) * _STRETCHES // sum(sizes)
