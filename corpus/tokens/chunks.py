"""Cuts text at spaces, so that rules run once per distinct chunk and never per token."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from setphrase.core.arrays import Ints, concatenated_ranges, read_only
from setphrase.core.compiled import LOOKAHEAD, kernel, prefetch
from setphrase.corpus.tokens.batch import intern

_MIX = np.uint64(0x9E3779B97F4A7C15)
# A chunk of up to this many bytes is its own key. A longer one's key is a hash, and negative.
_SHORT = 7
_NEWLINE, _RETURN, _FORM_FEED, _SPACE, _DELETE = 10, 13, 12, 32, 127


@dataclass(frozen=True)
class Chunks:
    # The distinct chunks in UTF-8, each followed by a space.
    spellings: Ints
    ids: Ints
    # In code points from the start of the document.
    starts: Ints
    # Line ends between a chunk and the one before it, up to two.
    line_ends: Ints
    document_offsets: Ints

    @cached_property
    def offsets(self) -> Ints:
        """Of the distinct chunks, into `spellings`."""
        return np.append(0, np.flatnonzero(self.spellings == _SPACE) + 1)

    def distinct(self) -> list[str]:
        return self.spellings.tobytes().decode().split(" ")[:-1]

    def spelled(self, ids: Ints) -> list[str]:
        starts = self.offsets[ids]
        places = concatenated_ranges(starts, self.offsets[ids + 1] - starts)
        return self.spellings[places].tobytes().decode().split(" ")[:-1]

    def respelled(self, changes: dict[int, str]) -> "Chunks":
        """With other spellings at these places of the text. It takes over the arrays."""
        if not changes:
            return self
        added, numbers = intern(list(changes.values()))
        self.ids[list(changes)] = len(self.offsets) - 1 + numbers
        return replace(self, spellings=np.append(self.spellings, spaced_utf8(added)))


def spaced_utf8(strings: list[str]) -> Ints:
    return np.frombuffer(" ".join([*strings, ""]).encode(), np.uint8)


def find_chunks(utf8: Ints, byte_offsets: Ints | None = None) -> Chunks:
    """byte_offsets: where documents begin and the last one ends. By default there is one."""
    utf8 = read_only(utf8)
    byte_offsets = np.array([0, len(utf8)], np.int64) if byte_offsets is None else byte_offsets
    # Sized for the worst case: pages never written cost nothing. Allocated outside the kernel, as
    # NumPy asks for huge pages and Numba doesn't.
    most = (len(utf8) + len(byte_offsets)) // 2
    starts, line_ends = np.empty(most, np.int32), np.empty(most, np.uint8)
    places = np.empty((most, 2), np.int64)
    document_offsets = _cut(utf8, byte_offsets, starts, line_ends, places)
    ids = np.empty(document_offsets[-1], np.int32)
    spellings = _intern(utf8, places, ids)
    return Chunks(spellings, ids, starts[: len(ids)], line_ends[: len(ids)], document_offsets)


@kernel
def _space_width(utf8: Ints, at: int) -> int:
    """The bytes of the space or control character here; 0 for anything else."""
    lead = utf8[at]
    if lead < 0xC2:
        return 1 if lead <= _SPACE or lead == _DELETE else 0
    if lead == 0xC2:
        return 2 if utf8[at + 1] <= 0xA0 else 0
    if 0xE1 <= lead <= 0xE3:
        point = int((lead & 15) << 12 | (utf8[at + 1] & 63) << 6 | utf8[at + 2] & 63)
        # A zero-width space divides words only in scripts like Thai, whose letters take 3 bytes.
        if point == 0x200B:
            return (
                3 if at == 0 or utf8[at - 1] <= _SPACE or (at > 2 and utf8[at - 3] >= 0xE0) else 0
            )
        if 0x2000 <= point <= 0x200A or point in (0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000):
            return 3
    return 0


@kernel
def _home(key: int, slots: int) -> int:
    return int(np.int64(np.uint64(key) * _MIX >> np.uint64(32))) & (slots - 1)


@kernel
def _doubled(slots: Ints) -> Ints:
    larger = np.zeros((2 * len(slots), 2), np.int64)
    for old in range(len(slots)):
        if slots[old, 0]:
            slot = _home(slots[old, 0], len(larger))
            while larger[slot, 0]:
                slot = (slot + 1) & (len(larger) - 1)
            larger[slot, 0], larger[slot, 1] = slots[old, 0], slots[old, 1]
    return larger


@kernel
def _cut(utf8: Ints, byte_offsets: Ints, starts: Ints, line_ends: Ints, places: Ints) -> Ints:
    """Fills the last three arrays; `places` gets a chunk's first byte and length, and its key."""
    document_offsets = np.zeros(len(byte_offsets), np.int64)
    count = 0
    for document in range(len(byte_offsets) - 1):
        at, end = byte_offsets[document], byte_offsets[document + 1]
        point, pending_ends, turns_page = 0, 0, False
        while at < end:
            byte = utf8[np.uint64(at)]
            width = 1 if byte <= _SPACE else 0 if byte < _DELETE else _space_width(utf8, at)
            if width:
                if byte == _RETURN:
                    pending_ends += at + 1 == end or utf8[at + 1] != _NEWLINE
                else:
                    pending_ends += byte == _NEWLINE
                    # A page may end anywhere, whatever blank lines stand around its end.
                    turns_page |= byte == _FORM_FEED
                at += width
                point += 1
                continue
            first, packed, mixed = at, 0, np.uint64(0)
            starts[count], line_ends[count] = point, 1 if turns_page else min(pending_ends, 2)
            while at < end:
                byte = utf8[np.uint64(at)]
                if byte <= _SPACE or (byte >= _DELETE and _space_width(utf8, at)):
                    break
                packed, mixed = packed << 8 | byte, (mixed + np.uint64(byte)) * _MIX
                point += byte & 0xC0 != 0x80
                at += 1
            places[count, 0] = first << 30 | at - first
            places[count, 1] = packed if at - first <= _SHORT else np.int64(mixed) | -(2**63)
            count += 1
            pending_ends, turns_page = 0, False
        document_offsets[document + 1] = count
    return document_offsets


@kernel
def _intern(utf8: Ints, places: Ints, ids: Ints) -> Ints:
    """Fills in the ids, and returns the distinct chunks, each followed by a space."""
    spellings = np.empty(len(utf8) + len(ids), np.uint8)
    # A slot holds a key, then the place of the chunk's spelling and its id in one integer.
    slots: Ints = np.zeros((1024, 2), np.int64)
    distinct = spelled = 0
    for chunk in range(len(ids)):
        if 2 * distinct > len(slots):
            slots = _doubled(slots)
        prefetch(slots, 2 * _home(places[min(chunk + LOOKAHEAD, len(ids) - 1), 1], len(slots)))
        first, length, key = places[chunk, 0] >> 30, places[chunk, 0] & 2**30 - 1, places[chunk, 1]
        slot = _home(key, len(slots))
        while slots[slot, 0]:
            if slots[slot, 0] == key:
                if key > 0:
                    break
                place, same = slots[slot, 1] >> 31, 0
                while same < length and spellings[place + same] == utf8[first + same]:
                    same += 1
                if same == length and spellings[place + length] == _SPACE:
                    break
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot, 0] == 0:
            slots[slot, 0], slots[slot, 1] = key, spelled << 31 | distinct
            for offset in range(length):
                spellings[spelled + offset] = utf8[first + offset]
            spellings[spelled + length] = _SPACE
            spelled += length + 1
            distinct += 1
        ids[chunk] = slots[slot, 1] & 0x7FFFFFFF
    return spellings[:spelled]
