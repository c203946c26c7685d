"""How to read a user's files."""

import codecs
from dataclasses import astuple, dataclass
from functools import cached_property

from setphrase.core.errors import SetphraseError

INPUT_FORMATS = ("text", "jsonl", "csv", "tsv", "parquet", "conllu")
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

    @cached_property
    def fingerprint(self) -> str:
        """An option that is added at the end, and left unset, doesn't change it."""
        return repr([(place, value) for place, value in enumerate(astuple(self)) if value])

    def __post_init__(self) -> None:
        for value, choices in ((self.input_format, INPUT_FORMATS), (self.date_order, DATE_ORDERS)):
            if value is not None and value not in choices:
                raise SetphraseError(f"{value!r} is not one of {', '.join(choices)}.")
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError as error:
            raise SetphraseError(f"Unknown encoding {self.encoding!r}.") from error
