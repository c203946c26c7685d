"""Progress and notes, on stderr."""

import io
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

from tqdm import tqdm

from setphrase.corpus.documents import BadRecord

_SHOWN_BAD_RECORDS = 20
# Is given each new bar, to show it somewhere else as well.
bar_listener: ContextVar[Callable[[Any], object]] = ContextVar("bar_listener", default=id)


def note(message: str) -> None:
    tqdm.write(message, sys.stderr)


class _Bar(tqdm):  # type: ignore[type-arg]
    def update(self, n: float = 1) -> Any:
        """Amounts are estimates, and tqdm complains of one that passes the total."""
        return super().update(min(n, self.total - self.n) if self.total else n)


class _Lines(io.StringIO):
    """A log gets a line for each update, and not a bar that is redrawn."""

    def write(self, text: str) -> int:
        # If this raised, as on a closed pipe, tqdm would keep its lock and hang other threads.
        with suppress(OSError):
            return sys.stderr.write(f"{text.strip()}\n") if text.strip() else 0
        return 0


def progress_bar(title: str, total: float | None, unit: str, *, show: bool) -> "tqdm[Any]":
    """Appears only once the work has proved long. Without a terminal it updates seldom."""
    is_terminal = sys.stderr.isatty()
    bar = _Bar(
        desc=title,
        file=sys.stderr if is_terminal else _Lines(),
        total=total,
        unit=unit,
        unit_scale=True,
        delay=1 if is_terminal else 10,
        mininterval=0.1 if is_terminal else 10,
        leave=not is_terminal,
        disable=not show,
    )
    bar_listener.get()(bar)
    return bar


class BadRecordLog:
    """Names the first few bad records and counts them all."""

    def __init__(self, *, show: bool = True) -> None:
        self.count = self._warnings = 0
        self._show = show

    def __call__(self, record: BadRecord) -> None:
        if record.is_warning:
            self._warnings += 1
            if self._warnings <= _SHOWN_BAD_RECORDS:
                warnings.warn(f"{record}.", stacklevel=1)
            return
        self.count += 1
        if self._show and self.count <= _SHOWN_BAD_RECORDS:
            note(str(record))
        elif self._show and self.count == _SHOWN_BAD_RECORDS + 1:
            note("Further bad records are counted, but not shown.")
