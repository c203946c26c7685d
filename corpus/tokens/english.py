"""English token rules, after the conventions of UD's English Web Treebank and spaCy.

No rule looks at case, so a text and its lower-cased copy have the same counts.
"""

from setphrase.corpus.tokens.expressions import (
    ADDRESS,
    ALPHA,
    END,
    HANDLE,
    LETTER,
    MARKS,
    Rules,
    rules_from,
)

# These lead into a name or a number, so their full stop doesn't end a sentence.
LEADING_ABBREVIATIONS = (
    "mr|mrs|ms|dr|prof|messrs|st|mt|ft|gen|gov|sen|rep|rev|capt|lt|col|sgt|adm|vs|cf|approx|pp|vol"
)
_OTHER_ABBREVIATIONS = (
    "etc|inc|corp|ltd|co|bros|jr|sr|dept|ave|blvd|rd|ext|ph\\.d|"
    "jan|feb|apr|aug|sep|sept|oct|nov|dec|calif|fla"
)
_HYPHENATED_PREFIXES = "e|anti|co|counter|de|ex|inter|mid|mis|multi|non|post|pre|pro|re|semi|sub|un"
_NEGATED = "ai|are|ca|could|did|does|do|had|has|have|is|should|was|were|wo|would"
_UNITS = (
    "am|pm|a\\.m\\.|p\\.m\\.|kb|mb|gb|khz|mhz|ghz|mm|cm|km|kg|mg|lb|lbs|oz|ft|mph|hr|hrs|min|mins|"
    "yr|yrs|k"
)
_CLITIC = rf"'(?:s|m|d|ll|re|ve){END}"
_NEGATION = rf"n't{END}"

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
    can(?=not{END})|(?:gon|wan)(?=na{END})|(?:got|out)(?=ta{END})|(?:{_NEGATED})(?=nt{END})
    |i(?=(?:m|ve){END})|(?:that|what)(?=s{END})|(?:you|they)(?=(?:re|ve){END})
    |[a-z]++(?=[ ,;!?")])
    |{ADDRESS}
    # Abbreviations and initials
    |(?=[a-z]{{2,6}}+\.)(?:{LEADING_ABBREVIATIONS}|{_OTHER_ABBREVIATIONS})\.(?!\.\.)
    |{ALPHA}(?:\.{ALPHA}{END})++(?:\.(?!\.\.))?
    |(?<![^ ("])[b-hj-z]\.(?![.\w])
    |(?:b/c|w/o|n/a|c/o|a/c){END}|w/(?=[ ])
    # Telephone numbers, dates, a number before its unit, decimals, decades
    |(?:\d{{3}}-)?\d{{3}}-\d{{4}}{END}|\d{{1,2}}/\d{{1,2}}/\d{{2,4}}{END}
    |\d++(?:[.,:]\d++)*+(?=(?:{_UNITS}){END})
    |\d++(?:[.,:]\d++)++{LETTER}*+|(?<![^ ($])\.\d++
    |\d++'s{END}|(?<!\w)'\d\ds?{END}(?!')
    # Clitics, hashtags and handles, AT&T, then any other word
    |{_NEGATION}|{_CLITIC}
    |{HANDLE}
    |{ALPHA}{{1,3}}&{ALPHA}{{1,2}}{END}
    |_++{END}
    |(?:(?<!-)(?:{_HYPHENATED_PREFIXES})-(?={ALPHA}))?
        {LETTER}(?:[a-mo-z]++|(?!{_NEGATION})(?:{LETTER}|(?!{_CLITIC})'(?={ALPHA})))*+
    |{MARKS}
"""
_KEYWORDS = (
    *(LEADING_ABBREVIATIONS, _OTHER_ABBREVIATIONS, _HYPHENATED_PREFIXES, _UNITS),
    _NEGATED.replace("|", "nt|") + "nt",
    "cannot gonna wanna gotta outta im ive thats whats youre youve theyre theyve ll re ve",
)


def english_rules() -> Rules:
    return rules_from(f"{_SHORTCUTS}|(?i:{_RULES})", " ".join(_KEYWORDS))
