"""Phrases that are new or rising against their own past."""

import math
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.corpus import Corpus, Part
from setphrase.analysis.subcorpus import Subcorpus
from setphrase.analysis.uses import Spellings, Uses, find_uses, lines_at, spread_of
from setphrase.core.arrays import Bools, Ints, lengths_of
from setphrase.core.errors import SetphraseError
from setphrase.corpus.store.manifest import MAX_PHRASE_WORDS
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.models.counts.measures import log_likelihood

MIN_DOCUMENTS = 5
# The recent share of the documents, unless a window is given.
_RECENT = 0.1
_LEAST_RISE = 2.0
_EXAMPLES, _CONTEXT = 3, 50
_ADDED_IN_REPOSTS = r"^(?:[ -]?|rt|via|fwd?|re|[@#].*|.*://.*|www\..*)$"
_NEVER = np.iinfo(np.int64).max
SCHEMA = pa.schema(
    {
        "phrase": pa.string(),
        "kind": pa.string(),
        "trend": pa.string(),
        "first_seen": pa.timestamp("us", "UTC"),
        "count": pa.int64(),
        "documents": pa.int64(),
        "per_million": pa.float64(),
        "baseline_count": pa.int64(),
        "baseline_documents": pa.int64(),
        "baseline_per_million": pa.float64(),
        "g2": pa.float64(),
        "p": pa.float64(),
        "examples": pa.list_(pa.string()),
    }
)


class NoBaselineError(SetphraseError):
    pass


class _Period(NamedTuple):
    """Its documents in each part, their totals, and the uses there."""

    uses: list[Uses]
    counts: Ints
    documents: Ints
    all_documents: int
    all_words: int


def _firsts(corpus: Corpus, times: list[Any]) -> list[Bools]:
    """Whether each document is the earliest with its words, handles and links apart."""
    from setphrase.core.hashing import word_hashes

    def bags(part: Part) -> Ints:
        words = part.index.vocabulary
        is_added = pc.match_substring_regex(words, _ADDED_IN_REPOSTS).to_numpy(zero_copy_only=False)
        sums = np.append(np.uint64(0), (word_hashes(words) * ~is_added)[part.index.tokens].cumsum())
        return np.diff(sums[part.index.document_offsets])

    if not times:
        return []
    order = np.argsort(np.concatenate(times), kind="stable")
    is_first = np.zeros(len(order), bool)
    is_first[order[np.unique(np.concatenate(corpus.each(bags))[order], return_index=True)[1]]] = (
        True
    )
    return np.split(is_first, np.cumsum(list(map(len, times)))[:-1])


def _latest(times: Any, window: Any, least: int) -> Any:
    """Where a window ends by default. A few documents with wrong dates must not move it."""
    # Time zones can put a true time up to a day ahead.
    past = times[times <= np.datetime64("now") + np.timedelta64(1, "D")]
    times = past if 2 * len(past) > len(times) else times
    held = np.arange(1, len(times) + 1) - np.searchsorted(times, times - window, "right")
    ends = times[held >= least] if (held >= least).any() else times
    return ends[-1] if len(ends) else np.datetime64("NaT")


def _periods(
    corpus: Corpus, times: list[Any], window: float | None, at: datetime | None, least: int
) -> list[list[Bools]]:
    """Which documents are recent, and which came before. A repost is neither."""
    counted = _firsts(corpus, times)
    known = np.sort(np.concatenate([np.empty(0, "M8[us]"), *map(np.extract, counted, times)]))
    known, length = known[~np.isnat(known)], np.timedelta64(int((window or 0) * 1e6), "us")
    end = np.datetime64(at.replace(tzinfo=None), "us") if at else _latest(known, length, least)
    counted = [(own <= end) & first for own, first in zip(times, counted, strict=True)]
    known = known[known <= end]
    if not len(known) or known[0] == known[-1]:
        raise NoBaselineError(
            "Trends need documents of different times. Scan with --time-field, or use ingest."
        )
    if window:
        start = end - length
        if start < known[0]:
            raise NoBaselineError("The window takes in every document, and leaves no baseline.")
    else:
        # Documents of one time stay together.
        earliest = known[int(len(known) * (1 - _RECENT))]
        start = max(earliest - np.timedelta64(1, "us"), known[0])
    pairs = list(zip(counted, times, strict=True))
    return [[c & (own > start) for c, own in pairs], [c & (own <= start) for c, own in pairs]]


def _period(corpus: Corpus, found: list[Uses], chosen: list[Bools], size: int) -> _Period:
    uses = [own.where(c[own.documents]) for own, c in zip(found, chosen, strict=True)]
    counts, documents = np.sum([spread_of(own, size) for own in uses], axis=0)
    words = sum(
        p.index.document_words()[c].sum() for p, c in zip(corpus.parts, chosen, strict=True)
    )
    return _Period(uses, counts, documents, int(sum(map(np.sum, chosen))), max(1, int(words)))


def find_trends(
    snapshot: Snapshot,
    window: float | None = None,
    at: datetime | None = None,
    min_documents: int = MIN_DOCUMENTS,
    alpha: float = 0.05,
    subcorpus: Subcorpus = (),
) -> pa.Table:
    """Strongest first. The test is on documents, so a text that repeats a phrase counts once."""
    from setphrase.analysis.phrases.inventory import build_inventory

    corpus = Corpus(snapshot, subcorpus)
    times = corpus.each(lambda part: part.times())
    periods = _periods(corpus, times, window, at, min_documents)
    inventory = build_inventory(corpus.only(periods[0]), min_documents).to_pylist()
    # Anything longer is a text that is being passed on with small changes.
    rows = [row for row in inventory if row["phrase"].count(" ") < MAX_PHRASE_WORDS]
    if not rows:
        return SCHEMA.empty_table()
    spellings = Spellings([row["spellings"] for row in rows])
    found = corpus.each(lambda part: find_uses(part, spellings))
    now, before = (_period(corpus, found, chosen, len(rows)) for chosen in periods)
    rates = [period.counts * 1e6 / period.all_words for period in (now, before)]
    # Longer documents hold more phrases, so words measure the chances that each period had.
    share = now.all_words / (now.all_words + before.all_words)
    all_documents = now.all_documents + before.all_documents
    chances = max(now.all_documents, share * all_documents)
    g2 = log_likelihood(now.documents, now.documents + before.documents, chances, all_documents)
    # Bonferroni's correction, for every n-gram that could have come up.
    tests = max(len(rows), len(corpus.ngrams(snapshot.manifest.settings.ngram_floor)))
    p = np.minimum(1, [tests * math.erfc(math.sqrt(max(0, g) / 2)) / 2 for g in g2])
    is_trend = (
        (p <= alpha) & (rates[0] >= _LEAST_RISE * rates[1]) & (now.documents >= min_documents)
    )

    first_seen = np.full(len(rows), _NEVER)
    examples: list[list[str]] = [[] for _ in rows]
    for part, own, *both in zip(corpus.parts, times, now.uses, before.uses, strict=True):
        for uses in both:
            np.minimum.at(first_seen, uses.rows, own[uses.documents].view(np.int64))
        recent = both[0].where(np.argsort(both[0].rows, kind="stable"))
        ranks = np.arange(len(recent.rows)) - np.searchsorted(recent.rows, recent.rows)
        wanted = is_trend * (_EXAMPLES - lengths_of(examples))
        shown = recent.where(ranks < wanted[recent.rows])
        for row, line in zip(shown.rows.tolist(), lines_at(part, shown, _CONTEXT), strict=True):
            examples[row].append("".join(line).strip())
    columns = [
        *([row[name] for row in rows] for name in ("phrase", "kind")),
        np.where(before.counts, "rising", "new"),
        first_seen,
        *(now.counts, now.documents, rates[0], before.counts, before.documents, rates[1]),
        *(g2, p, examples),
    ]
    table = pa.table(columns, schema=SCHEMA).filter(is_trend)
    return table.sort_by([("g2", "descending"), ("phrase", "ascending")])
