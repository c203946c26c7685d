"""Annotation from a phrase list: its entries, marked wherever a store's text has them."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from setphrase.core.arrays import owners_of
from setphrase.corpus.documents import in_batches
from setphrase.corpus.morphology import Lemmas
from setphrase.corpus.reading.annotated import AnnotatedSentence, Expression
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.tokens.tokeniser import tokenise
from setphrase.models.identifier.gazetteer import Entry, Gazetteer
from setphrase.models.identifier.inference import cut_long_sentences
from setphrase.models.identifier.training.gazetteers import phrase_words

# Further uses of a phrase teach little, and would drown the rare ones.
_USES_PER_PHRASE = 50
_MAX_SENTENCES = 50_000


def mark_listed(
    snapshot: Snapshot, phrases: Sequence[str], lemmas: Lemmas
) -> list[AnnotatedSentence]:
    """Sentences with an unbroken use of an entry, in any inflection, and as many without."""
    language = snapshot.manifest.settings.language
    stems = sorted({tuple(lemmas.stems(words)) for words in phrase_words(phrases, language)})
    gazetteer = Gazetteer.build([Entry(entry, False) for entry in stems], np.ones((len(stems), 1)))
    chosen: list[AnnotatedSentence] = []
    uses: Counter[int] = Counter()
    unmarked_owed = 0
    for segment in snapshot.manifest.segments:
        for batch in in_batches(snapshot.documents_in(segment)):
            tokens = cut_long_sentences(tokenise(batch, language))
            offsets = tokens.sentence_offsets
            matches = gazetteer.match(tokens, lemmas)
            owners = owners_of(offsets)[matches.starts]
            found = defaultdict(list)
            for owner, entry, start in zip(owners, matches.entries, matches.starts, strict=True):
                found[owner].append((entry, int(start - offsets[owner])))
            for index, words in enumerate(tokens.sentences()):
                if any(uses[entry] < _USES_PER_PHRASE for entry, _ in found[index]):
                    uses.update(entry for entry, _ in found[index])
                    ranges = [range(start, start + len(stems[e])) for e, start in found[index]]
                    chosen.append(AnnotatedSentence(words, _longest(ranges)))
                    unmarked_owed += 1
                elif unmarked_owed and not found[index]:
                    chosen.append(AnnotatedSentence(words, []))
                    unmarked_owed -= 1
                if len(chosen) == _MAX_SENTENCES:
                    return chosen
    return chosen


def _longest(ranges: list[range]) -> list[Expression]:
    kept: list[Expression] = []
    for members in sorted(ranges, key=len, reverse=True):
        if not any(member in other.members for other in kept for member in members):
            kept.append(Expression(tuple(members), None))
    return kept
