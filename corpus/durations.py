"""Lengths of time as people write them."""

import re
from datetime import timedelta

from setphrase.corpus.errors import SetphraseError

_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800, "y": 31_557_600}
_UNIT = "ms|[smhdwy]|(?:sec|second|min|minute|hour|day|week|year)s?"
_PART = rf"(\d{{1,9}}(?:\.\d+)?) *({_UNIT}) *(?=\d|$)"
Duration = str | float | timedelta


def seconds_in(duration: Duration) -> float:
    """As "90s", "1h30m" or "7 days"; a bare number is seconds."""
    if isinstance(duration, timedelta):
        duration = duration.total_seconds()
    text = re.sub(r"(?<=\d)$", "s", str(duration).strip().lower())
    parts = re.findall(_PART, text) if re.fullmatch(f"(?:{_PART})+", text) else []
    total = sum(float(number) * _SECONDS.get(unit, _SECONDS[unit[0]]) for number, unit in parts)
    if not 0 < total < 1000 * _SECONDS["y"]:
        raise SetphraseError(f"{duration!r} is not a length of time, such as 30s, 10m, 12h or 7d.")
    return total
