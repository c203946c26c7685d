"""Makes the table behind `check`: near_misses.py DATA CORPORA MODEL

Every expression is edited in each way that a learner might. An edit becomes a near miss if the raw
text has the expression far more often than it has the edit.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from public_data import GENRES, PublicData

from setphrase.core.arrays import lengths_of, offsets_of
from setphrase.corpus.function_words import FUNCTION_WORDS, PARTICLES
from setphrase.corpus.matching.trie import Trie
from setphrase.corpus.patterns import without_edge_objects, wordings_of
from setphrase.corpus.syntax import POS_IDS
from setphrase.corpus.tokens.batch import Tokens, intern
from setphrase.corpus.tokens.tokeniser import tokenise_texts
from setphrase.models.identifier.folder import pack
from setphrase.models.identifier.near_misses import (
    ADDED,
    DROPPED,
    INFINITIVE,
    PARTS,
    PAUSE,
    REPLACED,
    TABLE,
    Edit,
    Keys,
)

PREPOSITIONS = ("in", "on", "at", "of", "to", "for", "with", "from", "by", "about")
ARTICLES = ("a", "the")
# The verbs whose own meaning says least about which noun they take.
VERBS = ("do", "make", "take", "have", "give", "get", "put", "say", "tell", "pay", "keep", "speak")
VERB, PREPOSITION, ARTICLE, NUMBER = range(len(PARTS))
WORDINGS_OF_AN_ENTRY, LONGEST, WIDEST_GAP = 4, 7, 3
# A run of words from the raw text is an expression with this many uses, if they are also this
# share of its content word's.
MINED_USES, MINED_SHARE = 12, 0.05
# The rest were chosen on learners' slips and edited prose that benchmarks/check.py doesn't use.
# By the number of words: the uses that an expression and its edit have beyond those seen.
CREDIT, CHANCE = {2: 0, 3: 1, 4: 3}, {2: 1, 3: 0.4, 4: 0.2}
LEAST_RATIO = {VERB: 20, PREPOSITION: 160, ARTICLE: 20, NUMBER: 20}
MOST_USES, BOUND_SHARE, NOUN_FACTOR = 40, 0.7, 0.2
Wording = tuple[str, ...]


class Uses(NamedTuple):
    every: int
    unbroken: int


def with_infinitives(wording: Wording, keys: Keys) -> Wording:
    pairs = zip(wording, [*wording[1:], ""], strict=True)
    return tuple(INFINITIVE if w == "to" and keys.is_infinitive(after) else w for w, after in pairs)


def written(public: PublicData) -> list[list[str]]:
    """The first few wordings of each entry, with a pronoun for an object and without one."""
    texts = []
    for entry in public.phrasicon:
        for wording in wordings_of(entry.pattern)[:WORDINGS_OF_AN_ENTRY]:
            text = re.sub("(?:some)?one's", "my", without_edge_objects(wording))
            text = text.replace("oneself", "myself")
            texts += [re.sub(" some(?:one|thing)", other, text) for other in ("", " him")]
    tokens = tokenise_texts(list(dict.fromkeys(texts)), "en")
    words = [tokens.folded[at] for at in tokens.form_ids]
    found = (words[a:b] for a, b in pairwise(tokens.sentence_offsets[tokens.document_offsets]))
    return [
        own for own in found if 1 < len(own) <= LONGEST and re.fullmatch("[a-z']+", "".join(own))
    ]


def mined(texts: list[Tokens], keys: Keys) -> list[list[str]]:
    """A word with its usual preposition, and a noun with its usual preposition or light verb."""
    singles, runs = Counter(), Counter()
    for tokens in texts:
        names, ids = intern([keys.of(word) for word in tokens.folded])
        ids = ids[tokens.form_ids].astype(np.int64)
        singles.update(dict(zip(names, np.bincount(ids).tolist(), strict=True)))

        def among(test, names=names, ids=ids):
            return np.array(list(map(test, names)), bool)[ids]

        is_content = among(lambda w: w.isalpha() and len(w) > 2 and w not in FUNCTION_WORDS)
        is_preposition, is_article = among(PREPOSITIONS.__contains__), among(ARTICLES.__contains__)
        is_preposition &= ~(among("to".__eq__) & np.roll(among(keys.is_infinitive), -1))
        opens = (is_preposition & ~among("of".__eq__)) | among(VERBS.__contains__)
        closes = among(keys.is_noun) & ~np.roll(among(keys.is_noun), -1)
        for length, fits in (
            (2, is_content & np.roll(is_preposition, -1)),
            (2, opens & np.roll(closes, -1)),
            (3, opens & np.roll(is_article, -1) & np.roll(closes, -2)),
        ):
            starts = np.flatnonzero(fits[:-length])
            packed, counts = np.unique(
                sum(ids[starts + at] << 21 * at for at in range(length)), return_counts=True
            )
            for key, count in zip(packed.tolist(), counts.tolist(), strict=True):
                runs[tuple(names[key >> 21 * at & 2**21 - 1] for at in range(length))] += count
    return [
        list(run)
        for run, count in runs.most_common()
        if count
        >= max(MINED_USES, MINED_SHARE * singles[run[0] if run[-1] in PREPOSITIONS else run[-1]])
    ]


def edits_of(
    wording: Wording, keys: Keys, plurals: dict[str, str]
) -> Iterator[tuple[Wording, int, int, int]]:
    """Each edited wording, with the part, the change and the place."""
    first, is_pair = wording[0], len(wording) == 2
    is_verbal = first in VERBS or (keys.tags.get(first) == POS_IDS["VERB"] and first != "be")
    for at, word in enumerate(wording):
        before, after, previous = wording[:at], wording[at + 1 :], wording[at - 1] if at else ""
        for part, group in ((PREPOSITION, PREPOSITIONS), (ARTICLE, ARTICLES)):
            if word in group:
                for other in {*group} - {word}:
                    yield (*before, other, *after), part, REPLACED, at
                if before and after:
                    yield (*before, *after), part, DROPPED, at
        if word in FUNCTION_WORDS:
            continue
        if word in plurals and (at or not is_verbal):
            yield (*before, plurals[word], *after), NUMBER, REPLACED, at
        if previous in (*PREPOSITIONS, "as") or (at == 1 and is_verbal and word in plurals):
            yield from (((*before, other, word, *after), ARTICLE, ADDED, at) for other in ARTICLES)
        if at == 0 and len(wording) > 3:
            yield from (((other, *wording), PREPOSITION, ADDED, 0) for other in PREPOSITIONS[:3])
    if (
        is_verbal
        and wording[1] not in (*PREPOSITIONS, *PARTICLES, "oneself")
        and any(w in plurals and w not in FUNCTION_WORDS for w in wording[1:])
    ):
        objects = [wording[1:]]
        if len(wording) == 3 and wording[1] in ARTICLES:
            # "made a lot of photos"
            objects += [wording[2:], (plurals.get(wording[2], wording[2]),)]
        yield from (((verb, *rest), VERB, REPLACED, 0) for verb in VERBS for rest in objects)
    if is_pair and wording[1] in PREPOSITIONS:
        # With its preposition dropped, a verb is followed by its object.
        for other in (*ARTICLES, "one's", "me", "him", "you"):
            yield (first, other), PREPOSITION, DROPPED, 1


def usual_wordings(public: PublicData, texts: list[Tokens], keys: Keys) -> dict[Wording, str]:
    """As keys, and as they are shown."""
    usual: dict[Wording, str] = {}
    for words in written(public) + mined(texts, keys):
        shown = " ".join(words).replace(" my ", " one's ").replace("myself", "oneself")
        wording = tuple(map(keys.of, words))
        # "depend on" and not "depending on"
        if wording not in usual or usual[wording].split()[0] != wording[0] == words[0]:
            usual[wording] = shown
    for wording, shown in list(usual.items()):
        first, *_, last = wording
        if len(wording) < 4 and first in (*PREPOSITIONS, *VERBS) and last not in FUNCTION_WORDS:
            # "by way" is common, but not before a comma.
            usual.setdefault((*wording, PAUSE), shown)
    return usual


def trie_of(wordings: list[Wording], keys: Keys) -> Trie:
    """Modifiers may come before the noun that ends a light verb's phrase."""
    names, ids = intern([word for wording in wordings for word in wording])
    offsets, gaps = offsets_of(lengths_of(wordings)), np.zeros(len(ids), np.uint8)
    gaps[offsets[1:] - 1] = [
        WIDEST_GAP * (w[0] in VERBS and keys.is_noun(w[-1]) and len(w) < 4) for w in wordings
    ]
    return Trie.build(names, ids, offsets, gaps)[0]


def counted_edits(public: PublicData, keys: Keys):
    """The usual wordings, their edits, how often each of either is used, and verbs' forms."""
    texts, uses = [tokenise_texts(public.documents(genre), "en") for genre in GENRES], Counter()
    for tokens in texts:
        for word, count in zip(tokens.folded, np.bincount(tokens.form_ids).tolist(), strict=False):
            uses[word] += count
    nouns = sorted(filter(str.isalpha, keys.lemmas.nouns), key=lambda form: (uses[form], form))
    plurals = {word: f"{word}s" for word in uses if keys.is_noun(word) and word[-1] != "s"}
    plurals |= {keys.lemmas.nouns[form]: form for form in nouns} | keys.lemmas.nouns
    plain = usual_wordings(public, texts, keys)
    usual = {with_infinitives(wording, keys): shown for wording, shown in plain.items()}
    edits = [
        (edited, Edit(number, *rest))
        for number, wording in enumerate(plain)
        for other, *rest in sorted(edits_of(wording, keys, plurals))
        if (edited := with_infinitives(other, keys)) not in usual
        and (rest[0] != VERB or other[0] != wording[0])
    ]
    wordings = [*usual, *dict.fromkeys(other for other, _ in edits)]
    trie = trie_of(wordings, keys)
    entries, _, bits = map(np.concatenate, zip(*(keys.search(trie, t) for t in texts), strict=True))
    every, unbroken = (
        np.bincount(own, minlength=len(wordings)).tolist()
        for own in (entries, entries[bits & (bits + 1) == 0])
    )
    counts = dict(zip(wordings, map(Uses, every, unbroken), strict=True))
    for word, count in uses.items():
        total = count + counts.get((keys.of(word),), Uses(0, 0)).every
        counts[(keys.of(word),)] = Uses(total, total)
    verbs = keys.lemmas.verbs
    forms = [w for w, count in uses.most_common() if w in verbs and w.isalpha() and count > 4]
    return usual, edits, counts, forms


def odds_of(keys: Keys, original: Wording, edited: Wording, edit: Edit, counts) -> float:
    """How much likelier the edit is to be a slip than to be meant. From 1, it is a near miss."""
    length, right = min(len(original), len(edited), 4), counts[original].every
    wrong = counts[edited].every if edit.part == VERB else counts[edited].unbroken
    least = LEAST_RATIO[ARTICLE if edit.change == ADDED else edit.part]
    # A longer wording is less likely to come about by chance, whether or not the text has it.
    odds = (right + CREDIT[length]) / (wrong + CHANCE[length]) / least
    if edit.part in (PREPOSITION, NUMBER) and original[-1] in PREPOSITIONS and len(original) < 4:
        # A last preposition may belong to something else, unless the word seldom lacks it.
        word = next((w for w in original if w not in FUNCTION_WORDS), original[0])
        share = right / max(1, counts.get((word,), Uses(0, 0)).every)
        odds *= min(1, share / BOUND_SHARE) ** 2 * (NOUN_FACTOR if keys.is_noun(word) else 1)
    return odds * (wrong <= MOST_USES)


def tables_of(keys: Keys, usual, edits, counts, forms) -> dict:
    originals, best = list(usual), {}
    odds = np.array([odds_of(keys, originals[e.wording], other, e, counts) for other, e in edits])
    for at in np.argsort(-odds, kind="stable")[: np.count_nonzero(odds >= 1)].tolist():
        best.setdefault(*edits[at])
    trie = trie_of([*best, *usual], keys)
    return {
        "stems": pack(trie.stems),
        "edge_stems": trie.edge_stems.astype(np.uint16),
        "edge_counts": np.diff(trie.edge_offsets).astype(np.uint16),
        "node_entries": trie.node_entries,
        "node_gaps": trie.node_gaps,
        "edits": np.array(list(best.values()), np.int32).T.copy(),
        "wordings": pack(usual.values()),
        "forms": pack(forms),
    }


def write_table(public: PublicData, model: Path) -> None:
    keys = Keys(public.lemmas, public.word_tags)
    np.savez_compressed(model / TABLE, **tables_of(keys, *counted_edits(public, keys)))


def main(data: str, corpora: str, model: str) -> None:
    write_table(PublicData(Path(data), Path(corpora)), Path(model))


if __name__ == "__main__":
    main(*sys.argv[1:])
