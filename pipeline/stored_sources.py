"""What a store holds of each source, and so what a scan must read or a removal must drop."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePath
from typing import NamedTuple

from setphrase.core.errors import SetphraseError
from setphrase.core.paths import PathLike, locate
from setphrase.corpus.reading.sources import Source, find_sources
from setphrase.corpus.store.schemas import Stretch
from setphrase.corpus.store.snapshot import Snapshot


class ReadingPlan(NamedTuple):
    source: Source
    digest: str
    # How many of its first documents the store has, and whether that is all of them.
    documents_stored: int = 0
    is_stored: bool = False
    # The stored sources that it takes the place of.
    replaces: tuple[str, ...] = ()
    # Its content is stored already, under another path or group.
    has_moved: bool = False


class StoredSources:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._stretches: dict[str, list[Stretch]] = defaultdict(list)
        for segment in snapshot.manifest.segments:
            for stretch in snapshot.stretches_in(segment):
                self._stretches[stretch.source].append(stretch)

    def plan(self, sources: Sequence[Source], digests: Iterable[str]) -> list[ReadingPlan]:
        if not self._stretches:
            return list(map(ReadingPlan, sources, digests))
        unnamed = defaultdict(list)
        for key in sorted(self._stretches.keys() - {source.key for source in sources}):
            if not key.startswith(("pipe:", "topic:")):
                unnamed[self._stretches[key][0].digest].append(key)
        plans = []
        for source, digest in zip(sources, digests, strict=True):
            own = (source.key,) if source.key in self._stretches else ()
            done, is_whole = self._progress(source, digest)
            if done and not self._gains_group(source):
                plans.append(ReadingPlan(source, digest, done, is_whole))
                continue
            alike = unnamed.get(digest, []) if digest and not done and not source.is_piped else []
            old = tuple(islice((key for key in alike if _is_gone(key, source)), 1))
            for key in old:
                alike.remove(key)
            plans.append(ReadingPlan(source, digest, 0, False, own + old, bool(done or old)))
        return plans

    def _progress(self, source: Source, digest: str) -> tuple[int, bool]:
        stretches = sorted(self._stretches.get(source.key, ()), key=lambda stretch: stretch.first)
        done = 0
        for stretch in stretches:
            if stretch.digest != digest or stretch.first != done:
                return 0, False
            done += stretch.documents
        return done, bool(stretches) and stretches[-1].is_last

    def _gains_group(self, source: Source) -> bool:
        """It was scanned from further down, where its folder gave it no group or a shorter one."""
        return bool(source.group) and any(
            group is None or str(source.group).endswith(f"/{group}")
            for group in self._groups[source.key]
        )

    @cached_property
    def _groups(self) -> dict[str, set[str | None]]:
        groups: dict[str, set[str | None]] = defaultdict(set)
        for segment in self._snapshot.manifest.segments:
            own = iter(self._snapshot.read("documents", [segment.name], ["group"])[0].to_pylist())
            for stretch in self._snapshot.stretches_in(segment):
                groups[stretch.source].update(islice(own, stretch.documents))
        return groups

    def named_by(self, given: PathLike) -> set[str]:
        """Those that are this file, lie in this folder or match this glob, even if now gone."""
        location = locate(given)
        name = str(location.resolve() if isinstance(location, Path) else location).rstrip("/")
        parts = PurePath(name).parts
        keys = {key for key in self._stretches if _matches(parts, PurePath(key).parts)}
        # These find what lies behind links, and stdin by its content.
        with suppress(SetphraseError), find_sources([given]) as sources:
            keys |= {source.key for source in sources}
        return (keys | {str(given)}) & self._stretches.keys()


def _matches(pattern: Sequence[str], parts: Sequence[str]) -> bool:
    """Whether the pattern matches the path, or a folder above it."""
    if not (pattern and parts):
        return not pattern
    if pattern[0] == "**":
        return _matches(pattern[1:], parts) or _matches(pattern, parts[1:])
    is_same = pattern[0] == parts[0] or ("*" in pattern[0] and fnmatchcase(parts[0], pattern[0]))
    return is_same and _matches(pattern[1:], parts[1:])


def _is_gone(key: str, successor: Source) -> bool:
    path = successor.path
    if "://" not in key:
        # A link that is left behind, or a name in another letter case, leads to the successor.
        return not Path(key).exists() or (isinstance(path, Path) and path.samefile(key))
    # Only its successor's credentials are at hand.
    if isinstance(path, Path) or not key.startswith(root := str(path.with_segments(""))):
        return False
    return not path.with_segments(key.removeprefix(root)).exists()
