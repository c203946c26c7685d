"""How uses are spread: along the corpus, over time, over a field's values, or over their forms."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from setphrase.analysis.bins import Bins, bins_of, places_in
from setphrase.analysis.corpus import Corpus
from setphrase.analysis.lookup import Lookup, as_uses, forms_of, matches_of
from setphrase.analysis.uses import Spread, Uses, dispersion, spread_of
from setphrase.corpus.store.snapshot import summed


def spread_over(corpus: Corpus, bins: Bins, found: Sequence[Uses], size: int) -> Spread:
    """For each of `size` rows and each bin."""
    width = len(bins.rows) + 1
    totals = np.zeros((2, size * width), np.int64)
    for number, uses in enumerate(found):
        own = places_in(corpus, bins, number, uses.firsts, uses.documents) % width
        totals += spread_of(uses._replace(rows=uses.rows * width + own), size * width)
    return Spread(*totals.reshape(2, size, width)[..., :-1])


def with_counts(rows: pa.Table, spread: Spread) -> pa.Table:
    """Bins' rows, with the uses in each."""
    counts, documents = (own.ravel() for own in spread)
    columns = {"count": counts, "documents": documents}
    if rows.column_names[-1] == "words":
        words = rows[-1].to_numpy()
        rows = rows.remove_column(rows.num_columns - 1)
        rates = 1e6 * counts / np.maximum(words, 1)
        columns = {"count": counts, "per_million": rates, "documents": documents, "words": words}
    return pa.table([*rows.columns, *columns.values()], [*rows.column_names, *columns])


def distribution(corpus: Corpus, lookup: Lookup, by: str) -> pa.Table:
    """by: as for `bins_of`, or "form"."""
    found = matches_of(corpus, lookup)
    if by != "form":
        bins = bins_of(corpus, by)
        return with_counts(bins.rows, spread_over(corpus, bins, list(map(as_uses, found)), 1))
    schema = pa.schema({"value": pa.string(), "count": pa.int64(), "documents": pa.int64()})
    tables = [schema.empty_table()]
    for part, own in zip(corpus.parts, found, strict=True):
        forms = forms_of(part.index, own)
        uses = as_uses(own)._replace(rows=forms.indices.to_numpy())
        spread = spread_of(uses, len(forms.dictionary))
        tables.append(pa.table([forms.dictionary, *spread], schema=schema))
    table = summed(pa.concat_tables(tables))
    return table.sort_by([("count", "descending"), ("value", "ascending")])


def figures_of(corpus: Corpus, lookup: Lookup) -> dict[str, Any]:
    found = list(zip(corpus.parts, map(as_uses, matches_of(corpus, lookup)), strict=True))
    count = sum(len(uses.rows) for _, uses in found)
    return {
        "count": count,
        "per_million": count * 1e6 / max(1, corpus.words),
        "documents": sum(int(spread_of(uses, 1).documents[0]) for _, uses in found),
        "dp": float(dispersion(corpus, found, np.array([count]))[0]) if count else None,
    }
