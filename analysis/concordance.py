"""A phrase's uses, each with the text on either side."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.corpus import Corpus, Part
from setphrase.analysis.phrases.marks import gather_marks, tally_spans
from setphrase.analysis.uses import Spellings, Uses, find_uses, lines_at
from setphrase.core.arrays import Ints
from setphrase.corpus.kinds import VERBAL_KINDS
from setphrase.corpus.morphology import Head
from setphrase.corpus.patterns import spellings_of
from setphrase.corpus.store.index import FIRST_WORD, PUNCTUATION, Index
from setphrase.corpus.tokens.spelling import GAP, spell_out
from setphrase.models.identifier.folder import shipped_lemmas

ORDERS = ("document", "left", "right", "match", "time", "random")
MAX_CONTEXT = 10_000
_SORTED_WORDS = 3
_SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "left": pa.string(),
        "match": pa.string(),
        "right": pa.string(),
        "start": pa.int64(),
        "end": pa.int64(),
        "time": pa.timestamp("us", "UTC"),
        "group": pa.string(),
    }
)


def variants_of(corpus: Corpus, phrase: str) -> list[str]:
    """Its own spellings, and those that the inventory gathers under it."""
    own = spellings_of(phrase, corpus.language)
    if not own:
        return []
    key, tokens, lemmas = spell_out(own[0]), own[0].split(" "), shipped_lemmas(corpus.language)
    spans = corpus.each(lambda part: part.spans(["words", "phrase", "kind"]))
    begun = [s.filter(pc.starts_with(pc.utf8_lower(s["phrase"]), key)) for s in spans]
    rows = [row for table in begun for row in tally_spans(table).to_pylist()]
    inflected, within = lemmas.inflections(own[0]), set()
    # Its first word is a verb if it begins a verbal expression, as "take care" does "take care of".
    for row in rows if len(tokens) > 1 else ():
        if f"{row['key']} ".startswith(f"{key} ") and row["kind"] in VERBAL_KINDS:
            within.update(lemmas.inflections(own[0], Head(0, is_verb=True)))
            if GAP in row["words"].split(" ")[: len(tokens)]:
                within.add(row["words"])
    words = pa.array({*inflected, *(row["words"] for row in rows if row["key"] == key)})
    marked = gather_marks([tally_spans(s.filter(pc.is_in(s["words"], words))) for s in spans])
    gathered = marked.pop(key).spellings if key in marked else ()
    taken = {spelling for marks in marked.values() for spelling in marks.spellings}
    # An inflected form that is asked for has its own gapped uses: "took it into account".
    gapped = [" ".join([*tokens[:at], GAP, *tokens[at:]]) for at in range(1, len(tokens))]
    return sorted({*own, *gathered, *({*inflected, *within} - taken), *gapped})


def concordance(
    corpus: Corpus, spellings: list[str], order: str, top: int | None, width: int
) -> pa.Table:
    """Only the lines that are asked for are cut from the text."""
    wanted = Spellings([spellings])
    found = corpus.each(lambda part: find_uses(part, wanted))
    if not found:
        return _SCHEMA.empty_table()
    keys = pa.concat_tables(
        pa.table(
            {
                **_sort_keys(part, uses, wanted, order),
                "part": np.full(len(uses.rows), number),
                "first": uses.firsts.astype(np.int64),
                "use": np.arange(len(uses.rows)),
            }
        )
        for number, (part, uses) in enumerate(zip(corpus.parts, found, strict=True))
    )
    ranks = pc.sort_indices(keys, [(name, "ascending") for name in keys.column_names])[:top]
    parts, places = (keys[name].take(ranks).to_numpy() for name in ("part", "use"))
    tables = [_SCHEMA.empty_table()]
    for number in np.unique(parts).tolist():
        part, uses = corpus.parts[number], found[number].where(places[parts == number])
        ids, times, groups = part.documents(uses.documents, ["id", "time", "group"]).columns
        lines = zip(*lines_at(part, uses, width), strict=True)
        bounds = part.index.starts[uses.firsts], part.index.ends_at(uses.lasts)
        tables.append(pa.table([ids, *lines, *bounds, times, groups], schema=_SCHEMA))
    return pa.concat_tables(tables).take(np.argsort(np.argsort(parts, kind="stable")))


def _sort_keys(part: Part, uses: Uses, spellings: Spellings, order: str) -> dict[str, Any]:
    index = part.index
    if order == "time":
        return {"time": part.documents(uses.documents, ["time"])["time"]}
    if order == "random":
        return {"key": index.random_keys(uses.firsts, uses.documents)}
    if order == "left":
        return _neighbours(index, uses.firsts, -1)
    if order == "right":
        return _neighbours(index, uses.lasts, 1)
    if order == "match":
        inner = _neighbours(index, uses.firsts, 1)
        return {"spelling": spellings.texts.take(uses.spellings), **inner}
    return {}


def _neighbours(index: Index, positions: Ints, step: int) -> dict[str, pa.Array]:
    """The nearest words in one direction, past punctuation but not past the sentence's end."""
    words, is_inside = {}, np.ones(len(positions), bool)
    for distance in range(_SORTED_WORDS):
        positions = positions + step * is_inside
        positions += step * (index.tokens[positions] == PUNCTUATION)
        is_inside = index.tokens[positions] >= FIRST_WORD
        words[f"word {distance}"] = index.vocabulary.take(index.tokens[positions])
    return words
