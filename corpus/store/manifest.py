"""The manifest: the one file that says which other files make up a store."""

import json
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from setphrase.core.errors import SetphraseError
from setphrase.core.files import checksum
from setphrase.core.paths import Location
from setphrase.corpus.languages import of_format_1

FORMAT_VERSION = 2
MANIFEST_NAME = "setphrase-store.json"
MAX_PHRASE_WORDS = 8
MAX_WINDOW = 10
# The least common multiple of 1 to 10. Weights of 1/d are whole multiples of its inverse, so their
# sums don't depend on the order of addition, and so not on sharding.
WEIGHT_SCALE = 2520

COUNT_TABLES = ("words", "ngrams", "pairs")
# Every other table can be made again from these.
PRIMARY_TABLES = ("documents", "sources")
INDEX_TABLES = ("index", "positions")
# A segment may have a file of each. Their first column is a document's number in the segment.
LABEL_TABLES = ("spans", "tokens")
TABLES = (*COUNT_TABLES, *PRIMARY_TABLES, *INDEX_TABLES, *LABEL_TABLES, "particles")
RESTORE = "Restore it from a backup, or scan the corpus into a new store."


def file_of(table: str, name: str) -> str:
    return f"{table}/{name}.{'arrow' if table in ('index', 'particles') else 'parquet'}"


@dataclass(frozen=True)
class Settings:
    """Fixed by a store's first documents."""

    language: str = "en"
    window: int = MAX_WINDOW
    # N-grams seen this often have rows. The index answers for the rest.
    ngram_floor: int = 5

    def __post_init__(self) -> None:
        if not 1 <= self.window <= MAX_WINDOW:
            raise SetphraseError(f"A store's window is from 1 to {MAX_WINDOW}, not {self.window}.")


@dataclass(frozen=True)
class Segment:
    """Some documents, with their sources and index. Never changed once written."""

    name: str
    documents: int
    words: int
    # The model that labelled it, and the name of its file of spans.
    model: str | None = None
    spans: str | None = None
    # Whether its text has moved the store's particles.
    embedded: bool = False
    # The name of its file of annotated tokens.
    tokens: str | None = None
    # In format 1 they are part of its index's file.
    has_positions: bool = False
    # The spaCy pipeline that annotated its tokens.
    spacy: str | None = None

    @property
    def index_files(self) -> set[str]:
        return {file_of(table, self.name) for table in INDEX_TABLES[: 1 + self.has_positions]}

    @property
    def labels(self) -> dict[str, str]:
        """By table, the names of those of these files that it has."""
        return {table: name for table in LABEL_TABLES if (name := getattr(self, table))}

    def with_labels(self, other: "Segment", name: str | None = None) -> "Segment":
        """With the same as another has, under their own names or this one."""
        spans, tokens = (own and (name or own) for own in (other.spans, other.tokens))
        return replace(self, model=other.model, spans=spans, tokens=tokens, spacy=other.spacy)


@dataclass(frozen=True)
class Run:
    """Changes to the counts: files in each count table, which share no key."""

    names: list[str]
    # Of pairs.
    rows: int
    # False once a recount has taken their place.
    has_ngrams: bool = True

    def names_in(self, table: str) -> list[str]:
        return self.names if self.has_ngrams or table != "ngrams" else []


@dataclass(frozen=True)
class Manifest:
    settings: Settings = field(default_factory=Settings)
    commit: int = 0
    segments: list[Segment] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    # Files of n-grams that the runs' changes add to, and whether a long scan has yet to redo them.
    recounted: list[str] = field(default_factory=list)
    stale_ngrams: bool = False
    # For each "topic:partition", the offset of the first message that isn't in the counts.
    offsets: dict[str, int] = field(default_factory=dict)
    # Once there are particles, every later commit moves them.
    particles: str | None = None
    # For each topic, the ids of its cluster and of itself, which change if it is made again.
    topic_ids: dict[str, str] = field(default_factory=dict)
    # Once one has been named, it annotates all of the text.
    spacy: str | None = None
    # By file. A store from before there were checksums gets them from its next writer.
    checksums: dict[str, str] = field(default_factory=dict)

    def names_in(self, table: str) -> list[str]:
        """Of a count table's files."""
        names = [name for run in self.runs for name in run.names_in(table)]
        return self.recounted + names if table == "ngrams" else names

    @property
    def has_distinct_rows(self) -> bool:
        """Whether no key is in two files of a count table."""
        return len(self.runs) < 2 and not self.recounted

    def files(self) -> set[str]:
        files = {file_of(table, name) for table in COUNT_TABLES for name in self.names_in(table)}
        for segment in self.segments:
            files.update(segment.index_files, (file_of(t, segment.name) for t in PRIMARY_TABLES))
            files.update(file_of(*label) for label in segment.labels.items())
        return files | ({file_of("particles", self.particles)} if self.particles else set())

    def to_json(self) -> str:
        content = {"format": FORMAT_VERSION, **asdict(self), "files": sorted(self.files())}
        return json.dumps(content | {"checksum": checksum(json.dumps(content).encode())}, indent=1)

    @classmethod
    def read(cls, store: Location) -> "Manifest":
        """On an object store, a read that meets a commit can get part of each manifest."""
        previous = None
        while True:
            try:
                text = (store / MANIFEST_NAME).read_bytes()
                return cls._parse(json.loads(text), store)
            except (FileNotFoundError, NotADirectoryError) as error:
                raise SetphraseError(
                    f"{store} is not a store. Make one with: setphrase scan INPUT -o {store}"
                ) from error
            except (KeyError, TypeError, ValueError) as error:
                if text == previous:
                    raise SetphraseError(
                        f"{store / MANIFEST_NAME} is damaged: {error!r}. {RESTORE}"
                    ) from error
                previous = text

    @classmethod
    def _parse(cls, content: dict[str, Any], store: Location) -> "Manifest":
        if content["format"] > FORMAT_VERSION:
            raise SetphraseError(
                f"{store} has store format {content['format']}, and this setphrase reads up to "
                f"{FORMAT_VERSION}. Upgrade setphrase."
            )
        if "checksums" in content or "checksum" in content:
            if content.pop("checksum") != checksum(json.dumps(content).encode()):
                raise ValueError("it doesn't match its checksum")
        else:
            content |= {"topic_ids": {}, "checksums": {}}
        if content["format"] == 1:
            content["settings"]["language"] = of_format_1(content["settings"]["language"])
        content.setdefault("spacy", None)
        plain = {field.name: content[field.name] for field in fields(cls)}
        nested: dict[str, Any] = {
            "settings": Settings(**content["settings"]),
            "segments": [Segment(**segment) for segment in content["segments"]],
            "runs": [Run(**run) for run in content["runs"]],
        }
        return cls(**plain | nested)
