"""Seeded streams for tests."""

from itertools import islice

import numpy as np

from models.engine.adoptions import Adoptions
from streams.demo.generator import posts

START = 1_400_000_000


def records(count, seed=0):
    """Plain records in time order, about a day of them per 20,000."""
    stream = islice(posts(0, seed), count)
    return [{"user": user, "hashtag": tag, "timestamp": START + int(150 * time)} for time, user, tag in stream]


def adoptions(rows):
    """From plain records, or from (user, hashtag, seconds)."""
    rows = [tuple(row.values()) if isinstance(row, dict) else row for row in rows]
    times = np.array([1000 * row[2] for row in rows], np.int64)
    return Adoptions([row[0] for row in rows], [row[1] for row in rows], times)


def write_table(path, rows):
    lines = ["user\thashtag\ttimestamp", *("\t".join(map(str, row.values())) for row in rows)]
    path.write_text("\n".join(lines) + "\n")
    return path


def precision(rows, predictions):
    """The share of the candidates at 10 adopters who adopt later, over the second half of those predictions."""
    adopters = {}
    for row in rows:
        adopters.setdefault(row["hashtag"], []).append(row["user"])
    asked = sorted((made for made in predictions if made["adopter_count"] == 10), key=lambda made: made["time"])
    asked = [made for made in asked[len(asked) // 2 :] if len(adopters[made["hashtag"]]) >= 20]
    return np.mean([each["user"] in adopters[made["hashtag"]] for made in asked for each in made["candidates"]])
