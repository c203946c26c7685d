"""How formulaic each document or group is, in the measures of research on learners' writing."""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.corpus import Corpus, Part
from setphrase.analysis.names import names_of
from setphrase.analysis.search.matches import span_parts, text_order
from setphrase.analysis.tokens import unlabelled_error
from setphrase.core.arrays import Ints, concatenated_ranges, distinct_pairs, owners_of
from setphrase.corpus.kinds import TRAINED_KINDS
from setphrase.corpus.store.index import FIRST_WORD
from setphrase.corpus.store.search import Patterns
from setphrase.models.counts.measures import association

_KINDS = (*TRAINED_KINDS, "bundle")
_PAIR_SUMS = ("pairs", "attested", "pmi", "t")


def _covered(documents: Ints, words: Ints, classes: Ints, size: int, width: int) -> Any:
    """For each class and document, how many words are in a span of it. Each counts once."""
    keys = np.sort(words.astype(np.int64) * width + classes)
    words, classes = np.divmod(keys[np.diff(keys, prepend=-1) > 0], width)
    counts = np.bincount(classes * size + documents[words], minlength=width * size)
    return counts.reshape(width, size)


def _sums(part: Part, by: str | None, reference: Corpus | None) -> tuple[pa.Table, pa.Table]:
    """A row for each document; and each distinct phrase of each group."""
    if not part.segment.spans:
        raise unlabelled_error(part, "spans")
    index, size = part.index, len(part.rows)
    spans = part.spans(["parts", "phrase", "kind", "function"]).combine_chunks()
    is_word = index.tokens >= FIRST_WORD
    documents = owners_of(index.document_offsets)[is_word]
    owners, lows, highs = span_parts(spans, text_order(documents, index.starts[is_word]))
    holders = spans["document"].to_numpy()
    words, owners = concatenated_ranges(lows, highs - lows), np.repeat(owners, highs - lows)
    phrases = spans["phrase"].combine_chunks().dictionary_encode()
    typed, types, _ = distinct_pairs(holders, phrases.indices.to_numpy())
    groups = part.values(by or "group")
    columns = {
        "words": np.bincount(documents, minlength=size),
        "spans": np.bincount(holders, minlength=size),
        "types": np.bincount(typed, minlength=size),
        "coverage": _covered(documents, words, 0 * owners, size, 1)[0],
    }
    for name, prefix in (("kind", ""), ("function", "function:")):
        classes = spans[name].combine_chunks().dictionary_encode()
        ids, names = (
            classes.indices.fill_null(-1).to_numpy()[owners],
            classes.dictionary.to_pylist(),
        )
        counts = _covered(documents, words[ids >= 0], ids[ids >= 0], size, len(names))
        columns |= {prefix + name: own for name, own in zip(names, counts, strict=True)}
    if reference:
        columns |= _pair_sums(part, reference)
    typed, types = (own if by else own[:0] for own in (typed, types))
    used = pa.table({"group": groups.take(typed), "phrase": phrases.dictionary.take(types)})
    keys = {"id": part.values("id"), "group": groups, "number": part.numbers(np.arange(size))}
    return pa.table(keys | columns), _distinct(used)


def _pair_sums(part: Part, reference: Corpus) -> dict[str, Any]:
    """Of adjacent words, as in CollGram (Bestgen and Granger 2014)."""
    index = part.index
    is_word = (index.tokens >= FIRST_WORD) & (index.tokens != index.word_id("-"))
    places = np.flatnonzero(is_word[:-1] & is_word[1:])
    keys = index.tokens[places].astype(np.int64) << 32 | index.tokens[places + 1]
    keys, owners = np.unique(keys, return_inverse=True)
    pairs, size = np.column_stack([keys >> 32, keys % 2**32]), len(index.vocabulary)
    singles = reference.counts(Patterns(index.vocabulary, np.arange(size), np.arange(size + 1)))
    joint = reference.counts(
        Patterns(index.vocabulary, pairs.ravel(), 2 * np.arange(len(keys) + 1))
    )
    seen, values = joint > 0, np.zeros((len(_PAIR_SUMS), len(keys)))
    firsts, seconds = singles[pairs[seen]].T
    measures = association(joint[seen], firsts, seconds, reference.words)
    values[0], values[1], values[2:, seen] = 1, seen, (measures["pmi"], measures["t"])
    documents = index.documents_at(places)
    sums = (np.bincount(documents, row[owners], len(part.rows)).astype(float) for row in values)
    return dict(zip(_PAIR_SUMS, sums, strict=True))


def profile(corpus: Corpus, by: str | None, reference: Corpus | None) -> pa.Table:
    """A row for each document, or for each value of a field with its documents pooled."""
    found = corpus.each(partial(_sums, by=by, reference=reference))
    texts = pa.array([], pa.string())
    empty = pa.table({"id": texts, "group": texts, "number": pa.array([], pa.int64())})
    join = partial(pa.concat_tables, promote_options="default")
    table = join([empty, *corpus.comm.all_reduce([sums for sums, _ in found], list)])
    functions = sorted(name for name in table.column_names if name.startswith("function:"))
    shares = [
        "coverage",
        *_KINDS,
        *sorted({*table.column_names} & {"template", "boilerplate"}),
        *functions,
    ]
    sums = {
        name: table[name].fill_null(0).to_numpy()
        if name in table.column_names
        else np.zeros(len(table), int)
        for name in ["words", "spans", "types", *shares, *_PAIR_SUMS]
    }
    keys = {"id": table["id"], "group": table["group"]}
    if by:
        groups = table["group"].unique().sort()
        owners = pc.index_in(table["group"], groups).to_numpy()
        sums = {name: np.bincount(owners, own).astype(own.dtype) for name, own in sums.items()}
        used = corpus.comm.all_reduce([own for _, own in found], list)
        holders = _distinct(join(used))["group"] if used else texts
        sums["types"] = np.bincount(np.asarray(pc.index_in(holders, groups)), minlength=len(groups))
        keys = {by: groups, "documents": np.bincount(owners)}
    words = np.maximum(sums["words"], 1)
    columns = {name: sums[name] / words for name in shares}
    columns = {
        "coverage": columns.pop("coverage"),
        "spans": sums["spans"],
        "types_per_thousand": 1000 * sums["types"] / words,
    } | columns
    if reference:
        pairs, attested = (np.where(sums[name], sums[name], np.nan) for name in _PAIR_SUMS[:2])
        means = sums["pmi"] / attested, sums["t"] / attested, 1 - sums["attested"] / pairs
        names = ("mean_pmi", "mean_t", "unattested")
        columns |= {n: pa.array(own, from_pandas=True) for n, own in zip(names, means, strict=True)}
    if not by:
        names_at = names_of(corpus.snapshot).take(table["number"].to_numpy() - 1)
        columns |= {"number": table["number"], "document": names_at}
    return pa.table({**keys, "words": sums["words"], **columns})


def _distinct(table: pa.Table) -> pa.Table:
    return table.group_by(table.column_names).aggregate([])
