"""A plane on which like terms lie together: particles roped to the terms most like them.

Ropes pull and strangers push, with the forces of a neighbour embedding that samples its strangers
(Damrich et al. 2023). When the store has grown, only new and much changed terms move.
"""

from typing import Any

import numpy as np
import pyarrow as pa

from setphrase.analysis.corpus import Corpus
from setphrase.analysis.embeddings.profiles import Lens, fit_lens, vectors_of
from setphrase.analysis.embeddings.terms import Terms, keep_run, last_run, terms_of
from setphrase.core.arrays import Floats, Ints
from setphrase.core.compiled import approximate_kernel
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.models.embeddings.nearest import nearest
from setphrase.models.embeddings.space import Links, Space

MAX_WORDS, MAX_PHRASES = 30_000, 3000
_ROPES, _EXPORTED_ROPES = 30, 4
_STRANGERS = 8
_ROUNDS, _LATER_ROUNDS = 800, 300
# A term is placed anew once its count has changed by this factor, and all are once the store's has.
_CHANGED, _ALL_CHANGED = 1.5, 2.0


def map_of(snapshot: Snapshot, min_count: int, seed: int | None = None) -> Space:
    """With a seed, a new map; otherwise the last one, brought up to date."""
    terms = terms_of(snapshot, min_count, MAX_WORDS, MAX_PHRASES)
    size, random = len(terms.names), np.random.default_rng(seed or 0)
    if size < 2:
        origin = np.zeros((size, 2), np.float32)
        return Space(terms.names, terms.kinds, terms.counts, origin, np.ones(size, np.float32))
    last = last_run(snapshot, "map") if seed is None else None
    state = _updated(snapshot, terms, *last, random) if last else None
    state = state or _laid_out(snapshot, terms, random, last)
    lens = state.pop("lens")
    names = pa.concat_arrays([terms.names, lens.neighbours])
    keep_run(snapshot, "map", names, state | dict(zip(Lens._fields[1:], lens[1:], strict=True)))
    ropes, cosines = (state[name][:, :_EXPORTED_ROPES] for name in ("ropes", "cosines"))
    sources, places = np.nonzero(cosines > 0)
    links = Links(sources, ropes[sources, places], cosines[sources, places])
    masses = np.log2(1 + terms.counts).astype(np.float32)
    return Space(terms.names, terms.kinds, terms.counts, state["positions"], masses, links)


def _laid_out(
    snapshot: Snapshot,
    terms: Terms,
    random: np.random.Generator,
    last: tuple[pa.StringArray, dict[str, Any]] | None,
) -> dict[str, Any]:
    lens, vectors = fit_lens(Corpus(snapshot), terms, random)
    everyone = np.arange(len(vectors))
    ropes, cosines = nearest(vectors, everyone, min(_ROPES, len(vectors) - 1))
    centred = vectors - vectors.mean(axis=0)
    positions = 10 * centred @ np.linalg.eigh(centred.T @ centred)[1][:, -2:]
    positions += 0.01 * random.standard_normal(positions.shape, np.float32)
    if last:
        places = terms.places_in(last[0][: len(last[1]["positions"])])
        positions[places >= 0] = last[1]["positions"][places[places >= 0]]
        _drop_among_neighbours(positions, ropes, places >= 0, random)
    _relax(positions, ropes, everyone, _ROUNDS, True, int(random.integers(2**63)))
    return {
        "positions": positions,
        "vectors": vectors,
        "ropes": ropes,
        "cosines": cosines,
        "counts": terms.counts,
        "store_words": np.array([snapshot.words]),
        "lens": lens,
    }


def _changed(now: Any, before: Any, factor: float) -> Any:
    return (now > factor * before) | (before > factor * now)


def _updated(
    snapshot: Snapshot,
    terms: Terms,
    names: pa.StringArray,
    last: dict[str, Any],
    random: np.random.Generator,
) -> dict[str, Any] | None:
    """None if too much has changed."""
    size = len(last["positions"])
    places = terms.places_in(names[:size])
    is_old, is_small = places >= 0, min(size, len(places)) <= _ROPES
    if (
        is_small
        or is_old.mean() < 0.5
        or _changed(snapshot.words, last["store_words"], _ALL_CHANGED)
    ):
        return None
    lens = Lens(names[size:], *(last[name] for name in Lens._fields[1:]))
    state = {n: last[n][places] for n in ("positions", "vectors", "ropes", "cosines", "counts")}
    movers = np.flatnonzero(~is_old | _changed(terms.counts, state["counts"], _CHANGED))
    # A rope to a term that has left goes back to its owner, and pulls at nothing.
    numbers = np.full(size, -1, np.int32)
    numbers[places[is_old]] = np.flatnonzero(is_old)
    ropes = state["ropes"] = numbers[state["ropes"]]
    state["cosines"][ropes < 0], ropes[ropes < 0] = 0, np.nonzero(ropes < 0)[0]
    if len(movers):
        state["counts"][movers] = terms.counts[movers]
        state["vectors"][movers] = vectors_of(Corpus(snapshot), terms, movers, lens)
        ropes[movers], state["cosines"][movers] = nearest(state["vectors"], movers, _ROPES)
        _drop_among_neighbours(state["positions"], ropes, is_old, random)
        _relax(state["positions"], ropes, movers, _LATER_ROUNDS, False, int(random.integers(2**63)))
    return state | {"store_words": last["store_words"], "lens": lens}


def _drop_among_neighbours(
    positions: Floats, ropes: Ints, is_placed: Any, random: np.random.Generator
) -> None:
    """Each unplaced term goes beside the likest placed one."""
    new = np.flatnonzero(~is_placed)
    hosts = ropes[new, is_placed[ropes[new]].argmax(axis=1)]
    positions[new] = positions[hosts] + 0.1 * random.standard_normal((len(new), 2), np.float32)


@approximate_kernel
def _relax(
    positions: Floats, ropes: Ints, movers: Ints, rounds: int, ropes_give: bool, seed: int
) -> None:
    """Each round, every mover is pulled by one rope and pushed by a few strangers.

    A pair's affinity is q = 1 / (1 + d²). The pull is the gradient of log q, and the push that of
    log(1 - q). Steps shrink to nothing, and pushes grow, so that regions form before details do.
    """
    one, state, size = np.float32(1), np.uint64(seed), np.uint64(len(positions))
    strangers = np.empty((2, _STRANGERS), np.float32)
    for turn in range(rounds):
        done = (turn + 0.5) / rounds
        step = np.float32((1 - done) * (1.0 if ropes_give else 0.3))
        push = np.float32(min(1, 0.1 + 3 * done) if ropes_give else 1)
        for at in range(len(movers)):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            if at % 4 == 0:
                # Shared by a few movers, to spare most of the loads.
                for stranger in range(_STRANGERS):
                    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                    # Common words come first, and push more often, which gives them room.
                    lot = state >> np.uint64(48)
                    other = lot * lot * size >> np.uint64(32)
                    strangers[0, stranger] = positions[other, 0]
                    strangers[1, stranger] = positions[other, 1]
            mover = np.uint64(movers[at])
            # The likest terms pull most often.
            lot = state >> np.uint64(48)
            rope = np.uint32(
                ropes[mover, lot * lot * lot * np.uint64(ropes.shape[1]) >> np.uint64(48)]
            )
            x, y = positions[mover, 0], positions[mover, 1]
            dx, dy = positions[rope, 0] - x, positions[rope, 1] - y
            pull = step / (one + dx * dx + dy * dy)
            if ropes_give:
                positions[rope, 0] -= pull * dx
                positions[rope, 1] -= pull * dy
            away_x = away_y = np.float32(0)
            for stranger in range(_STRANGERS):
                sx, sy = x - strangers[0, stranger], y - strangers[1, stranger]
                square = sx * sx + sy * sy
                force = one / ((np.float32(0.05) + square) * (one + square))
                away_x, away_y = away_x + force * sx, away_y + force * sy
            positions[mover, 0] = x + pull * dx + step * push * away_x
            positions[mover, 1] = y + pull * dy + step * push * away_y
