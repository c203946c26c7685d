"""Spares a command the start-up work that it has no use for."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.abc import MetaPathFinder
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from setphrase.api.store import Store


@contextmanager
def _hidden(*modules: str) -> Iterator[None]:
    class Refusal(MetaPathFinder):
        def find_spec(self, fullname: str, path: object, target: object = None) -> None:
            if fullname in modules:
                raise ModuleNotFoundError(name=fullname)

    sys.meta_path.insert(0, refusal := Refusal())
    try:
        yield
    finally:
        sys.meta_path.remove(refusal)


def collect_seldom() -> None:
    """Imports and batches make many lasting objects, which the collector would keep revisiting."""
    gc.set_threshold(200_000)
    # Nor need it take them apart one by one when the process is ending anyway.
    atexit.register(_freeze)


def _freeze() -> None:
    # Torch's extensions would report what is left as leaks.
    if "torch" not in sys.modules:
        gc.freeze()


def start_arrow() -> None:
    """Arrow imports pandas, where installed, just to ask whether a list is a Series."""
    import pyarrow

    with _hidden("pandas"):
        pyarrow.array([])


def spare_torch() -> None:
    """spaCy imports torch, where installed, which takes seconds and which no tokeniser uses."""
    click.get_current_context().with_resource(_hidden("torch"))


def open_store(path: str) -> "Store":
    spare_torch()
    start_arrow()
    from setphrase.api.store import Store

    return Store(path)


def start_numba() -> None:
    """Numba imports SciPy and CFFI, where installed, for calls that no kernel makes."""
    with _hidden("scipy", "cffi"):
        import numba.core.typing.cffi_utils
        import numba.np.arraymath  # noqa: F401
    if sys.stderr.isatty():
        _announce_compiling()


def _announce_compiling() -> None:
    from numba.core import event

    class Announcer(event.Listener):  # type: ignore[misc]
        is_due = True

        def on_start(self, _: object) -> None:
            if self.is_due:
                self.is_due = False
                click.echo("Compiling, which only the first run has to do.", err=True)

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Announcer())
