"""Errors that a user can act on."""

from collections.abc import Collection


class SetphraseError(Exception):
    """A problem with input, a store or a model. The message says what to do next."""


class UnreadableFileError(SetphraseError):
    """The rest of a file can't be read. What came before it stands."""


def check_choice(what: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise SetphraseError(f"There is no {what} {value!r}. Choose from: {', '.join(choices)}.")
