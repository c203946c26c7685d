"""A trained model, and its way to and from a folder."""

import hashlib
import io
import json
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from setphrase.core.errors import SetphraseError
from setphrase.core.files import whole_file
from setphrase.core.paths import Location, copy_tree, remove_tree
from setphrase.corpus.languages import code_of
from setphrase.corpus.matching.trie import Trie
from setphrase.models.identifier.features import WordStatistics
from setphrase.models.identifier.folder import (
    CARD,
    FORMAT_VERSION,
    NETWORK,
    PIPELINE,
    SCORER,
    TABLES,
    check_destination,
    current_model,
    read_card,
    shipped_lemmas,
)
from setphrase.models.identifier.frames import SentenceFrames
from setphrase.models.identifier.gazetteer import Gazetteer
from setphrase.models.identifier.knowledge import Knowledge, knowledge_in, tables_of
from setphrase.models.identifier.syntax import load_pipeline

if TYPE_CHECKING:
    from spacy.language import Language


@dataclass(frozen=True)
class Model:
    knowledge: Knowledge
    network: bytes
    # Empty without a phrasicon.
    scorer: bytes
    # How it was trained, and what it scored.
    training: dict[str, Any]
    # Known once it has been saved.
    version: str = ""

    @classmethod
    def without_network(cls, language: str) -> "Model":
        """It marks nothing itself, so that a labeller marks only a store's and a lexicon's."""
        none = np.empty(0, np.int32)
        knowledge = Knowledge(
            language,
            WordStatistics([], none, none, none),
            shipped_lemmas(language),
            Gazetteer(Trie({}, none, none, none, none, none), none > 0, np.empty(0)),
            SentenceFrames({}, none, none > 0),
            frozenset(),
            frozenset(),
        )
        return cls(knowledge, b"", b"", {}, f"{code_of(language)}-no-model")


def save_model(folder: Location, model: Model) -> None:
    """Replace the model's own files, the card last. Its checksums expose a half-written model."""
    check_destination(folder)
    knowledge = model.knowledge
    folder.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(tables := io.BytesIO(), **tables_of(knowledge))
    contents = {NETWORK: model.network, TABLES: tables.getvalue()}
    contents |= {SCORER: model.scorer} if model.scorer else {}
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
        "training": model.training,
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
        knowledge = knowledge_in(tables, card["language"], pipeline)
    except (OSError, KeyError, ValueError, zipfile.BadZipFile) as error:
        raise SetphraseError(f"The model {folder} is damaged: {error}") from error
    return Model(
        knowledge, contents[NETWORK], contents.get(SCORER, b""), card["training"], card["version"]
    )
