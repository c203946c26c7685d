"""The mechanics of Bi, Liang and Huang (2016): impulse, friction, chains, repulsion and fracture.

Equation numbers are the paper's. docs/embeddings.md says where it had to be interpreted.
"""

from typing import Any, NamedTuple

import numpy as np

from setphrase.core.arrays import Floats, Ints
from setphrase.core.compiled import approximate_kernel

# A chain holds this many followers, and a pull passes down this many links.
CHAIN_SIZE, CHAIN_DEPTH = 4, 2
NO_FOLLOWER = -1
# A link's numbers: its bigram's count, and its flaw 2a.
COUNT, FLAW = 0, 1
# In radii. A cell's diagonal is under one, so a cell holds one particle at most.
_CELL, _MARGIN = 0.7, 16
_EMPTY = np.float32(1e9)
# Particles stop this much short of touching, and shorter slides are left out, so that rounding
# can't bring two within the radius.
_CLEARANCE, _LEAST_SLIDE = 1.002, 0.01


class Constants(NamedTuple):
    """Section 4.2's, except for the last four. Lengths are in repulsion radii."""

    friction: float = 0.1
    gravity: float = 9.8
    velocity: float = 2.0
    pull_radius: float = 20.0
    # A rope's width for each time that its bigram is seen: the paper's Max flaw.
    width: float = 0.2
    exponent: float = 1.0
    lg_c: float = -5.0
    first_flaw: float = 0.01
    base_mass: float = 1.0
    # Bigrams in a sampling period.
    period: int = 10_000


class Grid(NamedTuple):
    """The coordinates of the particle in each cell."""

    xs: Floats
    ys: Floats
    side: int

    @classmethod
    def empty(cls, reach: float) -> "Grid":
        side = 2 * (int(reach / _CELL) + _MARGIN)
        return cls(np.full(side * side, _EMPTY), np.full(side * side, _EMPTY), side)


@approximate_kernel
def _line(coordinate: Any, side: int) -> int:
    return int(coordinate * np.float32(1 / _CELL) + np.float32(side >> 1))


@approximate_kernel
def _cell(x: Any, y: Any, side: int) -> Any:
    return np.uint64(_line(y, side) * side + _line(x, side))


@approximate_kernel
def settle(positions: Floats, order: Ints, xs: Floats, ys: Floats, side: int) -> None:
    """Enter particles in an empty grid in turn. One whose place is taken goes to the nearest free
    one along a spiral."""
    for particle in order:
        x0, y0 = positions[particle, 0], positions[particle, 1]
        x, y, turn, limit = x0, y0, 0, (side // 2 - _MARGIN) * _CELL
        while max(abs(x), abs(y)) > limit or _is_taken(x, y, xs, ys, side):
            turn += 1
            distance = 0.3 * np.sqrt(turn) + 0.002 * turn
            x = np.float32(x0 + distance * np.cos(2.39996 * turn))
            y = np.float32(y0 + distance * np.sin(2.39996 * turn))
        positions[particle, 0] = xs[_cell(x, y, side)] = x
        positions[particle, 1] = ys[_cell(x, y, side)] = y


@approximate_kernel
def _is_taken(x: Any, y: Any, xs: Floats, ys: Floats, side: int) -> bool:
    for row in range(-2, 3):
        for cell in range(5):
            at = np.int64(_cell(x, y, side)) + row * side + cell - 2
            if (xs[at] - x) ** 2 + (ys[at] - y) ** 2 < 1.0005:
                return True
    return False


@approximate_kernel
def _slide(
    positions: Floats, mover: Any, target: Any, reach: Any, xs: Floats, ys: Floats, side: int
) -> None:
    """Toward the target, until friction or another particle's repulsion radius stops it."""
    x, y = positions[mover, 0], positions[mover, 1]
    dx, dy = positions[target, 0] - x, positions[target, 1] - y
    scale = np.float32(1) / np.sqrt(dx * dx + dy * dy)
    dx, dy, radius, zero = dx * scale, dy * scale, np.float32(_CLEARANCE), np.float32(0)
    first, last = min(x, x + dx * reach) - radius, max(x, x + dx * reach) + radius
    low, high = min(y, y + dy * reach) - radius, max(y, y + dy * reach) + radius
    left, right = _line(first, side), _line(last, side)
    for row in range(_line(low, side), _line(high, side) + 1):
        for at in range(np.uint64(row * side + left), np.uint64(row * side + right + 1)):
            if xs[at] != _EMPTY:
                across, up = xs[at] - x, ys[at] - y
                along, aside = across * dx + up * dy, across * dy - up * dx
                depth = radius * radius - aside * aside
                if (along > zero) & (depth > zero):
                    reach = min(reach, along - np.sqrt(depth))
                    if reach < _LEAST_SLIDE:
                        return
    xs[_cell(x, y, side)] = ys[_cell(x, y, side)] = _EMPTY
    x, y = x + dx * reach, y + dy * reach
    positions[mover, 0] = xs[_cell(x, y, side)] = x
    positions[mover, 1] = ys[_cell(x, y, side)] = y


@approximate_kernel
def move(
    firsts: Ints,
    seconds: Ints,
    positions: Floats,
    masses: Floats,
    velocities: Floats,
    chains: Ints,
    links: Floats,
    xs: Floats,
    ys: Floats,
    side: int,
    constants: Constants,
) -> float:
    """Apply each bigram in turn. Returns the sum of the second words' velocities.

    chains: (particles, CHAIN_SIZE). links: (particles, CHAIN_SIZE, 2).
    """
    braking, total = 1 / (2 * constants.friction * constants.gravity), 0.0
    slack, growth = constants.pull_radius**2, 10**constants.lg_c
    most = CHAIN_SIZE ** (CHAIN_DEPTH + 1)
    # Who moves, toward whom, and how many links from the impulse.
    queue, speeds = np.empty((most, 3), np.uint32), np.empty(most)
    taut = np.empty(CHAIN_SIZE, np.uint32)
    for bigram in range(len(firsts)):
        first, second = np.uint32(firsts[bigram]), np.uint32(seconds[bigram])
        if first == second:
            continue
        place = -1
        for link in range(CHAIN_SIZE):
            follower = chains[first, link]
            if follower == second or (follower == NO_FOLLOWER and place < 0):
                place = link
        if place >= 0:
            if chains[first, place] == NO_FOLLOWER:
                chains[first, place] = second
                links[first, place, COUNT], links[first, place, FLAW] = 0, constants.first_flaw
            links[first, place, COUNT] += 1

        queue[0, 0], queue[0, 1], queue[0, 2], speeds[0] = second, first, 0, constants.velocity
        done, waiting = 0, 1
        while done < waiting:
            mover, target, depth = queue[done, 0], queue[done, 1], queue[done, 2]
            mass, dragged, pulled = masses[mover], 0.0, 0
            # Equation 2: a follower beyond the pull radius is on a taut rope.
            for link in range(CHAIN_SIZE if depth < CHAIN_DEPTH else 0):
                follower = chains[mover, link]
                if follower != NO_FOLLOWER and follower != target:
                    dx = positions[np.uint32(follower), 0] - positions[mover, 0]
                    dy = positions[np.uint32(follower), 1] - positions[mover, 1]
                    is_taut = dx * dx + dy * dy > slack
                    taut[pulled] = link
                    pulled += is_taut
                    dragged += masses[np.uint32(follower)] * is_taut
            # Equation 3: m₀ v = (Σ mᵢ + m₀) v′. Friction then stops it after v′² / (2 μ g).
            speed = velocities[mover] = speeds[done] * mass / (mass + dragged)
            reach = np.float32(speed * speed * braking)
            total += speed * (done == 0)
            done += 1
            if reach >= _LEAST_SLIDE:
                _slide(positions, mover, target, reach, xs, ys, side)
            for at in range(pulled):
                link = taut[at]
                if reach >= _LEAST_SLIDE:
                    queue[waiting, 0], queue[waiting, 1] = chains[mover, link], mover
                    queue[waiting, 2], speeds[waiting] = depth + 1, speed
                    waiting += 1
                # Equation 5: K = m v √(π a) 2a / W. Equation 6: lg da/dN = lg C + n lg K.
                flaw, width = links[mover, link, FLAW], constants.width * links[mover, link, COUNT]
                stress = mass * speed * np.sqrt(np.pi * flaw / 2) * flaw / width
                if constants.exponent != 1:
                    stress **= constants.exponent
                links[mover, link, FLAW] = flaw + 2 * growth * stress
                if links[mover, link, FLAW] >= width:
                    chains[mover, link] = NO_FOLLOWER
    return total
