"""Joins a Ray cluster, or starts a private one that stays on loopback and calls nobody."""

import logging
import os
import secrets
import site
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from setphrase.core.errors import SetphraseError
from setphrase.core.executor import usable_cores
from setphrase.core.paths import Location

_PRIVATE = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled://",
    # Despite its name, this is what keeps Ray off the machine's routable address.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # Or under `uv run` every worker would build an environment of its own.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_AUTH_MODE": "token",
}
_JOB_SERVER = ("http://", "https://")
# One for the life of the process, because Ray remembers the first that it sees.
_TOKEN = secrets.token_hex(32)


@contextmanager
def _environment(values: Mapping[str, str | None]) -> Iterator[None]:
    """None unsets a variable."""

    def apply(values: Mapping[str, str | None]) -> None:
        for name, value in values.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value

    before = {name: os.environ.get(name) for name in values}
    apply(values)
    try:
        yield
    finally:
        apply(before)


def has_ray() -> bool:
    return find_spec("ray") is not None


def cluster_address() -> str | None:
    """Ray sets this for a submitted job. With http:// it is where a shell submits jobs to."""
    address = os.environ.get("RAY_ADDRESS", "")
    return None if address.startswith(_JOB_SERVER) else address or None


@contextmanager
def connected(address: str | None, cpus: int) -> Iterator[None]:
    """Use the Ray that the program already has, or the one at the address, or a private one."""
    address = address or cluster_address()
    if not has_ray():
        raise SetphraseError("This needs Ray, which has no build for this platform.")
    if address and address.startswith(_JOB_SERVER):
        raise SetphraseError(
            f"{address} takes jobs. Use ray job submit, or --address auto on a node."
        )
    # Ray reads some settings when it is imported.
    with _environment({} if address else _PRIVATE):
        import ray

    if ray.is_initialized():
        yield
        return
    with (
        tempfile.TemporaryDirectory(prefix="setphrase-") as home,
        _environment({"RAY_ADDRESS": cluster_address()}),
    ):
        try:
            if address and address != "local":
                _join(address)
            else:
                _start(Path(home), max(cpus, usable_cores()))
            yield
        finally:
            ray.shutdown()


def _join(address: str) -> None:
    import ray

    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError, ray.exceptions.AuthenticationError) as error:
        raise SetphraseError(f"Can't join the Ray cluster at {address}: {error}") from error


def _start(home: Path, cpus: int) -> None:
    import ray

    # Without this file in its home folder, Ray asks three clouds' metadata services where it is.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    borrowed_home = {
        "HOME": str(home),
        "USERPROFILE": str(home),
        # What workers would have found through the real one: packages and compiled kernels.
        "PYTHONUSERBASE": site.getuserbase(),
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),
        "RAY_AUTH_TOKEN": os.environ.get("RAY_AUTH_TOKEN") or _TOKEN,
    }
    # The environment comes too late for a program that had already imported Ray.
    ray._private.ray_constants.ENABLE_RAY_CLUSTER = False
    with _environment(_PRIVATE | borrowed_home):
        ray.init(
            "local",
            num_cpus=cpus,
            include_dashboard=False,
            logging_level=logging.ERROR,
            log_to_driver=False,
        )


def is_private() -> bool:
    """Whether the connected Ray is on loopback, and so on this machine alone."""
    import ray

    nodes = ray.nodes()  # type: ignore[no-untyped-call]
    return all(node["NodeManagerAddress"] in ("127.0.0.1", "::1") for node in nodes)


def check_nodes(*paths: Location) -> None:
    """Every node that could be given work has these paths, and this version of the package."""
    from importlib.metadata import version

    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    nodes = [n for n in ray.nodes() if n["Alive"] and n["Resources"].get("CPU")]  # type: ignore[no-untyped-call]
    if [node["NodeID"] for node in nodes] == [ray.get_runtime_context().get_node_id()]:
        return

    def answers(question: Callable[[], Any]) -> Iterator[tuple[str, Any]]:
        ask = ray.remote(num_cpus=0)(question)
        pins = [NodeAffinitySchedulingStrategy(node["NodeID"], soft=True) for node in nodes]
        given = ray.get([ask.options(scheduling_strategy=pin).remote() for pin in pins])
        return zip((node["NodeManagerAddress"] for node in nodes), given, strict=True)

    # Nested, so that it is sent whole and runs where there is no setphrase.
    def installed() -> str | None:
        return version("setphrase") if find_spec("setphrase") else None

    for node, theirs in answers(installed):
        if theirs != installed():
            raise SetphraseError(
                f"The node {node} has {f'setphrase {theirs}' if theirs else 'no setphrase'}. "
                f"Install version {installed()} on every node."
            )
    for node, unseen in answers(lambda: [path for path in paths if not path.exists()]):
        if unseen:
            raise SetphraseError(
                f"The node {node} can't see {unseen[0]}. "
                "Use a path that every node has, or one such as s3://bucket/folder."
            )
