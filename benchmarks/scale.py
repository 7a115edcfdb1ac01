"""The paper's scale on a generated stream, and ten times the events under one memory budget.

Run as `python -m benchmarks.scale`. It needs about 12 GB of memory and 15 GB of temporary disk.
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.measuring import header, row, uptake
from tests.brokers import Kafka
from tests.service.deployments import Deployment

START = 1_396_000_000


def generate(users: int, adoptions: int, a_second: float = 12) -> pl.DataFrame:
    """Bursty cascades with Pareto sizes, mostly within communities of a thousand users with Pareto activity.

    Every user appears. The default pace is 30 million adoptions a month.
    """
    random = np.random.default_rng(0)
    sizes = np.minimum(1 + 2 * random.pareto(1.1, adoptions // 2), adoptions // 100).astype(np.int64)
    hashtags = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)[:adoptions]
    starts = random.uniform(0, adoptions / a_second, len(sizes))
    times = starts[hashtags] + random.exponential(1800, adoptions) * np.sqrt(sizes[hashtags])
    community = random.integers(0, max(1, users // 1000), len(sizes))[hashtags]
    reach = np.maximum(1, sizes[hashtags] // 200)  # a large cascade spans several communities
    community = (community + random.integers(0, reach)) % max(1, users // 1000)
    activity = 1 + random.pareto(1.3, 1000)
    members = community * 1000 + random.choice(1000, adoptions, p=activity / activity.sum())
    members[random.choice(adoptions, users, replace=False)] = np.arange(users)
    frame = pl.DataFrame({"user": members + 10**9, "hashtag": hashtags, "timestamp": START + times.astype(np.int64)})
    return frame.sort("timestamp").with_columns(pl.col("user").cast(pl.String), hashtag=pl.format("tag{}", "hashtag"))


def paper_scale(folder: Path, users: int = 3_000_000, adoptions: int = 30_000_000) -> None:
    generate(users, adoptions).write_parquet(posts := folder / "posts.parquet")
    cost = uptake("replay", posts, "--out", "/dev/null", "--state", folder / "state")
    header(f"{users:,} users, {adoptions:,} adoptions", "Figure")
    row("`uptake replay`, start to finish", f"{adoptions / cost.seconds:,.0f} adoptions a second")
    row("Peak memory", f"{cost.peak_gb:.1f} GB")
    row("Checkpoint", f"{max((folder / 'state').glob('checkpoint-*')).stat().st_size / 1e9:.1f} GB")
    with Kafka(folder) as kafka, Deployment(kafka, folder) as deployment:
        began = time.perf_counter()
        service = deployment.run("--checkpoint-every", "5s").ready()
        row("`uptake run` on that state, until ready", f"{time.perf_counter() - began:.1f} s")
        service.reaches("uptake_checkpoint_duration_seconds", 0.01)
        row("Pause for a checkpoint", f"{service.metric('uptake_checkpoint_pause_seconds'):.2f} s")
        row("Writing it in the background", f"{service.metric('uptake_checkpoint_duration_seconds'):.1f} s")
        began = time.perf_counter()
        service.stop()
        outcome = "with" if service.output.count("checkpoint written") > 1 else "without"
        row(f"SIGTERM to exit, {outcome} a last checkpoint", f"{time.perf_counter() - began:.1f} s")


def fixed_budget(folder: Path) -> None:
    header("Adoptions under `--memory-gb 0.1`", "Peak memory", "Time per adoption")
    for adoptions in (1_000_000, 10_000_000):
        generate(adoptions // 10, adoptions).write_parquet(posts := folder / "posts.parquet")
        cost = uptake("replay", posts, "--out", "/dev/null", "--memory-gb", 0.1)
        row(f"{adoptions:,}", f"{cost.peak_gb:.2f} GB", f"{1e6 * cost.seconds / adoptions:.1f} µs")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        paper_scale(Path(temporary))
        fixed_budget(Path(temporary))
