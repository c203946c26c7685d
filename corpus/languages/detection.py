"""Tells a text's language by its script and its commonest words."""

import re
import tomllib
from collections import Counter

from setphrase.corpus.languages import FOLDER, code_of, codes, described

# Scripts that tell the language. Kana comes before the characters that Japanese shares.
_SCRIPTS = {
    "ja": ("\u3041-\u30fa", 0.1),
    "zh": ("\u3400-\u9fff", 0.4),
    "th": ("\u0e01-\u0e4e", 0.5),
    "ar": ("\u0620-\u064a", 0.5),
    "el": ("\u0386-\u03ce", 0.5),
    "he": ("\u05d0-\u05ea", 0.5),
    "hi": ("\u0900-\u097f", 0.5),
    # spaCy's rules for any language.
    "xx": ("\uac00-\ud7a3", 0.5),
}
_CYRILLIC = "\u0400-\u04ff"
# A language's commonest words make up this share of a text in it at least, and this many times
# the share of those of the language that it is not in. It takes this many different ones.
_LEAST_SHARE, _LEAD, _LEAST_WORDS = 0.15, 3, 5


def other_language(text: str, assumed: str) -> str | None:
    """The language that the text is plainly in, if that is not the one assumed."""
    assumed, words = code_of(assumed), Counter(re.findall(r"[^\W\d_]+", text.lower()))
    listed = tomllib.loads((FOLDER / "commonest.toml").read_text("utf-8"))
    letters = sum(len(word) * count for word, count in words.items())

    def share(common: frozenset[str]) -> float:
        return sum(words[word] for word in common) / max(1, words.total())

    def written_in(script: str) -> float:
        return 0 if text.isascii() else len(re.findall(f"[{script}]", text)) / max(1, letters)

    known = assumed in listed or assumed in codes()
    own = frozenset(listed.get(assumed, "").split()) or described(assumed).function_words
    if not known or (assumed == "en" and share(own) >= _LEAST_SHARE):
        return None
    for code, (script, least) in _SCRIPTS.items():
        if written_in(script) >= least:
            return None if assumed == code or {assumed, code} == {"ja", "zh"} else code
    common = {code: described(code).function_words for code in codes()}
    common |= {code: frozenset(own.split()) for code, own in listed.items()}
    best = max(common, key=lambda code: share(common[code]))
    if written_in(_CYRILLIC) > 0.5 and not re.search(f"[{_CYRILLIC}]", "".join(own)):
        return best if share(common[best]) else "ru"
    is_plain = share(common[best]) >= max(_LEAST_SHARE, _LEAD * share(own))
    return best if is_plain and len(common[best] & words.keys()) >= _LEAST_WORDS else None
