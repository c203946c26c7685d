"""Finds the words of scripts that are written without spaces, with ICU's dictionaries."""

import re

import numpy as np

from setphrase.core.arrays import Bools, Ints, owners_of
from setphrase.corpus.tokens.chunks import Chunks
from setphrase.corpus.tokens.expressions import Rules

# The most characters between spaces, on average, in text that comes segmented.
SEGMENTED_LENGTH = {"zh": 3, "ja": 3, "th": 7}
_UNSPACED = re.compile(
    "[\u0e01-\u0e4e\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff"
    "\U00020000-\U0003ffff]+"
)
# ICU's time grows faster than the length of a run without punctuation.
_LONGEST_RUN = 2000


def segmenting(rules: Rules, code: str) -> Rules:
    from icu4py.breakers import WordBreaker

    def words_of(match: re.Match[str]) -> str:
        runs = (match[0][at : at + _LONGEST_RUN] for at in range(0, len(match[0]), _LONGEST_RUN))
        return f" {' '.join(word for run in runs for word in WordBreaker(run, code))} "

    return Rules(lambda text: rules.split(_UNSPACED.sub(words_of, text)))


def comes_segmented(chunks: Chunks, code: str) -> Bools:
    """For each chunk, whether its document has spaces between its words."""
    sizes: Ints = np.array([sum(map(len, _UNSPACED.findall(c))) for c in chunks.distinct()], int)
    owners, sizes = owners_of(chunks.document_offsets), sizes[chunks.ids]
    runs, characters = np.bincount(owners, sizes > 0), np.bincount(owners, sizes)
    is_segmented: Bools = (runs > 1) & (characters <= SEGMENTED_LENGTH[code] * runs)
    return is_segmented[owners]
