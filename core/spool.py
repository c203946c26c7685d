"""Arrays that wait in memory up to a limit, and past it in a temporary file."""

import tempfile
import threading
from collections.abc import Callable
from typing import Any, Self

import numpy as np


class Spool:
    def __init__(self, limit: int) -> None:
        self._room, self._lock = limit, threading.Lock()

    def __enter__(self) -> Self:
        self._file = tempfile.TemporaryFile()
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    @property
    def is_full(self) -> bool:
        return self._room < 0

    def put(self, array: Any) -> Callable[[], Any]:
        """Takes a one-dimensional array, and gives a function that returns it."""
        with self._lock:
            self._room -= array.nbytes
            if not self.is_full:
                return lambda: array
            start, size, dtype = self._file.seek(0, 2), len(array), array.dtype
            self._file.write(np.ascontiguousarray(array).data)

        def read() -> Any:
            restored = np.empty(size, dtype)
            with self._lock:
                self._file.seek(start)
                self._file.readinto(restored.data)
            return restored

        return read
