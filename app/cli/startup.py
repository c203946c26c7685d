"""What every command does as it starts."""

import atexit
import gc
import sys

import click


def collect_seldom() -> None:
    """Imports and batches make many lasting objects, which the collector would keep revisiting."""
    gc.set_threshold(200_000)
    # Nor need it take them apart one by one when the process is ending anyway.
    atexit.register(_freeze)


def _freeze() -> None:
    # Torch's extensions would report what is left as leaks.
    if "torch" not in sys.modules:
        gc.freeze()


def announce_compiling() -> None:
    if not sys.stderr.isatty():
        return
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
