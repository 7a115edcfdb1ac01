import gzip
import io
import json
import random
import sys
from datetime import UTC, datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from xopen import xopen

from streams.errors import UptakeError
from streams.reading import json_records, rows
from streams.reading.files import read_adoptions, read_posts, read_records
from streams.reading.options import ReadOptions
from streams.reading.ordering import in_time_order
from streams.reading.records import Parser
from streams.reading.summary import Summary
from tests.reading.samples import DID, MS, NOW_MS, SECONDS, plain, read, sky_account, sky_view, toot, v1

RECORDS = [plain("007", "Café", SECONDS + 1), plain("2", "b"), plain("1", "a")]
EXPECTED = [("2", "b", MS), ("1", "a", MS), ("007", "café", MS + 1000)]
LINES = [json.dumps(record, ensure_ascii=False) for record in RECORDS]
CELLS = "".join(f"{r['user']},{r['hashtag']},{r['timestamp']}\n" for r in RECORDS)
SAVED = {
    "lines": "\n".join(LINES),
    "lines from Windows": "\r\n\r\n".join(LINES) + "\r\n",
    "lines from an old Mac": "\r".join(LINES),
    "array": json.dumps(RECORDS),
    "indented array": json.dumps(RECORDS, indent=2),
    "array a line": "\n".join(f"[{line}]" for line in LINES),
    "run together": "".join(LINES),
    "indented documents": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "csv": "user,hashtag,timestamp\n" + CELLS,
    "export": "Posts by user\n\nAuthor ID;Tags;Created At\n" + CELLS.replace(",", ";") + ";;\n",
    "data frame": "user,hashtag,timestamp\n" + CELLS.replace("2,b", "2.0,b").replace("\n", ".0\n"),
    "joined": "".join(f"user,hashtag,timestamp\n{line}\n" for line in CELLS.splitlines()),
    "date and time": "user,tag,date,time\n007,Café,2014-03-28,9:46:41\n2,b,2014-03-28,9:46:40\n1,a,2014-03-28,9:46:40",
}


@pytest.fixture
def save(tmp_path):
    def write(content, name="posts", encoding="utf-8"):
        with xopen(tmp_path / name, "wb", threads=0) as file:
            file.write(content.encode(encoding) if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture(params=[7, 1 << 22], ids=["small blocks", "one block"])
def any_blocks(request, monkeypatch):
    for module in (rows, json_records):
        monkeypatch.setattr(module, "BLOCK_BYTES", request.param)


@pytest.mark.parametrize(("name", "encoding"), [("a", "utf-8"), ("a.gz", "utf-8-sig"), ("a.zst", "utf-16")])
@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_every_layout_gives_the_same_adoptions(save, any_blocks, text, name, encoding):
    found, summary = read(save(text, name, encoding))
    assert (found, summary.posts, summary.adoptions, summary.skipped()) == (EXPECTED, 3, 3, [])


@pytest.mark.parametrize("layout", ["lines", "csv"])
def test_another_encoding_is_named_and_can_be_chosen(save, layout):
    path = save(SAVED[layout], encoding="cp1252")
    found, summary = read(path)
    assert found == EXPECTED[:2]
    assert "--encoding" in str(summary)
    assert read(path, encoding="cp1252")[0] == EXPECTED


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(gzip.compress(LINES[1].encode())))))
    assert read("-")[0] == EXPECTED[:1]


def test_parquet_with_typed_and_nested_columns(tmp_path):
    columns = {"user": [{"id": 2**60}], "hashtags": [["A", "b"]], "time": [datetime.fromtimestamp(SECONDS, UTC)]}
    pl.DataFrame(columns).write_parquet(tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet")[0] == [(str(2**60), "a", MS), (str(2**60), "b", MS)]


def test_columns_can_be_named(save):
    path = save(f"user,who,said,at,hashtag\nx,1,hi #A #b,{SECONDS},no\nx,2,hello,{SECONDS},no\n")
    found, summary = read(path, user_field="who", text_field="said", time_field="at")
    assert (found, summary.without_hashtags) == ([("1", "a", MS), ("1", "b", MS)], 1)
    with pytest.raises(UptakeError, match="no column whom"):
        read(path, user_field="whom")


def test_bad_rows_name_their_lines_and_the_rest_is_read(save, any_blocks):
    bad = [
        '1,"two\nlines #a",5',
        "1.23E+17,#a,5",
        ",#a,5",
        "2,#a,soon",
        "3,#a,5,6",
        '4,"#a,5',
        "5,#b,4102444800",
        "6,#c,6",
    ]
    path = save("user,text,timestamp\n" + "\n".join(bad))
    found, summary = read(path)
    assert found == [("1", "a", 5000), ("6", "c", 6000)]
    causes = ["rounded an id", "no user", "not a date", "more cells", "quote", "future"]
    for line, cause in enumerate(causes, 4):
        assert any(problem.startswith(f"{path}, line {line}: ") and cause in problem for problem in summary.skipped())
    assert summary.rejected == len(causes)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("\n".join([LINES[0], "", LINES[0][:20], *LINES[1:]]), 3),
        ("\n".join([LINES[0][20:], *LINES]), 1),
        (json.dumps([plain(user="X"), *RECORDS], indent=1).replace('"X"', "X"), 2),
        ("[\n" + ",\n".join(LINES), 4),
        ("[\n" + '{"a":' * 100_000 + "\n" + ",\n".join(LINES) + "]", 2),
    ],
    ids=["torn", "torn first", "in an array", "unclosed array", "deep"],
)
def test_broken_json_names_its_line_and_the_rest_is_read(save, text, line):
    found, summary = read(save(text))
    assert (found, summary.rejected) == (EXPECTED, 1)
    assert f"posts, line {line}: " in str(summary)


def test_an_archive_cut_short_gives_its_whole_rows_and_says_so(save):
    whole = gzip.compress(("user,hashtag,timestamp\n" + "".join(f"{n},a,{SECONDS}\n" for n in range(50_000))).encode())
    found, summary = read(save(whole[: len(whole) // 2]))
    assert len(found) > 10_000
    assert found == [(str(n), "a", MS) for n in range(len(found))]
    assert "cut short" in str(summary)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n", "is empty"),
        ("user,hashtag,timestamp\n", "holds no posts"),
        ('{"limit": {"track": 1}}', "only 1 notice; expected a Twitter"),
        ('{"a": 1}', "line 1: the record has no user"),
        ("user,hashtag\n1,a\n", "no timestamp column"),
        ("user,hashtag,timestamp,user\n1,a,5,2\n", "two columns named user"),
        ("1,a,5\n", "no header"),
        (random.Random(0).randbytes(5000), "no header"),
    ],
    ids=range(8),
)
def test_a_file_with_nothing_usable_says_what_was_expected(save, content, message):
    with pytest.raises(UptakeError, match=message):
        read(save(SAVED["csv"], "good"), save(content))


def test_files_merge_by_time_then_by_position_and_report_progress(save):
    steps = []
    paths = [save("user,tag,ts\n1,a,9\n2,a,5\n", "one"), save(json.dumps(plain("3", "a", 5)), "two")]
    batches = read_adoptions(paths, ReadOptions(), Summary(on_progress=lambda *step: steps.append(step)))
    assert pl.concat(batches)["user"].to_list() == ["2", "3", "1"]
    size = sum(path.stat().st_size for path in paths)
    assert steps[-2:] == [("reading", size, size), ("delivering", 3, 3)]


@given(st.lists(st.lists(st.integers(0, 5), max_size=8), max_size=5), st.sampled_from([1, 300, 10**6]))
def test_sorting_is_stable_on_disk_as_in_memory(batches, run_bytes):
    content = [[(time, f"{b}/{n}") for n, time in enumerate(times)] for b, times in enumerate(batches)]
    frames = (pl.DataFrame(batch, {"time": pl.Int64, "name": pl.String}, orient="row") for batch in content)
    expected = sorted((row for batch in content for row in batch), key=lambda row: row[0])
    assert [row for batch in in_time_order(frames, run_bytes) for row in batch.rows()] == expected


def test_published_records_read_back_as_the_same_posts(save):
    unusual = [plain(hashtag="a b", timestamp=1.5), plain(hashtags=["#x #y #z"]), plain(hashtag=None, text="no tags")]
    records = [v1("A", "b"), v1(text="#unmarked"), sky_view("c"), toot("d"), *unusual]
    records.append(sky_account(active=False, status="deleted"))
    paths = [save(json.dumps(records), "one"), save(SAVED["csv"], "two")]
    published = [record for batch in read_records(paths, ReadOptions(), Summary()) for record in batch]
    keys, values = zip(*published, strict=True)
    parser = Parser(ReadOptions())

    parsed = parser.parse(values, NOW_MS)
    assert parsed.adoptions.drop("record").equals(pl.concat(read_adoptions(paths, ReadOptions(), Summary())))
    assert parsed.deleted == [(len(values) - 1, DID)]
    posts = parser.parse_posts(values, NOW_MS).contents.drop("record", "mentions")
    original = pl.concat(read_posts(paths, ReadOptions(), Summary())).sort("time", maintain_order=True)
    assert posts.equals(original.drop("mentions"))
    assert [key.decode() for key in keys[:-1]] == [
        (tags or [user])[0] for tags, user in posts["hashtags", "user"].rows()
    ]


def test_posts_for_their_text_need_no_time(save):
    path = save("user,text,lang,followers\n1,RT @Bob: hi #A,en,12\n2,,,many\n")
    posts = pl.concat(read_posts([path], ReadOptions(), Summary()))
    assert posts.select("hashtags", "time", "language", "repost", "mentions", "followers").rows() == [
        (["a"], None, "en", True, ["@Bob"], 12),
        ([], None, None, False, [], None),
    ]


def test_the_summary_stays_short_and_cannot_steer_the_terminal(save):
    _, summary = read(save("user,tag,ts\n1,a,5\n" + "".join(f"1,a,\x1b[2J{n}\n" for n in range(500))))
    assert summary.rejected == 500
    assert str(summary).count("\n") == 6
    assert "\x1b" not in str(summary)
