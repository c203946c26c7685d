"""Inflection: the forms of a word, and which word of a phrase takes them.

One word of a phrase inflects, its head: the verb of a verbal expression, or the head noun of a
compound. Parts of speech show which that is. Without them, it is told by the function words.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from setphrase.corpus.function_words import FUNCTION_WORDS
from setphrase.corpus.kinds import VERBAL_KINDS
from setphrase.corpus.tokens.spelling import SLOT

INVARIANT_KINDS = ("fixed", "name", "boilerplate")
# Semi-modals are of the kind `fixed`, and yet inflect. As a pattern, and the citation form.
SEMI_MODALS = (
    ("^(?:has|had|having) ((?:got )?to)$", r"have \1"),
    ("^(?:am|is|are|was|were|been|being) (.+ to)$", r"be \1"),
)
_SUPPLETIVE = ("am", "is", "are", "was", "were", "went", "ate")


class Head(NamedTuple):
    place: int
    is_verb: bool


def head_by_tags(words: Sequence[str], tags: Sequence[str], kind: str) -> Head | None:
    if kind == "bundle":
        # "plays a role in" inflects; "based on the" and "given the fact that" don't.
        is_finite = tags[0] == "VERB" and not words[0].endswith("ing")
        return Head(0, True) if is_finite and words[1] in ("a", "an") else None
    if kind in INVARIANT_KINDS:
        return None
    if kind in VERBAL_KINDS or (kind == "collocation" and "VERB" in tags):
        return Head(next((at for at, tag in enumerate(tags) if tag in ("VERB", "AUX")), 0), True)
    place = (tags.index("ADP", 1) if "ADP" in tags[1:] else len(tags)) - 1
    return Head(place, False) if tags[place] == "NOUN" else None


def head_by_function_words(words: Sequence[str]) -> Head | None:
    """A verb before a function word, or the last word of a noun phrase."""
    if len(words) < 2 or words[1] in ("and", "or", "-"):
        return None
    if words[0] in FUNCTION_WORDS and words[0] not in ("have", "do"):
        return None
    return Head(0, True) if words[1] in FUNCTION_WORDS else Head(len(words) - 1, False)


@dataclass(frozen=True)
class Lemmas:
    """Folded word to lemma, for the words that differ from theirs."""

    verbs: dict[str, str]
    nouns: dict[str, str]
    # By "word TAG": the lemmas that `lemma` would otherwise get wrong.
    exceptions: dict[str, str] = field(default_factory=dict)

    def lemma(self, form: str, word: str, tag: str) -> str:
        """Of a token, given as written and folded. It keeps the capitals of a name."""
        table = self.verbs if tag in ("VERB", "AUX") else self.nouns if tag == "NOUN" else {}
        usual = form if tag == "PROPN" else table.get(word, word)
        return self.exceptions.get(f"{word} {tag}", usual)

    def verb(self, word: str) -> str:
        return self.verbs.get(word, word)

    def noun(self, word: str) -> str:
        return self.nouns.get(word, word)

    def is_verb(self, word: str) -> bool:
        """In its base form."""
        return word in self.base_verbs

    @cached_property
    def _stems(self) -> dict[str, str]:
        either = self.nouns | self.verbs
        return {word: either.get(lemma, lemma) for word, lemma in either.items()}

    @cached_property
    def _shared(self) -> dict[str, str]:
        return {self.nouns[form]: self._stems[form] for form in self.nouns if form in self.verbs}

    @cached_property
    def _forms(self) -> dict[tuple[str, bool], list[str]]:
        forms = defaultdict(list)
        for is_verb, table in ((True, self.verbs), (False, self.nouns)):
            for form, lemma in table.items():
                # Annotated text also gives slips their lemma: "of" for "have", "new" for "know".
                if form.isalpha() and (form[0] == lemma[0] or form in _SUPPLETIVE):
                    forms[lemma, is_verb].append(form)
        return dict(forms)

    @cached_property
    def base_verbs(self) -> frozenset[str]:
        return frozenset(self.verbs.values())

    @cached_property
    def count_nouns(self) -> frozenset[str]:
        """Those that have a plural."""
        return frozenset(self.nouns.values())

    def stems(self, words: Iterable[str]) -> list[str]:
        """One key for all forms of a word, for matching before its part of speech is known."""
        stems = self._stems
        return [stems.get(word, word) for word in words]

    def shared_stem(self, word: str) -> str:
        """As `stems`, and lemmas that share a form share a stem: "lives" joins life and live."""
        return self._shared.get(stem := self._stems.get(word, word), stem)

    def with_lemma(self, words: Sequence[str], head: Head | None) -> list[str]:
        words = list(words)
        if head:
            table = self.verbs if head.is_verb else self.nouns
            words[head.place] = table.get(words[head.place], words[head.place])
        return words

    def base_form(self, spelling: str) -> str:
        words = f" {spelling}".replace(f" an {SLOT}", f" a {SLOT}")[1:].split(" ")
        return " ".join(self.with_lemma(words, head_by_function_words(words)))

    def inflections(self, base: str, head: Head | None = None) -> list[str]:
        """The base form first."""
        words, spellings = base.split(" "), [base]
        if head := head or head_by_function_words(words):
            for form in self._forms.get((words[head.place], head.is_verb), ()):
                words[head.place] = form
                spellings.append(" ".join(words))
        before_slot = [s for s in spellings if f" a {SLOT}" in f" {s}"]
        return spellings + [f" {s}".replace(f" a {SLOT}", f" an {SLOT}")[1:] for s in before_slot]
