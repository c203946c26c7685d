"""English token rules, after the conventions of UD's English Web Treebank and spaCy.

No rule looks at case, so a text and its lower-cased copy have the same counts. Every repetition
is possessive or bounded, so time is linear in a chunk's length.
"""

import regex

# These lead into a name or a number, so their full stop doesn't end a sentence.
LEADING_ABBREVIATIONS = (
    "mr|mrs|ms|dr|prof|messrs|st|mt|ft|gen|gov|sen|rep|rev|capt|lt|col|sgt|adm|vs|cf|approx|pp|vol"
)
_OTHER_ABBREVIATIONS = (
    "etc|inc|corp|ltd|co|bros|jr|sr|dept|ave|blvd|rd|ext|ph\\.d|"
    "jan|feb|apr|aug|sept?|oct|nov|dec|calif|fla"
)
_HYPHENATED_PREFIXES = "e|anti|co|counter|de|ex|inter|mid|mis|multi|non|post|pre|pro|re|semi|sub|un"
_NEGATED = "ai|are|ca|could|did|does|do|had|has|have|is|should|was|were|wo|would"
_UNITS = "[ap]m|[ap]\\.m\\.|[kmg]b|[kmg]hz|[mck]m|[km]g|lbs?|oz|ft|mph|hrs?|mins?|yrs?|k"
_DOMAINS = "com|org|net|edu|gov|io|uk|de|docx?|xlsx?|pdf|html?|jpe?g|gif|png|txt|py"

_LETTER = r"[\p{L}\p{M}\p{Nd}_\u200c]"
_END = rf"(?!{_LETTER})"
_CLITIC = rf"'(?:s|m|d|ll|re|ve){_END}"
_NEGATION = rf"n't{_END}"
_ADDRESS_TAIL = r"""(?:[^\s<>"“”.,;:!?)\]']|[.,;:!?)\]']++(?=[^\s<>"“”]))"""
_REPEATED_MARK = "|".join(rf"\{mark}{{2,}}+" for mark in "-=*+~<>$/#")

_TOKEN = regex.compile(
    rf"""
    # Fused words: can|not, gon|na, do|nt, i|m
    (?=[acdghilostwy])(?:
        (?:can(?=not{_END})|(?:gon|wan)(?=na{_END})|(?:got|out)(?=ta{_END})
        |(?:{_NEGATED})(?=nt{_END})|i(?=(?:m|ve){_END})|(?:that|what)(?=s{_END})
        |(?:you|they)(?=(?:re|ve){_END}))
    )
    # Most chunks: a word, perhaps before a comma or the like, or a lone mark of that sort
    |[a-z]++(?=[ ,;!?")])|[,"(](?![-:])
    |(?:https?://|ftp://|mailto:|www\.){_ADDRESS_TAIL}++
    |\w[\w.+-]{{0,63}}+@\w[\w-]*+(?:\.\w[\w-]*+)*+
    |\w[\w-]{{0,63}}+(?:\.\w[\w-]{{0,63}}+){{0,4}}\.(?:{_DOMAINS}){_END}(?:/{_ADDRESS_TAIL}*+)?
    |(?:{LEADING_ABBREVIATIONS}|{_OTHER_ABBREVIATIONS})\.(?!\.\.)
    |\p{{L}}(?:\.\p{{L}}{_END})++(?:\.(?!\.\.))?
    |(?<![^ ("])[b-hj-z]\.(?![.\w])
    |(?:b/c|w/o|n/a|c/o|a/c){_END}|w/(?=[ ])
    |(?:\d{{3}}-)?\d{{3}}-\d{{4}}{_END}|\d{{1,2}}/\d{{1,2}}/\d{{2,4}}{_END}
    |\d++(?:[.,:]\d++)*+(?=(?:{_UNITS}){_END})
    |\d++(?:[.,:]\d++)++{_LETTER}*+|(?<![^ ($])\.\d++
    |\d++'s{_END}|(?<!{_LETTER})'\d\ds?{_END}(?!')
    |{_NEGATION}|{_CLITIC}
    |[@\#](?=\p{{L}})(?<!{_LETTER}.){_LETTER}++
    |\p{{L}}{{1,3}}&\p{{L}}{{1,2}}{_END}
    |_++(?!{_LETTER})
    |(?:(?<!-)(?:{_HYPHENATED_PREFIXES})-(?=\p{{L}}))?
        {_LETTER}(?:(?!{_NEGATION})(?:{_LETTER}|(?!{_CLITIC})'(?=\p{{L}})))*+
    |(?<!{_LETTER})(?:[:;=]-?[()dp]|<3){_END}
    |[.!?]{{2,}}+|''|{_REPEATED_MARK}
    |[^\s\p{{M}}](?:\p{{M}}|\p{{Emoji_Modifier}}|\u200d\S|(?<=\p{{RI}})\p{{RI}})*+
    |\S
    """,
    regex.VERBOSE | regex.IGNORECASE,
)


def split_english(text: str) -> list[str]:
    """The tokens of chunks joined by spaces. Together they spell every chunk."""
    tokens: list[str] = _TOKEN.findall(text + " ")
    return tokens
