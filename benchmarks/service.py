"""`uptake run` on real Kafka, with default settings: throughput beside two Faust builds, and latency.

Run as `python -m benchmarks.service --data DIR`. The broker and the load share the machine with the service.
"""

import json
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import polars as pl
from confluent_kafka import Consumer, Producer, TopicPartition

from benchmarks.measuring import data_folder, header, row, uptake
from benchmarks.scale import generate
from tests.brokers import Kafka
from tests.service.deployments import Deployment

RATE, SECONDS = 5000, 130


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


def latency(kafka: Kafka, folder: Path) -> None:
    """Each post is stamped as it is sent, and a prediction carries its post's time to a consumer."""
    posts = generate(users=100_000, adoptions=RATE * SECONDS).select("user", "hashtag").rows()
    delays: list[float] = []
    with Deployment(kafka, folder, partitions=8) as deployment:
        service = deployment.run(state=folder / "latency").ready().reaches("uptake_intake_partitions", 8)
        consumer = Consumer(kafka.client | {"group.id": "benchmark", "fetch.wait.max.ms": 100})
        consumer.assign([TopicPartition(f"{deployment.name}-predictions", 0, 0)])
        sending = threading.Thread(target=send_paced, args=(Producer(kafka.client), deployment.tweets, posts))
        sending.start()
        while (message := consumer.poll(2)) is not None or sending.is_alive():
            if message is not None:
                delays.append(time.time() - int(json.loads(message.value())["id"].rsplit(":", 1)[1]) / 1000)
        checkpoints, indexed = service.output.count("checkpoint written"), service.metric("uptake_index_users")
        consumer.close()
    print()
    header(
        f"{RATE:,} posts a second for {SECONDS} s", "p50", "p99", "Longest", "Checkpoints", "Users in the last index"
    )
    figures = (f"{1000 * delay:.0f} ms" for delay in np.quantile(delays, [0.5, 0.99, 1]))
    row(f"Post in to prediction out, {len(delays):,} times", *figures, checkpoints, f"{indexed:,.0f}")


def send_paced(producer: Producer, topic: str, posts: list[tuple[str, str]]) -> None:
    began = time.perf_counter()
    for number, (user, hashtag) in enumerate(posts):
        if number % 25 == 0:
            time.sleep(max(0, began + number / RATE - time.perf_counter()))
            producer.poll(0)
        producer.produce(
            topic, json.dumps({"user": user, "hashtag": hashtag, "timestamp": round(time.time(), 3)}), user
        )
    producer.flush()


if __name__ == "__main__":
    data = data_folder(__doc__)
    with tempfile.TemporaryDirectory() as temporary, Kafka(temporary) as broker:
        throughput(broker, Path(temporary), data / "adoptions/trolls.tsv.gz")
        latency(broker, Path(temporary))
