"""A part's annotated tokens, punctuation included. A column is read when it is first used."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.corpus import Part
from setphrase.core.arrays import Bools, Ints
from setphrase.core.errors import SetphraseError
from setphrase.corpus.annotation import Annotation
from setphrase.corpus.store.schemas import tokens_table

_PREDICTED = ("lemma", "pos", "head", "relation", "tag")


def unlabelled_error(part: Part, missing: str) -> SetphraseError:
    path = part.snapshot.path
    return SetphraseError(
        f"{path} has text without {missing}. To add them, scan it again without --no-label: "
        f"setphrase scan INPUT -o {path}. Outside English, tags and parses need --spacy, and "
        "spans need --model."
    )


class TokenTable:
    def __init__(self, part: Part) -> None:
        self.part = part
        self._columns: dict[str, Any] = {}
        self._unparsed: pa.Table | None = None
        self._chosen = None
        if len(part.rows) < part.segment.documents:
            self._chosen = np.isin(self._read("document").to_numpy(), part.rows)

    def _read(self, name: str) -> pa.Array:
        snapshot, segment = self.part.snapshot, self.part.segment
        if segment.tokens:
            column = snapshot.read("tokens", [segment.tokens], [name])[0]
            return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        if name in _PREDICTED:
            raise unlabelled_error(self.part, "lemmas, tags and relations")
        if self._unparsed is None:
            from setphrase.corpus.tokens.tokeniser import tokenise

            tokens = tokenise(snapshot.documents_in(segment), snapshot.manifest.settings.language)
            self._unparsed = tokens_table(tokens, Annotation.blank(len(tokens.form_ids)))
        return self._unparsed[name].combine_chunks()

    def column(self, name: str) -> pa.Array:
        if name not in self._columns:
            whole = self._read(name)
            self._columns[name] = whole if self._chosen is None else whole.filter(self._chosen)
        return self._columns[name]

    def __getitem__(self, name: str) -> Ints:
        """A column's numbers, or its places in its dictionary."""
        column = self.column(name)
        values: Ints = getattr(column, "indices", column).to_numpy()
        return values

    def fitting(self, name: str, pattern: str) -> Bools:
        """Which entries of a column's dictionary match a regular expression."""
        found = pc.match_substring_regex(self.column(name).dictionary, pattern)
        fits: Bools = found.to_numpy(zero_copy_only=False)
        return fits

    def documents_at(self, places: Any) -> Ints:
        """As numbers in the part."""
        documents: Ints = self["document"][places]
        return documents if self._chosen is None else np.searchsorted(self.part.rows, documents)
