"""Turn times, however they are spelled, into Unix milliseconds."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

import polars as pl

from streams.errors import UptakeError
from streams.reading.options import ReadOptions

FUTURE_ALLOWANCE_MS = 5 * 60_000
LARGEST_SECONDS = 10**11
"""As seconds this is the year 5138 and as milliseconds 1973, so a number's size shows its unit."""

_PER_MS = {"ms": 1, "us": 10**3, "ns": 10**6}
_SPREADSHEET_EPOCH = 25_569
_SPREADSHEET_DAYS = (30_000, 60_000)  # 1982 to 2064

_NUMBER = r"^-?\d+(?:[.,]\d+)?$"
_ROUNDED = r"^\d(?:[.,]\d{1,8})?[eE]\+?\d+$"
_COMPACT_DATE = r"^(?:19[7-9]|20\d)\d(?:0[1-9]|1[0-2])[0-3]\d(?:[0-2]\d[0-5]\d(?:[0-5]\d)?)?$"
_DAY_AND_MONTH = r"(?:^|\s)(\d\d?)[/ -](\d\d?)[/ -]\d\d"
_TWITTER = "%a %b %d %H:%M:%S %z %Y"
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_ISO_ENDINGS = ["Z", "", "%.fZ", "%.f", "%.f%#z"]
_FORMATS = [*(f"%Y-%m-%d{gap}%H:%M:%S{ending}" for ending in _ISO_ENDINGS for gap in "T "), _TWITTER]
_CLOCKS = [" %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p", ""]
_DATES = {None: [], "dmy": ["%d/%m/%Y"], "mdy": ["%m/%d/%Y"]}

_is_number = re.compile(_NUMBER).match


def iso(time_ms: int) -> str:
    return datetime.fromtimestamp(time_ms // 1000, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Clock:
    """Reads one time, or a column of them. Whatever would need a guess raises `ValueError`."""

    def __init__(self, options: ReadOptions) -> None:
        self.order: str | None = options.date_order
        self.unit: str | None = options.time_unit
        self._counts = False  # Whether a table's numbers have proved to count time, and not to spell dates.
        self._zone_name = options.time_zone
        try:
            self._zone: tzinfo = UTC if options.time_zone == "UTC" else ZoneInfo(options.time_zone)
        except (KeyError, ValueError, OSError):
            raise UptakeError(f"--time-zone {options.time_zone} is not a zone's name, such as Europe/Paris") from None
        self._spelled = lru_cache(1 << 12)(self._read_spelled)

    def read(self, value: float | str | None, latest_ms: int) -> int:
        if value is None:
            raise ValueError("the post has no time")
        try:
            time = self._spelled(value) if isinstance(value, str) else self._read_number(value)
        except OverflowError:
            raise ValueError(f"the time {str(value)[:40]} is out of range") from None
        if not 0 <= time <= latest_ms:
            raise ValueError(f"the post is dated {'before 1970' if time < 0 else 'in the future'} ({str(value)[:40]})")
        return time

    def _read_number(self, number: float) -> int:
        if self.unit == "days":
            local = datetime.fromtimestamp(0, UTC) + _days(number - _SPREADSHEET_EPOCH)
            return self._milliseconds(local.replace(tzinfo=None))
        if self.unit == "s" or (not self.unit and number < LARGEST_SECONDS):
            return round(number * 1000)
        unit = self.unit or (
            "ms" if number < LARGEST_SECONDS * 10**3 else "us" if number < LARGEST_SECONDS * 10**6 else "ns"
        )
        return int(number // _PER_MS[unit])

    def _read_spelled(self, text: str) -> int:
        text = text.strip()
        if len(text) == 30 and text[19:26] == " +0000 " and text[4:7] in _MONTHS:
            text = f"{text[26:]}-{_MONTHS.index(text[4:7]) + 1:02}-{text[8:10]}T{text[11:19]}Z"
        elif _is_number(text):
            if not (self.unit or self._counts) and re.match(_COMPACT_DATE, text):
                return self._milliseconds(datetime.strptime(text.ljust(14, "0"), "%Y%m%d%H%M%S"))
            return self._read_number(int(text) if text.isdigit() else float(text.replace(",", ".")))
        try:
            return self._milliseconds(datetime.fromisoformat(text))
        except ValueError:
            return self._milliseconds(self._read_loosely(text))

    def _read_loosely(self, text: str) -> datetime:
        from dateutil import parser  # Slow to load, and most inputs never need it.

        if re.match(_ROUNDED, text):
            raise ValueError(f"a spreadsheet has rounded the time ({text}); export the column with all its digits")
        order = "dmy" if re.search(r"(?:^|\s)\d\d?\. ?\d\d?\.", text) else None
        if numbers := re.search(_DAY_AND_MONTH, text):
            first, second = map(int, numbers.groups())
            order = self.order
            if not order and first != second and max(first, second) <= 12:
                raise ValueError(f"day and month cannot be told apart ({text[:40]}); pass --date-order dmy or mdy")
            if order and (second if order == "dmy" else first) > 12:
                raise ValueError(f"the date does not fit the order {order} ({text[:40]})")
        # dateutil reads GMT+1 as POSIX does, backwards, and fills what is missing from its default.
        spelled = re.sub(r"(?:GMT|UTC)(?=[+-]\d)| \(.*\)$", "", text[:80])
        try:
            moment, again = (
                parser.parse(spelled, default=default, dayfirst=order == "dmy", tzinfos=_stated_offset)
                for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
            )
        except (ValueError, ArithmeticError):
            moment = None
        shows_order = order or numbers or re.search(rf"^\d{{4}}\D|{'|'.join(_MONTHS)}", text, re.IGNORECASE)
        if moment is None or moment != again or not shows_order:
            raise ValueError(f"the time is not a date that Uptake knows ({text[:40]}); use ISO 8601 or Unix seconds")
        return moment

    def _milliseconds(self, moment: datetime) -> int:
        aware = moment if moment.tzinfo else moment.replace(tzinfo=self._zone)
        return round(aware.timestamp() * 1e6) // 1000

    @property
    def settled(self) -> tuple[object, ...]:
        """Changes when `learn` has settled something."""
        return self.order, self.unit, self._counts

    def learn(self, column: pl.Series) -> str | None:
        """Settle the unit or the date order from a table's column. Returns a value that stays ambiguous, if any."""
        values = column.drop_nulls()
        if not (self.unit or self._counts) and len(numbers := values.filter(values.str.contains(_NUMBER))):
            days = numbers.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
            if not days.is_between(*_SPREADSHEET_DAYS).all():
                self._counts = not numbers.str.contains(_COMPACT_DATE).all()
            elif (days == days.floor()).all():
                return f"{numbers[0]} may count seconds or a spreadsheet's days; pass --time-unit s or days"
            else:
                self.unit = "days"
        if not self.order and len(dates := values.filter(values.str.contains(_DAY_AND_MONTH))):
            first, second = (dates.str.extract(_DAY_AND_MONTH, group).cast(pl.Int8, strict=False) for group in (1, 2))
            day_first, month_first = ((first > 12) & (second <= 12)).any(), ((second > 12) & (first <= 12)).any()
            if day_first != month_first:
                self.order = "dmy" if day_first else "mdy"
            elif len(unclear := dates.filter((first != second) & (first <= 12) & (second <= 12))):
                return f"day and month cannot be told apart in {unclear[0]}; pass --date-order dmy or mdy"
        return None

    def read_common(self, column: pl.Series, latest_ms: int) -> pl.Series:
        """Read at once the values that are spelled like the column's first, leaving nulls for `read` to judge."""
        sample = column.drop_nulls().head(1)
        if len(sample) and _is_number(sample[0]):
            times = self._common_numbers(column, sample[0])
        else:
            dates = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", *_DATES[self.order]]
            formats = (*_FORMATS, *(date + clock for date in dates for clock in _CLOCKS))
            found = next((f for f in formats if sample.str.to_datetime(f, strict=False).count()), _FORMATS[0])
            moments = column.str.to_datetime(found, time_unit="us", strict=False, cache=False)
            if "z" not in found.lower():
                moments = moments.dt.replace_time_zone(self._zone_name, ambiguous="null", non_existent="null")
            times = moments.dt.epoch("ms")
        return _within(times, 0, latest_ms)

    def _common_numbers(self, column: pl.Series, first: str) -> pl.Series:
        numbers = column.cast(pl.Int64 if first.isdigit() else pl.Float64, strict=False)
        if not self._counts or (not first.isdigit() and column.str.contains("[eE]").any()):
            return pl.repeat(None, len(column), dtype=pl.Int64, eager=True)
        if first.isdigit() and len(first) == 13:
            return _within(numbers, LARGEST_SECONDS, LARGEST_SECONDS * 100)
        return (_within(numbers, 0, LARGEST_SECONDS - 1) * 1000).round().cast(pl.Int64, strict=False)


def _within(numbers: pl.Series, low: int, high: int) -> pl.Series:
    return numbers.set(~numbers.is_between(low, high).fill_null(True), None)


def _days(days: float) -> timedelta:
    # A spreadsheet writes too few decimals to mean anything finer than a second.
    return timedelta(seconds=round(days * 86_400))


def _stated_offset(name: str | None, offset: int | None) -> tzinfo | None:
    if name and offset is None:
        raise ValueError("abbreviations such as CST name several zones")
    return None if offset is None else timezone(timedelta(seconds=offset))
