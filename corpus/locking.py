"""One writer at a time for a folder."""

import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from setphrase.corpus.errors import SetphraseError
from setphrase.corpus.locations import Location, RemotePath

_LOCK = ".lock"
# In seconds: how often a lease is renewed, and how long a silent one is watched.
RENEWAL, PATIENCE = 2.0, 15.0


class BusyError(SetphraseError):
    def __init__(self, folder: Location) -> None:
        super().__init__(f"Another process is writing to {folder}. Try again when it has finished.")


@contextmanager
def locked(folder: Location) -> Iterator[Callable[[], None]]:
    """Gives a check to call before each change, which raises if the lock has been lost."""
    if not isinstance(folder, Path):
        with _leased(folder) as check:
            yield check
        return
    try:
        # It ends with the process, however that ends.
        lock = FileLock(folder / _LOCK).acquire(blocking=False)
    except Timeout as error:
        raise BusyError(folder) from error
    with lock:
        yield lambda: None


@contextmanager
def _leased(folder: RemotePath) -> Iterator[Callable[[], None]]:
    """Object stores have no locks, so the holder keeps rewriting a file. No clocks are compared."""
    file, owner, released = folder / _LOCK, uuid.uuid4().hex.encode(), threading.Event()

    def lease() -> bytes:
        with suppress(FileNotFoundError):
            return file.read_bytes()
        return b""

    def check() -> None:
        if not lease().startswith(owner):
            raise BusyError(folder)

    def renew() -> None:
        while not released.wait(RENEWAL):
            with suppress(OSError, BusyError):
                check()
                file.write_bytes(owner + uuid.uuid4().hex.encode())

    if other := lease():
        for _ in range(int(PATIENCE / RENEWAL)):
            time.sleep(RENEWAL)
            if lease() not in (other, b""):
                raise BusyError(folder)
    file.write_bytes(owner)
    # Of two that began together, the later to write wins.
    time.sleep(RENEWAL / 4)
    check()
    (renewer := threading.Thread(target=renew, daemon=True)).start()
    try:
        yield check
    finally:
        released.set()
        renewer.join()
        with suppress(OSError, BusyError):
            check()
            file.unlink()
