"""Why a phrase is, or isn't, in a corpus's list."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from setphrase.analysis.corpus import Corpus
from setphrase.analysis.phrases.candidates import Candidate, find_candidates
from setphrase.analysis.phrases.cohesion import cohesion_of, has_phrase_edges
from setphrase.analysis.phrases.grammar import grammar_of
from setphrase.analysis.phrases.inventory import Verdicts, judge
from setphrase.analysis.phrases.settings import ListSettings
from setphrase.core.errors import SetphraseError
from setphrase.corpus.kinds import HIDDEN_KINDS
from setphrase.corpus.patterns import spellings_of
from setphrase.corpus.store.search import Patterns

# A test, whether the phrase passes it, and the figures.
Step = tuple[str, bool, str]
_SCHEMA = pa.schema({"test": pa.string(), "passed": pa.bool_(), "reason": pa.string()})


def explain(corpus: Corpus, phrase: str, min_count: int, settings: ListSettings) -> pa.Table:
    """A row for each test. The last says whether it is listed."""
    spelling = [*spellings_of(phrase, corpus.language), ""][0]
    if " " not in spelling:
        raise SetphraseError(f"{phrase!r} is not a phrase: it needs two words or more.")
    steps = _steps(corpus, phrase.lower(), spelling, min_count, settings)
    return pa.table(list(zip(*steps, strict=True)), schema=_SCHEMA)


def _steps(
    corpus: Corpus, phrase: str, spelling: str, min_count: int, settings: ListSettings
) -> Iterator[Step]:
    grammar = grammar_of(corpus.snapshot)
    candidates = find_candidates(corpus, grammar, min_count, settings)
    rows = [at for at, c in enumerate(candidates) if c.phrase.lower() == phrase]
    rows += [at for at, c in enumerate(candidates) if spelling in c.spellings]
    plain = Counter({spelling: int(corpus.counts(Patterns.of([spelling]))[0])})
    own = candidates[rows[0]] if rows else Candidate(phrase, plain)
    count, marked = own.spellings.total(), own.marks.kinds.total() if own.marks else 0
    yield "count", count >= min_count, f"{count:,} uses, and min_count is {min_count:,}"
    if count < min_count:
        yield "listed", False, "it is too rare"
        return
    head, uses = Patterns.of([own.head]), np.array([own.spellings[own.head]])
    measures, is_whole = cohesion_of(corpus, grammar, head, uses, settings)
    npmi = float(measures["npmi"][0])
    yield (
        "npmi",
        npmi >= settings.least_npmi,
        f"{npmi:.2f}, and least_npmi is {settings.least_npmi}",
    )
    if not has_phrase_edges(head, grammar)[0]:
        yield "edges", False, "it begins or ends with a function word that no phrase does"
    elif npmi >= settings.least_npmi and not is_whole[0]:
        share = settings.attached_share
        yield "edges", False, f"the rest mostly lacks its outer word, and attached_share is {share}"
    verdicts = judge(corpus, candidates, min_count, settings) if rows else None
    is_marked = bool(verdicts and verdicts.is_marked[rows[0]])
    reason = f"the model marked {marked:,}" if marked else "the model marked few uses or none"
    yield "marked", is_marked, f"{reason}, and marked_share is {settings.marked_share}"
    if not verdicts or not (
        is_marked or verdicts.evidence.cohesion.is_whole[rows[0]] or verdicts.is_kept[rows[0]]
    ):
        yield "listed", False, "neither the statistics nor the model take it for a phrase"
    else:
        yield from _folding(verdicts, candidates, rows[0], min_count, settings)


def _folding(
    verdicts: Verdicts,
    candidates: list[Candidate],
    row: int,
    min_count: int,
    settings: ListSettings,
) -> Iterator[Step]:
    original, alone = verdicts.evidence.use_counts.original[row], verdicts.independent[row]
    own, is_kept, kind = candidates[row], bool(verdicts.is_kept[row]), verdicts.kinds[row]
    yield "copies", bool(original >= min_count), f"{original:,} uses are outside copied documents"
    contexts, least = verdicts.evidence.contexts[row], settings.varied_share * min_count
    yield (
        "contexts",
        bool(contexts >= least),
        f"about {contexts:.0f} different ones, and varied_share asks for {least:g}",
    )
    longer = [
        c.phrase
        for c, stays in zip(candidates, verdicts.is_kept, strict=True)
        if stays and c is not own and any(f" {own.head} " in f" {s} " for s in c.spellings)
    ]
    stands = is_kept or bool(alone >= max(min_count, settings.independent_share * original))
    around = f", such as {longer[0]!r}" if longer else ""
    reason = f"{alone:,} uses are outside longer phrases{around}"
    yield "independent", stands, f"{reason}, and independent_share is {settings.independent_share}"
    if is_kept:
        yield (
            "listed",
            True,
            f"as {own.phrase!r}, of the kind {kind}"
            + f": pass --kind {kind}" * (kind in HIDDEN_KINDS),
        )
    elif stands and original >= min_count and contexts >= least:
        yield "listed", False, "it is usually beside a number, and so part of a template"
    else:
        yield "listed", False, "it fails a test of its uses"
