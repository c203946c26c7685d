"""Cuts text at spaces, so that rules run once per distinct chunk and never per token."""

from typing import NamedTuple

import numpy as np

from setphrase.corpus.arrays import Ints
from setphrase.corpus.compiled import kernel

_FNV_OFFSET, _FNV_PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)
_NEWLINE, _RETURN, _FORM_FEED, _SPACE, _DELETE = 10, 13, 12, 32, 127


class Chunks(NamedTuple):
    distinct: list[str]
    ids: Ints
    # In code points from the start of the document.
    starts: Ints
    # Line ends between a chunk and the one before it, up to two.
    line_ends: Ints
    document_offsets: Ints


def find_chunks(utf8: Ints, byte_offsets: Ints) -> Chunks:
    spellings, ids, starts, line_ends, document_offsets = _intern(utf8, byte_offsets)
    distinct = spellings.tobytes().decode().split(" ")[:-1]
    return Chunks(distinct, ids, starts, line_ends, document_offsets)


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
        if 0x2000 <= point <= 0x200B or point in (0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000):
            return 3
    return 0


@kernel
def _doubled(slots: Ints) -> Ints:
    larger = np.zeros((2 * len(slots), 2), np.int64)
    mask = len(larger) - 1
    for old in range(len(slots)):
        if slots[old, 0]:
            slot = slots[old, 0] >> 20 & mask
            while larger[slot, 0]:
                slot = (slot + 1) & mask
            larger[slot, 0], larger[slot, 1] = slots[old, 0], slots[old, 1]
    return larger


@kernel
def _intern(utf8: Ints, byte_offsets: Ints) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    documents = len(byte_offsets) - 1
    # Sized for the worst case; pages that are never written cost nothing.
    most = (len(utf8) + documents) // 2 + 1
    ids, starts = np.empty(most, np.int32), np.empty(most, np.int32)
    line_ends = np.empty(most, np.uint8)
    spellings = np.empty(len(utf8) + documents + 1, np.uint8)
    document_offsets = np.zeros(documents + 1, np.int64)
    # A slot holds a hash, then the chunk's id and the place of its spelling in one integer.
    slots: Ints = np.zeros((1024, 2), np.int64)
    count = distinct = spelled = 0
    for document in range(documents):
        at, end = byte_offsets[document], byte_offsets[document + 1]
        point = pending_ends = 0
        while at < end:
            width = _space_width(utf8, at)
            if width:
                byte = utf8[at]
                if byte == _RETURN:
                    pending_ends += at + 1 == end or utf8[at + 1] != _NEWLINE
                else:
                    pending_ends += (byte == _NEWLINE) + 2 * (byte == _FORM_FEED)
                at += width
                point += 1
                continue
            first, state = at, _FNV_OFFSET
            starts[count], line_ends[count] = point, min(pending_ends, 2)
            while at < end:
                byte = utf8[at]
                if not _SPACE < byte < _DELETE and _space_width(utf8, at):
                    break
                state = (state ^ np.uint64(byte)) * _FNV_PRIME
                point += byte & 0xC0 != 0x80
                at += 1
            length, code = at - first, np.int64(state * _FNV_PRIME >> np.uint64(1)) | 1
            slot = code >> 20 & (len(slots) - 1)
            while slots[slot, 0]:
                if slots[slot, 0] == code:
                    place, same = slots[slot, 1] >> 31, 0
                    while same < length and spellings[place + same] == utf8[first + same]:
                        same += 1
                    if same == length and spellings[place + length] == _SPACE:
                        break
                slot = (slot + 1) & (len(slots) - 1)
            if slots[slot, 0] == 0:
                slots[slot, 0], slots[slot, 1] = code, spelled << 31 | distinct
                for offset in range(length):
                    spellings[spelled + offset] = utf8[first + offset]
                spellings[spelled + length] = _SPACE
                spelled += length + 1
                distinct += 1
            ids[count] = slots[slot, 1] & 0x7FFFFFFF
            count += 1
            pending_ends = 0
            if 2 * distinct > len(slots):
                slots = _doubled(slots)
        document_offsets[document + 1] = count
    return spellings[:spelled], ids[:count], starts[:count], line_ends[:count], document_offsets
