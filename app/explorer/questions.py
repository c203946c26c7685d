"""The page's questions, as calls of the Python interface. Each has its command's name."""

import io
import threading
from collections.abc import Callable
from typing import Any

import pyarrow as pa

from setphrase.analysis.memory import check_cancelled, remembered
from setphrase.analysis.phrases.selection import decisions_on, searched
from setphrase.api.checking import check
from setphrase.api.exports import check_excel_size, export, span_rows, with_status
from setphrase.api.ranking import ranked
from setphrase.api.store.cached import CachedStore
from setphrase.core.errors import SetphraseError, check_choice
from setphrase.corpus.tokens.spelling import encodable
from setphrase.explorer.session import Session

MAX_TEXT, _MAX_ROWS = 100_000, 50_000
_EXPORTED_LINES = 20_000
_LOOKUP = (
    "query store where exact listed marked whole_words only relation collocate pos window side"
)
_FILTERS = "kind search contains min_count min_documents min_length max_length"
# The options that the page may set. None names a file, or a cluster.
_QUESTIONS = {
    "phrases": f"where vs vs_where sort lexicon set {_FILTERS}",
    "bundles": "where vs vs_where sort search length per_million min_documents merge",
    "frames": "where sort search length min_count edges fillers",
    "trends": "where sort lexicon kind window at min_documents alpha",
    "explain": "query where min_count set",
    "describe": f"{_LOOKUP} lexicon",
    "kwic": f"{_LOOKUP} near sort sample width sentences",
    "distribution": f"{_LOOKUP} by",
    "collocates": f"{_LOOKUP} sort min_count",
    "sketch": "query where pos vs min_count top",
    "neighbours": "query store method",
    "contents": "where sort search",
    "fields": "",
    "profile": "where sort by reference",
    "document": "query store number start end lexicon",
    "map": "lexicon",
    "convergence": "",
    "label": "text lexicon",
    "check": "text",
    "lexicon": "search sort",
}
_NUMBERS: dict[str, Callable[[str], float]] = {
    **dict.fromkeys(["min_count", "min_documents", "min_length", "max_length", "length"], int),
    **dict.fromkeys(["fillers", "window", "sample", "width", "top", "number", "start", "end"], int),
    **dict.fromkeys(["per_million", "alpha"], float),
}
_FLAGS = ("exact", "listed", "marked", "whole_words", "merge", "edges", "sentences", "lexicon")
_LISTS = ("where", "vs_where", "kind", "set")


def _parsed(question: str, name: str, value: Any) -> Any:
    if name in _FLAGS:
        return value is True
    if name in _LISTS:
        return tuple(map(str, value if isinstance(value, list) else [value]))
    # A trend's window is a duration.
    if name not in _NUMBERS or (question, name) == ("trends", "window"):
        return encodable(str(value))
    try:
        if 0 <= (number := _NUMBERS[name](str(value))) < 2**31:
            return number
    except ValueError:
        pass
    raise SetphraseError(f"{name.replace('_', ' ').capitalize()} can't be {value!r:.40}.")


class Question:
    def __init__(
        self, session: Session, name: str, options: dict[str, Any], cancelled: threading.Event
    ) -> None:
        check_choice("question", name, _QUESTIONS)
        allowed = _QUESTIONS[name].split()
        for option in options:
            check_choice("option", option, allowed)
        if not session.store:
            raise SetphraseError("The corpus is still being scanned.")
        session.follow()
        options = {option: _parsed(name, option, value) for option, value in options.items()}
        self._key: Any = name, tuple(sorted(options.items())), session.lexicon.stamp
        self._name, self._session, self._options = name, session, options
        self._subject = [options.pop(n, "") for n in ("query", "text") if n in allowed]
        if any(len(text) > MAX_TEXT for text in self._subject):
            raise SetphraseError(f"This takes {MAX_TEXT:,} characters. For more, use a command.")
        store = session.other(options.pop("store")) if "store" in options else session.store
        self._store: CachedStore = store.until(cancelled)
        # A sketch is contrasted with a lemma, and not with a store.
        for option in {"vs", "reference"} & options.keys() if name != "sketch" else ():
            options[option] = session.other(options[option]).until(cancelled)
            self._key += (options[option].snapshot.version,)
        if options.pop("lexicon", False) and session.lexicon.stamp:
            options["lexicon"] = session.lexicon.path
        if "set" in options:
            options["settings"] = dict(text.partition("=")[::2] for text in options.pop("set"))

    def _ask(self, **changes: Any) -> Any:
        options = self._options | changes
        if self._name == "label":
            return self._session.labeller(self._store).label(*self._subject)
        if self._name == "check":
            return check(*self._subject)
        if self._name == "lexicon":
            entries = searched(self._session.lexicon.table(), options.get("search"))
            return ranked(entries, options.get("sort"), None)
        ask = getattr(self._store, self._name)
        key = self._key, tuple(changes)
        if self._name in ("document", "describe"):
            return ask(*self._subject, **options)
        return remembered(self._store.snapshot, key, lambda: ask(*self._subject, **options))

    def _lines(self, offset: int, limit: int) -> tuple[int, pa.Table]:
        rows = slice(offset, offset + limit)
        return self._store.kwic_page(self._subject[0], rows, **self._options)

    def answer(self, offset: int, limit: int) -> Any:
        """A record, or some rows of a table and how many it has."""
        if not (offset >= 0 and 0 <= limit <= _MAX_ROWS):
            raise SetphraseError(f"A page has up to {_MAX_ROWS:,} rows.")
        if self._name == "kwic":
            total, page = self._lines(offset, limit)
        elif isinstance(whole := self._ask(), dict):
            return whole
        else:
            total, page = len(whole), whole[offset : offset + limit]
        answer = {"total": total, "columns": page.column_names, "rows": page.to_pylist()}
        if self._name == "phrases":
            counts = self._ask(kind="all")["kind"].value_counts().to_pylist()
            answer["kinds"] = {row["values"]: row["counts"] for row in counts}
            entries = decisions_on(page["phrase"].to_pylist(), self._session.lexicon.entries())
            answer["accepted"] = [entry is not None for entry in entries]
        return answer

    def file(self, form: str) -> memoryview:
        """All its rows, as the command would write them."""
        check_choice("format", form, ("csv", "xlsx"))
        if self._name in ("document", "label"):
            table = span_rows([[self._ask()]]).read_all()
        elif self._name == "kwic":
            total, none = self._lines(0, 0)
            check_excel_size(total * (form == "xlsx"))
            pages = (self._lines(at, _EXPORTED_LINES)[1] for at in range(0, total, _EXPORTED_LINES))
            batches = (batch for page in pages for batch in page.to_batches())
            table = pa.RecordBatchReader.from_batches(none.schema, batches)
            table = table.read_all() if total < _EXPORTED_LINES else table
        elif isinstance(table := self._ask(), dict):
            raise SetphraseError(f"The answer to {self._name} is not a table.")
        export(with_status(table) if self._name == "phrases" else table, form, file := io.BytesIO())
        check_cancelled(self._store.snapshot)
        return file.getbuffer()
