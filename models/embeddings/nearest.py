"""Nearest neighbours by cosine. Among many vectors, each is compared only with likely ones."""

import numpy as np

from setphrase.core.arrays import Floats, Ints
from setphrase.core.compiled import kernel

_BLOCK_ROWS, _GROUPS = 256, 256
_CLUSTER_ROWS, _CANDIDATES = 80, 2048


def nearest(vectors: Floats, chosen: Ints, size: int) -> tuple[Ints, Floats]:
    """For each chosen row, the most similar other rows in order, and their cosines."""
    if min(len(chosen), len(vectors)) <= _CANDIDATES:
        return _nearest_among(vectors, chosen, np.arange(len(vectors)), size)
    numbers = np.empty((len(chosen), size), np.int32)
    cosines = np.empty((len(chosen), size), np.float32)
    for members, centre in _clusters(vectors[chosen]):
        candidates = np.argpartition(vectors @ centre, -_CANDIDATES)[-_CANDIDATES:]
        found = _nearest_among(vectors, chosen[members], candidates, size)
        numbers[members], cosines[members] = found
    return numbers, cosines


def _clusters(vectors: Floats) -> list[tuple[Ints, Floats]]:
    """Each one's rows and centre, after a few rounds of k-means."""
    centres = vectors[::_CLUSTER_ROWS]
    for _ in range(3):
        owners = (vectors @ centres.T).argmax(axis=1)
        order = np.argsort(owners, kind="stable")
        starts = np.flatnonzero(np.diff(owners[order], prepend=-1))
        centres = np.add.reduceat(vectors[order], starts)
        centres /= np.linalg.norm(centres, axis=1, keepdims=True) + np.float32(1e-9)
    return list(zip(np.split(order, starts[1:]), centres, strict=True))


def _nearest_among(
    vectors: Floats, chosen: Ints, candidates: Ints, size: int
) -> tuple[Ints, Floats]:
    numbers = np.zeros((len(chosen), size), np.int32)
    cosines = np.full((len(chosen), size), -2, np.float32)
    others = vectors[candidates].T
    for start in range(0, len(chosen), _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        similarities = vectors[chosen[block]] @ others
        _, rows, columns = np.intersect1d(chosen[block], candidates, True, return_indices=True)
        similarities[rows, columns] = -2
        # A group is every so many columns. Most rule themselves out by their best member.
        peaks = np.full((len(similarities), _GROUPS), -2, np.float32)
        _find_peaks(similarities, peaks)
        floors = np.partition(peaks, -size)[:, -size].copy()
        _keep_best(similarities, peaks, floors, numbers[block], cosines[block])
    return candidates[numbers].astype(np.int32), cosines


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
