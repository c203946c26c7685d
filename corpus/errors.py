"""Errors that a user can act on."""


class SetphraseError(Exception):
    """A problem with input, a store or a model. The message says what to do next."""
