"""The data of the page's word map, and of the particles' convergence."""

from collections.abc import Collection
from typing import Any

import numpy as np

from setphrase.analysis.corpus import Corpus
from setphrase.analysis.embeddings.particles import particles_of
from setphrase.analysis.embeddings.terms import default_min_count
from setphrase.analysis.embeddings.word_map import map_of
from setphrase.analysis.uses import Spellings, find_uses
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.models.embeddings.particles import CONVERGED
from setphrase.report.evidence import sample_lines

_POINTS, _LINKS, _LONGEST_LABEL = 10_000, 3, 60
_ALL_LINES, _MOST_LINES, _LINE_WIDTH = 30_000, 20, 36
# A larger store gets a convergence plot only if it keeps particles.
_QUICKLY_MOVED_WORDS = 3_000_000
_BOXES = 20


def map_points(
    corpus: Corpus, spellings: dict[str, list[str]], rejected: Collection[str]
) -> list[dict[str, Any]]:
    """spellings: of the inventory's phrases."""
    space = map_of(corpus.snapshot, default_min_count(corpus.snapshot)).commonest(size=_POINTS)
    names = space.phrases.to_pylist()
    if not names:
        return []
    wanted = Spellings([spellings.get(name, [name]) for name in names])
    found = corpus.each(lambda part: find_uses(part, wanted))
    # The commonest terms, which are clicked most, get more.
    shares = np.arange(10, 10 + len(names)) ** -0.4
    wanted_lines = np.clip(_ALL_LINES * shares / shares.sum(), 2, _MOST_LINES).astype(int)
    lines = sample_lines(corpus, found, wanted_lines, _LINE_WIDTH)
    links: list[list[tuple[int, float]]] = [[] for _ in names]
    for source, target, strength in zip(*(c.tolist() for c in space.links), strict=True):
        links[source].append((target, round(strength, 2)))
    return [
        {
            "phrase": name[:_LONGEST_LABEL],
            "kind": kind,
            "count": count,
            "at": place,
            "links": own_links[:_LINKS],
            "lines": own_lines,
            **({"hidden": True} if name in rejected else {}),
        }
        for name, kind, count, place, own_links, own_lines in zip(
            names,
            space.kinds.to_pylist(),
            space.counts.tolist(),
            space.vectors.astype(float).round(3).tolist(),
            links,
            lines,
            strict=True,
        )
    ]


def convergence_of(snapshot: Snapshot) -> dict[str, Any] | None:
    """The mean velocities of sampling periods, in groups that each make a box."""
    if not snapshot.manifest.particles and snapshot.words > _QUICKLY_MOVED_WORDS:
        return None
    bigrams, velocities = particles_of(snapshot).convergence()
    if not len(bigrams):
        return None
    groups = np.array_split(bigrams, min(_BOXES, len(bigrams)))
    ends = [int(group[-1]) for group in groups for _ in group]
    return {"bigrams": ends, "velocities": velocities.round(3).tolist(), "limit": CONVERGED}
