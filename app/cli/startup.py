"""What every command does as it starts."""

import atexit
import gc
import sys
from importlib.util import find_spec


def collect_seldom() -> None:
    """Imports and batches make many lasting objects, which the collector would keep revisiting."""
    gc.set_threshold(1_000_000)
    # Nor need it take them apart one by one when the process is ending anyway.
    atexit.register(_freeze)


def _freeze() -> None:
    # Torch's extensions would report what is left as leaks.
    if "torch" not in sys.modules:
        gc.freeze()


def skip_pandas() -> None:
    """Arrow imports it, in a fifth of a second, only to see whether a list is a data frame."""
    if "pandas" not in sys.modules and find_spec("pandas"):
        import pyarrow as pa

        # Having failed once, it tries again only if it is asked for a data frame.
        path, sys.path = sys.path, []
        pa.array([])
        sys.path = path
