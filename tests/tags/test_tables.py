"""Users' tables give the same values however they were saved, or an error that names the cause."""

import math
from zoneinfo import ZoneInfo

import pytest

from wavewarden.errors import UsageError
from wavewarden.tables.cells import time_zone
from wavewarden.tables.reader import TIME_ALIASES, TableError, read_table

COLUMNS = {"time": TIME_ALIASES, "place": ("room",), "level": ()}
CLEAN = [(1.5, "hall", -60.25), (2.0, "café", -7.0)]


@pytest.fixture
def read(tmp_path):
    def rows(text, zone="UTC"):
        path = tmp_path / "table.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return [
            row
            for block in read_table(path, COLUMNS, zone=ZoneInfo(zone))
            for row in zip(block.times("time"), block.text("place"), block.numbers("level"), strict=True)
        ]

    return rows


@pytest.mark.parametrize(
    "text",
    [
        "time,place,level\n1.5,hall,-60.25\n2,café,-7\n",
        "\ufeffTime (s);ROOM;Level [dBm]\r\n1,5;hall;\u221260,25\r\n2;cafe\u0301;-7",
        "Time\n\n# saved\nlevel\tnote\ttimestamp\tplace\r-60.25\tx\t1.5\t hall \r\r-7\t\t2\tcafé\r\t\t\t\r",
        'sep=|\n"time"|"place"|"level"|\n"1.5"|"hall"|"-6.025E+01"|\ntime|place|level|\n2|café|-7|\n   \n',
        'time, place, level, note\n1.5, hall, "-60,25", "two\nlines"\n2, café, -7\n',
        "time,place,level\n1.5,hall,-60.25\ntime,place,level\n,,\n2,café,-7\n",
    ],
)
def test_the_way_of_saving_does_not_matter(read, text):
    assert read(text) == CLEAN


@pytest.mark.parametrize(
    "spelling",
    [
        "1801416600",
        "1801416600000",
        "2027-01-31T17:30:00.000Z",
        "2027-01-31 23:00+0530",
        "2027-01-31 17:30:00 UTC",
        "2027-01-31 18:30:00",
        "2027/01/31 18:30",
        "31.01.2027 18:30:00",
        "31/01/2027 18:30",
        "1/31/2027 6:30:00 PM",
        "31 Jan 2027 18:30",
        "January 31, 2027 6:30 pm",
    ],
)
def test_spellings_of_one_instant(read, spelling):
    assert read(f"time;place;level\n{spelling};hall;1\n", "Europe/Paris")[0][0] == 1801416600


def test_a_later_date_settles_the_order_of_day_and_month(read):
    rows = read("time,place,level\n01/02/2027 00:00,a,1\n13/02/2027 00:00,a,1\n")
    assert rows[1][0] - rows[0][0] == 12 * 86400


def test_the_hour_that_comes_twice_keeps_its_order(read):
    rows = read("time,place,level\n2027-10-31 02:50,a,1\n2027-10-31 02:10,a,1\n", "Europe/Paris")
    assert rows[1][0] - rows[0][0] == 20 * 60


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("01/02/2027 10:00;a;1", "line 3: time '01/02/2027 10:00' may have the day or the month first"),
        ("1/2/27 10:00;a;1", "short year"),
        ("46418.7291666667;a;1", "day number"),
        ("Total;;1", "'Total' is not a time"),
        ("1e300;a;1", "too large"),
        ("1;a;1,234", "line 3: level '1,234' may be a decimal or thousands"),
        ("1;a;1.234\n2;a;1,5", "'1.234' may be a decimal or thousands"),
        ("1;a;NaN", "'NaN' is not a number"),
        ("1;a", "level '' is empty"),
        ("1;a;1;2", "4 cells under 3 column names"),
        ('1;"a;1\n2;b;2', "line 3: .* check its quotes"),
        pytest.param("1;a;" + "9" * 2_000_000, "over 1,000,000 characters", id="long line"),
    ],
)
def test_doubtful_cells_are_named(read, row, message):
    with pytest.raises(TableError, match=message):
        read(f"Title\ntime;place;level\n{row}\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,place\n1,a\n", "line 1: no column is named level"),
        ("1,a,2\n", "no header"),
        ("time,place,level,Level\n", "two columns are named level"),
        ("time,place,level\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_other_files_are_refused(read, text, message):
    with pytest.raises(TableError, match=message):
        read(text)


def test_lines_are_counted_across_blocks(read):
    rows = [f"{second},hall,-60" for second in range(60_000)]
    rows[30_000] = '30000,"two\nlines",-60'
    assert len(read("\n".join(["time,place,level", *rows]))) == 60_000
    with pytest.raises(TableError, match="line 60003: level 'x'"):
        read("\n".join(["time,place,level", *rows, "1,hall,x"]))


def test_optional_and_unnamed_columns(tmp_path):
    path = tmp_path / "tones.csv"
    path.write_text("time,tone 1,end\n0,bad,\n1,2.5,3\n")
    (block,) = read_table(path, {"time": ()}, {"end": (), "room": ()})
    assert block.header.names == ["time", "tone_1", "end"]
    assert (block.has("room"), block.text("room")) == (False, ["", ""])
    assert block.numbers("end", blank=True).tolist() == pytest.approx([math.nan, 3], nan_ok=True)
    assert block.numbers(1, lenient=True).tolist() == pytest.approx([math.nan, 2.5], nan_ok=True)


def test_an_unknown_time_zone_is_wrong_usage():
    with pytest.raises(UsageError, match="Europe/Paris"):
        time_zone("Mars/Olympus")
