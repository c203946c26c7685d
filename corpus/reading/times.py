"""Dates and times as people write them, in UTC."""

import re
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from datetime import time as clock
from typing import Any

_DAY_AND_MONTH = re.compile(r"(\d{1,2})([-/. ])(\d{1,2})\2(?:\d{4}|\d{2})(?!\d)")
_TIME_OF_DAY = re.compile(
    r"\s*\d\d?(?::\d\d(?::\d\d(?:[.,]\d+)?)?|(?= ?[ap]\.?m))(?: ?[ap]\.?m\.?)?"
    r"(?: ?(?:z|utc|gmt|[+-]\d\d:?\d\d))?\s*",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_US_ZONES = {
    f"{zone}{season}T": 3600 * (hours + (season == "D"))
    for zone, hours in zip("ECMP", range(-5, -9, -1), strict=True)
    for season in "SD"
}
# Runs of digits that spell a date, by their length. Earlier or later years are taken as Unix time.
_COMPACT = {6: "%Y%m", 8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_YEAR_AND_MONTH = re.compile(r"([12]\d{3})[.,](0[1-9]|1[0-2])")
# March 1973. A smaller number is far more often a serial number or some other form of date.
_LEAST_UNIX_TIME = 1e8


class AmbiguousDateError(Exception):
    """It can't be told whether the day or the month comes first."""


def evident_order(values: Iterable[object]) -> str | None:
    """That of the first date that shows it. Failing one, dates with dots begin with the day."""
    order = None
    for value in values:
        if isinstance(value, str) and (match := _DAY_AND_MONTH.match(value.strip())):
            if (int(match[1]) > 12) != (int(match[3]) > 12):
                return "dmy" if int(match[1]) > 12 else "mdy"
            order = "dmy" if match[2] == "." else order
    return order


def is_time_of_day(value: object) -> bool:
    return bool(_TIME_OF_DAY.fullmatch(value)) if type(value) is str else type(value) is clock


def parse_time(
    value: object, order: Callable[[], str | None] | None = None, *, is_stated: bool = False
) -> datetime | None:
    """A time without a zone is taken as UTC. Raises ValueError for what isn't a time.

    order: gives "dmy" or "mdy" for the value's file, and is called only if that matters.
    is_stated: the user gave that order, so a date against it is simply wrong.
    """
    try:
        if isinstance(value, datetime):
            time = value
        elif isinstance(value, date):
            time = datetime(value.year, value.month, value.day)
        elif value is None or not (text := str(value).strip()):
            return None
        elif _NUMBER.fullmatch(text):
            time = _from_number(text)
        else:
            time = _from_text(text, _is_day_first(text, order, is_stated))
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ArithmeticError, OSError, RuntimeWarning) as error:
        raise ValueError(value) from error


def plain_times(values: Any) -> Any:
    """An Arrow array's, if they are all Unix seconds or all ISO 8601. Else raises ValueError."""
    import pyarrow as pa
    import pyarrow.compute as pc

    utc = pa.timestamp("us", "UTC")
    if pa.types.is_integer(values.type):
        # Larger ones may spell a date.
        if not _LEAST_UNIX_TIME <= pc.min(values).as_py() <= pc.max(values).as_py() < 19 * 10**8:
            raise ValueError
        return values.cast(pa.timestamp("s")).cast(utc)
    if not pc.all(pc.match_substring_regex(values, r"^[12]\d{3}-\d\d-\d\d")).as_py():
        raise ValueError
    with suppress(pa.ArrowInvalid):
        return values.cast(pa.timestamp("us")).cast(utc)
    return values.cast(utc)


def _from_number(text: str) -> datetime:
    if match := _YEAR_AND_MONTH.fullmatch(text):
        return datetime(int(match[1]), int(match[2]), 1)
    number = float(text.replace(",", "."))
    if number.is_integer() and 1000 <= number < 3000:
        return datetime(int(number), 1, 1)
    if 10_000 <= number < 100_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    digits = str(int(number)) if number.is_integer() else ""
    if len(digits) in _COMPACT and ("19" if len(digits) in (10, 12) else "1") <= digits < "21":
        with suppress(ValueError):
            return datetime.strptime(digits, _COMPACT[len(digits)])
    if abs(number) < _LEAST_UNIX_TIME:
        raise ValueError(text)
    # Unix time may be in milliseconds, microseconds or nanoseconds.
    number /= 1000 ** sum(abs(number) >= least for least in (1e11, 1e14, 1e17))
    return datetime.fromtimestamp(number, UTC)


def _is_day_first(text: str, order: Callable[[], str | None] | None, is_stated: bool) -> bool:
    match = _DAY_AND_MONTH.match(text)
    if not match or int(match[1]) == int(match[3]):
        return False
    known = order() if order else evident_order([text])
    if min(int(match[1]), int(match[3])) > 12:
        raise ValueError(text)
    if not known:
        raise AmbiguousDateError("could begin with the day or the month")
    if int(match[3 if known == "dmy" else 1]) > 12 >= int(match[1 if known == "dmy" else 3]):
        raise (
            ValueError(text) if is_stated else AmbiguousDateError("is in another order than others")
        )
    return known == "dmy"


def _from_text(text: str, is_day_first: bool) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    from dateutil import parser

    with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
        time = parser.parse(
            text, default=datetime(1, 1, 1), dayfirst=is_day_first, tzinfos=_US_ZONES
        )
    if time.year == 1:
        raise ValueError(text)
    return time
