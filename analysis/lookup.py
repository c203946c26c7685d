"""Which uses of a query a concordance, a distribution or a list of collocates is about."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.bins import bins_of, places_in
from setphrase.analysis.collocates import SIDES, check_window, walk
from setphrase.analysis.corpus import Corpus, Part
from setphrase.analysis.phrases.saved import inventory_of
from setphrase.analysis.search.matches import Matches, text_order
from setphrase.analysis.search.queries import Finder, finder_for, only_marked
from setphrase.analysis.sketch import NAMES, related_uses
from setphrase.analysis.uses import Spellings, Uses, find_uses, splits_a_word
from setphrase.core.arrays import Bools, concatenated_ranges, offsets_of
from setphrase.core.errors import SetphraseError, check_choice
from setphrase.corpus.patterns import check_query_size
from setphrase.corpus.store.index import PUNCTUATION, Index
from setphrase.corpus.syntax import POS_TAGS
from setphrase.corpus.tokens.spelling import encodable, fold, spell_out


class Lookup(NamedTuple):
    phrase: str
    # Without inflected and gapped uses.
    exact: bool = False
    # If the store's phrase list has it, just the uses that its row counts.
    listed: bool = False
    # Only those that the identifier marked.
    marked: bool = False
    # Not "i do" in "I don't", as bundles are counted.
    whole_words: bool = False
    # The uses behind a row of a word sketch. The phrase is then a lemma.
    relation: str | None = None
    collocate: str | None = None
    pos: str | None = None
    # The uses behind a row of a distribution: "time=1990–1994", "form=gave up".
    only: str | None = None
    # Only those with this word in their window.
    near: str | None = None
    window: int = 5
    side: str = "both"


def listed_row(corpus: Corpus, phrase: str) -> pa.Table:
    """Its row of the corpus's phrase list, or else of the whole store's, or no row."""
    wanted = encodable(phrase).strip()
    for subcorpus in dict.fromkeys([corpus.subcorpus, ()]):
        table = inventory_of(corpus.snapshot, subcorpus=subcorpus)
        if (at := pc.index(table["phrase"], wanted).as_py()) < 0:
            at = pc.index(pc.utf8_lower(table["phrase"]), wanted.lower()).as_py()
        if at >= 0:
            return table.slice(at, 1)
    return table[:0]


def matches_of(corpus: Corpus, lookup: Lookup) -> list[Matches]:
    """For each part, in the order of its text."""
    check_window(lookup.window, lookup.side)
    for text in (lookup.phrase, lookup.collocate, lookup.only, lookup.near):
        check_query_size(text or "")
    whole = lookup._replace(only=None, near=None, window=1, side="both")

    def find() -> list[Matches]:
        finder = _finder(corpus, whole)

        def ordered(part: Part) -> Matches:
            own = (only_marked(finder) if lookup.marked else finder)(part)
            if lookup.whole_words:
                own = own.where(~splits_a_word(part.index, as_uses(own)))
            return own.where(np.argsort(text_order(own.documents, own.starts)))

        return corpus.each(ordered)

    def narrow() -> list[Matches]:
        found = corpus.remembered(whole, find)
        if lookup.only is not None:
            found = _in_row(corpus, found, encodable(lookup.only))
        if lookup.near is not None:
            pairs = zip(corpus.parts, found, strict=True)
            found = [own.where(_is_near(part.index, own, lookup)) for part, own in pairs]
        return found

    if lookup.only is None and lookup.near is None:
        return corpus.remembered(whole, find)
    return corpus.remembered(lookup, narrow)


def as_uses(matches: Matches) -> Uses:
    """As those of one row."""
    zeros = np.zeros(len(matches.firsts), np.int64)
    return Uses(zeros, zeros, matches.firsts, matches.lasts, matches.documents)


def _finder(corpus: Corpus, lookup: Lookup) -> Finder:
    if lookup.relation or lookup.collocate or lookup.pos:
        if not (lookup.relation and lookup.collocate):
            raise SetphraseError("For a row of a word sketch, give its relation and its collocate.")
        check_choice("relation", lookup.relation, NAMES)
        if pos := lookup.pos and lookup.pos.upper():
            check_choice("part of speech", pos, sorted(POS_TAGS))
        lemma, collocate = (encodable(text).strip() for text in (lookup.phrase, lookup.collocate))
        return partial(
            related_uses, lemma=lemma, pos=pos, relation=lookup.relation, collocate=collocate
        )
    if lookup.listed and len(row := listed_row(corpus, lookup.phrase)):
        spellings = Spellings(row["spellings"].to_pylist())
        return lambda part: Matches.of_words(part.index, *find_uses(part, spellings)[2:4])
    return finder_for(corpus, lookup.phrase, exact=lookup.exact)


def forms_of(index: Index, matches: Matches) -> pa.DictionaryArray:
    """Each one's words in lower case, with a comma for any punctuation between them."""
    sizes = np.maximum(matches.lasts - matches.firsts + 1, 0)
    tokens = index.tokens[concatenated_ranges(matches.firsts, sizes)]
    words = pc.if_else(tokens == PUNCTUATION, ",", index.vocabulary.take(tokens))
    forms = pc.binary_join(pa.ListArray.from_arrays(offsets_of(sizes), words), " ")
    forms = forms.dictionary_encode()
    spelled = pa.array(map(spell_out, forms.dictionary.to_pylist()), pa.string())
    return spelled.dictionary_encode().take(forms.indices)


def _in_row(corpus: Corpus, found: list[Matches], row: str) -> list[Matches]:
    by, has_value, value = row.partition("=")
    if not has_value:
        raise SetphraseError(f"{row!r} is not a row of a distribution, such as form=gave up.")
    if by == "form":
        forms = (forms_of(part.index, own) for part, own in zip(corpus.parts, found, strict=True))
        tests = [f.indices.to_numpy() == pc.index(f.dictionary, value).as_py() for f in forms]
    else:
        bins = bins_of(corpus, by)
        is_wanted = np.append(pc.equal(bins.rows["value"].fill_null(""), value), False)
        tests = [
            is_wanted[places_in(corpus, bins, number, own.firsts, own.documents)]
            for number, own in enumerate(found)
        ]
    return [own.where(test) for own, test in zip(found, tests, strict=True)]


def _is_near(index: Index, matches: Matches, lookup: Lookup) -> Bools:
    wanted = index.word_id(fold([encodable(lookup.near or "").strip()])[0])
    is_near = np.zeros(len(matches.firsts), bool)
    for step in SIDES[lookup.side]:
        edges = matches.lasts if step > 0 else matches.firsts
        for owners, words in walk(index, edges, step, lookup.window):
            is_near[owners[words == wanted]] = True
    return is_near
