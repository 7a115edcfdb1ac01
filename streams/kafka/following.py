"""Reading one of Uptake's own output topics, outside any consumer group."""

import contextlib
from collections.abc import Iterator
from typing import TypeVar

import msgspec
from confluent_kafka import Consumer, TopicPartition

from streams.errors import UptakeError
from streams.kafka.clients import bounds, check, consumer
from streams.kafka.cluster import Cluster

Record = TypeVar("Record")


def follow(cluster: Cluster, topic: str, kind: type[Record], *, from_beginning: bool) -> Iterator[Record | None]:
    """The topic's records without end, with a None whenever it is quiet for a moment."""
    if not (found := cluster.describe([topic])):
        raise UptakeError(f"there is no topic {topic}: start `uptake run` first, or check --name")
    client = consumer(cluster.settings, "watch", {"auto.offset.reset": "earliest"})
    numbers = range(found[topic].partitions)
    client.assign([TopicPartition(topic, n, bounds(client, topic, n)[0 if from_beginning else 1]) for n in numbers])
    return _records(client, msgspec.json.Decoder(kind))


def _records(client: Consumer, decoder: msgspec.json.Decoder[Record]) -> Iterator[Record | None]:
    with contextlib.closing(client):
        while True:
            message = client.poll(0.01)
            if message is None or not check(message):
                yield None
                continue
            try:
                yield decoder.decode(message.value() or b"")
            except msgspec.DecodeError as error:
                place = f"{message.topic()}/{message.partition()} at offset {message.offset()}"
                raise UptakeError(f"{place} was not written by Uptake: {error}") from None
