"""Changes a lexicon file an entry at a time, and leaves its other rows and columns as they are."""

import csv
import io
import threading
from codecs import BOM_UTF8
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from setphrase.api.exports import guarded
from setphrase.core.errors import SetphraseError, check_choice
from setphrase.core.files import checksum, whole_file
from setphrase.core.paths import PathLike
from setphrase.corpus.documents import ListedPhrase
from setphrase.corpus.patterns import check_query_size, is_cql, wordings_of
from setphrase.corpus.reading.decoding import read_lines
from setphrase.corpus.reading.delimited import HEADER_LINES, find_header
from setphrase.corpus.reading.fields import field_key
from setphrase.corpus.reading.phrase_lists import SEPARATORS, entry_of, read_phrase_list
from setphrase.corpus.tokens.spelling import encodable

_COLUMNS = ("phrase", "kind", "status")
_UNDO_STEPS = 200


class LexiconFile:
    """The file is made by the first decision. Another program may change it meanwhile."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(str(path)).expanduser().resolve()
        self._lock = threading.Lock()
        # The phrase that was decided on, the content before, and the stamp after.
        self._history: list[tuple[str, bytes | None, str]] = []
        self._read: tuple[str | None, list[ListedPhrase]] = None, []

    def _content(self) -> bytes | None:
        with suppress(FileNotFoundError):
            return self.path.read_bytes()
        return None

    @property
    def stamp(self) -> str:
        """Changes with the content. Empty while there is no file."""
        return "" if (content := self._content()) is None else checksum(content)

    @property
    def last_decided(self) -> str | None:
        """The phrase whose decision `undo` would take back."""
        return next((phrase for phrase, _, _ in self._history[-1:]), None)

    def entries(self) -> list[ListedPhrase]:
        if (stamp := self.stamp) != self._read[0]:
            self._read = stamp, read_phrase_list(self.path) if stamp else []
        return self._read[1]

    def table(self) -> pa.Table:
        """The latest entry first."""
        rows = [{**entry._asdict(), "status": entry.status} for entry in reversed(self.entries())]
        return pa.Table.from_pylist(rows, pa.schema(dict.fromkeys(_COLUMNS, pa.string())))

    def decide(self, phrase: str, status: str, kind: str | None = None) -> None:
        """status: "accept", "reject", or "remove" to take its entry out."""
        check_choice("status", status, ("accept", "reject", "remove"))
        check_query_size(phrase + (kind or ""))
        phrase, cells = " ".join(encodable(phrase).split()), None
        if status != "remove":
            if (is_cql(phrase) and "=" in phrase) or not any(map(str.isalnum, phrase)):
                raise SetphraseError(f"{phrase!r} is not a phrase.")
            wordings_of(phrase)
            entry = entry_of(phrase, encodable(kind or ""), status, place=self.path.name)
            cells = [guarded(phrase), entry.kind or "", status]
        with self._lock:
            before, text = self._content(), self._edited(phrase, cells)
            # Without the mark, Excel would take other letters for those of its own code page.
            is_marked = not text.isascii() or (before or b"").startswith(BOM_UTF8)
            self._write(text.encode("utf-8-sig" if is_marked else "utf-8"))
            self._history = [*self._history[1 - _UNDO_STEPS :], (phrase, before, self.stamp)]

    def undo(self) -> None:
        with self._lock:
            if not self._history:
                raise SetphraseError("There is nothing to undo.")
            _, before, stamp = self._history[-1]
            if stamp != self.stamp:
                self._history = []
                raise SetphraseError(f"{self.path.name} has since been changed by another program.")
            self._write(before)
            self._history.pop()

    def _write(self, content: bytes | None) -> None:
        if content is None:
            self.path.unlink()
            return
        mode = self.path.stat().st_mode if self.path.exists() else None
        with whole_file(self.path, durable=True) as stream:
            stream.write(content)
        if mode:
            self.path.chmod(mode)

    def _edited(self, phrase: str, cells: list[str] | None) -> str:
        """A plain list becomes a table."""
        # A file with a mistake is refused, since it might not be written back as it was meant.
        entries = self.entries()
        lines = read_lines(self.path) if self.stamp else []
        header = find_header(lines[:HEADER_LINES] or [""], SEPARATORS, "phrase")
        if "phrase" in map(field_key, header.names):
            title, separator = lines[: header.line], header.separator
            separator = separator if header.names[1:] else ","
            names, *rows = csv.reader(lines[header.line :], delimiter=separator)
            rows = rows if header.names[1:] else [[entry.phrase] for entry in entries]
        else:
            title = [line for line in lines if line.startswith("# ")][: HEADER_LINES - 1]
            names, separator, rows = ["phrase"], ",", [[guarded(e.phrase)] for e in entries]
        keys = [field_key(name.strip(' "')) for name in names]
        names += [name for name in _COLUMNS if name not in keys]
        places = [[*keys, *names[len(keys) :]].index(name) for name in _COLUMNS]
        rows = [row + [""] * (len(names) - len(row)) for row in rows]
        spellings = phrase.lower(), guarded(phrase).lower()
        same = [row for row in rows if " ".join(row[places[0]].lower().split()) in spellings]
        if cells and not same:
            rows += (same := [[""] * len(names)])
        for row in same if cells else ():
            for place, cell in zip(places, cells or (), strict=True):
                row[place] = cell
        output = io.StringIO()
        output.writelines(line.rstrip("\r\n") + "\n" for line in title)
        kept = (row for row in rows if cells or row not in same)
        csv.writer(output, delimiter=separator, lineterminator="\n").writerows([names, *kept])
        return output.getvalue()
