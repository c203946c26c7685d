"""A trained model, and the versioned folder that holds all of it."""

import hashlib
import json
import shutil
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from setphrase.corpus.errors import SetphraseError
from setphrase.models.identifier.features import WordStatistics
from setphrase.models.identifier.frames import Frames
from setphrase.models.identifier.lemmas import Lemmas
from setphrase.models.identifier.lexicon import Lexicon
from setphrase.models.identifier.syntax import load_pipeline

if TYPE_CHECKING:
    from spacy.language import Language

FORMAT_VERSION = 1
SHIPPED_MODEL = Path(__file__).parent.parent / "english"
_CARD, _NETWORK, _TABLES, _PIPELINE = "model.json", "network.onnx", "tables.npz", "spacy"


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


@dataclass(frozen=True)
class Model:
    version: str
    knowledge: Knowledge
    network: bytes
    # How it was trained, and what it scored.
    training: dict[str, Any]


def _pack(strings: Any) -> np.ndarray[Any, Any]:
    return np.frombuffer("".join(f"{string}\n" for string in strings).encode(), np.uint8)


def _unpack(array: np.ndarray[Any, Any]) -> list[str]:
    return array.tobytes().decode().split("\n")[:-1]


def _tables(knowledge: Knowledge) -> dict[str, Any]:
    statistics, lemmas = knowledge.statistics, knowledge.lemmas
    return knowledge.lexicon._asdict() | {
        "stems": _pack(knowledge.lexicon.stems),
        "words": _pack(statistics.words),
        "row_offsets": statistics.row_offsets,
        "seconds": statistics.seconds,
        "strengths": statistics.strengths,
        "verbs": _pack(word for pair in lemmas.verbs.items() for word in pair),
        "nouns": _pack(word for pair in lemmas.nouns.items() for word in pair),
        "frame_stems": _pack(knowledge.frames.symbols),
        "frame_symbols": np.array(list(knowledge.frames.symbols.values()), np.int32),
        "frame_transitions": knowledge.frames.transitions,
        "frame_finals": knowledge.frames.is_final,
        "invariant": _pack(sorted(knowledge.invariant)),
        "seen": _pack(sorted(knowledge.seen)),
    }


def _knowledge(tables: dict[str, Any], language: str, pipeline: "Language | None") -> Knowledge:
    stems, verbs, nouns = (_unpack(tables[name]) for name in ("stems", "verbs", "nouns"))
    return Knowledge(
        language,
        WordStatistics(
            _unpack(tables["words"]), tables["row_offsets"], tables["seconds"], tables["strengths"]
        ),
        Lemmas(*(dict(zip(pairs[::2], pairs[1::2], strict=True)) for pairs in (verbs, nouns))),
        Lexicon(
            dict(zip(stems, range(len(stems)), strict=True)),
            *(tables[name] for name in Lexicon._fields[1:]),
        ),
        Frames(
            dict(
                zip(_unpack(tables["frame_stems"]), tables["frame_symbols"].tolist(), strict=True)
            ),
            tables["frame_transitions"],
            tables["frame_finals"],
        ),
        frozenset(_unpack(tables["invariant"])),
        frozenset(_unpack(tables["seen"])),
        pipeline,
    )


def check_destination(folder: Path) -> None:
    is_empty = folder.is_dir() and not any(folder.iterdir())
    if (
        folder.exists()
        and not is_empty
        and not all((folder / f).exists() for f in (_CARD, _TABLES))
    ):
        raise SetphraseError(f"{folder} exists and is not a model. Choose a new or empty folder.")


def save_model(
    folder: Path, knowledge: Knowledge, network: bytes, training: dict[str, Any]
) -> None:
    """Replace the model's own files, the card last. Its checksums expose a half-written model."""
    check_destination(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
        draft = Path(temporary)
        (draft / _NETWORK).write_bytes(network)
        np.savez_compressed(draft / _TABLES, **_tables(knowledge))
        checksums = {name: _checksum((draft / name).read_bytes()) for name in (_NETWORK, _TABLES)}
        card = {
            "format": FORMAT_VERSION,
            "version": f"{knowledge.language}-{_checksum(str(checksums).encode())[:10]}",
            "language": knowledge.language,
            "uses_spacy": knowledge.pipeline is not None,
            "sha256": checksums,
            "training": training,
        }
        (draft / _CARD).write_text(json.dumps(card, indent=1) + "\n")
        names = [_NETWORK, _TABLES, _CARD]
        if knowledge.pipeline is not None:
            knowledge.pipeline.to_disk(draft / _PIPELINE)
            shutil.rmtree(folder / _PIPELINE, ignore_errors=True)
            names.insert(0, _PIPELINE)
        for name in names:
            (draft / name).replace(folder / name)


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def read_card(folder: Path) -> dict[str, Any]:
    try:
        card: dict[str, Any] = json.loads((folder / _CARD).read_bytes())
        if card["format"] > FORMAT_VERSION:
            raise SetphraseError(
                f"{folder} has model format {card['format']}, and this setphrase reads up to "
                f"{FORMAT_VERSION}. Upgrade setphrase."
            )
        return {
            key: card[key] for key in ("version", "language", "uses_spacy", "sha256", "training")
        }
    except (FileNotFoundError, NotADirectoryError) as error:
        raise SetphraseError(f"{folder} is not a model: it has no {_CARD}.") from error
    except (KeyError, TypeError, ValueError) as error:
        raise SetphraseError(f"The model {folder} is damaged: {error!r}") from error


def load_model(folder: Path) -> Model:
    card = read_card(folder)
    try:
        contents = {name: (folder / name).read_bytes() for name in (_NETWORK, _TABLES)}
        for name, content in contents.items():
            if _checksum(content) != card["sha256"][name]:
                raise ValueError(f"{name} doesn't match its checksum")
        with np.load(folder / _TABLES, allow_pickle=False) as archive:
            tables = dict(archive)
        pipeline = load_pipeline(folder / _PIPELINE) if card["uses_spacy"] else None
        knowledge = _knowledge(tables, card["language"], pipeline)
    except (OSError, KeyError, ValueError, zipfile.BadZipFile) as error:
        raise SetphraseError(f"The model {folder} is damaged: {error}") from error
    return Model(card["version"], knowledge, contents[_NETWORK], card["training"])
