"""The columns of an index that have a row for each token, in memory and in their Parquet file."""

import tempfile
import threading
from collections.abc import Callable
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.core.arrays import Ints, concatenated_ranges, read_only

# A query reads whole row groups, so smaller ones cost it less, and compress worse.
GROUP_ROWS = 2**18
_TYPES = {
    "tokens": np.int32,
    "suffixes": np.int32,
    "starts": np.int32,
    "lengths": np.uint8,
    "cases": np.uint8,
}
SCHEMA = pa.schema(
    [pa.field(name, pa.from_numpy_dtype(kind), False) for name, kind in _TYPES.items()]
)
# Reads one column of some row groups.
GroupReader = Callable[[str, list[int]], pa.ChunkedArray]


class Positions:
    def __init__(self, **columns: Ints) -> None:
        self._columns = columns

    def column(self, name: str, starts: Ints | None = None, ends: Ints | None = None) -> Ints:
        """Given ranges, or only rows, the other rows may be left unread."""
        # Built, read or mapped, a column then has one Numba type, and kernels compile once.
        return read_only(self._columns[name])

    def table(self, vocabulary: pa.StringArray) -> pa.Table:
        """Starts and lengths are stored as their differences from what the words imply."""
        tokens, suffixes, starts, lengths, cases = map(self.column, _TYPES)
        gaps = starts.copy()
        gaps[1:] -= starts[:-1]
        gaps[1:] -= lengths[:-1]
        gaps[::GROUP_ROWS] = starts[::GROUP_ROWS]
        padded = np.zeros_like(tokens)
        padded[: len(suffixes)] = suffixes
        excess = lengths - _word_lengths(vocabulary).take(tokens)
        return pa.table([tokens, padded, gaps, excess, cases], schema=SCHEMA)


def _word_lengths(vocabulary: pa.StringArray) -> Ints:
    lengths: Ints = pc.utf8_length(vocabulary).to_numpy().astype(np.uint8)
    return lengths


class StoredPositions(Positions):
    """Reads a row group of a column when it is first needed, and keeps it.

    spills: it keeps them in a temporary file, which the system pages in and out.
    """

    def __init__(
        self, read: GroupReader, vocabulary: pa.StringArray, rows: int, *, spills: bool
    ) -> None:
        super().__init__()
        self._read, self._vocabulary, self._rows, self._spills = read, vocabulary, rows, spills
        self._unread = {name: np.ones(-(-rows // GROUP_ROWS), bool) for name in _TYPES}
        self._lock = threading.RLock()

    def column(self, name: str, starts: Ints | None = None, ends: Ints | None = None) -> Ints:
        with self._lock:
            groups = np.flatnonzero(self._unread[name])
            if len(groups) and starts is not None:
                firsts = starts % max(1, self._rows) // GROUP_ROWS
                if ends is not None:
                    sizes = ((ends - 1) // GROUP_ROWS + 1 - firsts) * (starts < ends)
                    firsts = concatenated_ranges(firsts, sizes)
                groups = groups[np.bincount(firsts, minlength=groups[-1] + 1)[groups] > 0]
            if name not in self._columns:
                self._columns[name] = self._room_for(name)
            if len(groups):
                self._decode(name, groups)
        return super().column(name)

    @cached_property
    def _spill(self) -> Ints:
        with tempfile.TemporaryFile() as file:
            return np.asarray(np.memmap(file, np.int32, "w+", shape=(len(_TYPES), self._rows + 1)))

    def _room_for(self, name: str) -> Ints:
        if not self._spills:
            return np.empty(self._rows, _TYPES[name])
        room: Ints = self._spill[list(_TYPES).index(name)].view(_TYPES[name])[: self._rows]
        return room

    def _decode(self, name: str, groups: Ints) -> None:
        stored, firsts = self._read(name, groups.tolist()), groups * GROUP_ROWS
        if name == "lengths":
            tokens, implied = self.column("tokens", firsts), _word_lengths(self._vocabulary)
        elif name == "starts":
            lengths = self.column("lengths", firsts)
        for number, first in enumerate(firsts.tolist()):
            rows = slice(first, min(first + GROUP_ROWS, self._rows))
            values = self._columns[name][rows]
            values[:] = stored.slice(number * GROUP_ROWS, GROUP_ROWS).to_numpy()
            if name == "lengths":
                values += implied.take(tokens[rows])
            elif name == "starts":
                values[1:] += lengths[rows][:-1]
                np.cumsum(values, out=values)
        self._unread[name][groups] = False
