"""The phrases that might earn a row, each with its spellings."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import filterfalse

import numpy as np
import pyarrow.compute as pc

from setphrase.analysis.corpus import Corpus
from setphrase.analysis.phrases.cohesion import cohesion_of, has_phrase_edges
from setphrase.analysis.phrases.discovery import discover
from setphrase.analysis.phrases.grammar import Grammar
from setphrase.analysis.phrases.marks import Marks, commonest, gather_marks, tally_spans
from setphrase.analysis.phrases.paradigms import paradigms
from setphrase.analysis.phrases.settings import ListSettings
from setphrase.corpus.dictionary_lemmas import DictionaryLemmas
from setphrase.corpus.kinds import VERBAL_KINDS
from setphrase.corpus.store.search import Patterns
from setphrase.corpus.tokens.spelling import GAP, spell_out

# Spans may hold marks that the index doesn't tell apart, and no phrase of the list has them.
_PUNCTUATED = rf"(?:^| )[^\pL\pN\p{{Sc}}&% {GAP}-]+(?: |$)|^- | -$"


@dataclass
class Candidate:
    phrase: str
    # Tokens with spaces between, and how often each spelling is used.
    spellings: Counter[str] = field(default_factory=Counter)
    marks: Marks | None = None
    # A recurring sentence that is no phrase by any other evidence.
    is_only_sentence: bool = False

    @property
    def head(self) -> str:
        return commonest(self.spellings)


def find_candidates(
    corpus: Corpus, grammar: Grammar, min_count: int, settings: ListSettings
) -> list[Candidate]:
    tallies = corpus.each(lambda part: tally_spans(part.spans(["words", "phrase", "kind"])))
    tallies = [
        t.filter(pc.invert(pc.match_substring_regex(t["words"], _PUNCTUATED))) for t in tallies
    ]
    marked = gather_marks(tallies, int(np.ceil(settings.marked_share * min_count)), corpus.comm)
    owners = {spelling: key for key, marks in marked.items() for spelling in marks.spellings}
    wanted = {key: list(marks.spellings) for key, marks in marked.items()}

    def claim(key: str, spellings: Iterable[str]) -> None:
        for spelling in spellings:
            if spelling not in owners:
                owners[spelling] = key
                wanted.setdefault(key, []).append(spelling)

    for key in sorted(marked):
        claim(key, grammar.lemmas.inflections(key))
    discovered = discover(corpus, grammar, min_count, settings)
    recurring = _whole_ngrams(corpus, grammar, min_count, settings) + discovered.phrases
    if isinstance(grammar.lemmas, DictionaryLemmas):
        for base, spellings in paradigms(corpus, grammar.lemmas, recurring):
            claim(owners.get(base, base), spellings)
    else:
        for spelling in filterfalse(owners.__contains__, recurring):
            base = grammar.lemmas.base_form(spelling)
            claim(owners.get(base, base), [*grammar.lemmas.inflections(base), spelling])
    sentences = {sentence for sentence in discovered.sentences if sentence not in owners}
    for sentence in sorted(sentences):
        claim(sentence, [sentence])

    counts = dict(zip(owners, corpus.counts(Patterns.of(list(owners))).tolist(), strict=True))
    candidates = []
    for key, spellings in sorted(wanted.items()):
        marks = marked.get(key)
        used = Counter(
            {s: marks.spellings[s] if marks and GAP in s else counts[s] for s in spellings}
        )
        if used.total() >= min_count:
            candidates.append(_candidate(key, +used, marks, key in sentences, settings))
    # "can't" is two tokens, but no phrase.
    return [c for c in candidates if " " in c.phrase or (c.marks and "-" in c.phrase)]


def _candidate(
    key: str, used: Counter[str], marks: Marks | None, is_sentence: bool, settings: ListSettings
) -> Candidate:
    head = commonest(used)
    is_invariant = head != key and used[head] >= settings.invariant_share * used.total()
    if marks:
        # A verb is cited in its base form, however seldom that is used.
        is_verbal = commonest(marks.kinds) in VERBAL_KINDS and "-" not in key
        is_sure = used[head] >= settings.invariant_uses or "-" in key
        keeps_form = is_invariant and is_sure and not is_verbal and GAP not in head
        return Candidate(spell_out(head) if keeps_form else commonest(marks.citations), used, marks)
    if is_invariant:
        key, used = head, Counter({head: used[head]})
    return Candidate(spell_out(key), used, None, is_sentence)


def _whole_ngrams(
    corpus: Corpus, grammar: Grammar, min_count: int, settings: ListSettings
) -> list[str]:
    """Those with numbers are left to the templates."""
    texts = corpus.ngrams(min_count)["phrase"].combine_chunks()
    texts = texts.filter(has_phrase_edges(Patterns.of(texts), grammar))
    texts = texts.filter(pc.invert(pc.match_substring_regex(texts, r"(?:^| )\d")))
    counts = corpus.counts(Patterns.of(texts))
    texts, counts = texts.filter(counts >= min_count), counts[counts >= min_count]
    is_whole = cohesion_of(corpus, grammar, Patterns.of(texts), counts, settings).is_whole
    return sorted(texts.filter(is_whole).to_pylist())
