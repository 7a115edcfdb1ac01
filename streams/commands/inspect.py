"""`uptake inspect`: what files or a topic hold."""

import contextlib
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from streams.flags import AsJson, Count
from streams.kafka.settings import DEFAULT_KAFKA, KafkaSettings
from streams.reading.options import ReadOptions
from streams.settings import DEFAULT_READING

if TYPE_CHECKING:
    from streams.reading.summary import Summary
    from streams.reading.survey import Census

TOP_HASHTAGS = 10


def inspect(
    *files: Path,
    out: Path | None = None,
    profiles: Path | None = None,
    mentions: Path | None = None,
    as_json: AsJson = False,
    sample: Count = 10_000,
    reading: ReadOptions = DEFAULT_READING,
    kafka: KafkaSettings = DEFAULT_KAFKA,
) -> None:
    """Report what files or a topic hold: format, posts, users, hashtags, time span and what was skipped.

    Parameters
    ----------
    files
        Posts as JSON, CSV, TSV or Parquet, compressed or not; - is standard input. With none, the tweet topic.
    out
        Write the adoptions here, in time order: user, hashtag, timestamp (Unix seconds).
    profiles
        Write a row for each author here, for `uptake match`.
    mentions
        Write the mention graph here, for `uptake communities` and `uptake match`: source, target, weight.
    as_json
        Print the report as JSON.
    sample
        How many of a topic's latest records to read.
    """
    import polars as pl

    from streams.console import reading_progress
    from streams.outputs import STANDARD, refuse_overwriting
    from streams.reading.files import adoptions_of, read_adoptions, read_posts
    from streams.reading.ordering import in_time_order
    from streams.reading.survey import Census, People
    from streams.reading.tables import TableWriter, write_table

    refuse_overwriting(files, (out, profiles, mentions))
    census, people = Census(), People() if profiles or mentions else None
    with reading_progress("Counting") as summary, TableWriter(out) if out else contextlib.nullcontext() as events:
        if not files:
            from streams.reading.sampling import sample_posts

            batches = in_time_order(sample_posts(kafka, sample, reading, summary))
        elif people:
            batches = in_time_order(read_posts(files, reading, summary, needs_time=True))
        else:
            batches = read_adoptions(files, reading, summary)
        if events:
            events.write(pl.DataFrame(schema={"user": pl.String, "hashtag": pl.String, "timestamp": pl.Int64}))
        for batch in batches:
            if people:
                people.add(batch)
            fresh = census.add(adoptions_of(batch) if "hashtags" in batch.columns else batch)
            if events:
                events.write(fresh.select("user", "hashtag", timestamp=pl.col("time") // 1000))
    if people and profiles:
        write_table(people.profiles(), profiles)
    if people and mentions:
        write_table(people.mention_graph(), mentions)

    report = _report(summary, census)
    screen = sys.stderr if STANDARD in (out, profiles, mentions) else sys.stdout
    text = json.dumps(report, indent=2) if as_json else _for_people(report)
    print(text.encode(screen.encoding or "utf-8", "backslashreplace").decode(screen.encoding or "utf-8"), file=screen)


def _report(summary: "Summary", census: "Census") -> dict[str, Any]:
    from streams.reading.times import iso

    hashtags = census.hashtags()
    return {
        "formats": summary.formats,
        "posts": summary.posts,
        "adoptions": census.adoptions,
        "users": census.users(),
        "hashtags": hashtags.height,
        "first": None if census.first_ms is None else iso(census.first_ms),
        "last": None if census.last_ms is None else iso(census.last_ms),
        "top_hashtags": dict(hashtags.head(TOP_HASHTAGS).rows()),
        "without_hashtags": summary.without_hashtags,
        "repeated_adoptions": census.repeats,
        "notices": summary.notices,
        "deleted_accounts": len(summary.deleted),
        "rejected": summary.rejected,
        "problems": summary.skipped(),
    }


def _for_people(report: dict[str, Any]) -> str:
    from streams.wording import printable

    def counts(*keys: str) -> list[tuple[str, str]]:
        return [(key.replace("_", " ").capitalize(), f"{report[key]:,}") for key in keys]

    rows = [("Format", f"{kind} ({name})") for name, kind in report["formats"].items()]
    rows += counts("posts", "adoptions", "users", "hashtags")
    if report["first"]:
        doubt = "; if these are not relative times, pass --time-unit" if report["first"] < "1971" else ""
        rows.append(("Time span", f"{report['first']} to {report['last']}{doubt}"))
        rows.append(("Most adopted", ", ".join(f"{tag[:60]} ({n:,})" for tag, n in report["top_hashtags"].items())))
    rows += counts("without_hashtags", "repeated_adoptions", "notices", "deleted_accounts", "rejected")
    lines = [f"{label:<20}{printable(value)}" for label, value in rows]
    return "\n".join([*lines, *(f"  {problem}" for problem in report["problems"])])
