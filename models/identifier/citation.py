"""The citation form of an expression, which its inflected uses share."""

from setphrase.corpus.kinds import VERBAL_KINDS
from setphrase.corpus.tokens.spelling import spell_out
from setphrase.models.identifier.model import Knowledge


def citation_form(words: list[str], tags: list[str], kind: str, knowledge: Knowledge) -> str:
    """Lemmatise the head alone: the verb of a verbal expression, the head noun of a compound.

    `words` are folded, unless they are a name's, and are changed in place.
    """
    if kind == "bundle":
        # "plays a role in" inflects; "based on the" and "given the fact that" don't.
        if tags[0] == "VERB" and words[1] in ("a", "an") and not words[0].endswith("ing"):
            words[0] = knowledge.lemmas.verbs.get(words[0], words[0])
    elif kind not in ("fixed", "name") and " ".join(words) not in knowledge.invariant:
        if kind in VERBAL_KINDS or (kind == "collocation" and "VERB" in tags):
            head = next((at for at, tag in enumerate(tags) if tag in ("VERB", "AUX")), 0)
            words[head] = knowledge.lemmas.verbs.get(words[head], words[head])
            if kind == "light-verb":
                _order_light_verb(words, tags, head, knowledge)
        else:
            before_preposition = tags.index("ADP", 1) if "ADP" in tags[1:] else len(tags)
            head = before_preposition - 1
            if tags[head] == "NOUN":
                words[head] = knowledge.lemmas.nouns.get(words[head], words[head])
    return spell_out(" ".join(words))


def _order_light_verb(words: list[str], tags: list[str], verb: int, knowledge: Knowledge) -> None:
    """Its noun inflects and moves too: "decisions were made" is "make decision"."""
    for at, tag in enumerate(tags):
        if tag == "NOUN" and at != verb:
            words[at] = knowledge.lemmas.nouns.get(words[at], words[at])
    words.insert(0, words.pop(verb))
