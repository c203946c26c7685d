"""The columns of a phrase list: counts, spread, variants, fillers and an example."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa

from setphrase.analysis.corpus import Corpus
from setphrase.analysis.phrases.candidates import Candidate
from setphrase.analysis.phrases.occurrences import Occurrences
from setphrase.analysis.phrases.schema import SCHEMA
from setphrase.analysis.uses import Spellings, dispersion, lines_at, spread_of
from setphrase.core.arrays import Bools, Ints, distinct_pairs
from setphrase.core.communicator import Communicator
from setphrase.core.executor import ThreadExecutor
from setphrase.corpus.languages import Language, described
from setphrase.corpus.languages.dictionary import lemma_of
from setphrase.corpus.store.index import CAPITALISED, UNTELLING
from setphrase.corpus.tokens.spelling import SLOT, spell_out

_LISTED_FILLERS = 10
_EXAMPLE_CONTEXT = 50
_INITIALS = re.compile(r"(?:\w\. ?)+")
_NO_USE = 2**62
_FILLERS = pa.schema({"row": pa.int64(), "word": pa.string(), "count": pa.int64()})


def describe(
    corpus: Corpus,
    candidates: list[Candidate],
    spellings: Spellings,
    occurrences: list[Occurrences],
    columns: Mapping[str, Any],
    is_kept: Bools,
) -> pa.Table:
    """The kept candidates' rows. `columns` are those already known, for every candidate."""
    size, kept, comm = len(candidates), np.flatnonzero(is_kept), corpus.comm
    found = [(some.part, some.uses.where(is_kept[some.uses.rows])) for some in occurrences]
    counts, documents = comm.sum(
        ThreadExecutor().map(lambda f: np.array(spread_of(f[1], size)), found)
    )
    numbers = {
        "count": counts,
        "independent": comm.sum(some.tally(some.is_independent) for some in occurrences),
        "per_million": counts * 1e6 / corpus.words,
        "documents": documents,
        "dp": dispersion(corpus, found, counts),
    }
    table = {
        name: pa.array(column).take(kept) for name, column in (numbers | dict(columns)).items()
    }
    examples = _examples(occurrences, is_kept, np.array(columns["kind"]) == "name", comm)
    fillers = _fillers(occurrences, spellings, is_kept, comm)
    rows, language = [], described(corpus.language)
    for row, kind in zip(kept.tolist(), table["kind"].to_pylist(), strict=True):
        candidate, (left, match, right) = candidates[row], examples[row]
        # These are known by their capitals and punctuation.
        is_quoted = kind in ("name", "boilerplate") or bool(_INITIALS.fullmatch(match))
        phrase = match if is_quoted and _same_words(match, candidate) else candidate.phrase
        if phrase != match and (kind == "name" or language.capitalises_nouns) and language.name:
            is_telling = kind == "name" or left.strip()[-1:].isalnum()
            phrase = _with_capitals(phrase, match, language, first_tells=is_telling)
        rows.append(
            {
                "phrase": phrase,
                "variants": _listed(candidate.spellings),
                "spellings": sorted(candidate.spellings),
                **fillers.get(row, {}),
                "example": f"{left}{match}{right}".strip(),
            }
        )
    others = pa.Table.from_pylist(rows, pa.schema(f for f in SCHEMA if f.name not in table))
    table |= dict(zip(others.column_names, others.columns, strict=True))
    return pa.table([table[name] for name in SCHEMA.names], schema=SCHEMA)


def _with_capitals(phrase: str, use: str, language: Language, *, first_tells: bool) -> str:
    """Those that a use of it has, though that may be inflected, or begin a sentence."""
    written = {word[:4].lower(): word for word in re.findall(r"\w+", use)}

    def recased(found: re.Match[str]) -> str:
        word, own = found[0], written.get(found[0][:4], "")
        is_sure = found.start() or first_tells or (lemma_of(word, language.code) or "").istitle()
        if word in language.function_words or not (is_sure and own[:1].isupper()):
            return word
        return word.upper() if own.isupper() else word.capitalize()

    return re.sub(r"\w+", recased, phrase)


def _same_words(text: str, candidate: Candidate) -> bool:
    return [c for c in text.lower() if c.isalnum()] == [
        c for c in candidate.phrase.lower() if c.isalnum()
    ]


def _listed(counts: Counter[str], most: int | None = None) -> list[dict[str, Any]]:
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return [{"text": spell_out(text), "count": count} for text, count in ranked[:most]]


def _entropy(counts: Counter[str]) -> float:
    shares = np.sort(list(counts.values())) / counts.total()
    return float(-(shares * np.log2(shares)).sum()) + 0.0


def _fillers(
    occurrences: list[Occurrences], spellings: Spellings, is_kept: Bools, comm: Communicator
) -> dict[int, dict[str, Any]]:
    """The `fillers` and `slot_entropy` of each row with a slot."""
    patterns = spellings.patterns
    places = np.flatnonzero(patterns.among([SLOT]))
    owners = np.searchsorted(patterns.offsets, places, "right") - 1
    slots = np.zeros(len(spellings.rows), np.int64)
    slots[owners] = (places - patterns.offsets[owners]) * is_kept[spellings.rows[owners]]
    tables = [_FILLERS.empty_table()]
    for some in occurrences:
        index, uses = some.part.index, some.uses.where(slots[some.uses.spellings] > 0)
        rows, ids, counts = distinct_pairs(
            uses.rows, index.tokens[uses.firsts + slots[uses.spellings]]
        )
        tables.append(pa.table([rows, index.vocabulary.take(ids), counts], schema=_FILLERS))
    fillers: dict[int, Counter[str]] = defaultdict(Counter)
    own = comm.shuffle(pa.concat_tables(tables)).to_pydict()
    for row, word, count in zip(*own.values(), strict=True):
        fillers[row][word] += count
    described = [
        (row, {"fillers": _listed(words, _LISTED_FILLERS), "slot_entropy": _entropy(words)})
        for row, words in fillers.items()
    ]
    return comm.all_reduce(described, dict)


def _examples(
    occurrences: list[Occurrences], is_kept: Bools, is_name: Bools, comm: Communicator
) -> dict[int, tuple[str, str, str]]:
    """One use of each row, by the hash of its context, so that sharding doesn't change which."""

    def ranks(some: Occurrences) -> tuple[Ints, Ints]:
        cases = some.part.index.cases[some.uses.lasts]
        is_plain = np.where(is_name[some.uses.rows], cases == CAPITALISED, cases != UNTELLING)
        faults = 2 * ~some.is_independent + ~is_plain
        keys = faults << 42 | (some.contexts[0] + some.contexts[1])
        best = np.full(len(is_kept), _NO_USE)
        np.minimum.at(best, some.uses.rows, keys)
        return keys, best

    ranked = ThreadExecutor().map(ranks, occurrences)
    own_best = reduce(np.minimum, (least for _, least in ranked), np.full(len(is_kept), _NO_USE))
    best = np.where(is_kept, comm.all_reduce([own_best], np.minimum.reduce), -1)
    examples: list[tuple[int, tuple[str, str, str]]] = []
    for some, (keys, _) in zip(occurrences, ranked, strict=True):
        uses = some.uses.where(keys == best[some.uses.rows])
        uses = uses.where(np.unique(uses.rows, return_index=True)[1])
        lines = lines_at(some.part, uses, _EXAMPLE_CONTEXT)
        examples += zip(uses.rows.tolist(), lines, strict=True)
    # Of equals, the first stays.
    return comm.all_reduce(examples, lambda every: dict(reversed(every)))
