"""Settles which language a store holds."""

import warnings

from setphrase.core.errors import SetphraseError
from setphrase.corpus.languages import LanguageWarning, code_of, described, usual_code
from setphrase.corpus.languages.detection import other_language
from setphrase.corpus.store.writer import Writer
from setphrase.corpus.tokens.rules import rules_for
from setphrase.models.identifier.syntax import annotating_pipeline


def checked_language(given: str | None, pipeline: str | None) -> str | None:
    """The code of the language that was named, or else of the spaCy pipeline's."""
    code = given and usual_code(given)
    if pipeline and (own := annotating_pipeline(pipeline).lang):
        if code not in (None, own):
            raise SetphraseError(f"{pipeline} is for the language {own!r}, not {code!r}.")
        code = own
    rules_for(code or "en")
    return code


def check_language(writer: Writer, sample: str, *, is_stated: bool) -> None:
    """A new store takes the language of its text, unless one was stated."""
    held = code_of(writer.manifest.settings.language)
    if not (found := other_language(sample, held)):
        return
    seen = f"This text looks like {described(found).name or 'another language'} (--lang {found})"
    if is_stated:
        message = f"{seen}, and is being analysed as {held!r}."
    elif writer.manifest.segments:
        raise SetphraseError(
            f"{seen}, and {writer.snapshot.path} holds {held!r}. Scan it into a new store or, to "
            f"add it all the same, pass --lang {held}."
        )
    else:
        writer.settle(found, None)
        message = f"{seen}, so the store is made for that. If it isn't, scan it anew with --lang."
    warnings.warn(message, LanguageWarning, stacklevel=1)
