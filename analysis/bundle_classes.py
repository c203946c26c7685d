"""A bundle's structure (Biber et al. 1999) and function (Biber, Conrad and Cortes 2004).

Both are rules over its words, each of which is taken in its commonest part of speech.
"""

import re

from setphrase.corpus.syntax import POS_IDS, POS_TAGS
from setphrase.corpus.tokens.spelling import CLITICS
from setphrase.models.identifier.folder import shipped_lemmas, shipped_word_tags

_CLITIC = re.compile(f"(?<=.)(?={'|'.join(CLITICS)})")
_BE = "(?:is|are|was|were|be|been|am|'s|'re|'m)"
_WH = "(?:what|when|where|which|who|why|how)"
_SUBJECT = "(?:i|you|he|she|it|we|they|there|that|this)"


def _rules(*rules: tuple[str, str]) -> list[tuple[str, re.Pattern[str]]]:
    return [(name, re.compile(pattern, re.VERBOSE)) for name, pattern in rules]


# Over "word/TAG_word/TAG_". The first that matches decides.
_STRUCTURES = _rules(
    ("question", rf"^(?:{_WH}/\w+?_(?:[^_]*_)??)?(?:[^_]*/AUX_|do/VERB_)(?:n't/PART_)?{_SUBJECT}/"),
    ("anticipatory it", r"^it/PRON_(?:[^_]*/AUX_)+(?:[^_]*/(?:ADV|PART)_)?[^_]*/(?:ADJ|PAST)_"),
    ("adverbial clause", rf"^(?:if|because|although|while|unless|as|when|since)/\w+?_{_SUBJECT}/"),
    ("that-clause", r"^that/|/(?:VERB|PAST|ADJ)_that/"),
    ("wh-clause", rf"^{_WH}/|/VERB_{_WH}/"),
    ("prepositional phrase with of", r"^[^_]*/(?:ADP|SCONJ)_(?:.*_)?of/"),
    ("to-clause", r"^to/PART_[^_]*/(?:VERB|AUX)_"),
    ("other prepositional phrase", r"^[^_]*/(?:ADP|SCONJ|PART)_(?!.*/(?:AUX|VERB)_)"),
    ("to-clause", rf"^(?!{_SUBJECT}/).*/(?:VERB|PAST|ADJ)_to/PART_"),
    (
        "passive verb",
        rf"(?:^|_){_BE}/AUX_(?:[^_]*/(?:ADV|PART)_)?[^_]*/PAST_|^[^_]*/PAST_[^_]*/ADP",
    ),
    ("copula be", rf"^(?:[^_]*/AUX_)?{_BE}/AUX_(?![^_]*/VERB_)"),
    ("other verb phrase", r"/(?:AUX|VERB|PAST)_"),
    ("noun phrase with of", r"/(?:NOUN|NUM|DET|ADJ|ADV|PRON)_of/"),
    ("other noun phrase", r"/NOUN_"),
    ("other", ""),
)
# Over "word_word_", with "_" before the first too.
_FUNCTIONS = _rules(
    (
        "discourse",
        r"""_(?:on_the_(?:other|one)_hand|the_other_hand|as_well_as|in_addition|in_other_words
        |(?:in|by)_contrast|on_the_contrary|as_opposed_to|in_conclusion|to_sum_up|for_(?:example
        |instance)|that_is_to_say|by_the_way|i_mean|you_know_what|do_you_know|what_do_you|let(?:_me
        |'s|_us)|talk(?:ing)?_about|(?:a|to)_look_at|to_do_with|not_only|but_also|according_to
        |(?:this|the_present|the_next)_(?:study|paper|chapter|section|essay))_""",
    ),
    (
        "stance",
        r"""_(?:can|could|cannot|may|might|must|should|would|will|won't|\w+n't_(?:know|think|want)
        |can't|\w+'ll|\w+'d|able|(?:un)?likely|(?:im)?possible|necessary|important|essential|clear
        |true|sure|easy|difficult|hard_to|doubt|probably|wants?|wanted|wanna|gonna|like_to|think
        |thought|believed?|hoped?|wish|guess|seems?|seemed|appears?_to|suggests?|the_fact_that
        |(?:have|has|had|got|going|need|needs|ought|supposed|expected|trying)_to)_""",
    ),
    (
        "referential",
        r"""_(?:(?:the|an?|one|some|most|many|much|all|each|part|out)_(?:[^_]+_){0,2}of|of_the
        |(?:in|on|at|by|for|as)_[^_]+_of|per_cent|percent|(?:more|less)_than|at_least|a_(?:lot|little
        |few)|as_a_result|due_to|with_(?:respect|regard)|times?|years?|months?|weeks?|days?|century
        |ago|the_(?:same|world|first|last|past|next|way|extent)|united_(?:states|kingdom)|shown_in
        |or_something|like_that)_""",
    ),
)


def classes_of(phrase: str) -> tuple[str, str | None]:
    """Its structure, and its function if it has one. For English."""
    tags, verbs = shipped_word_tags("en"), shipped_lemmas("en").verbs
    base_verbs, tagged, previous = shipped_lemmas("en").base_verbs, "", ""
    words = _CLITIC.sub(" ", phrase).split()
    for word, following in zip(words, [*words[1:], ""], strict=True):
        tag = POS_TAGS[tags.get(word, POS_IDS["NOUN"])]
        if tag == "VERB" and previous in ("DET", "ADJ"):
            tag = "NOUN"
        elif tag == "VERB" and word in verbs and not word.endswith(("s", "ing")):
            tag = "PAST"
        elif word == "'s" and previous == "PRON":
            tag = "AUX"
        elif word == "to" and following and not (following in base_verbs or following == "not"):
            tag = "ADP"
        tagged, previous = f"{tagged}{word}/{tag}_", tag
    plain = f"_{phrase.replace(' ', '_')}_"
    return (
        next(name for name, rule in _STRUCTURES if rule.search(tagged)),
        next((name for name, rule in _FUNCTIONS if rule.search(plain)), None),
    )
