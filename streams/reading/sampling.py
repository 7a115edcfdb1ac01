"""Read the latest records of the tweet topics, outside any consumer group."""

import contextlib
import time
from collections.abc import Iterator

import polars as pl
from confluent_kafka import KafkaError, Message, TopicPartition

from streams.errors import UptakeError
from streams.kafka.clients import TIMEOUT, bounds, check, consumer, kafka_failures
from streams.kafka.cluster import Cluster, Topic
from streams.kafka.settings import KafkaSettings
from streams.reading.options import ReadOptions
from streams.reading.platforms.plain import EXPECTED
from streams.reading.records import Parser
from streams.reading.summary import Summary
from streams.wording import counted

_BATCH = 1000


def sample_posts(kafka: KafkaSettings, size: int, options: ReadOptions, summary: Summary) -> Iterator[pl.DataFrame]:
    """The posts, as `files.read_posts` gives them, in about the last `size` records of each topic."""
    with kafka_failures(kafka):
        topics = Cluster(kafka).describe(kafka.sources)
        for name in kafka.sources:
            if name not in topics:
                raise UptakeError(f"there is no topic {name} at {kafka.broker}; name yours with --topics")
            parser, own, records = Parser(options), Summary(), 0
            for messages in _latest(kafka, topics[name], size):
                values = [message.value() for message in messages]
                parsed = parser.parse_posts(values, int(time.time() * 1000), needs_time=True)
                places = [f"{message.partition()} at offset {message.offset()}" for message in messages]
                own.add(parsed, f"{name}/", places)
                records += len(messages)
                yield parsed.contents.drop("record")
            own.formats[f"topic {name}"] = ", ".join(
                [f"the latest {counted(records, 'record')}", *sorted(parser.shapes)]
            )
            summary.absorb(own)
            own.require_posts(f"topic {name}", EXPECTED)


def _latest(kafka: KafkaSettings, topic: Topic, size: int) -> Iterator[list[Message]]:
    properties = {"auto.offset.reset": "earliest", "enable.partition.eof": True}
    with contextlib.closing(consumer(kafka, "inspect", properties)) as client:
        spans = {number: bounds(client, topic.name, number) for number in range(topic.partitions)}
        ends = {number: end for number, (start, end) in spans.items() if start < end}
        share = -(-size // max(len(ends), 1))
        client.assign([TopicPartition(topic.name, n, max(spans[n][0], end - share)) for n, end in ends.items()])
        heard = time.monotonic()
        while ends:
            batch = []
            for message in client.consume(_BATCH, 0.1):
                heard, error = time.monotonic(), message.error()
                number, offset = message.partition() or 0, message.offset() or 0
                if check(message) and offset < ends.get(number, 0):
                    batch.append(message)
                # Transaction markers take up offsets, so the last record may never come, but the end of the log does.
                elif not error or error.code() == KafkaError._PARTITION_EOF:
                    ends.pop(number, None)
            yield batch
            if not batch and time.monotonic() - heard > 3 * TIMEOUT:
                raise UptakeError(f"Kafka at {kafka.broker} stopped sending {topic.name}")
