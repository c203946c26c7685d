"""The uses of a citation form: inflected, gapped, modified or reordered."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.corpus import Corpus, Part
from setphrase.analysis.phrases.marks import gather_marks, tally_spans
from setphrase.analysis.phrases.paradigms import paradigms
from setphrase.analysis.search.matches import Matches
from setphrase.core.arrays import concatenated_ranges, offsets_of
from setphrase.corpus.dictionary_lemmas import DictionaryLemmas
from setphrase.corpus.documents import ListedPhrase
from setphrase.corpus.function_words import ARTICLES, FUNCTION_WORDS
from setphrase.corpus.kinds import VERBAL_KINDS
from setphrase.corpus.morphology import Head
from setphrase.corpus.patterns import has_placeholder, spellings_of, symbols_of, wordings_of
from setphrase.corpus.store.index import PUNCTUATION, SENTENCE_END
from setphrase.corpus.tokens.batch import Tokens
from setphrase.corpus.tokens.spelling import GAP, SLOT, spell_out
from setphrase.models.identifier.folder import guess_tags, shipped_lemmas


def variants_of(corpus: Corpus, phrase: str) -> list[str]:
    """Its own spellings, and those that the inventory gathers under it."""
    own = spellings_of(phrase, corpus.language)
    if not own:
        return []
    key, tokens, lemmas = spell_out(own[0]), own[0].split(" "), shipped_lemmas(corpus.language)
    if isinstance(lemmas, DictionaryLemmas) and len(tokens) > 1:
        own += [spelling for _, some in paradigms(corpus, lemmas, own[:1]) for spelling in some]
    spans = corpus.each(lambda part: part.spans(["words", "phrase", "kind"]))
    begun = [s.filter(pc.starts_with(pc.utf8_lower(s["phrase"]), key)) for s in spans]
    rows = [row for table in begun for row in tally_spans(table).to_pylist()]
    inflected, within = lemmas.inflections(own[0]), set()
    # Its first word is a verb if it begins a verbal expression, as "take care" does "take care of".
    for row in rows if len(tokens) > 1 else ():
        if f"{row['key']} ".startswith(f"{key} ") and row["kind"] in VERBAL_KINDS:
            within.update(lemmas.inflections(own[0], Head(0, is_verb=True)))
            if GAP in row["words"].split(" ")[: len(tokens)]:
                within.add(row["words"])
    words = pa.array({*inflected, *(row["words"] for row in rows if row["key"] == key)})
    marked = gather_marks([tally_spans(s.filter(pc.is_in(s["words"], words))) for s in spans])
    gathered = marked.pop(key).spellings if key in marked else ()
    taken = {spelling for marks in marked.values() for spelling in marks.spellings}
    # An inflected form that is asked for has its own gapped uses: "took it into account".
    gapped = [" ".join([*tokens[:at], GAP, *tokens[at:]]) for at in range(1, len(tokens))]
    return sorted({*own, *gathered, *({*inflected, *within} - taken), *gapped})


def varies_inside(phrase: str, language: str) -> bool:
    """Whether spellings can't list its uses: it has a placeholder, or is a verb and its object."""
    verb, *rest = phrase.lower().split() or [""]
    has_object = len(rest) > 1 and rest[0] in ARTICLES and SLOT not in phrase
    return has_placeholder(phrase) or (has_object and verb in shipped_lemmas(language).base_verbs)


class VariedSearch:
    """Runs a lexicon's matcher on the sentences that have one of the phrase's words."""

    def __init__(self, phrase: str, language: str) -> None:
        from setphrase.models.identifier.listed_phrases import Lexicon

        lemmas, phrase = shipped_lemmas(language), phrase[0].lower() + phrase[1:]
        self._lexicon = Lexicon([ListedPhrase(phrase)], lemmas, language)
        self._language = language
        symbols, ids, offsets = symbols_of(wordings_of(phrase), language)
        keys = set()
        for own in np.split(ids, offsets[1:-1]):
            words = [symbols[at] for at in own if symbols[at].isalpha() and symbols[at].islower()]
            # A long word is likely to be rare.
            keys.add(max(words, key=lambda w: (w not in FUNCTION_WORDS, len(w)), default=""))
        forms = (lemmas.inflections(k, Head(0, v)) for k in keys - {""} for v in (True, False))
        self._forms = {form for some in forms for form in some}

    def __call__(self, part: Part) -> Matches:
        index = part.index
        ids = np.array([at for at in map(index.word_id, self._forms) if at >= 0], np.int64)
        lows = index.word_offsets[ids]
        hits = index.suffixes[concatenated_ranges(lows, index.word_offsets[ids + 1] - lows)]
        ends = np.append(-1, np.flatnonzero(index.tokens == SENTENCE_END))
        sentences = np.unique(np.searchsorted(ends, hits))
        starts, sizes = ends[sentences - 1] + 1, np.diff(ends)[sentences - 1] - 1
        places = concatenated_ranges(starts, sizes)
        used, form_ids = np.unique(index.tokens[places], return_inverse=True)
        forms = index.vocabulary.take(used).to_pylist()
        forms = ["," if at == PUNCTUATION else form for at, form in zip(used, forms, strict=True)]
        tokens = Tokens(forms, used, form_ids, places, places, offsets_of(sizes), sentences[:0])
        uses = self._lexicon.sure_matches(tokens, guess_tags(tokens, self._language))
        bounds = np.array([(use[0], use[-1]) for use in uses], np.int64).reshape(-1, 2)
        return Matches.of_words(index, *places[bounds].T)
