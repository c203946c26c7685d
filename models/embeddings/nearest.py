"""Exact nearest neighbours by cosine."""

import numpy as np

from setphrase.corpus.arrays import Floats, Ints
from setphrase.corpus.compiled import kernel

_BLOCK_ROWS, _GROUPS = 256, 256


def nearest(vectors: Floats, chosen: Ints, size: int) -> tuple[Ints, Floats]:
    """For each chosen row, the most similar other rows in order, and their cosines."""
    numbers = np.zeros((len(chosen), size), np.int32)
    cosines = np.full((len(chosen), size), -2, np.float32)
    room = np.empty((_BLOCK_ROWS, len(vectors)), np.float32)
    for start in range(0, len(chosen), _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        own = chosen[block]
        similarities = np.matmul(vectors[own], vectors.T, room[: len(own)])
        similarities[np.arange(len(own)), own] = -2
        # A group is every so many columns. Most rule themselves out by their best member.
        peaks = np.full((len(own), _GROUPS), -2, np.float32)
        _find_peaks(similarities, peaks)
        floors = np.partition(peaks, -size)[:, -size].copy()
        _keep_best(similarities, peaks, floors, numbers[block], cosines[block])
    return numbers, cosines


@kernel
def _find_peaks(similarities: Floats, peaks: Floats) -> None:
    for row in range(len(peaks)):
        own = peaks[row]
        for start in range(0, similarities.shape[1], _GROUPS):
            values = similarities[row, start : start + _GROUPS]
            for group in range(len(values)):
                own[group] = values[group] if values[group] > own[group] else own[group]


@kernel
def _keep_best(
    similarities: Floats, peaks: Floats, floors: Floats, numbers: Ints, cosines: Floats
) -> None:
    last = numbers.shape[1] - 1
    for row in range(len(peaks)):
        for group in range(_GROUPS):
            if peaks[row, group] < floors[row]:
                continue
            for other in range(group, similarities.shape[1], _GROUPS):
                value = similarities[row, other]
                if value >= floors[row] and value > cosines[row, last]:
                    at = last
                    while at and cosines[row, at - 1] < value:
                        numbers[row, at] = numbers[row, at - 1]
                        cosines[row, at] = cosines[row, at - 1]
                        at -= 1
                    numbers[row, at], cosines[row, at] = other, value
