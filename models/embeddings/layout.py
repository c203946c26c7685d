"""A neighbour embedding on a plane, by negative sampling (Damrich et al. 2023)."""

from typing import Any

import numpy as np

from setphrase.core.arrays import Floats, Ints
from setphrase.core.compiled import approximate_kernel

_NEGATIVES = 8


def place_near_neighbours(
    positions: Floats, neighbours: Ints, is_placed: Any, random: np.random.Generator
) -> None:
    """Each unplaced term goes beside the most similar placed one."""
    new = np.flatnonzero(~is_placed)
    hosts = neighbours[new, is_placed[neighbours[new]].argmax(axis=1)]
    positions[new] = positions[hosts] + 0.1 * random.standard_normal((len(new), 2), np.float32)


@approximate_kernel
def optimise_layout(
    positions: Floats,
    neighbours: Ints,
    movers: Ints,
    rounds: int,
    moves_neighbours: bool,
    seed: int,
) -> None:
    """Each round, every mover is pulled by one neighbour and pushed by a few negative samples.

    A pair's affinity is q = 1 / (1 + d²). The pull is the gradient of log q, and the push that of
    log(1 - q). Steps shrink to nothing, and pushes grow, so that regions form before details do.
    """
    one, state, size = np.float32(1), np.uint64(seed), np.uint64(len(positions))
    negatives = np.empty((2, _NEGATIVES), np.float32)
    for turn in range(rounds):
        done = (turn + 0.5) / rounds
        step = np.float32((1 - done) * (1.0 if moves_neighbours else 0.3))
        push = np.float32(min(1, 0.1 + 3 * done) if moves_neighbours else 1)
        for at in range(len(movers)):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            if at % 4 == 0:
                # Shared by a few movers, to spare most of the loads.
                for negative in range(_NEGATIVES):
                    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                    # Common words come first, and push more often, which gives them room.
                    draw = state >> np.uint64(48)
                    other = draw * draw * size >> np.uint64(32)
                    negatives[0, negative] = positions[other, 0]
                    negatives[1, negative] = positions[other, 1]
            mover = np.uint64(movers[at])
            # The most similar terms pull most often.
            draw = state >> np.uint64(48)
            neighbour = np.uint32(
                neighbours[
                    mover, draw * draw * draw * np.uint64(neighbours.shape[1]) >> np.uint64(48)
                ]
            )
            x, y = positions[mover, 0], positions[mover, 1]
            dx, dy = positions[neighbour, 0] - x, positions[neighbour, 1] - y
            pull = step / (one + dx * dx + dy * dy)
            if moves_neighbours:
                positions[neighbour, 0] -= pull * dx
                positions[neighbour, 1] -= pull * dy
            away_x = away_y = np.float32(0)
            for negative in range(_NEGATIVES):
                sx, sy = x - negatives[0, negative], y - negatives[1, negative]
                square = sx * sx + sy * sy
                force = one / ((np.float32(0.05) + square) * (one + square))
                away_x, away_y = away_x + force * sx, away_y + force * sy
            positions[mover, 0] = x + pull * dx + step * push * away_x
            positions[mover, 1] = y + pull * dy + step * push * away_y
