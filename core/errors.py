"""Errors that a user can act on."""

import re
from collections.abc import Collection

# A secret may hold "/" and "@". Except on S3, which has no ports, "host:8020/a@b" is a path.
CREDENTIALS = r"(?:(?:(?<=s3://)|(?![^/]*:\d+/))[^\s/:@]+:[^\s@]*@)?(?:[^\s/@]*@)*"
_URI_SECRETS = re.compile(rf"(?<=://){CREDENTIALS}([^\s?]*)(?:\?\w+=\S*[^\s.,:)'\"])?")


def without_credentials(text: str) -> str:
    """Each URI loses its user name, password and options."""
    return _URI_SECRETS.sub(r"\1", text)


class SetphraseError(Exception):
    """A problem with input, a store or a model. The message says what to do next."""

    def __str__(self) -> str:
        return without_credentials(super().__str__())


class UnreadableFileError(SetphraseError):
    """The rest of a file can't be read. What came before it stands."""


def check_choice(what: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise SetphraseError(f"There is no {what} {value!r}. Choose from: {', '.join(choices)}.")
