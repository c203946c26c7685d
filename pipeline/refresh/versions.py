"""A model's versions: each a whole model in a numbered folder, and a file that names one."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from setphrase.core.errors import SetphraseError
from setphrase.core.locks import WriteLock, write_lock
from setphrase.core.paths import Location, files_in, remove_tree
from setphrase.models.identifier.folder import CARD, CURRENT, VERSIONS, current_model, read_card
from setphrase.models.identifier.model import Model, load_model, save_model

# The first is kept as well.
_KEPT = 10


def _numbers(folder: Location) -> list[int]:
    """The card is written last, so a version that has one is whole."""
    entries = files_in(folder / VERSIONS)
    return sorted(int(e.name) for e in entries if e.name.isdigit() and (e / CARD).exists())


def list_versions(folder: Location) -> list[dict[str, Any]]:
    if not (numbers := _numbers(folder)):
        raise SetphraseError(f"{folder} has no versions. setphrase refresh makes them.")
    rows, current = [], None
    with suppress(SetphraseError):
        current = current_model(folder).name
    for number in numbers:
        card: dict[str, Any] = {"version": "damaged", "training": {}}
        with suppress(SetphraseError):
            card = read_card(folder / VERSIONS / str(number))
        facts = card["training"].get("refresh", {})
        rows.append(
            {
                "number": number,
                "version": card["version"],
                "current": str(number) == current,
                **{name: facts.get(name) for name in ("time", "dev_f1", "phrases", "fine_tuned")},
            }
        )
    return rows


class Registry:
    """Changes a model's versions, while holding its lock."""

    def __init__(self, folder: Location, lock: WriteLock) -> None:
        self.folder, self._lock = folder, lock

    def publish(self, model: Model, facts: dict[str, Any]) -> int:
        number = max(_numbers(self.folder), default=0) + 1
        place = self.folder / VERSIONS / str(number)
        self._lock.check()
        remove_tree(place)
        facts = {"time": datetime.now(UTC).isoformat(timespec="seconds"), **facts}
        save_model(place, replace(model, training=model.training | {"refresh": facts}))
        self.choose(number)
        for old in _numbers(self.folder)[1:-_KEPT]:
            remove_tree(self.folder / VERSIONS / str(old))
        return number

    def first_version(self) -> Location:
        return self.folder / VERSIONS / str(_numbers(self.folder)[0])

    def choose(self, number: int) -> None:
        self._lock.replace(f"{number}\n".encode())

    def roll_back(self, version: str | None) -> dict[str, Any]:
        """To the version of this number or name; by default, the one before the current."""
        rows = list_versions(self.folder)
        if version is None:
            current = next(
                (row["number"] for row in rows if row["current"]), rows[-1]["number"] + 1
            )
            matches = [row for row in rows if row["number"] < current]
        else:
            matches = [row for row in rows if version in (str(row["number"]), row["version"])]
        if not matches:
            raise SetphraseError(
                f"{self.folder} has no {f'version {version}' if version else 'earlier version'}."
            )
        load_model(self.folder / VERSIONS / str(matches[-1]["number"]))
        self.choose(matches[-1]["number"])
        return matches[-1]


@contextmanager
def locked_registry(folder: Location) -> Iterator[Registry]:
    with write_lock(folder / CURRENT) as lock:
        yield Registry(folder, lock)
