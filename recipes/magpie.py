"""MAGPIE (Haagsma, Bos and Nissim 2020): sentences with one idiom each, figurative or literal."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from setphrase.corpus.tokens.tokeniser import tokenise_texts


class IdiomUse(NamedTuple):
    words: list[str]
    # The idiom's words. Articles are often left out.
    members: tuple[int, ...]
    idiom: str | None
    is_figurative: bool

    def cropped(self, margin: int) -> "IdiomUse":
        start = max(0, self.members[0] - margin)
        words = self.words[start : self.members[-1] + 1 + margin]
        return self._replace(words=words, members=tuple(at - start for at in self.members))


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def masked_stretches(row: dict[str, str]) -> list[tuple[int, int]]:
    """Where the idiom's words are in the sentence, without the punctuation attached to them."""
    chunks = zip(re.finditer("[^ ]+", row["sentence"]), row["mask"].split(), strict=False)
    return [
        (chunk.start() + word.start(), chunk.start() + word.end())
        for chunk, flag in chunks
        if flag == "1" and (word := re.search(r"\w(.*\w)?", chunk[0]))
    ]


def read_uses(path: Path) -> list[IdiomUse]:
    rows = read_rows(path)
    tokens = tokenise_texts([row["sentence"] for row in rows], "en")
    bounds = tokens.sentence_offsets[tokens.document_offsets]
    uses = []
    for row, first, last in zip(rows, bounds, bounds[1:], strict=False):
        starts, ends = tokens.starts[first:last], tokens.ends[first:last]
        inside = sum((starts < end) & (start < ends) for start, end in masked_stretches(row))
        if members := tuple(np.flatnonzero(inside).tolist()):
            words = [tokens.forms[form] for form in tokens.form_ids[first:last]]
            uses.append(IdiomUse(words, members, row["idiom"], row["usage"] == "figurative"))
    return uses
