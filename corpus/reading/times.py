"""Dates and times as people write them, in UTC."""

import re
import warnings
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta

_DAY_AND_MONTH = re.compile(r"(\d{1,2})([-/. ])(\d{1,2})\2(?:\d{4}|\d{2})(?!\d)")
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_US_ZONES = {
    f"{zone}{season}T": 3600 * (hours + (season == "D"))
    for zone, hours in zip("ECMP", range(-5, -9, -1), strict=True)
    for season in "SD"
}


class AmbiguousDateError(Exception):
    """Either number could be the day."""


def evident_order(values: Iterable[object]) -> str | None:
    """Whether the day or the month comes first, if these dates show it and agree."""
    orders = set()
    for value in values:
        if isinstance(value, str) and (match := _DAY_AND_MONTH.match(value.strip())):
            if int(match[3]) > 12:
                orders.add("mdy")
            elif int(match[1]) > 12 or match[2] == ".":
                orders.add("dmy")
    return orders.pop() if len(orders) == 1 else None


def parse_time(value: object, order: str | None) -> datetime | None:
    """A time without a zone is taken as UTC. Raises ValueError for what isn't a time."""
    try:
        if isinstance(value, datetime):
            time = value
        elif isinstance(value, date):
            time = datetime(value.year, value.month, value.day)
        elif value is None or not (text := str(value).strip()):
            return None
        elif _NUMBER.fullmatch(text):
            time = _from_number(float(text.replace(",", ".")))
        else:
            time = _from_text(text, order)
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ArithmeticError, OSError, RuntimeWarning) as error:
        raise ValueError(value) from error


def _from_number(number: float) -> datetime:
    if number.is_integer() and 1000 <= number < 3000:
        return datetime(int(number), 1, 1)
    if 10_000 <= number < 100_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if 1e7 <= number < 3e7:
        return datetime.strptime(str(int(number)), "%Y%m%d")
    if 1e13 <= number < 3e13:
        return datetime.strptime(str(int(number)), "%Y%m%d%H%M%S")
    # Unix time may be in milliseconds, microseconds or nanoseconds.
    number /= 1000 ** sum(abs(number) >= least for least in (1e11, 1e14, 1e17))
    return datetime.fromtimestamp(number, UTC)


def _from_text(text: str, order: str | None) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    from dateutil import parser

    match = _DAY_AND_MONTH.match(text)
    order = order or evident_order([text])
    if match and order is None and int(match[1]) != int(match[3]):
        raise AmbiguousDateError(text)
    with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
        time = parser.parse(
            text,
            default=datetime(1, 1, 1),
            dayfirst=bool(match) and order == "dmy",
            tzinfos=_US_ZONES,
        )
    if time.year == 1:
        raise ValueError(text)
    return time
