from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from streams.errors import UptakeError
from streams.reading import rows
from tests.reading.samples import MS, parse, plain, read

SPELLINGS = [
    "1396000000",
    "1396000000.0",
    "1396000000000",
    "1396000000000000",
    "1396000000000000000",
    "2014-03-28T09:46:40Z",
    "2014-03-28 09:46:40",
    "2014-03-28 09:46:40 UTC",
    "2014-03-28T15:16:40.000+05:30",
    "2014-03-28T04:46:40-0500",
    "20140328094640",
    "Fri Mar 28 09:46:40 +0000 2014",
    "Fri Mar 28 2014 10:46:40 GMT+0100 (CET)",
    "2014/03/28 09:46:40",
    "28/03/2014 09:46:40",
    "3/28/14 9:46:40 AM",
    "28.03.2014 09:46:40",
    "28 Mar 2014 09:46:40",
]


@pytest.fixture(scope="module")
def times_in(tmp_path_factory):
    path = tmp_path_factory.mktemp("times") / "times.tsv"

    def read_times(*cells, **options):
        path.write_text("user\thashtag\ttimestamp\n" + "".join(f"{n}\ta\t{cell}\n" for n, cell in enumerate(cells)))
        found, summary = read(path, **options)
        assert summary.skipped() == []
        return [time for _, _, time in sorted(found, key=lambda row: int(row[0]))]

    return read_times


def utc(*parts):
    return int(datetime(*parts, tzinfo=UTC).timestamp()) * 1000


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_spelling_means_the_same_in_json_and_in_a_table(spelling, times_in):
    assert parse(plain(timestamp=spelling)).adoptions["time"].to_list() == times_in(spelling) == [MS]


@given(
    st.lists(st.datetimes(datetime(1990, 1, 1), datetime(2020, 1, 1)), min_size=1, max_size=4),
    st.sampled_from(["%Y-%m-%d %H:%M:%S", "%d.%m.%Y %H:%M:%S", "%d/%m/%Y %I:%M:%S %p", "%a %b %d %H:%M:%S +0000 %Y"]),
)
def test_written_times_come_back(times_in, moments, form):
    expected = [utc(*moment.timetuple()[:6]) for moment in moments]
    assert times_in(*(moment.strftime(form) for moment in moments), date_order="dmy") == expected


@pytest.mark.parametrize(
    ("spelling", "cause"),
    [
        ("01/02/2014", "--date-order"),
        ("09:46 01/02/2014", "--date-order"),
        ("Fri 010214", "not a date"),
        ("1.396E+12", "rounded the time"),
        ("09:46", "not a date"),
        ("March 2014", "not a date"),
        ("28 Mar 2014 09:46 CST", "not a date"),
        ("2014-02-30", "not a date"),
    ],
)
def test_a_time_that_needs_a_guess_is_refused(spelling, cause, times_in):
    assert cause in parse(plain(timestamp=spelling)).rejected[0][1]
    with pytest.raises(UptakeError, match=cause):
        times_in(spelling)


def test_a_late_row_settles_the_order_of_day_and_month(times_in, monkeypatch):
    monkeypatch.setattr(rows, "BLOCK_BYTES", 1)
    assert times_in("01/02/2014", "02/02/2014", "13/02/2014")[0] == utc(2014, 2, 1)
    assert times_in("01/02/2014", "02/02/2014", "02/13/2014")[0] == utc(2014, 1, 2)
    with pytest.raises(UptakeError, match="cannot be told apart"):
        times_in("01/02/2014", "02/02/2014")


def test_a_table_that_shows_both_orders_is_refused(times_in):
    with pytest.raises(UptakeError, match="cannot be told apart"):
        times_in("13/02/2014", "02/13/2014", "01/02/2014")


def test_spreadsheet_days(times_in):
    assert times_in("41726.407407407", "41726,5") == [MS, utc(2014, 3, 28, 12)]
    assert times_in("41726", time_unit="days") == [utc(2014, 3, 28)]
    with pytest.raises(UptakeError, match="--time-unit"):
        times_in("41726")


def test_relative_seconds_are_not_mistaken_for_dates(times_in, monkeypatch):
    monkeypatch.setattr(rows, "BLOCK_BYTES", 1)
    assert times_in("5", "41726", "20140328") == [5000, 41_726_000, 20_140_328_000]
    assert times_in("20140328") == [utc(2014, 3, 28)]


def test_a_zone_applies_only_to_times_that_state_none(times_in):
    cells = "2014-03-28 10:46:40", "2014-07-01 02:00:00", "2014-03-28T09:46:40Z"
    expected = [MS, utc(2014, 7, 1), MS]
    assert times_in(*cells, time_zone="Europe/Paris") == expected
    assert times_in(*cells[::-1], time_zone="Europe/Paris") == expected[::-1]
    with pytest.raises(UptakeError, match="--time-zone"):
        times_in(*cells, time_zone="Mars/Olympus")
