"""How long each command takes from the shell, once compiled, on a small and a larger generated input.

Run as `python -m benchmarks.commands`.
"""

import os
import tempfile

import polars as pl

from benchmarks.measuring import header, row, uptake
from benchmarks.scale import generate

COMMANDS = (
    "--help",
    "inspect posts.tsv",
    "replay posts.tsv --out predictions.jsonl",
    "export vectors.txt",
    "predict 1000000001 1000000002 1000000003",
    "neighbours 1000000001",
    "evaluate posts.tsv",
    "communities --state state --out cover.csv",
    "locate --state state --labels places.csv --out located.csv",
    "forget 1000000004 --state state",
)
SIZES = (10_000, 1_000_000)

if __name__ == "__main__":
    seconds: dict[str, list[str]] = {command: [] for command in COMMANDS}
    for adoptions in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            posts = generate(adoptions // 10, adoptions)
            posts.write_csv("posts.tsv", separator="\t")
            labelled = posts.select("user").unique().sort("user").sample(fraction=0.1, seed=0)
            labelled.with_columns(location=pl.col("user").cast(int) // 500 % 5).write_csv("places.csv")
            uptake("replay", "posts.tsv", "--state", "state")
            for command in COMMANDS:
                rounds = 3 if adoptions == SIZES[0] else 1
                seconds[command].append(f"{min(uptake(*command.split()).seconds for _ in range(rounds)):.2f} s")
    header("Command", *(f"{adoptions:,} adoptions" for adoptions in SIZES))
    for command, figures in seconds.items():
        row(f"`uptake {command.split()[0]}`", *figures)
