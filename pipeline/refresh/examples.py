"""What a fine-tune learns from a store: a lexicon's decisions, and what the model already does."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from setphrase.corpus.documents import in_batches
from setphrase.corpus.kinds import TRAINED_KINDS
from setphrase.corpus.matching.trie import places_of
from setphrase.corpus.reading.annotated import AnnotatedSentence, Expression, Judgement
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.syntax import POS_TAGS, RELATIONS
from setphrase.corpus.tokens.batch import Tokens
from setphrase.corpus.tokens.tokeniser import tokenise
from setphrase.models.identifier.inference import MAX_SENTENCE_TOKENS, candidate_scores
from setphrase.pipeline.labeller import Labeller

_READ_TOKENS = 1_000_000
_REHEARSED_SENTENCES, _USES_OF_A_DECISION = 4000, 50


def _sentences(snapshot: Snapshot) -> Iterator[list[list[str]]]:
    """From the newest text back, each sentence once."""
    seen: set[int] = set()
    read = 0
    for segment in reversed(snapshot.manifest.segments):
        for batch in in_batches(reversed(snapshot.documents_in(segment))):
            tokens = tokenise(batch, snapshot.manifest.settings.language)
            fresh = {
                hash(tuple(s)): s for s in tokens.sentences() if 0 < len(s) <= MAX_SENTENCE_TOKENS
            }
            yield [words for key, words in fresh.items() if key not in seen]
            seen.update(fresh)
            if (read := read + len(tokens.form_ids)) >= _READ_TOKENS:
                return


def _expressions(labeller: Labeller, sentences: list[list[str]]) -> list[dict[Expression, str]]:
    """Those that a network could learn, each with its citation form."""
    tokens = Tokens.from_words(sentences, sentences_per_document=[1] * len(sentences))
    return [
        {
            Expression(tuple(at - base for at in members), span["kind"]): span["phrase"]
            for span, members, _ in marks
            if span["source"] != "corpus" and span["kind"] in TRAINED_KINDS and len(members) > 1
        }
        for base, marks in zip(
            tokens.sentence_offsets.tolist(), labeller.mark(tokens), strict=False
        )
    ]


def examples_from(
    snapshot: Snapshot, plain: Labeller, overruled: Labeller | None
) -> tuple[list[AnnotatedSentence], list[list[str]]]:
    """Sentences in which the lexicon corrects the model, and a sample of those where it doesn't."""
    corrected, others = [], []
    uses: dict[str, int] = {}
    for sentences in filter(None, _sentences(snapshot)):
        if overruled is None:
            others += sentences
            continue
        pairs = zip(_expressions(plain, sentences), _expressions(overruled, sentences), strict=True)
        for words, (before, after) in zip(sentences, pairs, strict=True):
            changes = [(before | after)[expression] for expression in before.keys() ^ after.keys()]
            if not changes:
                others.append(words)
            elif min(uses.get(phrase, 0) for phrase in changes) < _USES_OF_A_DECISION:
                uses |= {phrase: uses.get(phrase, 0) + 1 for phrase in changes}
                # The lexicon's word stands against any span of the model's that it overlaps.
                taken = {
                    at for expression in after.keys() - before.keys() for at in expression.members
                }
                kept = [e for e in after if e not in before or taken.isdisjoint(e.members)]
                judged = [Judgement(e.members, e in after) for e in before.keys() ^ after.keys()]
                judged.sort(key=lambda judgement: (-judgement.probability, judgement.members))
                corrected.append(AnnotatedSentence(words, kept, judgements=judged))
    chosen = np.random.default_rng(0).permutation(len(others))[:_REHEARSED_SENTENCES]
    return corrected, [others[at] for at in chosen]


def rehearsal(labeller: Labeller, sentences: list[list[str]]) -> list[AnnotatedSentence]:
    """With the model as its own teacher, so that a fine-tune keeps what it knew."""
    if not sentences:
        return []
    inputs, outputs = labeller.run_network(Tokens.from_words(sentences))
    offsets, phrasicon = inputs.sentence_offsets, labeller.model.knowledge.phrasicon
    judgements: list[list[Judgement]] = [[] for _ in sentences]
    if phrasicon and labeller.scorer and inputs.candidates:
        scores = candidate_scores(labeller.scorer, phrasicon, inputs, outputs)
        for entry, start, bits, score in zip(*inputs.candidates[:3], scores, strict=True):
            owner = np.searchsorted(offsets, start, "right") - 1
            members = tuple(places_of(int(start - offsets[owner]), int(bits)))
            judgements[owner].append(Judgement(members, score, phrasicon.citations[entry]))
    has_parser = labeller.model.training["architecture"].get("relations")
    scores = np.hstack([outputs.tag_scores, outputs.kind_scores])
    return [
        AnnotatedSentence(
            words,
            [],
            tags=[POS_TAGS[tag] for tag in outputs.pos[start:end]],
            heads=outputs.heads[start:end].tolist() if has_parser else None,
            relations=[RELATIONS[r] for r in outputs.relations[start:end]] if has_parser else None,
            teacher_scores=scores[start:end],
            judgements=own,
        )
        for words, own, (start, end) in zip(sentences, judgements, pairwise(offsets), strict=True)
    ]
