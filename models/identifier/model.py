"""A trained model, and its way to and from a folder."""

import hashlib
import io
import json
import tempfile
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from setphrase.core.errors import SetphraseError
from setphrase.core.files import whole_file
from setphrase.core.paths import Location, copy_tree, remove_tree
from setphrase.corpus.documents import CorpusPhrase
from setphrase.corpus.morphology import Lemmas
from setphrase.models.identifier.features import WordStatistics
from setphrase.models.identifier.folder import (
    CARD,
    FORMAT_VERSION,
    NETWORK,
    PIPELINE,
    TABLES,
    check_destination,
    current_model,
    lemmas_in,
    pack,
    read_card,
    unpack,
)
from setphrase.models.identifier.frames import Frames
from setphrase.models.identifier.lexicon import Lexicon
from setphrase.models.identifier.syntax import load_pipeline

if TYPE_CHECKING:
    from spacy.language import Language


@dataclass(frozen=True)
class Knowledge:
    """Everything that a model knows besides its network."""

    language: str
    statistics: WordStatistics
    lemmas: Lemmas
    lexicon: Lexicon
    frames: Frames
    # Phrases whose inflected-looking word never varies, such as "according to".
    invariant: frozenset[str]
    # The sorted stems of each expression annotated in training, to tell unseen ones.
    seen: frozenset[str]
    pipeline: "Language | None" = None
    # Of the store that it was last refreshed from.
    phrases: Sequence[CorpusPhrase] = ()


@dataclass(frozen=True)
class Model:
    version: str
    knowledge: Knowledge
    network: bytes
    # How it was trained, and what it scored.
    training: dict[str, Any]


def _tables(knowledge: Knowledge) -> dict[str, Any]:
    statistics, lemmas = knowledge.statistics, knowledge.lemmas
    return knowledge.lexicon._asdict() | {
        "stems": pack(knowledge.lexicon.stems),
        "words": pack(statistics.words),
        "row_offsets": statistics.row_offsets,
        "seconds": statistics.seconds,
        "strengths": statistics.strengths,
        "verbs": pack(word for pair in lemmas.verbs.items() for word in pair),
        "nouns": pack(word for pair in lemmas.nouns.items() for word in pair),
        "frame_stems": pack(knowledge.frames.symbols),
        "frame_symbols": np.array(list(knowledge.frames.symbols.values()), np.int32),
        "frame_transitions": knowledge.frames.transitions,
        "frame_finals": knowledge.frames.is_final,
        "invariant": pack(sorted(knowledge.invariant)),
        "seen": pack(sorted(knowledge.seen)),
        "phrases": pack(map(json.dumps, knowledge.phrases)),
    }


def _knowledge(tables: dict[str, Any], language: str, pipeline: "Language | None") -> Knowledge:
    stems = unpack(tables["stems"])
    return Knowledge(
        language,
        WordStatistics(
            unpack(tables["words"]), tables["row_offsets"], tables["seconds"], tables["strengths"]
        ),
        lemmas_in(tables),
        Lexicon(
            dict(zip(stems, range(len(stems)), strict=True)),
            *(tables[name] for name in Lexicon._fields[1:]),
        ),
        Frames(
            dict(zip(unpack(tables["frame_stems"]), tables["frame_symbols"].tolist(), strict=True)),
            tables["frame_transitions"],
            tables["frame_finals"],
        ),
        frozenset(unpack(tables["invariant"])),
        frozenset(unpack(tables["seen"])),
        pipeline,
        [CorpusPhrase(*json.loads(line)) for line in unpack(tables.get("phrases", pack([])))],
    )


def save_model(
    folder: Location, knowledge: Knowledge, network: bytes, training: dict[str, Any]
) -> None:
    """Replace the model's own files, the card last. Its checksums expose a half-written model."""
    check_destination(folder)
    folder.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(tables := io.BytesIO(), **_tables(knowledge))
    contents = {NETWORK: network, TABLES: tables.getvalue()}
    if knowledge.pipeline is not None:
        with tempfile.TemporaryDirectory(prefix="setphrase-") as draft:
            knowledge.pipeline.to_disk(Path(draft) / PIPELINE)
            files = sorted(file for file in Path(draft).rglob("*") if file.is_file())
            contents |= {file.relative_to(draft).as_posix(): file.read_bytes() for file in files}
        remove_tree(folder / PIPELINE)
    checksums = {name: _checksum(content) for name, content in contents.items()}
    version = f"{knowledge.language}-{_checksum(str(checksums).encode())[:10]}"
    card = {
        "format": FORMAT_VERSION,
        "version": version,
        "language": knowledge.language,
        "uses_spacy": knowledge.pipeline is not None,
        "sha256": checksums,
        "training": training,
    }
    for name, content in (contents | {CARD: json.dumps(card, indent=1).encode() + b"\n"}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with whole_file(folder / name) as stream:
            stream.write(content)


def _pipeline_in(folder: Location) -> "Language":
    if isinstance(folder, Path):
        return load_pipeline(folder)
    with tempfile.TemporaryDirectory(prefix="setphrase-") as copy:
        copy_tree(folder, Path(copy))
        return load_pipeline(Path(copy))


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def load_model(folder: Location) -> Model:
    card = read_card(folder := current_model(folder))
    try:
        contents = {name: (folder / name).read_bytes() for name in card["sha256"]}
        for name, content in contents.items():
            if _checksum(content) != card["sha256"][name]:
                raise ValueError(f"{name} doesn't match its checksum")
        with np.load(io.BytesIO(contents[TABLES]), allow_pickle=False) as archive:
            tables = dict(archive)
        pipeline = _pipeline_in(folder / PIPELINE) if card["uses_spacy"] else None
        knowledge = _knowledge(tables, card["language"], pipeline)
    except (OSError, KeyError, ValueError, zipfile.BadZipFile) as error:
        raise SetphraseError(f"The model {folder} is damaged: {error}") from error
    return Model(card["version"], knowledge, contents[NETWORK], card["training"])
