"""CSV and TSV as spreadsheets save them."""

import csv
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from setphrase.corpus.documents import MAX_DOCUMENT_SIZE, BadRecord
from setphrase.corpus.reading.decoding import UNDECODED_REASON, has_undecoded_bytes
from setphrase.corpus.reading.fields import Row, field_key, resolve_fields
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sources import Source

# How far down, below any title rows, the header may stand.
HEADER_LINES = 50


class Header(NamedTuple):
    # Counted from 0.
    line: int
    separator: str
    names: list[str]


def find_header(head: list[str], separators: str, text_field: str) -> Header:
    """The first row that names the text column; failing that, the widest row."""
    csv.field_size_limit(MAX_DOCUMENT_SIZE)
    candidates = []
    for number, line in enumerate(head):
        for separator in separators:
            names = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            has_text = field_key(text_field) in map(field_key, names)
            width = sum(map(bool, names))
            rank = (has_text, -number, width) if has_text else (has_text, width, -number)
            candidates.append((rank, number, separator, names))
    _, number, separator, names = max(candidates, key=lambda candidate: candidate[0])
    while names and not names[-1]:
        names.pop()
    return Header(number, separator, [name.encode(errors="replace").decode() for name in names])


def read_delimited(
    lines: Iterator[str], usual_separator: str, source: Source, options: ReadOptions
) -> Iterator[Row | BadRecord]:
    head = list(islice(lines, HEADER_LINES))
    if any(line.strip() for line in head):
        header = find_header(head, usual_separator + ",;\t|", options.text_field)
        resolve_fields(filter(None, header.names), source, options)
        yield from rows_below(header, chain(head[header.line + 1 :], lines), source.name)


def rows_below(
    header: Header, lines: Iterator[str], file: str
) -> Iterator[tuple[int, dict[str, str]] | BadRecord]:
    _, separator, names = header
    for line, cells, content in _split(lines, separator, len(names), header.line + 2):
        if cells is None:
            yield BadRecord(file, line, "has an unmatched quotation mark", content)
        elif has_undecoded_bytes(content):
            yield BadRecord(file, line, UNDECODED_REASON, content)
        elif cells[: len(names)] == names or not any(map(str.strip, cells)):
            continue
        elif not any(map(str.strip, cells[len(names) :])):
            yield line, dict(zip(names, cells, strict=False))
        elif len(names) == 1:
            # With one column, a spreadsheet quotes only its own separator, which we never saw.
            yield line, {names[0]: separator.join(cells)}
        else:
            reason = f"has {len(cells)} fields where the header has {len(names)}"
            yield BadRecord(file, line, reason, content)


def _are_rows(lines: list[str], width: int) -> bool:
    return all(line.count("\t") >= width - 1 for line in (lines[0], lines[-1]))


def _split(
    lines: Iterator[str], separator: str, width: int, line: int
) -> Iterator[tuple[int, list[str] | None, str]]:
    """Each record's first line number, cells and text. A stray quote costs only its own line."""
    taken: list[str] = []
    returned: deque[str] = deque()

    def next_line() -> str:
        text = returned.popleft() if returned else next(lines, "")
        taken.append(text)
        return text

    while True:
        try:
            for cells in csv.reader(iter(next_line, ""), delimiter=separator, strict=True):
                # In a real quoted cell, the first and last lines aren't each a whole row.
                if separator == "\t" and len(taken) > 1 and _are_rows(taken, width):
                    raise csv.Error
                yield line, cells, "".join(taken)
                line += len(taken)
                taken.clear()
            return
        except csv.Error:
            # Tab-separated files often quote nothing, and then a quotation mark is just text.
            literal = taken[0].rstrip("\n").split(separator) if separator == "\t" else None
            yield line, literal, taken[0]
            returned.extendleft(reversed(taken[1:]))
            line += 1
            taken.clear()
