"""Vectors of a store's words and phrases, and the counts behind them."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.corpus import Corpus
from setphrase.analysis.phrases.selection import with_decisions
from setphrase.api.ranking import limit_of, ranked
from setphrase.api.store.base import StoreBase, decisions_in
from setphrase.core.paths import PathLike, locate
from setphrase.corpus.store.manifest import WEIGHT_SCALE
from setphrase.corpus.store.snapshot import Snapshot


class Vectors(StoreBase):
    def embed(
        self,
        output: PathLike | None = None,
        *,
        method: str = "map",
        min_count: int | None = None,
        dimensions: int | None = None,
        seed: int | None = None,
    ) -> pa.Table:
        """A vector for each word and phrase, commonest first: by "map", "glove" or "particles".

        output: a .txt (word2vec), .parquet or .gexf file to write as well.
        seed: start afresh, and not from the last run.
        """
        from setphrase.api import embedding

        if output:
            embedding.check_output(locate(output), method, dimensions)
        space = self._query(lambda s: embedding.space_of(s, method, min_count, dimensions, seed))
        if output:
            embedding.export(space, locate(output))
        return space.table()

    def neighbours(self, phrase: str, *, method: str = "glove", top: int | None = 20) -> pa.Table:
        """The nearest words and phrases: by cosine for GloVe, and by distance on a plane."""
        from setphrase.api import embedding

        return self._query(lambda s: embedding.neighbours(s, phrase, method, limit_of(top)))

    def map(self, *, lexicon: PathLike | None = None) -> pa.Table:
        """Each term's place on the map, commonest first, and the terms that are most like it."""
        from setphrase.analysis.embeddings.views import map_table
        from setphrase.api import embedding

        table = self._query(lambda snapshot: map_table(embedding.space_of(snapshot, "map")))
        return with_decisions(table, decisions_in(lexicon))

    def convergence(self) -> pa.Table:
        """How the particles' velocities fell as the corpus was read."""
        from setphrase.analysis.embeddings.views import convergence_table

        return self._remembered("convergence", convergence_table)

    def words(self) -> pa.Table:
        """Every word with its count and range, commonest first."""
        return ranked(self._query(lambda snapshot: snapshot.counts("words")), "count", None)

    def ngrams(self) -> pa.Table:
        """Every n-gram of 2 to 8 words seen at least 5 times, commonest first, with none folded."""
        return ranked(
            self._query(lambda s: Corpus(s).ngrams(s.manifest.settings.ngram_floor)),
            "count",
            None,
        )

    def pairs(self) -> pa.Table:
        """How often `second` follows `first` in the store's window: raw, and weighted by 1/d."""
        table = _spelled_pairs(self._query(lambda snapshot: snapshot.counts("pairs")))
        return table.sort_by([("first", "ascending"), ("second", "ascending")])

    def pair_batches(self) -> Iterator[pa.Table]:
        """The rows of `pairs`, unsorted and a few million at a time. No `first` is in two."""
        from setphrase.corpus.store.summing import summed_in_parts

        with (snapshot := Snapshot.latest(self.path)).pinned():
            yield from map(
                _spelled_pairs, summed_in_parts(snapshot, "pairs", snapshot.manifest.runs)
            )


def _spelled_pairs(table: pa.Table) -> pa.Table:
    words = {name: table[name].cast(pa.string()) for name in ("first", "second")}
    weights = pc.divide(table["weight_2520"].cast(pa.float64()), WEIGHT_SCALE)
    return pa.table({**words, "count": table["count"], "weight": weights})
