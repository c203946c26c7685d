"""The map and the particles' convergence, as tables to draw."""

import numpy as np
import pyarrow as pa

from setphrase.analysis.embeddings.particles import particles_of
from setphrase.core.arrays import offsets_of
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.models.embeddings.particles import CONVERGED
from setphrase.models.embeddings.space import Space

_BOXES = 20
_QUARTILES = {"least": 0, "lower": 0.25, "median": 0.5, "upper": 0.75, "most": 1}


def map_table(space: Space) -> pa.Table:
    """`alike` holds the terms that each is linked to."""
    sources, targets, _ = space.links
    offsets = offsets_of(np.bincount(sources, minlength=len(space.phrases)))
    alike = space.phrases.take(targets[np.argsort(sources, kind="stable")])
    x, y = space.vectors.astype(float).round(3).T
    columns = [space.phrases, space.kinds, space.counts, x, y]
    return pa.table(
        [*columns, pa.ListArray.from_arrays(offsets, alike)],
        ["phrase", "kind", "count", "x", "y", "alike"],
    )


def convergence_table(snapshot: Snapshot) -> pa.Table:
    """Quartiles of the sampling periods' mean velocities, up to each number of bigrams."""
    bigrams, velocities = particles_of(snapshot).convergence()
    boxes = np.array_split(np.arange(len(bigrams)), _BOXES)
    rows = [
        {"bigrams": int(bigrams[box[-1]]), "limit": CONVERGED}
        | {name: float(np.quantile(velocities[box], at)) for name, at in _QUARTILES.items()}
        for box in boxes
        if len(box)
    ]
    return pa.Table.from_pylist(rows)
