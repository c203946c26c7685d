"""Everything that a model knows besides its network, and the arrays in which that is saved."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from setphrase.core.arrays import Floats
from setphrase.corpus.documents import CorpusPhrase
from setphrase.corpus.matching.matcher import Matcher
from setphrase.corpus.matching.trie import Trie
from setphrase.corpus.morphology import Lemmas
from setphrase.corpus.tokens.batch import Tokens
from setphrase.models.identifier.features import WordStatistics
from setphrase.models.identifier.folder import lemmas_in, pack, pack_pairs, unpack
from setphrase.models.identifier.frames import SentenceFrames
from setphrase.models.identifier.gazetteer import MAX_GAP, Gazetteer
from setphrase.models.identifier.inference import Inputs
from setphrase.models.identifier.phrasicon import Phrasicon
from setphrase.models.identifier.selection import variable_tokens
from setphrase.models.identifier.syntax import parse

if TYPE_CHECKING:
    from spacy.language import Language

_TEXTS, _MATCHER_ARRAYS = ("citations", "functions", "meanings"), ("wordings", "anchors", "alike")


@dataclass(frozen=True)
class Knowledge:
    language: str
    statistics: WordStatistics
    lemmas: Lemmas
    gazetteer: Gazetteer
    frames: SentenceFrames
    # Phrases whose inflected-looking word never varies, such as "according to".
    invariant: frozenset[str]
    # The sorted stems of each expression annotated in training, to tell unseen ones.
    seen: frozenset[str]
    pipeline: "Language | None" = None
    # Of the store that it was last refreshed from.
    phrases: Sequence[CorpusPhrase] = ()
    phrasicon: Phrasicon | None = None

    def inputs(self, tokens: Tokens, matches: Floats | None = None) -> Inputs:
        """What the network is given. matches: in place of the gazetteer's own."""
        matches = self.gazetteer.features(tokens, self.lemmas) if matches is None else matches
        candidates = None
        if self.phrasicon:
            candidates = self.phrasicon.candidates(tokens)
            matches = np.hstack([matches, self.phrasicon.features(candidates, len(matches))])
        # Predicted tags and heads, even in training: that is what the model will get in use.
        syntax = parse(self.pipeline, tokens.sentences()) if self.pipeline else None
        features = self.statistics.features(tokens, matches, syntax)
        return Inputs(features, tokens.sentence_offsets, candidates, variable_tokens(tokens))


def _trie_tables(trie: Trie, prefix: str) -> dict[str, Any]:
    return {prefix + name: a for name, a in (trie._asdict() | {"stems": pack(trie.stems)}).items()}


def _trie_in(tables: dict[str, Any], prefix: str) -> Trie:
    stems, *arrays = (tables[prefix + name] for name in Trie._fields)
    return Trie({stem: number for number, stem in enumerate(unpack(stems))}, *arrays)


def _phrasicon_tables(phrasicon: Phrasicon) -> dict[str, Any]:
    matcher = phrasicon.matcher
    tables = {
        **_trie_tables(matcher.trie, ""),
        **{name: getattr(matcher, name) for name in _MATCHER_ARRAYS},
        **{name: pack(getattr(phrasicon, name)) for name in _TEXTS},
        "words": pack(matcher.words),
        "tagged_words": pack(phrasicon.word_tags),
        "word_tags": np.array(list(phrasicon.word_tags.values()), np.int8),
        "kinds": phrasicon.kinds,
        "priors": phrasicon.priors,
    }
    return {f"phrasicon_{name}": array for name, array in tables.items()}


def _phrasicon_in(tables: dict[str, Any], lemmas: Lemmas) -> Phrasicon | None:
    own = {n.removeprefix("phrasicon_"): a for n, a in tables.items() if n.startswith("phrasicon_")}
    if not own:
        return None
    arrays = (own[name] for name in _MATCHER_ARRAYS)
    citations, functions, meanings = (unpack(own[name]) for name in _TEXTS)
    return Phrasicon(
        Matcher(lemmas, _trie_in(own, ""), unpack(own["words"]), *arrays),
        dict(zip(unpack(own["tagged_words"]), own["word_tags"].tolist(), strict=True)),
        citations,
        functions,
        meanings,
        own["kinds"],
        own["priors"],
    )


def tables_of(knowledge: Knowledge) -> dict[str, Any]:
    statistics, lemmas, frames = knowledge.statistics, knowledge.lemmas, knowledge.frames
    trie, entry_gaps, weights = knowledge.gazetteer
    return {
        **_trie_tables(trie, ""),
        "node_gaps": trie.node_gaps > 0,
        "entry_gaps": entry_gaps,
        "weights": weights,
        "words": pack(statistics.words),
        "row_offsets": statistics.row_offsets,
        "seconds": statistics.seconds,
        "strengths": statistics.strengths,
        "verbs": pack_pairs(lemmas.verbs),
        "nouns": pack_pairs(lemmas.nouns),
        "lemma_exceptions": pack_pairs(lemmas.exceptions),
        "frame_stems": pack(frames.symbols),
        "frame_symbols": np.array(list(frames.symbols.values()), np.int32),
        "frame_transitions": frames.transitions,
        "frame_finals": frames.is_final,
        "invariant": pack(sorted(knowledge.invariant)),
        "seen": pack(sorted(knowledge.seen)),
        "phrases": pack(map(json.dumps, knowledge.phrases)),
        **(_phrasicon_tables(knowledge.phrasicon) if knowledge.phrasicon else {}),
    }


def knowledge_in(tables: dict[str, Any], language: str, pipeline: "Language | None") -> Knowledge:
    trie, lemmas = _trie_in(tables, ""), lemmas_in(tables)
    trie = trie._replace(node_gaps=(MAX_GAP * trie.node_gaps).astype(np.uint8))
    return Knowledge(
        language,
        WordStatistics(
            unpack(tables["words"]), tables["row_offsets"], tables["seconds"], tables["strengths"]
        ),
        lemmas,
        Gazetteer(trie, tables["entry_gaps"], tables["weights"]),
        SentenceFrames(
            dict(zip(unpack(tables["frame_stems"]), tables["frame_symbols"].tolist(), strict=True)),
            tables["frame_transitions"],
            tables["frame_finals"],
        ),
        frozenset(unpack(tables["invariant"])),
        frozenset(unpack(tables["seen"])),
        pipeline,
        [CorpusPhrase(*json.loads(line)) for line in unpack(tables.get("phrases", pack([])))],
        _phrasicon_in(tables, lemmas),
    )
