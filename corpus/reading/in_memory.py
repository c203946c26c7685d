"""Texts and tables that a program holds, as a source like any other."""

import glob
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from setphrase.core.errors import SetphraseError
from setphrase.corpus.reading.sources import Source, find_sources, piped_source

_ITEMS_TO_JUDGE = 1000
# One word, a URI, or what ends as a folder, a glob or a file does.
_LIKE_A_PATH = re.compile(r"\S*|\w+://.*|(?:[.~]*|[A-Z]:)[/\\].*|.*(?:[/\\*]|\w\.[a-z]\w{0,7})")


def _is_path(item: object) -> bool:
    if not isinstance(item, str):
        return hasattr(item, "__fspath__") or hasattr(item, "glob")
    return bool(_LIKE_A_PATH.fullmatch(item))


def _exists(item: object) -> bool:
    return isinstance(item, str) and "\0" not in item and bool(glob.glob(glob.escape(item)))  # noqa: PTH207


@contextmanager
def sources_of(inputs: Any, text_field: str) -> Iterator[list[Source]]:
    """Strings are texts if some can't be taken for a path, and none names a file."""
    if isinstance(inputs, str) or _is_path(inputs):
        inputs = [inputs]
    elif hasattr(inputs, "column_names") or hasattr(inputs, "columns") or hasattr(inputs, "schema"):
        with _spool("table.parquet") as file:
            try:
                pq.write_table(pa.table(inputs), file)
            except (pa.ArrowException, TypeError) as error:
                raise SetphraseError(f"Can't read the table: {error}") from error
            yield [piped_source(file, file.name)]
        return
    else:
        first = list(islice(rest := iter(inputs), _ITEMS_TO_JUDGE))
        inputs = chain(first, rest)
        if not all(map(_is_path, first)) and not any(map(_exists, first)):
            with _spool("texts") as file:
                _write_records(file, inputs, text_field)
                yield [piped_source(file, file.name)]
            return
    with find_sources(inputs) as sources:
        yield sources


@contextmanager
def _spool(name: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="setphrase-") as folder:
        yield Path(folder) / name


def _write_records(file: Path, items: Iterable[Any], text_field: str) -> None:
    with file.open("wb") as stream:
        for number, item in enumerate(items, 1):
            record = dict(item) if isinstance(item, Mapping) else {text_field: item}
            try:
                stream.write(orjson.dumps(record, str, orjson.OPT_APPEND_NEWLINE))
            except TypeError as error:
                raise SetphraseError(f"Can't read item {number:,} of the texts: {error}") from error
