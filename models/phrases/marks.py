"""What the identifier marked, gathered under citation forms."""

from collections import Counter
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc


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
    tally = spans.group_by(["words", "phrase", "kind"], use_threads=False).aggregate(
        [([], "count_all")]
    )
    return tally.append_column("key", pc.utf8_lower(tally["phrase"]))


def gather_marks(tallies: list[pa.Table], least: int = 1) -> dict[str, Marks]:
    """By key, for keys with at least so many spans. A spelling goes where most of its spans go."""
    if not tallies:
        return {}
    tally = pa.concat_tables(tallies)
    totals = tally.group_by("key").aggregate([("count_all", "sum")])
    frequent = totals["key"].filter(pc.greater_equal(totals["count_all_sum"], least))
    wanted = tally["words"].filter(pc.is_in(tally["key"], frequent))
    columns = tally.filter(pc.is_in(tally["words"], wanted)).to_pydict()
    rows = list(
        zip(*(columns[n] for n in ("words", "key", "phrase", "kind", "count_all")), strict=True)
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
