"""A user's lexicon: a table with a `phrase` column, or a phrase a line."""

import re
from difflib import get_close_matches

from setphrase.core.errors import SetphraseError
from setphrase.core.paths import Location
from setphrase.corpus.documents import BadRecord, ListedPhrase
from setphrase.corpus.kinds import KINDS
from setphrase.corpus.reading.decoding import read_lines
from setphrase.corpus.reading.delimited import HEADER_LINES, find_header, rows_below
from setphrase.corpus.reading.fields import field_key

_IS_REJECTED = {
    **dict.fromkeys(
        ["", "accept", "accepted", "yes", "y", "keep", "ok", "add", "true", "1"], False
    ),
    **dict.fromkeys(["reject", "rejected", "no", "n", "drop", "false", "0"], True),
}
_KINDS = {kind.replace("-", ""): kind for kind in KINDS}
_LIKE_OUR_KIND = 0.87
SEPARATORS = ",;\t|"
# What the export put before a cell that a spreadsheet would have run.
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@])")


def read_phrase_list(path: Location) -> list[ListedPhrase]:
    """Any mistake is an error: a row passed over could be a rejection."""
    lines = read_lines(path)
    if not any(map(str.strip, lines)):
        return []
    header = find_header(lines[:HEADER_LINES], SEPARATORS, "phrase")
    keys = [field_key(name) for name in header.names]
    if "phrase" not in keys:
        if len(keys) > 1 and (path.suffix.lower() in (".csv", ".tsv") or header.separator == "\t"):
            raise SetphraseError(f"{path} has several columns, and none is headed 'phrase'.")
        phrases = (" ".join(line.split()).strip('"') for line in lines if not line.startswith("# "))
        return [ListedPhrase(phrase) for phrase in phrases if _has_word(phrase)]

    phrase, kind, status = (
        header.names[keys.index(key)] if key in keys else "" for key in ("phrase", "kind", "status")
    )
    entries = []
    for row in rows_below(header, iter(lines[header.line + 1 :]), str(path)):
        if isinstance(row, BadRecord):
            raise SetphraseError(f"{row}.")
        line, cells = row
        if _has_word(wording := " ".join(cells.get(phrase, "").split())):
            chosen = [cells.get(name, "") if name else "" for name in (kind, status)]
            entries.append(
                entry_of(_FORMULA_GUARD.sub("", wording), *chosen, place=f"{path}:{line}")
            )
    return entries


def _has_word(phrase: str) -> bool:
    return any(map(str.isalnum, phrase))


def entry_of(phrase: str, kind: str, status: str, *, place: str) -> ListedPhrase:
    """A kind may be the user's own, unless it looks like a slip for one of ours."""
    own = "-".join(re.findall(r"[^\W_]+", kind.lower()))
    plain = own.replace("-", "")
    if plain not in _KINDS and (meant := get_close_matches(plain, _KINDS, 1, _LIKE_OUR_KIND)):
        raise SetphraseError(f"{place}: there is no kind {kind!r}. Is it {_KINDS[meant[0]]}?")
    if field_key(status) not in _IS_REJECTED:
        raise SetphraseError(f"{place}: the status {status!r} is not accept, reject or empty.")
    return ListedPhrase(phrase, _KINDS.get(plain, own or None), _IS_REJECTED[field_key(status)])
