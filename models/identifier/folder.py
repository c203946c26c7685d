"""A model's folder, and what can be read of it without loading the model."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from setphrase.core.arrays import Ints
from setphrase.core.errors import SetphraseError
from setphrase.core.paths import Location
from setphrase.corpus.dictionary_lemmas import dictionary_lemmas
from setphrase.corpus.languages import of_format_1
from setphrase.corpus.morphology import Lemmas
from setphrase.corpus.syntax import POS_IDS
from setphrase.corpus.tokens.batch import Tokens

FORMAT_VERSION = 2
SHIPPED_MODEL = Path(__file__).parent.parent / "english"
CARD, NETWORK, TABLES, PIPELINE = "model.json", "network.onnx", "tables.npz", "spacy"
# The part of the network that judges a phrasicon's candidates.
SCORER = "scorer.onnx"
# A refreshed model's folder holds its versions, and a file that names the current one.
VERSIONS, CURRENT = "versions", "current"


def pack(strings: Any) -> np.ndarray[Any, Any]:
    return np.frombuffer("".join(f"{string}\n" for string in strings).encode(), np.uint8)


def unpack(array: np.ndarray[Any, Any]) -> list[str]:
    return array.tobytes().decode().split("\n")[:-1]


def pack_pairs(table: Mapping[str, str]) -> np.ndarray[Any, Any]:
    return pack(text for pair in table.items() for text in pair)


def unpack_pairs(array: np.ndarray[Any, Any]) -> dict[str, str]:
    texts = unpack(array)
    return dict(zip(texts[::2], texts[1::2], strict=True))


def lemmas_in(tables: Mapping[str, Any]) -> Lemmas:
    names = ("verbs", "nouns", "lemma_exceptions")
    return Lemmas(*(unpack_pairs(tables[name]) for name in names if name in tables))


def _shipped(language: str, *names: str) -> list[np.ndarray[Any, Any]]:
    """Arrays of the shipped phrasicon. Empty for a language other than English."""
    with np.load(SHIPPED_MODEL / TABLES) as tables:
        return [tables[f"phrasicon_{name}"] if language == "en" else pack([]) for name in names]


@cache
def shipped_glosses(language: str) -> dict[str, tuple[str | None, str]]:
    """By citation form in lower case, the function and meaning."""
    rows = zip(*map(unpack, _shipped(language, "citations", "functions", "meanings")), strict=True)
    return {
        cited.lower(): (function or None, meaning) for cited, function, meaning in rows if meaning
    }


@cache
def shipped_word_tags(language: str) -> dict[str, int]:
    """Each word's commonest part of speech, unless that is a noun."""
    words, tags = _shipped(language, "tagged_words", "word_tags")
    return dict(zip(unpack(words), tags.tolist(), strict=True))


@cache
def shipped_lemmas(language: str) -> Lemmas:
    """The shipped model's for English, and otherwise a dictionary's."""
    if language != "en":
        return dictionary_lemmas(language)
    with np.load(SHIPPED_MODEL / TABLES) as tables:
        return lemmas_in(tables)


def guess_tags(tokens: Tokens, language: str) -> Ints:
    """Parts of speech, without a network."""
    if language != "en":
        return dictionary_lemmas(language).guess_tags(tokens)
    known = shipped_word_tags(language)
    tags = np.array([known.get(word, POS_IDS["NOUN"]) for word in tokens.folded], np.int8)
    return tags.take(tokens.form_ids)


def check_destination(folder: Location) -> None:
    if (folder / CURRENT).exists():
        raise SetphraseError(f"{folder} holds the versions of a refreshed model. Choose another.")
    is_empty = folder.is_dir() and not any(folder.iterdir())
    if folder.exists() and not is_empty and not all((folder / f).exists() for f in (CARD, TABLES)):
        raise SetphraseError(f"{folder} exists and is not a model. Choose a new or empty folder.")


def current_model(folder: Location) -> Location:
    """The folder itself, unless it holds versions."""
    try:
        name = (folder / CURRENT).read_bytes().decode(errors="replace").strip()
    except (FileNotFoundError, NotADirectoryError):
        return folder
    if not name.isdigit():
        raise SetphraseError(f"The model {folder} is damaged: {CURRENT} names no version.")
    return folder / VERSIONS / name


def read_card(folder: Location) -> dict[str, Any]:
    try:
        card: dict[str, Any] = json.loads((folder / CARD).read_bytes())
        if card["format"] > FORMAT_VERSION:
            raise SetphraseError(
                f"{folder} has model format {card['format']}, and this setphrase reads up to "
                f"{FORMAT_VERSION}. Upgrade setphrase."
            )
        if card["format"] == 1:
            card["language"] = of_format_1(card["language"])
        return {
            key: card[key] for key in ("version", "language", "uses_spacy", "sha256", "training")
        }
    except (FileNotFoundError, NotADirectoryError) as error:
        raise SetphraseError(f"{folder} is not a model: it has no {CARD}.") from error
    except (KeyError, TypeError, ValueError) as error:
        raise SetphraseError(f"The model {folder} is damaged: {error!r}") from error
