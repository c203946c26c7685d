"""How a question reaches a store."""

from collections.abc import Callable, Hashable
from typing import TypeVar

from setphrase.analysis.keyness import check_comparable
from setphrase.analysis.memory import remembered, version_of
from setphrase.core.paths import PathLike, locate
from setphrase.corpus.documents import ListedPhrase
from setphrase.corpus.store.snapshot import Snapshot, query

Result = TypeVar("Result")


class StoreBase:
    def __init__(self, path: PathLike) -> None:
        self.path = locate(path)
        Snapshot.latest(self.path)

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r})"

    def _query(self, ask: Callable[[Snapshot], Result]) -> Result:
        return query(self.path, ask)

    def _remembered(self, key: Hashable, ask: Callable[[Snapshot], Result]) -> Result:
        """key: all that the answer depends on, for a store that keeps its answers."""
        return self._query(lambda snapshot: remembered(snapshot, key, lambda: ask(snapshot)))

    def _other(self, store: "StoreBase | PathLike | None") -> "StoreBase":
        return store if isinstance(store, StoreBase) else StoreBase(store) if store else self

    def _compared(
        self, other: "StoreBase", key: Hashable, ask: Callable[[Snapshot, Snapshot], Result]
    ) -> Result:
        def answer(ours: Snapshot, theirs: Snapshot) -> Result:
            check_comparable(ours, theirs)
            return remembered(ours, (key, version_of(theirs)), lambda: ask(ours, theirs))

        return self._query(lambda ours: other._query(lambda theirs: answer(ours, theirs)))

    def _language(self) -> str:
        return self._query(lambda snapshot: snapshot.manifest.settings.language)


def decisions_in(lexicon: PathLike | None) -> list[ListedPhrase]:
    if not lexicon:
        return []
    from setphrase.corpus.reading.phrase_lists import read_phrase_list

    return read_phrase_list(locate(lexicon))
