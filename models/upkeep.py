"""What follows a commit of text, whether it came from files or from a topic."""

from collections.abc import Callable

from setphrase.corpus.errors import SetphraseError
from setphrase.corpus.locations import Location
from setphrase.corpus.store.manifest import Segment, Settings
from setphrase.corpus.store.writer import Writer
from setphrase.models.counts.recount import recount_ngrams
from setphrase.models.crew import Crew
from setphrase.models.identifier.folder import SHIPPED_MODEL, current_model, read_card


def model_for(model: Location | None, settings: Settings) -> tuple[Location | None, str] | None:
    """The folder and version that label a store. None if the shipped model can't."""
    folder = model and current_model(model)
    card = read_card(folder or SHIPPED_MODEL)
    if card["language"] == settings.language:
        return folder, card["version"]
    if model:
        raise SetphraseError(
            f"{model} labels the language {card['language']!r}, "
            f"and the store holds {settings.language!r}."
        )
    return None


def unlabelled(writer: Writer, replacing_all_but: str | None = None) -> list[Segment]:
    return [
        segment
        for segment in writer.snapshot.manifest.segments
        if segment.model is None or replacing_all_but not in (None, segment.model)
    ]


def keep_particles_current(writer: Writer, crew: Callable[[], Crew], *, start: bool) -> None:
    """A store that has particles keeps them."""
    manifest = writer.snapshot.manifest
    if (start or manifest.particles) and not all(s.embedded for s in manifest.segments):
        from setphrase.models.embeddings.store_particles import move_particles

        move_particles(writer, crew())


def catch_up(writer: Writer, crew: Callable[[], Crew], *, embed: bool) -> None:
    """Finish whatever this writer, or one that was stopped, left for later."""
    if writer.snapshot.manifest.stale_ngrams:
        recount_ngrams(writer, crew())
    keep_particles_current(writer, crew, start=embed)
