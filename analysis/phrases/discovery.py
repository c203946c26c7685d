"""Finds what the n-gram table can't hold: frames, number templates, long phrases and sentences.

It looks at a sample in which a phrase at the minimum count is still expected several times, so
its cost needn't grow with the corpus. What it proposes is then counted in the whole text.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.corpus import Corpus, Part
from setphrase.analysis.phrases.grammar import Grammar
from setphrase.analysis.phrases.pattern_mining import NO_SLOT, mine_patterns
from setphrase.analysis.phrases.settings import ListSettings
from setphrase.core.arrays import Ints, concatenated_ranges, offsets_of
from setphrase.core.hashing import hash_runs, word_hashes
from setphrase.corpus.store.index import FIRST_WORD, SENTENCE_END
from setphrase.corpus.store.manifest import MAX_PHRASE_WORDS
from setphrase.corpus.tokens.spelling import ANY_NUMBER, ANY_PUNCTUATION, CLITICS, SLOT

_SYMBOLS = ["", ANY_PUNCTUATION, ANY_NUMBER, "-", SLOT, "a"]


class Discovered(NamedTuple):
    phrases: list[str]
    sentences: list[str]


def discover(
    corpus: Corpus, grammar: Grammar, min_count: int, settings: ListSettings
) -> Discovered:
    share = min(
        1, max(settings.sampled_uses / min_count, settings.sampled_words / max(1, corpus.words))
    )
    floor = max(2, min_count if share == 1 else int(0.8 * share * min_count))
    samples = corpus.each(lambda part: _sample(part, share))
    return corpus.comm.all_reduce(
        samples, lambda every: _discover_in(every, grammar, floor, settings)
    )


def _discover_in(
    samples: list[tuple[pa.StringArray, Ints]], grammar: Grammar, floor: int, settings: ListSettings
) -> Discovered:
    vocabularies = [pa.array(_SYMBOLS), *(vocabulary for vocabulary, _ in samples)]
    encoded = pa.concat_arrays(vocabularies).dictionary_encode()
    ids = np.split(
        encoded.indices.to_numpy(), offsets_of(np.array(list(map(len, vocabularies))))[1:]
    )
    streams = [ids[at + 1][stream] for at, (_, stream) in enumerate(samples)]
    text = np.concatenate([*streams, np.array([SENTENCE_END], np.int32)])
    words: list[str] = encoded.dictionary.to_pylist()

    def spell(start: int, length: int, slot: int = NO_SLOT) -> list[str]:
        tokens = text[start : start + length].tolist()
        return [SLOT if at == slot else words[token] for at, token in enumerate(tokens)]

    is_function, is_possessive = (
        pc.is_in(encoded.dictionary, pa.array(some, pa.string())).to_numpy(zero_copy_only=False)
        for some in (grammar.function_words, grammar.possessives)
    )
    plain = _uninflected(text, words, grammar)
    found = mine_patterns(plain, is_function, ~is_function | is_possessive, floor, settings)
    phrases = {_trimmed(spell(*row), grammar) for row in found.tolist()}
    sentences = {
        " ".join(spell(*row)) for row in _repeated(text, encoded.dictionary, floor, settings)
    }
    return Discovered(sorted(phrases - {""}), sorted(sentences))


def _sample(part: Part, share: float) -> tuple[pa.StringArray, Ints]:
    """Whole sentences, none from a copy, chosen by content so that sharding changes nothing."""
    index = part.index
    ends = np.flatnonzero(index.tokens == SENTENCE_END) + 1
    starts = ends - np.diff(ends, prepend=0)
    documents = index.documents_at(starts)
    random_keys = index.random_keys(starts + part.repeats[documents], documents) >> np.uint64(40)
    chosen = (random_keys < share * 2**24) & ~part.is_copy[documents]
    stream = index.tokens[concatenated_ranges(starts[chosen], (ends - starts)[chosen])]
    low, high = index.numbers
    symbols = [pa.array(_SYMBOLS[:FIRST_WORD]), index.vocabulary[FIRST_WORD:low]]
    symbols += [pa.repeat(ANY_NUMBER, high - low), index.vocabulary[high:]]
    is_used = np.bincount(stream, minlength=len(index.vocabulary)) > 0
    return pa.concat_arrays(symbols).filter(is_used), offsets_of(is_used).astype(np.int32)[stream]


def _uninflected(text: Ints, words: list[str], grammar: Grammar) -> Ints:
    """So that "plays a" and "played an" are one beginning."""
    if not grammar.articles:
        return text
    ids, article = {word: number for number, word in enumerate(words)}, _SYMBOLS.index("a")
    plain = np.where(text == ids.get("an", article), article, text).astype(np.int32)
    verbs, places = grammar.lemmas.verbs, np.flatnonzero(plain == article) - 1
    forms, owners = np.unique(plain[places], return_inverse=True)
    lemmas = [ids.setdefault(verbs.get(words[form], words[form]), form) for form in forms.tolist()]
    plain[places] = np.array(lemmas, np.int32)[owners]
    return plain


def _trimmed(words: list[str], grammar: Grammar) -> str:
    """Without the words that can't begin or end a phrase; empty if nothing new is left."""
    function_words = grammar.function_words | {SLOT}
    while words and words[-1] in function_words and words[-1] not in grammar.closers:
        words.pop()
    while words and words[0] in function_words and words[0] not in grammar.openers:
        words.pop(0)
    if SLOT in words:
        # Between content words a slot is mostly part of a name or term: "hard red * wheat".
        beside = {words[words.index(SLOT) + step] for step in (-1, 1)}
        is_framed = beside & grammar.function_words and beside.isdisjoint(["-", *CLITICS])
        is_new = len(words) > 3 and bool(is_framed)
    else:
        is_new = len(words) > (1 if ANY_NUMBER in words else MAX_PHRASE_WORDS)
    return " ".join(words) if is_new else ""


def _repeated(
    text: Ints, words: pa.StringArray, floor: int, settings: ListSettings
) -> list[list[int]]:
    """The start and length of one instance of each sentence that recurs."""
    ends = np.flatnonzero(text == SENTENCE_END)
    lengths = np.diff(ends, prepend=-1) - 1
    fits = (lengths >= settings.shortest_sentence) & (lengths <= settings.longest_sentence)
    ends, lengths = ends[fits], lengths[fits]
    hashes = hash_runs(word_hashes(words), text, ends - lengths, ends)
    _, firsts, counts = np.unique(hashes, return_index=True, return_counts=True)
    found: list[list[int]] = np.column_stack([ends - lengths, lengths])[
        firsts[counts >= floor]
    ].tolist()
    return found
