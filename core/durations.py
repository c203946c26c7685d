"""Lengths of time as people write them."""

import re
from datetime import timedelta

from setphrase.core.errors import SetphraseError

_YEAR = 31_557_600
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_SECONDS |= {"mo": _YEAR / 12, "y": _YEAR}
_UNIT = "ms|mo|[smhdwy]|(?:sec|second|min|minute|hour|day|week|month|year)s?"
_PART = rf"(\d{{1,9}}(?:\.\d+)?) *({_UNIT}) *(?=\d|$)"
Duration = str | float | timedelta


def seconds_in(duration: Duration) -> float:
    """As "90s", "1h30m", "7 days" or "6mo"; a bare number is seconds."""
    if isinstance(duration, timedelta):
        duration = duration.total_seconds()
    if unclear := re.search(r"([\d.]{1,12}) *M(?![a-zA-Z])", str(duration)):
        raise SetphraseError(
            f"{duration!r} could be minutes or months. Write {unclear[1]}min or {unclear[1]}mo."
        )
    text = re.sub(r"(?<=\d)$", "s", str(duration).strip().lower())
    parts = re.findall(_PART, text) if re.fullmatch(f"(?:{_PART})+", text) else []
    total = sum(float(number) * _SECONDS.get(unit[:2], _SECONDS[unit[0]]) for number, unit in parts)
    if not 0 < total < 1000 * _YEAR:
        raise SetphraseError(f"{duration!r} is not a length of time, such as 30s, 10m, 12h or 7d.")
    return total
