"""Words and phrases with their vectors, whichever method placed them; and its saved state."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.core.arrays import Floats, Ints
from setphrase.corpus.store.array_files import as_one_row


class Links(NamedTuple):
    sources: Ints
    targets: Ints
    strengths: Floats


NO_LINKS = Links(np.empty(0, int), np.empty(0, int), np.empty(0))


class Space(NamedTuple):
    phrases: pa.StringArray
    # "word", or a phrase's kind.
    kinds: pa.StringArray
    counts: Ints
    vectors: Floats
    masses: Floats
    links: Links = NO_LINKS

    def commonest(self, min_count: int = 0, size: int | None = None) -> "Space":
        """Commonest first."""
        order = np.lexsort((pc.rank(self.phrases).to_numpy(), -self.counts))[:size]
        order = order[self.counts[order] >= min_count]
        numbers = np.full(len(self.counts), -1)
        numbers[order] = np.arange(len(order))
        sources, targets = numbers[self.links.sources], numbers[self.links.targets]
        stays = (sources >= 0) & (targets >= 0)
        return Space(
            self.phrases.take(order),
            self.kinds.take(order),
            self.counts[order],
            self.vectors[order],
            self.masses[order],
            Links(sources[stays], targets[stays], self.links.strengths[stays]),
        )

    def table(self) -> pa.Table:
        vectors = pa.FixedSizeListArray.from_arrays(self.vectors.ravel(), self.vectors.shape[1])
        columns = [self.phrases, self.kinds, self.counts, self.masses, vectors]
        return pa.table(columns, ["phrase", "kind", "count", "mass", "vector"])


def pack_state(words: pa.StringArray, arrays: Mapping[str, Any]) -> pa.Table:
    shapes = json.dumps({name: array.shape for name, array in arrays.items()})
    flat = {name: array.ravel() for name, array in arrays.items()}
    return as_one_row({"words": words} | flat, {"shapes": shapes})


def unpack_state(table: pa.Table) -> tuple[pa.StringArray, dict[str, Any]]:
    row = table.to_batches()[0]
    shapes = json.loads(row.schema.metadata[b"shapes"])
    arrays = {n: row[n].values.to_numpy().reshape(shape).copy() for n, shape in shapes.items()}
    return row["words"].values, arrays
