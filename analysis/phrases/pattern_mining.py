"""Mines a run of word numbers for frames, long phrases and number templates."""

from typing import Any

import numpy as np

from setphrase.analysis.phrases.settings import ListSettings
from setphrase.core.arrays import Bools, Ints, offsets_of
from setphrase.core.compiled import kernel
from setphrase.corpus.store.index import FIRST_WORD, PUNCTUATION
from setphrase.corpus.store.manifest import MAX_PHRASE_WORDS

# The first two words of the text's vocabulary.
NUMBER, HYPHEN = FIRST_WORD, FIRST_WORD + 1
NO_SLOT = -1


def mine_patterns(
    text: Ints, is_function: Bools, may_fill: Bools, floor: int, settings: ListSettings
) -> Ints:
    """One use of each pattern that occurs `floor` times: (start, length, place of its slot)."""
    found, templates, uses = _mine(text, is_function, may_fill, floor, settings)
    lengths, counts = np.ascontiguousarray(templates.T)
    offsets = offsets_of(counts)
    order = np.argsort(-counts * (lengths - 1), kind="stable")
    kept = _disjoint(uses, offsets, lengths, order, np.zeros(len(text), bool), floor, settings)
    rows = np.column_stack([uses[offsets[:-1]], lengths, np.full(len(lengths), NO_SLOT)])
    return np.concatenate([found, rows[kept]])


@kernel
def _mine(
    text: Ints, is_function: Bools, may_fill: Bools, floor: int, settings: ListSettings
) -> tuple[Ints, Ints, Ints]:
    """Frames and long phrases; each possible template's length and count; and their uses.

    A depth-first walk (PrefixSpan). A pattern's positions are a stretch of one array, which is
    sorted in place by the next word to give its children's.
    """
    positions = np.flatnonzero(text >= FIRST_WORD).astype(np.int32)
    spare, nexts = np.empty_like(positions), np.empty_like(positions)
    tally, cursors = np.zeros(len(is_function), np.int32), np.zeros(len(is_function), np.int32)
    seen = np.empty(len(is_function) + 1, np.int32)
    found: list[Any] = [0][:0]
    templates, uses = [0][:0], [np.int32(0)][:0]
    # Its stretch, its length, its slot, and whether it has a number and a content word.
    stack = [(0, len(positions), 0, NO_SLOT, False, False)]
    while stack:
        low, high, length, slot, has_number, has_content = stack.pop()
        first, distinct, most, commonest = positions[low] if high > low else 0, 0, 0, 0
        for at in range(low, high):
            word = nexts[at] = text[positions[at] + length]
            seen[distinct] = word
            distinct += tally[word] == 0
            tally[word] += 1
            if word >= FIRST_WORD and tally[word] > most:
                most, commonest = tally[word], word
        may_grow = length < (settings.longest_phrase if slot == NO_SLOT else settings.longest_frame)
        is_open = most < settings.dominant_share * (high - low) or not may_grow
        is_numeric = tally[NUMBER] + tally[HYPHEN] > (high - low) // 2
        if is_open and slot == NO_SLOT and 0 < length <= 3 and not (has_number or is_numeric):
            # Below its siblings on the stack, since it shuffles their positions.
            stack.append((low, high, length, length, False, has_content))

        # Positions that can't go on are put last.
        front, back = low, high
        may_be_template = slot == NO_SLOT and not (length and is_function[text[first]])
        for word in seen[:distinct]:
            fills_slot = slot == length and word > HYPHEN
            is_child = slot != length and word >= FIRST_WORD and tally[word] >= floor and may_grow
            is_number = has_number or word == NUMBER
            if is_child and (may_be_template or not is_number):
                is_content = has_content or not is_function[word]
                stack.append((front, front + tally[word], length + 1, slot, is_number, is_content))
            if is_child or fills_slot:
                cursors[word] = front
                front += tally[word]
            else:
                back -= tally[word]
                cursors[word] = back
            tally[word] = 0
        for at in range(low, high):
            spare[cursors[nexts[at]]] = positions[at]
            cursors[nexts[at]] += 1
        positions[low:high] = spare[low:high]

        own = positions[low:high]
        if slot == length:
            if front - low >= floor:
                stack.append((low, front, length + 1, slot, False, has_content))
        elif has_number:
            ends_well = not is_function[text[first + length - 1]]
            if length > 1 and ends_well and (is_open or is_function[commonest]):
                templates.extend([length, high - low])
                uses.extend(own)
        elif is_open:
            is_frame = NO_SLOT < slot < length - 1 and length > 3 and has_content
            is_long = slot == NO_SLOT and length > MAX_PHRASE_WORDS
            is_wanted = is_long or (
                is_frame and _is_slot(text, own, slot, may_fill, tally, settings)
            )
            if is_wanted and _spread(text, own, -1, tally)[0] < settings.dominant_share * len(own):
                found.extend([np.int64(first), length, slot])
    return np.array(found).reshape(-1, 3), np.array(templates).reshape(-1, 2), np.array(uses)


@kernel
def _spread(text: Ints, positions: Ints, offset: int, tally: Ints) -> tuple[int, int]:
    """At one place of a pattern: the count of the commonest word, and how many words there are."""
    most = distinct = 0
    for position in positions:
        word = text[position + offset]
        distinct += tally[word] == 0
        tally[word] += 1
        most = max(most, tally[word] * (word > PUNCTUATION))
    for position in positions:
        tally[text[position + offset]] = 0
    return most, distinct


@kernel
def _is_slot(
    text: Ints, positions: Ints, slot: int, may_fill: Bools, tally: Ints, settings: ListSettings
) -> bool:
    filled = 0
    for position in positions:
        filled += may_fill[text[position + slot]]
    if filled < settings.filled_share * len(positions):
        return False
    most, distinct = _spread(text, positions, slot, tally)
    return most < settings.dominant_share * len(positions) and distinct >= settings.least_fillers


@kernel
def _disjoint(
    uses: Ints,
    offsets: Ints,
    lengths: Ints,
    order: Ints,
    is_covered: Bools,
    floor: int,
    settings: ListSettings,
) -> Bools:
    """Takes templates in order while they cover new text, so that none is a window on another."""
    is_kept = np.zeros(len(order), np.bool_)
    for template in order:
        own, length, clear = uses[offsets[template] : offsets[template + 1]], lengths[template], 0
        for start in own:
            clear += not is_covered[start : start + length].any()
        if clear >= max(floor, settings.clear_share * len(own)):
            is_kept[template] = True
            for start in own:
                is_covered[start : start + length] = True
    return is_kept
