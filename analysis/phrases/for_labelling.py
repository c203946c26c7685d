"""A store's phrases as a list that a labeller can match."""

from setphrase.analysis.phrases.saved import inventory_of
from setphrase.analysis.phrases.selection import Selection
from setphrase.core.errors import SetphraseError
from setphrase.corpus.documents import CorpusPhrase
from setphrase.corpus.languages import code_of
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.tokens.spelling import GAP, spell_out

# Where the identifier marks only some uses, as of "go on", which ones is left to it.
_NEARLY_ALWAYS = 0.7


def corpus_phrases(snapshot: Snapshot, language: str) -> list[CorpusPhrase]:
    """Each unbroken spelling of the default list's rows."""
    if (held := code_of(snapshot.manifest.settings.language)) != code_of(language):
        raise SetphraseError(
            f"{snapshot.path} holds the language {held!r}, and the model {language!r}."
        )
    phrases = []
    columns = ["phrase", "kind", "marked", "independent", "npmi", "spellings"]
    for row in Selection().apply(inventory_of(snapshot)).select(columns).to_pylist():
        is_statistical = row["kind"] in ("collocation", "bundle", "compound")
        if is_statistical or row["marked"] >= _NEARLY_ALWAYS * row["independent"]:
            phrases += [
                CorpusPhrase(
                    spell_out(s), row["kind"], row["phrase"], round((1 + row["npmi"]) / 2, 2)
                )
                for s in row["spellings"]
                if GAP not in s
            ]
    return phrases
