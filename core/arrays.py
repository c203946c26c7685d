"""Array types, and helpers for ragged data held as values plus offsets."""

from collections.abc import Sequence, Sized
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]


def lengths_of(items: Sequence[Sized]) -> Ints:
    return np.fromiter(map(len, items), np.int64, len(items))


def offsets_of(lengths: Ints | Bools) -> Ints:
    """Where each of consecutive runs begins, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def owners_of(offsets: Ints) -> Ints:
    """The run that each value belongs to."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def even_cuts(sizes: Sequence[int], parts: int) -> list[int]:
    """Where consecutive parts of about equal size begin and end. Every size is positive."""
    offsets = offsets_of(np.array(sizes, np.int64))
    middles = (offsets[:-1] + offsets[1:]) / 2
    cuts: list[int] = np.searchsorted(middles, np.linspace(0, offsets[-1], parts + 1)).tolist()
    return cuts


def concatenated_ranges(starts: Ints, lengths: Ints) -> Ints:
    offsets = offsets_of(lengths)
    ranges: Ints = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
    return ranges


def distinct_pairs(firsts: Ints, seconds: Ints) -> tuple[Ints, Ints, Ints]:
    """The distinct pairs of numbers under 2³¹, in order, and how often each occurs."""
    keys, counts = np.unique(firsts.astype(np.int64) << 32 | seconds, return_counts=True)
    return keys >> 32, keys & (2**32 - 1), counts


def utf8_of(strings: Any) -> tuple[Ints, Ints]:
    """The bytes of an Arrow array of strings, not copied, and where each string begins in them."""
    _, offsets, content = strings.buffers()
    width = np.dtype(np.int64 if str(strings.type) == "large_string" else np.int32)
    bounds = np.frombuffer(offsets, width, len(strings) + 1, width.itemsize * strings.offset)
    return read_only(np.frombuffer(content, np.uint8)), bounds.astype(np.int64)


def read_only(array: Ints) -> Ints:
    """Mapped arrays and Ray's are read-only; with all alike, a kernel compiles once."""
    view = array.view()
    view.setflags(write=False)
    return view
