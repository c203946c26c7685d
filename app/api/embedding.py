"""Vectors of a store's words and phrases."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.embeddings.glove import glove_of
from setphrase.analysis.embeddings.particles import particles_of
from setphrase.analysis.embeddings.terms import default_min_count
from setphrase.analysis.embeddings.word_map import map_of
from setphrase.analysis.memory import remembered
from setphrase.core.errors import SetphraseError, check_choice
from setphrase.core.files import whole_file
from setphrase.core.paths import Location
from setphrase.corpus.patterns import spellings_of
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.tokens.spelling import encodable, spell_out
from setphrase.models.embeddings.exports import WRITERS
from setphrase.models.embeddings.space import Space
from setphrase.models.identifier.folder import shipped_lemmas

METHODS = ("map", "glove", "particles")
_MOST_DIMENSIONS = 1000


def space_of(
    snapshot: Snapshot,
    method: str,
    min_count: int | None = None,
    dimensions: int | None = None,
    seed: int | None = None,
) -> Space:
    check_choice("method", method, METHODS)
    if dimensions is not None and (method != "glove" or not 1 <= dimensions <= _MOST_DIMENSIONS):
        raise SetphraseError(f"Only GloVe takes dimensions, from 1 to {_MOST_DIMENSIONS}.")
    if seed is not None and not 0 <= seed < 2**63:
        raise SetphraseError("A seed is a whole number from 0.")
    least = min_count or default_min_count(snapshot)

    def space() -> Space:
        if method == "glove":
            return glove_of(snapshot, least, dimensions, seed).commonest()
        if method == "map":
            return map_of(snapshot, least, seed).commonest()
        return particles_of(snapshot, seed).space().commonest(least)

    return remembered(snapshot, ("space", method, least, dimensions, seed), space)


def check_output(output: Location, method: str, dimensions: int | None) -> None:
    check_choice("extension", output.suffix.lower(), WRITERS)
    if output.suffix.lower() == ".gexf" and method == "glove" and dimensions != 2:
        raise SetphraseError("GEXF holds places on a plane. Use the map or particles.")


def export(space: Space, output: Location) -> None:
    with whole_file(output) as stream:
        WRITERS[output.suffix.lower()](space, stream)


def neighbours(snapshot: Snapshot, phrase: str, method: str, top: int | None) -> pa.Table:
    space, language = space_of(snapshot, method), snapshot.manifest.settings.language
    spellings = spellings_of(phrase.replace("_", " "), language)
    spellings += map(shipped_lemmas(language).base_form, list(spellings))
    names = pa.array([encodable(phrase).lower(), *map(spell_out, spellings)])
    places = pc.index_in(names, space.phrases).drop_null().to_pylist()
    if not places:
        raise SetphraseError(f"{phrase!r} has no vector: it is too rare, or not a listed phrase.")
    vectors, own = space.vectors, space.vectors[places[0]]
    if method == "glove":
        lengths = np.linalg.norm(vectors, axis=1) * np.linalg.norm(own)
        measure, values = "similarity", vectors @ own / np.maximum(lengths, 1e-12)
    else:
        measure, values = "distance", np.linalg.norm(vectors - own, axis=1)
    order = np.argsort(-values if method == "glove" else values, kind="stable")
    table = space.table().select(["phrase", "kind", "count"])
    table = table.append_column(measure, pa.array(values.astype(float).round(6)))
    return table.take(order[order != places[0]][:top])
