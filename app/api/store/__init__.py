"""Questions to a store."""

from setphrase.api.store.base import decisions_in
from setphrase.api.store.documents import Documents
from setphrase.api.store.lists import Lists
from setphrase.api.store.searches import Searches
from setphrase.api.store.vectors import Vectors
from setphrase.core.files import whole_file
from setphrase.core.paths import PathLike, locate


class Store(Lists, Searches, Documents, Vectors):
    """A scanned corpus. Each answer is an Arrow table, from the latest commit.

    `group` and `where` narrow a question to some documents: where="level=B2", or {"level": "B2"}.
    """

    def report(
        self, output: PathLike, *, title: str | None = None, lexicon: PathLike | None = None
    ) -> None:
        """Write one self-contained HTML page about the corpus and its phrases."""
        from setphrase.report.offline import render_report

        decisions = decisions_in(lexicon)
        page = self._query(lambda s: render_report(s, title or self.path.stem, decisions))
        with whole_file(locate(output)) as stream:
            stream.write(page.encode())
