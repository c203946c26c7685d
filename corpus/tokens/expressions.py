"""Parts of regular expressions that every language's token rules share.

Every repetition is possessive or bounded, so time is linear in a chunk's length.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

# The `re` module in ASCII mode is several times as fast as any with Unicode classes. So beyond
# ASCII, all is a letter but these blocks of punctuation, symbols and emoji.
_SIGNS = (
    r"\x80-\xa9\xab-\xb4\xb6-\xb9\xbb-\xbf×÷،؛؟।॥\u2000-\u200b\u200d-\u2bff\u2e00-\u2e7f"
    r"\u3000-\u3004\u3008-\u3020\ufe0f-\ufe6f\ufff0-\uffff\U0001f000-\U0001faff"
)
ALPHA = rf"(?-i:[^\0-@\[-`{{-\x7f{_SIGNS}])"
LETTER = rf"(?-i:[^\0-/:-@\[-^`{{-\x7f{_SIGNS}])"
_MARK = r"[\u0300-\u036f\u20d0-\u20ff\ufe0f]"
_FLAG_HALF, _SKIN_TONE = r"[\U0001f1e6-\U0001f1ff]", r"[\U0001f3fb-\U0001f3ff]"
END = rf"(?!{LETTER})"
_ADDRESS_TAIL = r"""(?:[^\s<>"“”.,;:!?)\]']|[.,;:!?)\]']++(?=[^\s<>"“”]))"""
_REPEATED_MARK = "|".join(rf"\{mark}{{2,}}+" for mark in "-=*+~<>$/#")
_DOMAINS = "com|org|net|edu|gov|io|uk|de|doc|docx|xls|xlsx|pdf|htm|html|jpg|jpeg|gif|png|txt|py"
ADDRESS_WORDS = f"http|https|ftp|mailto|www|{_DOMAINS}"

ADDRESS = rf"""(?=[\w+-]{{1,64}}+[.:@]\S)(?:
    (?:https?://|ftp://|mailto:|www\.){_ADDRESS_TAIL}++
    |\w[\w.+-]{{0,63}}+@\w[\w-]*+(?:\.\w[\w-]*+)*+
    |\w[\w-]*+(?:\.\w[\w-]{{0,63}}+){{0,4}}\.(?:{_DOMAINS}){END}(?:/{_ADDRESS_TAIL}*+)?
)"""
HANDLE = rf"(?<!\w)[@\#](?={ALPHA}){LETTER}++"
# Emoticons, runs of marks, and any one mark or emoji.
MARKS = rf"""(?<!\w)(?:[:;=]-?[()dp]|<3){END}
    |[.!?]{{2,}}+|''|{_REPEATED_MARK}
    |{_FLAG_HALF}{{2}}|\S(?:{_MARK}|{_SKIN_TONE}|\u200d\S)*+
"""


class Rules(NamedTuple):
    # The tokens of chunks joined by spaces. Together they spell every chunk.
    split: Callable[[str], list[str]]
    # Every word of two letters or more that the rules tell from other words. None if any may be.
    keywords: frozenset[str] | None = None


def rules_from(token: str, keywords: str) -> Rules:
    pattern = re.compile(f"[ ]*+({token})", re.VERBOSE | re.ASCII)
    words = re.findall(r"[^\W\d_]+", f"{keywords} {ADDRESS_WORDS}")
    return Rules(lambda text: pattern.findall(text + " "), frozenset(words))
