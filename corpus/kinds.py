"""The kinds of formulaic language."""

from collections.abc import Iterable

VERBAL_KINDS = ("verbal-idiom", "phrasal-verb", "light-verb", "prepositional-verb")
STRONG_KINDS = (*VERBAL_KINDS, "compound", "name", "fixed")
# What an identifier can learn. A model's output columns are in this order.
TRAINED_KINDS = (*STRONG_KINDS, "collocation")
KINDS = (*TRAINED_KINDS, "bundle", "template", "boilerplate")
# What a phrase list leaves out unless asked.
HIDDEN_KINDS = ("name", "template", "boilerplate")


def kinds_with(own: Iterable[str | None]) -> list[str]:
    """Ours, and then those of a lexicon."""
    return [*KINDS, *sorted({kind for kind in own if kind} - {*KINDS})]
