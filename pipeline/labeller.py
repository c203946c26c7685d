"""The labeller that users make: a tagger, loaded from their files."""

from functools import cache

from setphrase.core.compiled import input_size
from setphrase.core.errors import SetphraseError
from setphrase.core.paths import PathLike, locate
from setphrase.corpus.annotation import Annotation, with_own
from setphrase.corpus.dictionary_lemmas import dictionary_lemmas
from setphrase.corpus.languages import code_of, usual_code
from setphrase.corpus.tokens.rules import rules_for
from setphrase.models.identifier.decoder import DEFAULT_THRESHOLD
from setphrase.models.identifier.folder import SHIPPED_MODEL
from setphrase.models.identifier.model import Model, load_model
from setphrase.models.identifier.parsing import annotate
from setphrase.models.identifier.tagger import Labelled, Tagger


class Labeller(Tagger):
    """Marks formulaic language in text. Load it once; threads may share it, and it pickles.

    model: a model's folder; by default the English one in the package.
    threshold: the least score of a span.
    lexicon: a file of phrases to mark, or never to mark.
    store: a store whose phrases are marked too, in place of any that a refreshed model has.
    lang: by default the store's, or English. Another needs a model, a lexicon or a store.
    """

    def __init__(
        self,
        model: PathLike | None = None,
        *,
        threshold: float = DEFAULT_THRESHOLD,
        lexicon: PathLike | None = None,
        store: PathLike | None = None,
        lang: str | None = None,
    ) -> None:
        entries, phrases, lang = [], None, lang and usual_code(lang)
        if lexicon:
            # Imported here, as the store's is, because Arrow would slow every other start.
            from setphrase.corpus.reading.phrase_lists import read_phrase_list

            entries = read_phrase_list(locate(lexicon))
        if store and not model:
            from setphrase.corpus.store.manifest import Manifest

            held = Manifest.read(locate(store)).settings.language
            lang = held if lang in (None, code_of(held)) else lang
        loaded = _model_for(model, lang, has_lists=bool(lexicon or store))
        if store:
            from setphrase.analysis.phrases.for_labelling import corpus_phrases
            from setphrase.corpus.store.snapshot import query

            phrases = query(locate(store), lambda s: corpus_phrases(s, loaded.knowledge.language))
        super().__init__(loaded, threshold, entries, phrases)

    def annotate(self, batch: Labelled) -> Annotation:
        """Its tokens' lemmas, tags and dependencies, where the input doesn't have its own."""
        knowledge, parses, tokens = self.model.knowledge, batch.parses, batch.tokens
        with input_size(len(tokens.form_ids)):
            # Of English models, only the shipped one and those made from it know a treebank.
            if knowledge.language == "en" and not knowledge.phrasicon:
                parser = shipped_labeller()
                knowledge, parses = parser.model.knowledge, parser.parse(tokens)
            if self.model.network:
                predicted = annotate(tokens, parses, knowledge.lemmas)
            else:
                predicted = dictionary_lemmas(knowledge.language).annotate(tokens)
        return with_own(predicted, batch.documents, tokens)


def _model_for(folder: PathLike | None, language: str | None, *, has_lists: bool) -> Model:
    if folder or language is None or language == "en":
        model = load_model(locate(folder or SHIPPED_MODEL))
        if language not in (None, own := code_of(model.knowledge.language)):
            raise SetphraseError(f"{folder} labels the language {own!r}, not {language!r}.")
        return model
    rules_for(language)
    if not has_lists:
        raise SetphraseError(
            f"No model comes with setphrase for {language!r}. Pass --store, --lexicon or --model."
        )
    return Model.without_network(language)


shipped_labeller = cache(Labeller)
