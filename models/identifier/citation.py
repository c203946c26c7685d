"""The citation form of an expression that the phrasicon lacks, which its inflected uses share."""

from setphrase.corpus.function_words import POSSESSIVES, REFLEXIVES
from setphrase.corpus.kinds import VERBAL_KINDS
from setphrase.corpus.morphology import Head, head_by_tags
from setphrase.corpus.tokens.spelling import spell_out
from setphrase.models.identifier.knowledge import Knowledge


def citation_form(
    words: list[str], tags: list[str], kind: str, gap_ends: dict[int, str], knowledge: Knowledge
) -> str:
    """Only the head is lemmatised. `words` are folded, unless they are a name's.

    gap_ends: by the place of each word that follows a gap, the gap's last word.
    """
    head, lemmas = head_by_tags(words, tags, kind), knowledge.lemmas
    if not head or (kind != "bundle" and " ".join(words) in knowledge.invariant):
        return spell_out(" ".join(words))
    words = lemmas.with_lemma(words, head)
    if kind == "light-verb":
        # Its noun inflects and moves too: "decisions were made".
        for at, tag in enumerate(tags):
            if tag == "NOUN" and at != head.place:
                words = lemmas.with_lemma(words, Head(at, is_verb=False))
        words.insert(0, words.pop(head.place))
    # As the phrasicon cites its entries. A model without one keeps the forms that it always gave.
    if knowledge.phrasicon and kind == "light-verb":
        if len(words) == 2 and words[1] in lemmas.count_nouns:
            words.insert(1, "an" if words[1][0] in "aeio" else "a")
    elif knowledge.phrasicon and kind in VERBAL_KINDS:
        for at, word in enumerate(words):
            if gap_ends.get(at) in POSSESSIVES and tags[at] == "NOUN":
                words[at] = f"one's {word}"
            elif word in REFLEXIVES or (word in POSSESSIVES and at + 1 < len(words)):
                words[at] = "oneself" if word in REFLEXIVES else "one's"
    return spell_out(" ".join(words))
