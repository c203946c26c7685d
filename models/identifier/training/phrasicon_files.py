"""Reads the phrasicon's text files, and compiles entries into a model's phrasicon.

A line is `pattern ; kind ; literal ; function ; meaning ; example`, and may end with an example of
the same words used literally. See docs/phrasicon.md.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from setphrase.core.errors import SetphraseError
from setphrase.corpus.function_words import FUNCTION_WORDS, PARTICLES, PREPOSITIONS
from setphrase.corpus.kinds import KINDS, VERBAL_KINDS
from setphrase.corpus.matching import variation as v
from setphrase.corpus.matching.matcher import Matcher
from setphrase.corpus.morphology import Lemmas
from setphrase.corpus.patterns import without_edge_objects, wordings_of
from setphrase.corpus.reading.annotated import AnnotatedSentence
from setphrase.corpus.syntax import POS_IDS
from setphrase.models.identifier.phrasicon import Phrasicon

# By how often an entry's words are meant literally, the share of uses that are not.
PRIORS = {"never": 1.0, "rarely": 0.9, "sometimes": 0.65, "often": 0.4, "mostly": 0.2}
_ANY_KIND = v.INFLECTED | v.HYPHENATED | v.PUNCTUATED | v.MODIFIED | v.OBJECT_DROPPED | v.NO_VERB
_DETERMINERS = v.DETERMINER_ADDED | v.DETERMINER_CHANGED | v.DETERMINER_DROPPED
_BEFORE_PARTICLE = rf"(?= (?:{'|'.join(sorted(PREPOSITIONS | PARTICLES))})\b)"


class PhrasiconEntry(NamedTuple):
    pattern: str
    kind: str
    prior: float
    function: str = ""
    meaning: str = ""
    example: str = ""
    literal_example: str = ""

    @property
    def citation(self) -> str:
        """As a dictionary gives it: "take into account", but "give someone the slip"."""
        first = without_edge_objects(wordings_of(self.pattern)[0])
        is_short = self.kind in ("phrasal-verb", "prepositional-verb")
        objects = "some(?:thing|one)" if is_short else "something"
        return re.sub(f" {objects}{_BEFORE_PARTICLE}", "", first).replace('"', "")

    def matched_as(self, lemmas: Lemmas) -> tuple[list[str], int]:
        """Its wordings and the variation allowed, which is generous, as the network decides."""
        wordings = [w for w in map(without_edge_objects, wordings_of(self.pattern)) if w]
        words, allowed = wordings[0].split(), _ANY_KIND
        if self.kind == "verbal-idiom":
            wordings += [re.sub(r"\bnot\b", "never", w) for w in wordings if "not" in w.split()]
        if self.kind in VERBAL_KINDS or (
            self.kind == "collocation" and words[0] in lemmas.base_verbs
        ):
            allowed |= v.OBJECT_ADDED | v.REORDERED | v.REINFLECTED | _DETERMINERS
            allowed |= v.LOOSE * (self.kind != "prepositional-verb" or "some" in self.pattern)
        elif sum(word not in FUNCTION_WORDS for word in words) > 1:
            allowed |= v.REINFLECTED | (self.kind != "bundle") * (_DETERMINERS | v.LOOSE)
        return wordings, allowed


def read_phrasicon(folder: Path) -> list[PhrasiconEntry]:
    entries = []
    for file in sorted(folder.glob("*.txt")):
        for number, line in enumerate(file.read_text("utf-8").splitlines(), 1):
            if line.strip() and not line.startswith("#"):
                fields = line.split(" ; ")
                if len(fields) not in (6, 7) or fields[1] not in KINDS or fields[2] not in PRIORS:
                    raise SetphraseError(f"{file}:{number} is not a phrasicon's entry.")
                pattern, kind, literal, function, *texts = fields
                entries.append(
                    PhrasiconEntry(pattern, kind, PRIORS[literal], function.strip("-"), *texts)
                )
    return entries


def commonest_tags(sentences: Iterable[AnnotatedSentence]) -> dict[str, int]:
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for word, tag in zip(sentence.words, sentence.tags or (), strict=False):
            seen[word.lower()][tag] += 1
    tags = {word: counts.most_common(1)[0][0] for word, counts in seen.items()}
    return {word: POS_IDS[tag] for word, tag in tags.items() if tag not in ("NOUN", "PROPN")}


def compile_phrasicon(
    entries: Sequence[PhrasiconEntry], lemmas: Lemmas, word_tags: dict[str, int], language: str
) -> Phrasicon:
    """Entries with one citation form become one, of the first's kind."""
    groups = defaultdict(list)
    for entry in entries:
        groups[entry.citation].append(entry)
    matched = []
    for group in groups.values():
        wordings, allowed = zip(*(entry.matched_as(lemmas) for entry in group), strict=True)
        matched.append(
            (sorted({w for own in wordings for w in own}), np.bitwise_or.reduce(allowed))
        )
    return Phrasicon(
        Matcher.compile(matched, lemmas, language),
        word_tags,
        list(groups),
        [max(entry.function for entry in group) for group in groups.values()],
        [
            "; ".join(dict.fromkeys(e.meaning for e in group if e.meaning))
            for group in groups.values()
        ],
        np.array([KINDS.index(group[0].kind) for group in groups.values()], np.int8),
        np.array([group[0].prior for group in groups.values()], np.float32),
    )
