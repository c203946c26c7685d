"""What the identifier marked, gathered under citation forms."""

from collections import Counter
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from setphrase.core.communicator import Communicator
from setphrase.corpus.morphology import SEMI_MODALS
from setphrase.corpus.store.snapshot import summed

_TALLY = pa.schema(
    dict.fromkeys(["key", "words", "phrase", "kind"], pa.string()) | {"count": pa.int64()}
)


@dataclass
class Marks:
    """The spans that share a citation form."""

    spellings: Counter[str] = field(default_factory=Counter)
    kinds: Counter[str] = field(default_factory=Counter)
    # As the spans give it: a name keeps its case.
    citations: Counter[str] = field(default_factory=Counter)


def commonest(votes: Counter[str]) -> str:
    return min(votes, key=lambda choice: (-votes[choice], choice))


def tally_spans(spans: pa.Table) -> pa.Table:
    """How many spans have each `words`, `phrase` and `kind`; `key` is the phrase in lower case."""
    names = ["words", "phrase", "kind"]
    tally = spans.group_by(names, use_threads=False).aggregate([([], "count_all")])
    phrases, is_fixed = tally["phrase"], pc.equal(tally["kind"], "fixed")
    for pattern, citation in SEMI_MODALS:
        phrases = pc.if_else(
            is_fixed, pc.replace_substring_regex(phrases, pattern, citation), phrases
        )
    columns = [pc.utf8_lower(phrases), tally["words"], phrases, tally["kind"], tally["count_all"]]
    return pa.table(columns, schema=_TALLY)


def gather_marks(
    tallies: list[pa.Table], least: int = 1, comm: Communicator | None = None
) -> dict[str, Marks]:
    """By key, for keys with at least so many spans. A spelling goes where most of its spans go."""
    comm = comm or Communicator()
    tally = comm.shuffle(pa.concat_tables([_TALLY.empty_table(), *tallies]))
    totals = summed(tally.select(["key", "count"]), 1)
    frequent = totals["key"].filter(pc.greater_equal(totals["count"], least))
    spellings = tally["words"].filter(pc.is_in(tally["key"], frequent)).unique()
    wanted = comm.all_reduce([spellings], pa.concat_arrays)
    columns = comm.concatenate(
        summed(tally.filter(pc.is_in(tally["words"], wanted)), 1)
    ).to_pydict()
    rows = list(
        zip(*(columns[n] for n in ("words", "key", "phrase", "kind", "count")), strict=True)
    )
    votes: dict[str, dict[str, int]] = {}
    for words, key, _, _, count in rows:
        keys = votes.setdefault(words, {})
        keys[key] = keys.get(key, 0) + count
    winners = {words: min(keys, key=lambda k: (-keys[k], k)) for words, keys in votes.items()}
    gathered: dict[str, Marks] = {}
    for words, key, phrase, kind, count in rows:
        marks = gathered.get(winners[words]) or gathered.setdefault(winners[words], Marks())
        marks.spellings[words] += count
        marks.kinds[kind] += count
        if key == winners[words]:
            marks.citations[phrase] += count
    return gathered
