"""One writer at a time for a folder, and the locks by which readers keep its files."""

import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from setphrase.core.errors import SetphraseError
from setphrase.core.files import whole_file
from setphrase.core.paths import Location

_LOCK = ".lock"
# In seconds: how often a lease is renewed, and how long a silent one is watched.
RENEWAL, PATIENCE = 2.0, 15.0


class BusyError(SetphraseError):
    def __init__(self, folder: Location) -> None:
        super().__init__(f"Another process is writing to {folder}. Try again when it has finished.")


class WriteLock:
    """The right to replace the one file that says what a folder holds."""

    def __init__(self, file: Location, check: Callable[[], None]) -> None:
        # `check` raises if the lock has been lost.
        self._file, self.check, self._conditional = file, check, None
        if not isinstance(file, Path) and str(file).startswith("s3://"):
            from setphrase.core.remote import ConditionalFile

            # A writer can stall past its lease just after a check. Only the server can refuse it.
            self._conditional = ConditionalFile(file)

    def replace(self, content: bytes) -> None:
        self.check()
        if not self._conditional:
            with whole_file(self._file, durable=True) as stream:
                stream.write(content)
        elif not self._conditional.replace(content):
            raise BusyError(self._file.parent)


@contextmanager
def write_lock(file: Location) -> Iterator[WriteLock]:
    from filelock import FileLock, Timeout

    if not isinstance(file, Path):
        with _lease(file.parent) as check:
            yield WriteLock(file, check)
        return
    try:
        # It ends with the process, however that ends.
        lock = FileLock(file.parent / _LOCK).acquire(blocking=False)
    except Timeout as error:
        raise BusyError(file.parent) from error
    with lock:
        yield WriteLock(file, lambda: None)


def has_read_locks(path: Location) -> bool:
    return isinstance(path, Path) and sys.platform != "win32"


@contextmanager
def read_lock(file: Location) -> Iterator[None]:
    """Shared, and needing no right to write. Where there is no such lock, it does nothing."""
    with ExitStack() as stack:
        if has_read_locks(file):
            import fcntl

            with suppress(OSError):
                fcntl.flock(stack.enter_context(file.open("rb")), fcntl.LOCK_SH)
        yield


def unlink_unless_read(file: Location) -> bool:
    """False if a reader has it locked."""
    import fcntl

    with file.open("r+b") as stream:
        try:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        file.unlink()
    return True


@contextmanager
def _lease(folder: Location) -> Iterator[Callable[[], None]]:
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
