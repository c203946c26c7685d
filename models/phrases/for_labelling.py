"""A store's phrases as a list that a labeller can match."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from setphrase.corpus.documents import ListedPhrase
from setphrase.corpus.errors import SetphraseError
from setphrase.corpus.kinds import HIDDEN_KINDS
from setphrase.corpus.store.snapshot import Snapshot, query
from setphrase.corpus.tokens.spelling import GAP, spell_out
from setphrase.models.phrases.saved import inventory_of

# Where the identifier marks only some uses, as of "go on", which ones is left to it.
_NEARLY_ALWAYS = 0.7


def corpus_phrases(
    store: Path, language: str, threshold: float
) -> tuple[list[ListedPhrase], list[str], list[float]]:
    """Each unbroken spelling of the default list's rows, with its citation form and score."""

    def rows(snapshot: Snapshot) -> pa.Table:
        held = snapshot.manifest.settings.language
        if held != language:
            raise SetphraseError(
                f"{store} holds the language {held!r}, and the model {language!r}."
            )
        table = inventory_of(snapshot)
        return table.filter(pc.invert(pc.is_in(table["kind"], pa.array(HIDDEN_KINDS))))

    entries, citations, scores = [], [], []
    columns = ["phrase", "kind", "marked", "independent", "npmi", "spellings"]
    for row in query(store, rows).select(columns).to_pylist():
        is_statistical = row["kind"] in ("collocation", "bundle", "compound")
        score = round((1 + row["npmi"]) / 2, 2)
        is_sure = is_statistical or row["marked"] >= _NEARLY_ALWAYS * row["independent"]
        if is_sure and score >= threshold:
            for spelling in row["spellings"]:
                if GAP not in spelling:
                    entries.append(ListedPhrase(spell_out(spelling), row["kind"]))
                    citations.append(row["phrase"])
                    scores.append(score)
    return entries, citations, scores
