"""Brings a model up to date with a store, and manages its versions."""

from functools import partial
from typing import Any

import pyarrow as pa

from setphrase.api.arguments import Paths, as_list
from setphrase.api.executors import inventory_on
from setphrase.api.training import choose_fit
from setphrase.core.paths import PathLike, locate
from setphrase.corpus.reading.annotated import read_annotated
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.pipeline.refresh.steps import Refresh, refresh_model
from setphrase.pipeline.refresh.versions import list_versions, locked_registry


def refresh(
    store: PathLike,
    output: PathLike,
    *,
    base: PathLike | None = None,
    annotations: Paths = (),
    lexicon: PathLike | None = None,
    dev: PathLike | None = None,
    tolerance: float = 2.0,
    workers: int = 1,
    address: str | None = None,
    progress: bool = False,
) -> Refresh:
    """Publish a new version of the model at `output`, unless it is worse than the current one.

    base: what a new `output` starts from; by default, the shipped model.
    annotations, lexicon: what to fine-tune on, if they have changed since the last fine-tune.
    tolerance: how many points of exact F1 the new version may lose on the dev set, against
        the current version and against the first.
    """
    return refresh_model(
        Snapshot.latest(locate(store)).path,
        locate(output),
        base=base,
        annotated=[s for file in as_list(annotations) for s in read_annotated(locate(file))],
        lexicon=lexicon,
        dev=dev,
        tolerance=tolerance,
        list_phrases=partial(inventory_on, None, address),
        fit=choose_fit(workers, address, progress),
    )


def versions(model: PathLike) -> pa.Table:
    """The versions that `refresh` has published, oldest first."""
    return pa.Table.from_pylist(list_versions(locate(model)))


def rollback(model: PathLike, version: str | int | None = None) -> dict[str, Any]:
    """Make a version current, by number or name; by default, the one before. Returns its row."""
    list_versions(folder := locate(model))
    with locked_registry(folder) as registry:
        return registry.roll_back(None if version is None else str(version))
