"""How fast posts are read, beside a `json.loads` loop and the `csv` module, and the hashtag conformance cases.

Run as `python -m benchmarks.reading --data DIR`. Figures are the best of several rounds, in CPU time.
"""

import csv
import gzip
import json
import re
import tempfile
import time
import unicodedata
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import cycle, islice
from pathlib import Path

import cyclopts
import polars as pl
import yaml

from benchmarks.measuring import cpu_seconds, header, row
from streams.reading.files import read_adoptions
from streams.reading.options import ReadOptions
from streams.reading.records import Parser
from streams.reading.summary import Summary
from streams.reading.topics import hashtags_in

NOW_MS = int(time.time() * 1000)
Row = tuple[str, int, Callable[[], object], Callable[[], object]]


def loads_tweets(values: list[bytes]) -> list[tuple]:
    """What one writes without Uptake, to get the same fields."""
    rows = []
    for value in values:
        tweet = json.loads(value)
        body = tweet.get("retweeted_status", tweet)
        entities = body.get("extended_tweet", body)["entities"]
        created = int(datetime.strptime(tweet["created_at"], "%a %b %d %H:%M:%S %z %Y").timestamp() * 1000)
        user = tweet["user"]
        for hashtag in dict.fromkeys(folded(entity["text"]) for entity in entities["hashtags"]):
            rows.append((user["id_str"], hashtag, created, tweet["id_str"], user["screen_name"]))
    return rows


def loads_plain(values: list[bytes]) -> list[tuple]:
    records = map(json.loads, values)
    return [
        (record["user"], folded(hashtag), record["timestamp"] * 1000)
        for record in records
        for hashtag in record.get("hashtags") or [record["hashtag"]]
    ]


def csv_table(path: Path, read_time: Callable[[str], float]) -> list[tuple]:
    with gzip.open(path, "rt", newline="") if path.suffix == ".gz" else path.open(newline="") as file:
        rows = islice(csv.reader(file, delimiter="\t" if ".tsv" in path.suffixes else ","), 1, None)
        return sorted(((user, folded(tag), read_time(when)) for user, tag, when in rows), key=lambda row: row[2])


def folded(hashtag: str) -> str:
    return unicodedata.normalize("NFKC", hashtag).casefold()


def parse(values: list[bytes], batch: int) -> list[pl.DataFrame]:
    parser = Parser(ReadOptions())
    return [parser.parse(values[start : start + batch], NOW_MS).adoptions for start in range(0, len(values), batch)]


def read(path: Path) -> int:
    return sum(map(len, read_adoptions([path], ReadOptions(), Summary())))


def tweet_rows(data: Path) -> Iterator[Row]:
    names = ("stream_extended_lines", "original_format_examples", "public_api_sample")
    lines = [line for name in names for line in (data / f"formats/twitter-v1/{name}.json").read_bytes().splitlines()]
    tweets = list(islice(cycle(lines), 10_000))
    assert pl.concat(parse(tweets, 1000)).drop("platform", "record").rows() == loads_tweets(tweets)
    yield "Full v1.1 tweets", len(tweets), lambda: parse(tweets, 1000), lambda: loads_tweets(tweets)
    yield (
        "The same, peer only decoding",
        len(tweets),
        lambda: parse(tweets, 1000),
        lambda: [*map(len, map(json.loads, tweets))],
    )


def plain_rows(events: pl.DataFrame) -> Iterator[Row]:
    simplest = events.head(200_000).write_ndjson().encode().splitlines()
    listed = events.head(100_000).select("user", "timestamp", hashtags=pl.concat_list("hashtag"))
    with_lists = listed.write_ndjson().encode().splitlines()
    for name, values, batch in [
        ("Plain records, 10,000 a call", simplest, 10_000),
        ("Plain records, 1,000 a call", simplest, 1000),
        ("Plain records, 1 a call", simplest[:3000], 1),
        ("Plain records with `hashtags`, 1,000 a call", with_lists, 1000),
    ]:
        yield name, len(values), lambda v=values, b=batch: parse(v, b), lambda v=values: loads_plain(v)


def table_rows(trolls: Path, events: pl.DataFrame, folder: Path) -> Iterator[Row]:
    shuffled = folder / "shuffled.csv"
    dated = events.with_columns(pl.from_epoch("timestamp").dt.strftime("%Y-%m-%dT%H:%M:%SZ"))
    dated.sample(fraction=1, shuffle=True, seed=0).write_csv(shuffled)
    yield "TSV, gzip, Unix seconds", len(events), lambda: read(trolls), lambda: csv_table(trolls, int)
    from_iso = lambda text: datetime.fromisoformat(text).timestamp()  # noqa: E731
    yield "CSV, shuffled, ISO 8601", len(events), lambda: read(shuffled), lambda: csv_table(shuffled, from_iso)


def text_rows(data: Path) -> Iterator[Row]:
    posts = data / "attributes/congress/posts.csv.gz"

    def csv_texts() -> list[tuple]:
        with gzip.open(posts, "rt", encoding="utf-8", newline="") as file:
            rows = [
                (user, folded(tag), datetime.fromisoformat(when).timestamp())
                for user, when, text in islice(csv.reader(file), 1, None)
                for tag in re.findall(r"#(\w+)", text)
            ]
        return sorted(rows, key=lambda row: row[2])

    yield "CSV, gzip, hashtags in text (peer: `#\\w+`)", pl.read_csv(posts).height, lambda: read(posts), csv_texts


def conformance(data: Path) -> str:
    groups = yaml.safe_load((data / "formats/twitter-text/extract.yml").read_text("utf-8"))["tests"]
    cases = [case for name, cases in groups.items() if name.startswith("hashtags") for case in cases]
    expected = [[tag if isinstance(tag, str) else tag["hashtag"] for tag in case["expected"]] for case in cases]
    passed = sum(hashtags_in(case["text"]) == tags for case, tags in zip(cases, expected, strict=True))
    return f"twitter-text hashtag cases passed: {passed} of {len(cases)}"


def main(*, data: Path, rounds: int = 3) -> None:
    trolls = data / "adoptions/trolls.tsv.gz"
    events = pl.read_csv(trolls, separator="\t", schema_overrides={"user": pl.String, "hashtag": pl.String})
    header("Input", "Uptake, per CPU-second", "Standard library", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        rows = [*tweet_rows(data), *plain_rows(events), *table_rows(trolls, events, Path(folder))]
        for name, count, *both in [*rows, *text_rows(data)]:
            timings = [[cpu_seconds(work) for work in both] for _ in range(rounds)]
            ours, peer = (count / min(seconds) for seconds in zip(*timings, strict=True))
            row(name, f"{ours:,.0f}", f"{peer:,.0f}", f"{ours / peer:.2f}")
    print(f"\n{conformance(data)}")


if __name__ == "__main__":
    cyclopts.run(main)
