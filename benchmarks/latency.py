"""From sending a post to receiving its prediction, through `uptake run` on real Kafka with default settings.

Run as `python -m benchmarks.latency`. The broker and the load share the machine with the service.
"""

import json
import tempfile
import threading
import time
from pathlib import Path

import cyclopts
import numpy as np
import polars as pl
from confluent_kafka import Consumer, Producer, TopicPartition

from benchmarks.measuring import header, row, uptake
from benchmarks.scale import generate
from tests.brokers import Kafka
from tests.service.deployments import Deployment

USERS = 200_000


def measure(deployment: Deployment, posts: pl.DataFrame, rate: int) -> list[object]:
    """Each post is stamped as it is sent, and a prediction carries its post's time to a consumer."""
    client, delays, swaps = deployment.kafka.client, [], set()
    service = deployment.run().ready().reaches("uptake_intake_partitions", 8)
    consumer = Consumer(client | {"group.id": "benchmark", "fetch.wait.max.ms": 100})
    consumer.assign([TopicPartition(f"{deployment.name}-predictions", 0, 0)])

    def watch_index() -> None:
        while sending.is_alive():
            swaps.add(service.metric("uptake_index_timestamp_seconds"))
            sending.join(5)

    sending = threading.Thread(target=send_paced, args=(Producer(client), deployment.tweets, posts, rate))
    sending.start()
    threading.Thread(target=watch_index).start()
    while (message := consumer.poll(2)) is not None or sending.is_alive():
        if message is not None:
            delays.append(time.time() - int(json.loads(message.value())["id"].rsplit(":", 1)[1]) / 1000)
    consumer.close()
    figures = (f"{1000 * delay:.0f} ms" for delay in np.quantile(delays, [0.5, 0.99, 1]))
    checkpoints, indexed = service.output.count("checkpoint written"), service.metric("uptake_index_users")
    return [f"{len(delays):,}", *figures, checkpoints, len(swaps) - 1, f"{indexed:,.0f}"]


def send_paced(producer: Producer, topic: str, posts: pl.DataFrame, rate: int) -> None:
    producer.list_topics(topic)  # connect before the clock starts
    began = time.perf_counter()
    for number, (user, hashtag) in enumerate(posts.select("user", "hashtag").iter_rows()):
        if number % 25 == 0:
            time.sleep(max(0, began + number / rate - time.perf_counter()))
            producer.poll(0)
        post = {"user": user, "hashtag": hashtag, "timestamp": round(time.time(), 3)}
        producer.produce(topic, json.dumps(post), user)
    producer.flush()


def main(*, rate: int = 5000, seconds: int = 240, learned: tuple[int, ...] = (0, 2_000_000)) -> None:
    """One run for each number of adoptions that the state has `learned` beforehand."""
    with tempfile.TemporaryDirectory() as temporary, Kafka(temporary) as kafka:
        # A generated stream ends in the tails of its largest cascades, which are seldom scored.
        posts = generate(USERS, 2 * (max(learned) + rate * seconds))
        kafka.create("warm-up", 8)  # a new broker is slow until its JVM has compiled it
        send_paced(Producer(kafka.client), "warm-up", posts.head(rate * 15), rate)
        columns = "Predictions", "p50", "p99", "Longest", "Checkpoints", "Index swaps", "Users in the index"
        header(f"{rate:,} posts a second for {seconds} s", *columns)
        for count in learned:
            (folder := Path(temporary, str(count))).mkdir()
            with Deployment(kafka, folder, partitions=8) as deployment:
                if count:
                    posts.head(count).write_parquet(archive := folder / "archive.parquet")
                    uptake("replay", archive, "--state", deployment.state)
                row(f"After {count:,} adoptions", *measure(deployment, posts.slice(count, rate * seconds), rate))


if __name__ == "__main__":
    cyclopts.run(main)
