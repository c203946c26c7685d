"""The labeller that users make: a tagger, loaded from their files."""

from functools import cache

from setphrase.core.compiled import input_size
from setphrase.core.paths import PathLike, locate
from setphrase.corpus.annotation import Annotation, with_own
from setphrase.models.identifier.decoder import DEFAULT_THRESHOLD
from setphrase.models.identifier.folder import SHIPPED_MODEL
from setphrase.models.identifier.model import load_model
from setphrase.models.identifier.parsing import annotate
from setphrase.models.identifier.tagger import Labelled, Tagger


class Labeller(Tagger):
    """Marks formulaic language in text. Load it once; threads may share it, and it pickles.

    model: a model's folder; by default the English one in the package.
    threshold: the least score of a span.
    lexicon: a file of phrases to mark, or never to mark.
    store: a store whose phrases are marked too, in place of any that a refreshed model has.
    """

    def __init__(
        self,
        model: PathLike | None = None,
        *,
        threshold: float = DEFAULT_THRESHOLD,
        lexicon: PathLike | None = None,
        store: PathLike | None = None,
    ) -> None:
        loaded, entries, phrases = load_model(locate(model or SHIPPED_MODEL)), [], None
        if lexicon:
            # Imported here, as the store's is, because Arrow would slow every other start.
            from setphrase.corpus.reading.phrase_lists import read_phrase_list

            entries = read_phrase_list(locate(lexicon))
        if store:
            from setphrase.analysis.phrases.for_labelling import corpus_phrases
            from setphrase.corpus.store.snapshot import query

            phrases = query(locate(store), lambda s: corpus_phrases(s, loaded.knowledge.language))
        super().__init__(loaded, threshold, entries, phrases)

    def annotate(self, batch: Labelled) -> Annotation:
        """Its tokens' lemmas, tags and dependencies, where the input doesn't have its own."""
        knowledge, parses = self.model.knowledge, batch.parses
        # Of English models, only the shipped one and those made from it know a treebank.
        if knowledge.language == "en" and not knowledge.phrasicon:
            parser = shipped_labeller()
            knowledge, parses = parser.model.knowledge, parser.label_batch(batch.documents).parses
        with input_size(len(batch.tokens.form_ids)):
            predicted = annotate(batch.tokens, parses, knowledge.lemmas)
        return with_own(predicted, batch.documents, batch.tokens)


shipped_labeller = cache(Labeller)
