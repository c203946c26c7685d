"""Every threshold that decides the phrase list. docs/phrases.md describes the steps."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from setphrase.core.errors import SetphraseError, check_choice


class ListSettings(NamedTuple):
    """Shares are from 0 to 1, and lengths are in tokens."""

    # Candidates. The identifier decides if it marked this share of a phrase's uses.
    marked_share: float = 0.3
    # A phrase with this share of its uses in one inflected form doesn't inflect: "according to".
    # If the identifier marked it, that also takes this many uses.
    invariant_share: float = 0.9
    invariant_uses: int = 10
    # Cohesion, at the split where the two parts would meet most often by chance.
    least_npmi: float = 0.25
    # A function word at an edge belongs to a phrase if it is beside this share of the rest's uses.
    attached_share: float = 0.4

    # Frames, templates and long phrases are sought in a sample that should hold this many uses of
    # a phrase at the minimum count, and has at least this many words.
    sampled_uses: int = 6
    sampled_words: int = 1_500_000
    longest_phrase: int = 24
    longest_frame: int = 7
    # A pattern is passed over if one word has this share of a place beside it, or of its slot.
    dominant_share: float = 0.8
    # A slot takes at least this many words, and this share of its uses are words that may fill one.
    least_fillers: int = 3
    filled_share: float = 0.7
    # A template stays if this share of its uses lie clear of better ones.
    clear_share: float = 0.2
    # Of sentences that recur whole.
    shortest_sentence: int = 4
    longest_sentence: int = 200

    # Folding. A part of a longer phrase keeps its row if this share of its uses stand alone.
    independent_share: float = 0.2
    # Of the minimum count, the share that must be in different contexts.
    varied_share: float = 0.6
    # A context's length on each side, and about how many of a phrase's are compared.
    context_tokens: int = 6
    sampled_contexts: int = 200

    # Kinds. What holds of this share of a phrase's uses is taken to be true of the phrase.
    usual_share: float = 0.7
    # The shortest boilerplate: a sentence, one at a document's edge, and other text there.
    boilerplate_sentence: int = 8
    boilerplate_edge_sentence: int = 4
    boilerplate_edge: int = 12

    # Salience. What the identifier's marks add to NPMI, and what those of a weak kind add.
    marked_bonus: float = 0.6
    weakly_marked_bonus: float = 0.18
    # The factor for a phrase that is written as one hyphenated word.
    one_word_factor: float = 0.6


DEFAULT_SETTINGS = ListSettings()
_LONGEST = {"longest_phrase": 100, "longest_frame": 12, "context_tokens": 100}


def list_settings(changes: Mapping[str, Any] | None) -> ListSettings:
    """The defaults, with these values, which may be numbers or their text."""
    values: dict[str, Any] = {}
    for given, text in (changes or {}).items():
        check_choice("setting", name := given.replace("-", "_"), ListSettings._fields)
        sort = type(getattr(DEFAULT_SETTINGS, name))
        least, most = (1, _LONGEST.get(name, 10**9)) if sort is int else (0, 1)
        try:
            values[name] = sort(str(text))
        except ValueError:
            values[name] = -1
        if not least <= values[name] <= most:
            whole = "whole " * (sort is int)
            raise SetphraseError(f"{name} is a {whole}number from {least} to {most:,}, not {text}.")
    return ListSettings(**values)
