"""English token rules, after the conventions of UD's English Web Treebank and spaCy.

No rule looks at case, so a text and its lower-cased copy have the same counts. Every repetition
is possessive or bounded, so time is linear in a chunk's length.
"""

import re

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

# The `re` module in ASCII mode is several times as fast as any with Unicode classes. So beyond
# ASCII, all is a letter but these blocks of punctuation, symbols and emoji.
_SIGNS = (
    r"\x80-\xa9\xab-\xb4\xb6-\xb9\xbb-\xbf×÷،؛؟।॥\u2000-\u200b\u200d-\u2bff\u2e00-\u2e7f"
    r"\u3000-\u3004\u3008-\u3020\ufe0f-\ufe6f\ufff0-\uffff\U0001f000-\U0001faff"
)
_ALPHA = rf"(?-i:[^\0-@\[-`{{-\x7f{_SIGNS}])"
_LETTER = rf"(?-i:[^\0-/:-@\[-^`{{-\x7f{_SIGNS}])"
_MARK = r"[\u0300-\u036f\u20d0-\u20ff\ufe0f]"
_FLAG_HALF, _SKIN_TONE = r"[\U0001f1e6-\U0001f1ff]", r"[\U0001f3fb-\U0001f3ff]"
_END = rf"(?!{_LETTER})"
_CLITIC = rf"'(?:s|m|d|ll|re|ve){_END}"
_NEGATION = rf"n't{_END}"
_ADDRESS_TAIL = r"""(?:[^\s<>"“”.,;:!?)\]']|[.,;:!?)\]']++(?=[^\s<>"“”]))"""
_REPEATED_MARK = "|".join(rf"\{mark}{{2,}}+" for mark in "-=*+~<>$/#")

_NOT_FUSED = "(?<![Nn][TtAa]|[Oo][Tt]|[Tt][AaSs]|[Ii][Mm]|[VvRr][Ee])"

# The usual cases, as the rules would split them, only sooner: a word that is no fused word,
# abbreviation, prefix or address; a lone mark; a number.
_SHORTCUTS = rf"""
    [A-Za-z]++{_NOT_FUSED}(?=[ ,;!?")]|:[ ]|'s[ ,]|(?<=[A-Za-z]{{7}})\."?[ ])
    |[,"(]|[;:](?=[ ])|[.!?)](?=[ "])|-(?=\w)|\d++(?:[.,]\d++)*+(?=[,.)]?[ ])
    |''|['\[\]{{}}|%](?=[ ,.:)])|[A-Za-z]++{_NOT_FUSED}(?=[(\]*=]|'[ ',.)]|:')
    |(?=[A-Za-z]++-[A-Za-z-]{{0,40}}+[.,]?[ ])(?!(?i:{_HYPHENATED_PREFIXES})-)[A-Za-z]++{_NOT_FUSED}
"""
_RULES = rf"""
    # Fused words: can|not, gon|na, do|nt, i|m
    can(?=not{_END})|(?:gon|wan)(?=na{_END})|(?:got|out)(?=ta{_END})|(?:{_NEGATED})(?=nt{_END})
    |i(?=(?:m|ve){_END})|(?:that|what)(?=s{_END})|(?:you|they)(?=(?:re|ve){_END})
    |[a-z]++(?=[ ,;!?")])
    # Addresses
    |(?=[\w+-]{{1,64}}+[.:@]\S)(?:
        (?:https?://|ftp://|mailto:|www\.){_ADDRESS_TAIL}++
        |\w[\w.+-]{{0,63}}+@\w[\w-]*+(?:\.\w[\w-]*+)*+
        |\w[\w-]*+(?:\.\w[\w-]{{0,63}}+){{0,4}}\.(?:{_DOMAINS}){_END}(?:/{_ADDRESS_TAIL}*+)?
    )
    # Abbreviations and initials
    |(?=[a-z]{{2,6}}+\.)(?:{LEADING_ABBREVIATIONS}|{_OTHER_ABBREVIATIONS})\.(?!\.\.)
    |{_ALPHA}(?:\.{_ALPHA}{_END})++(?:\.(?!\.\.))?
    |(?<![^ ("])[b-hj-z]\.(?![.\w])
    |(?:b/c|w/o|n/a|c/o|a/c){_END}|w/(?=[ ])
    # Telephone numbers, dates, a number before its unit, decimals, decades
    |(?:\d{{3}}-)?\d{{3}}-\d{{4}}{_END}|\d{{1,2}}/\d{{1,2}}/\d{{2,4}}{_END}
    |\d++(?:[.,:]\d++)*+(?=(?:{_UNITS}){_END})
    |\d++(?:[.,:]\d++)++{_LETTER}*+|(?<![^ ($])\.\d++
    |\d++'s{_END}|(?<!\w)'\d\ds?{_END}(?!')
    # Clitics, hashtags and handles, AT&T, then any other word
    |{_NEGATION}|{_CLITIC}
    |(?<!\w)[@\#](?={_ALPHA}){_LETTER}++
    |{_ALPHA}{{1,3}}&{_ALPHA}{{1,2}}{_END}
    |_++{_END}
    |(?:(?<!-)(?:{_HYPHENATED_PREFIXES})-(?={_ALPHA}))?
        {_LETTER}(?:[a-mo-z]++|(?!{_NEGATION})(?:{_LETTER}|(?!{_CLITIC})'(?={_ALPHA})))*+
    # Emoticons, runs of marks, and any one mark or emoji
    |(?<!\w)(?:[:;=]-?[()dp]|<3){_END}
    |[.!?]{{2,}}+|''|{_REPEATED_MARK}
    |{_FLAG_HALF}{{2}}|\S(?:{_MARK}|{_SKIN_TONE}|\u200d\S)*+
"""
_TOKEN = re.compile(f"[ ]*+({_SHORTCUTS}|(?i:{_RULES}))", re.VERBOSE | re.ASCII)


def split_english(text: str) -> list[str]:
    """The tokens of chunks joined by spaces. Together they spell every chunk."""
    tokens: list[str] = _TOKEN.findall(text + " ")
    return tokens
