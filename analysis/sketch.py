"""Word sketches (Kilgarriff et al. 2004): a lemma's collocates by grammatical relation.

logDice = 14 + log2(2 f(w, R, c) / (f(w, R, *) + f(*, R, c))), after Rychlý (2008).
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.corpus import Corpus, Part
from setphrase.analysis.phrases.marks import commonest
from setphrase.analysis.search.matches import Matches
from setphrase.analysis.tokens import TokenTable
from setphrase.analysis.uses import lines_between
from setphrase.core.arrays import Bools, Ints
from setphrase.core.executor import ThreadExecutor
from setphrase.corpus.store.snapshot import summed
from setphrase.corpus.tokens.spelling import spell_out

# The name from the head's side, the name from the dependent's, and the relations: UD's, then those
# of spaCy's English and German pipelines.
_RELATIONS = (
    ("object", "object_of", "obj|nsubj:pass|dobj|nsubjpass|oa"),
    ("subject", "subject_of", "nsubj|sb"),
    ("modifier", "modifies", "amod|advmod|compound|compound:nn|nk|mo"),
    ("particle", "particle_of", "compound:prt|prt|svp"),
    ("and_or", "and_or", "conj|cj"),
)
_PREPOSITIONAL = ("preposition", "preposition_of", "prepositional_object", "object_of_preposition")
NAMES = list(dict.fromkeys([*(name for row in _RELATIONS for name in row[:2]), *_PREPOSITIONAL]))
_COLLOCATE_TAGS = "^(?:NOUN|PROPN|VERB|ADJ|ADV|ADP)$"
# Wordings are compared among at most this many of a row's uses in each part.
_SAMPLED_USES, _EXAMPLE_CONTEXT = 500, 40
_TALLY = pa.schema(
    {"collocate": pa.string(), "relation": pa.string(), "count": pa.int64(), "margin": pa.int64()}
)


class _Pairs(NamedTuple):
    """The lemma's tokens and their collocates' in one part, by relation."""

    tokens: TokenTable
    places: dict[str, tuple[Ints, Ints]]
    tally: pa.Table


def _triples(tokens: TokenTable) -> Iterator[tuple[str, Ints, Ints]]:
    """A relation's name, and the places of its pairs' two tokens."""
    heads, numbers, relations = tokens["head"], tokens["number"], tokens["relation"]

    def head_of(places: Ints) -> Ints:
        found: Ints = places + heads[places] - numbers[places]
        return found

    def attached(pattern: str) -> tuple[Ints, Ints]:
        places = np.flatnonzero(tokens.fitting("relation", f"^(?:{pattern})$").take(relations))
        places = places[heads[places] > 0]
        return head_of(places), places

    is_preposition = tokens.fitting("pos", "^ADP$")[tokens["pos"]]
    has_head_prepositions = tokens.fitting("relation", "^(?:pobj|nk)$").any()

    for name, inverse, pattern in _RELATIONS:
        governors, dependents = attached(pattern)
        if has_head_prepositions and name == "modifier":
            kept = ~(is_preposition[governors] | is_preposition[dependents])
            governors, dependents = governors[kept], dependents[kept]
        elif has_head_prepositions and name == "and_or":
            is_linked = tokens.fitting("relation", "^cd$")[relations[governors]]
            governors = np.where(is_linked, head_of(governors), governors)
        yield from ((name, governors, dependents), (inverse, dependents, governors))
    # UD attaches a preposition to its noun, and the noun to the word that governs both.
    nouns, prepositions = attached("pobj|nk")[::-1] if has_head_prepositions else attached("case")
    kept = is_preposition[prepositions]
    nouns, prepositions = nouns[kept], prepositions[kept]
    tops = prepositions if has_head_prepositions else nouns
    kept = tokens.fitting("relation", "^(?:obl|nmod|prep|mo|mnr|op|cvc)")[relations[tops]]
    kept &= heads[tops] > 0
    governed = head_of(tops)[kept], prepositions[kept]
    pairs = governed, governed[::-1], (prepositions, nouns), (nouns, prepositions)
    yield from ((name, *pair) for name, pair in zip(_PREPOSITIONAL, pairs, strict=True))


def _pairs_in(part: Part, lemma: str, pos: str | None) -> _Pairs:
    tokens = TokenTable(part)
    lemmas, tags, names = tokens["lemma"], tokens["pos"], tokens.column("lemma").dictionary
    is_node: Bools = tokens.fitting("lemma", f"(?i)^{re.escape(lemma)}$").take(lemmas)
    if pos:
        is_node &= tokens.fitting("pos", f"^{pos}$").take(tags)
    is_collocate = tokens.fitting("pos", _COLLOCATE_TAGS).take(tags)
    found: dict[str, list[tuple[Ints, Ints]]] = defaultdict(list)
    tallies = [_TALLY.empty_table()]
    for name, nodes, others in _triples(tokens):
        own = np.flatnonzero(is_node[nodes])
        own = own[is_collocate[others[own]]]
        found[name].append((nodes[own], others[own]))
        counts, margins = (
            np.bincount(lemmas[at], minlength=len(names)) for at in (others[own], others)
        )
        table = pa.table([names, pa.repeat(name, len(names)), counts, margins], schema=_TALLY)
        tallies.append(table.filter(margins > 0))
    places: Any = {
        name: tuple(map(np.concatenate, zip(*own, strict=True))) for name, own in found.items()
    }
    return _Pairs(tokens, places, pa.concat_tables(tallies))


def related_uses(part: Part, lemma: str, pos: str | None, relation: str, collocate: str) -> Matches:
    """Those that one row counts, each from the first of its two words to the last."""
    tokens, places, _ = _pairs_in(part, lemma, pos)
    is_collocate = tokens.fitting("lemma", f"^{re.escape(collocate)}$")
    pairs = np.array(places[relation])
    firsts, lasts = np.sort(pairs[:, is_collocate[tokens["lemma"][pairs[1]]]], axis=0)
    bounds = tokens["start"][firsts], tokens["end"][lasts]
    return Matches.of_characters(part.index, tokens.documents_at(firsts), *bounds)


def _scores(corpus: Corpus, found: list[_Pairs]) -> pa.Table:
    tally = pa.concat_tables([_TALLY.empty_table(), *(own.tally for own in found)])
    wanted = tally["collocate"].filter(pc.greater(tally["count"], 0)).unique()
    wanted = corpus.comm.all_reduce([wanted], pa.concat_arrays)
    tally = summed(corpus.comm.concatenate(tally.filter(pc.is_in(tally["collocate"], wanted))))
    tally = tally.filter(pc.greater(tally["count"], 0))
    relations = pc.index_in(tally["relation"], pa.array(NAMES)).to_numpy()
    counts, margins = tally["count"].to_numpy(), tally["margin"].to_numpy()
    totals = np.bincount(relations, counts)[relations]
    scores = pa.array(14 + np.log2(2 * counts / (totals + margins)))
    return tally.select(["relation", "collocate", "count"]).append_column("log_dice", scores)


def _best(table: pa.Table, scores: Any, top: int | None) -> pa.Table:
    """By relation, each with its highest scores first."""
    relations = pc.index_in(table["relation"], pa.array(NAMES))
    keys = pa.table({"relation": relations, "score": -scores, "collocate": table["collocate"]})
    order = pc.sort_indices(keys, [(name, "ascending") for name in keys.column_names]).to_numpy()
    numbers = relations.to_numpy()[order]
    ranks = np.arange(len(order)) - np.searchsorted(numbers, numbers)
    return table.take(order[ranks < (top or len(order))])


def _evidence(found: _Pairs, rows: list[tuple[str, str]]) -> list[tuple[int, str, int, str]]:
    """For each row's commonest wordings here: the row, the wording, its count, and an example."""
    tokens = found.tokens
    evidence: list[Any] = []
    lemmas, words = tokens["lemma"], tokens["word"]
    forms = pc.utf8_lower(tokens.column("word").dictionary).to_numpy(zero_copy_only=False)
    ids = pc.index_in(
        pa.array([row[1] for row in rows], pa.string()), tokens.column("lemma").dictionary
    )
    collocates = {name: lemmas[others] for name, (_, others) in found.places.items()}
    for row, ((relation, _), lemma) in enumerate(
        zip(rows, ids.fill_null(-1).to_pylist(), strict=True)
    ):
        chosen = np.flatnonzero(collocates[relation] == lemma)[:_SAMPLED_USES]
        bounds = np.sort([places[chosen] for places in found.places[relation]], axis=0).T.tolist()
        wordings = [" ".join(forms[words[first : last + 1]]) for first, last in bounds]
        evidence += [
            (row, wording, count, *bounds[wordings.index(wording)])
            for wording, count in Counter(wordings).most_common(3)
        ]
    firsts, lasts = np.array([entry[3:] for entry in evidence], np.int64).reshape(-1, 2).T
    stretches = tokens.documents_at(firsts), tokens["start"][firsts], tokens["end"][lasts]
    lines = lines_between(tokens.part, *stretches, _EXAMPLE_CONTEXT)
    pairs = zip(evidence, lines, strict=True)
    return [(row, text, count, "".join(line).strip()) for (row, text, count, *_), line in pairs]


def word_sketch(
    corpus: Corpus, lemma: str, pos: str | None, vs: str | None, min_count: int, top: int | None
) -> pa.Table:
    """top: rows for each relation."""
    found = corpus.each(lambda part: _pairs_in(part, lemma, pos))
    table = _scores(corpus, found)
    if vs is not None:
        other = _scores(corpus, corpus.each(lambda part: _pairs_in(part, vs, pos)))
        return _contrast(table, other, min_count, top)
    table = table.filter(pc.greater_equal(table["count"], min_count))
    table = _best(table, table["log_dice"].to_numpy(), top)
    rows = list(zip(table["relation"].to_pylist(), table["collocate"].to_pylist(), strict=True))
    evidence = ThreadExecutor().map(lambda own: _evidence(own, rows), found)
    votes: list[Counter[str]] = [Counter() for _ in rows]
    examples: dict[tuple[int, str], str] = {}
    for row, wording, count, example in corpus.comm.all_reduce(
        evidence, lambda e: [x for some in e for x in some]
    ):
        votes[row][wording] += count
        examples.setdefault((row, wording), example)
    wordings = list(map(commonest, votes))
    table = table.append_column("wording", pa.array(map(spell_out, wordings), pa.string()))
    return table.append_column(
        "example", pa.array(map(examples.get, enumerate(wordings)), pa.string())
    )


def _contrast(ours: pa.Table, theirs: pa.Table, min_count: int, top: int | None) -> pa.Table:
    """In each relation, from the most typical of the first lemma to the most of the second."""
    theirs = theirs.rename_columns({"count": "vs_count", "log_dice": "vs_log_dice"})
    table = ours.join(theirs, ["relation", "collocate"], join_type="full outer")
    for name in ("count", "vs_count"):
        table = table.set_column(table.column_names.index(name), name, table[name].fill_null(0))
    table = table.filter(pc.greater_equal(pc.add(table["count"], table["vs_count"]), min_count))

    def scores(name: str) -> Any:
        return table[name].fill_null(0).to_numpy()

    table = _best(table, np.maximum(scores("log_dice"), scores("vs_log_dice")), top)
    difference = scores("log_dice") - scores("vs_log_dice")
    return _best(table.append_column("difference", pa.array(difference)), difference, None)
