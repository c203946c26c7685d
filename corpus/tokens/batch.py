"""The tokens of a batch of documents, as arrays."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count, pairwise

import numpy as np

from setphrase.core.arrays import Bools, Ints, lengths_of, offsets_of
from setphrase.corpus.tokens.flags import HYPHEN, WORD, flags_of
from setphrase.corpus.tokens.spelling import clean_form, fold


def intern(strings: Sequence[str]) -> tuple[list[str], Ints]:
    """The distinct strings, and each string's place among them."""
    ids: dict[str, int] = defaultdict(count().__next__)
    places = np.fromiter(map(ids.__getitem__, strings), np.int32, len(strings))
    return list(ids), places


@dataclass(frozen=True)
class Tokens:
    # Cleaned spellings in their own case, and the flags of each.
    forms: list[str]
    flags: Ints
    form_ids: Ints
    # Code points into the document's text, end exclusive.
    starts: Ints
    ends: Ints
    # Into the tokens.
    sentence_offsets: Ints
    # Into the sentences.
    document_offsets: Ints
    language: str = "en"

    @classmethod
    def from_words(
        cls,
        sentences: Sequence[Sequence[str]],
        *,
        starts: Sequence[int] | None = None,
        sentences_per_document: Sequence[int] | None = None,
        language: str = "en",
    ) -> "Tokens":
        """Ready-made tokens. By default they are one document, with a space after each."""
        words = list(chain.from_iterable(sentences))
        lengths = lengths_of(words)
        first = offsets_of(lengths + 1)[:-1] if starts is None else np.array(starts, np.int64)
        spellings, form_ids = intern(words)
        forms = [clean_form(spelling) for spelling in spellings]
        sizes = [len(sentences)] if sentences_per_document is None else sentences_per_document
        return cls(
            forms,
            flags_of(forms),
            form_ids,
            first.astype(np.int32),
            (first + lengths).astype(np.int32),
            offsets_of(lengths_of(sentences)),
            offsets_of(np.array(sizes, np.int64)),
            language,
        )

    @classmethod
    def concatenate(cls, parts: Sequence["Tokens"]) -> "Tokens":
        if len(parts) == 1:
            return parts[0]
        bases = offsets_of(lengths_of([part.forms for part in parts])).tolist()
        return cls(
            [form for part in parts for form in part.forms],
            np.concatenate([part.flags for part in parts]),
            np.concatenate([part.form_ids + bases[index] for index, part in enumerate(parts)]),
            np.concatenate([part.starts for part in parts]),
            np.concatenate([part.ends for part in parts]),
            offsets_of(np.concatenate([np.diff(part.sentence_offsets) for part in parts])),
            offsets_of(np.concatenate([np.diff(part.document_offsets) for part in parts])),
            parts[0].language,
        )

    @cached_property
    def folded(self) -> list[str]:
        """Each form as it is counted."""
        return fold(self.forms, self.language)

    def sentences(self) -> list[list[str]]:
        words = [self.forms[form] for form in self.form_ids.tolist()]
        bounds = self.sentence_offsets.tolist()
        return [words[start:end] for start, end in pairwise(bounds)]

    def is_counted(self) -> Bools:
        """Which tokens are words. A hyphen is one where it joins two others, as in "long-term"."""
        flags = self.flags.take(self.form_ids)
        is_word: Bools = (flags & WORD).astype(bool)
        hyphens = np.flatnonzero(flags[1:-1] == HYPHEN) + 1
        is_word[hyphens] = (
            is_word[hyphens - 1]
            & is_word[hyphens + 1]
            & (self.ends[hyphens - 1] == self.starts[hyphens])
            & (self.ends[hyphens] == self.starts[hyphens + 1])
        )
        return is_word
