"""A plane on which similar terms lie together: each is drawn toward its nearest neighbours.

When the store has grown, only new and much changed terms move.
"""

from typing import Any

import numpy as np
import pyarrow as pa

from setphrase.analysis.corpus import Corpus
from setphrase.analysis.embeddings.contexts import context_counts, context_words
from setphrase.analysis.embeddings.terms import Terms, keep_run, last_run, terms_of
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.models.embeddings.layout import optimise_layout, place_near_neighbours
from setphrase.models.embeddings.nearest import nearest
from setphrase.models.embeddings.profiles import Projection, fit_projection, project
from setphrase.models.embeddings.space import Links, Space

MAX_WORDS, MAX_PHRASES = 30_000, 3000
_NEIGHBOURS, _EXPORTED_NEIGHBOURS = 30, 4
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
    projection = state.pop("projection")
    names = pa.concat_arrays([terms.names, projection.context_words])
    keep_run(
        snapshot,
        "map",
        names,
        state | dict(zip(Projection._fields[1:], projection[1:], strict=True)),
    )
    neighbours, cosines = (
        state[name][:, :_EXPORTED_NEIGHBOURS] for name in ("neighbours", "cosines")
    )
    sources, places = np.nonzero(cosines > 0)
    links = Links(sources, neighbours[sources, places], cosines[sources, places])
    masses = np.log2(1 + terms.counts).astype(np.float32)
    return Space(terms.names, terms.kinds, terms.counts, state["positions"], masses, links)


def _laid_out(
    snapshot: Snapshot,
    terms: Terms,
    random: np.random.Generator,
    last: tuple[pa.StringArray, dict[str, Any]] | None,
) -> dict[str, Any]:
    everyone, words = np.arange(len(terms.names)), context_words(terms)
    counted = context_counts(Corpus(snapshot), terms, everyone, words)
    projection, vectors = fit_projection(*counted, terms.names, words, random)
    neighbours, cosines = nearest(vectors, everyone, min(_NEIGHBOURS, len(vectors) - 1))
    centred = vectors - vectors.mean(axis=0)
    positions = 10 * centred @ np.linalg.eigh(centred.T @ centred)[1][:, -2:]
    positions += 0.01 * random.standard_normal(positions.shape, np.float32)
    if last:
        places = terms.places_in(last[0][: len(last[1]["positions"])])
        positions[places >= 0] = last[1]["positions"][places[places >= 0]]
        place_near_neighbours(positions, neighbours, places >= 0, random)
    optimise_layout(positions, neighbours, everyone, _ROUNDS, True, int(random.integers(2**63)))
    return {
        "positions": positions,
        "vectors": vectors,
        "neighbours": neighbours,
        "cosines": cosines,
        "counts": terms.counts,
        "store_words": np.array([snapshot.words]),
        "projection": projection,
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
    is_old, is_small = places >= 0, min(size, len(places)) <= _NEIGHBOURS
    if (
        is_small
        or is_old.mean() < 0.5
        or _changed(snapshot.words, last["store_words"], _ALL_CHANGED)
    ):
        return None
    projection = Projection(names[size:], *(last[name] for name in Projection._fields[1:]))
    state = {
        n: last[n][places] for n in ("positions", "vectors", "neighbours", "cosines", "counts")
    }
    movers = np.flatnonzero(~is_old | _changed(terms.counts, state["counts"], _CHANGED))
    # A neighbour that has left is replaced by the term itself, which pulls at nothing.
    numbers = np.full(size, -1, np.int32)
    numbers[places[is_old]] = np.flatnonzero(is_old)
    neighbours = state["neighbours"] = numbers[state["neighbours"]]
    state["cosines"][neighbours < 0], neighbours[neighbours < 0] = 0, np.nonzero(neighbours < 0)[0]
    if len(movers):
        state["counts"][movers] = terms.counts[movers]
        counted = context_counts(Corpus(snapshot), terms, movers, projection.context_words)
        state["vectors"][movers] = project(*counted, terms.names.take(movers), projection)
        neighbours[movers], state["cosines"][movers] = nearest(
            state["vectors"], movers, _NEIGHBOURS
        )
        place_near_neighbours(state["positions"], neighbours, is_old, random)
        optimise_layout(
            state["positions"],
            neighbours,
            movers,
            _LATER_ROUNDS,
            False,
            int(random.integers(2**63)),
        )
    return state | {"store_words": last["store_words"], "projection": projection}
