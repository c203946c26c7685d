"""How to read a user's files."""

import codecs
from dataclasses import dataclass, fields
from functools import cached_property

from setphrase.core.errors import SetphraseError
from setphrase.core.files import checksum
from setphrase.core.paths import PathLike, locate

INPUT_FORMATS = (
    *(
        "text",
        "jsonl",
        "csv",
        "tsv",
        "parquet",
        "excel",
        "conllu",
        "vertical",
        "tagged",
        "trees",
        "xml",
        "chat",
    ),
    *("subtitles", "html", "markdown", "docx", "odt", "rtf", "pdf", "epub", "zip", "tar"),
)
DATE_ORDERS = ("dmy", "mdy")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """A field left as None is read from the column of its own name, if there is one."""

    input_format: str | None = None
    lines: bool = False
    encoding: str | None = None
    text_field: str = "text"
    id_field: str | None = None
    time_field: str | None = None
    group_field: str | None = None
    date_order: str | None = None
    # A table of further fields, with a row for each file.
    metadata: PathLike | None = None

    @cached_property
    def fingerprint(self) -> str:
        """An option that is added at the end, and left unset, doesn't change it."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        values["metadata"] = self.metadata and checksum(locate(self.metadata).read_bytes())
        return repr([(place, value) for place, value in enumerate(values.values()) if value])

    def __post_init__(self) -> None:
        for value, choices in ((self.input_format, INPUT_FORMATS), (self.date_order, DATE_ORDERS)):
            if value is not None and value not in choices:
                raise SetphraseError(f"{value!r} is not one of {', '.join(choices)}.")
        if self.metadata:
            object.__setattr__(self, "metadata", table := locate(self.metadata))
            if not table.is_file():
                raise SetphraseError(f"No such file: {table}")
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError as error:
            raise SetphraseError(f"Unknown encoding {self.encoding!r}.") from error
