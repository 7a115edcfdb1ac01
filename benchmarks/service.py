"""`uptake run` on real Kafka, with default settings: throughput beside two Faust builds.

Run as `python -m benchmarks.service --data DIR`. The broker shares the machine with the service.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cyclopts
import polars as pl

from benchmarks.measuring import header, row, uptake
from tests.brokers import Kafka
from tests.service.deployments import Deployment


def throughput(kafka: Kafka, folder: Path, table: Path) -> None:
    count = pl.read_csv(table, separator="\t", infer_schema=False, quote_char=None).height
    with Deployment(kafka, folder, partitions=8) as deployment:
        published = uptake("publish", table, *deployment.options)
        service = deployment.run().reaches("uptake_records_total", 1)
        began, before = time.perf_counter(), service.metric("uptake_adoptions_total")
        while service.metric("uptake_adoptions_total") < count:
            time.sleep(0.2)
        ours = (count - before) / (time.perf_counter() - began)
        service.stop()
        kafka.create(f"{deployment.tweets}-stock-predictions")
        header(f"{table.name}, 8 partitions", "Posts a second", "Uptake's ratio")
        row("`uptake run`, learning and scoring", f"{ours:,.0f}", "")
        for kind, label in (("decode", "Faust agent that only decodes"), ("stock", "Faust Tables, gensim and hnswlib")):
            command = [
                sys.executable,
                "-m",
                "benchmarks.faust_peers",
                kind,
                kafka.address,
                deployment.tweets,
                str(count),
            ]
            theirs = float(subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=75).stdout.split()[-1])
            row(label, f"{theirs:,.0f}", f"{ours / theirs:.1f}")
        row("`uptake publish`, start to finish", f"{count / published.seconds:,.0f}", "")


def main(*, data: Path) -> None:
    with tempfile.TemporaryDirectory() as temporary, Kafka(temporary) as broker:
        throughput(broker, Path(temporary), data / "adoptions/trolls.tsv.gz")


if __name__ == "__main__":
    cyclopts.run(main)
