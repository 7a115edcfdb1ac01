"""The compacted topic of erased users. It holds a hash of each id, never the id."""

import time
from collections.abc import Iterable

from confluent_kafka import OFFSET_BEGINNING, TopicPartition

from models.stream.hashing import keys_of
from streams.errors import UptakeError
from streams.kafka.clients import OUTAGE, Sender, check, consumer, is_end
from streams.kafka.cluster import Cluster
from streams.kafka.settings import KafkaSettings

GATHER = 0.25
"""Seconds over which new keys are gathered, since finding their users takes a pass over all of them."""


def suppress(sender: Sender, settings: KafkaSettings, users: Iterable[str]) -> None:
    keys = keys_of(list(users)).tolist()
    sender.send(settings.own("suppressions"), [(str(key), b'{"schema":1}') for key in keys], partition=0)


class Suppressions:
    """Follows the topic from its start. Keys are those of `models.stream.hashing.keys_of`."""

    def __init__(self, cluster: Cluster) -> None:
        (self._topic,) = cluster.ensure(["suppressions"])
        self._consumer = consumer(cluster.settings, "suppressions", {"enable.partition.eof": True})
        self._consumer.assign([TopicPartition(self._topic, 0, OFFSET_BEGINNING)])
        self._caught_up, self._polled_at = False, 0.0

    def poll(self) -> list[int]:
        """The keys added since the last call. The first call waits for all that there are."""
        if self._caught_up and time.monotonic() - self._polled_at < GATHER:
            return []
        self._polled_at = time.monotonic()
        keys, deadline = [], self._polled_at + OUTAGE
        while (message := self._consumer.poll(0 if self._caught_up else 0.5)) is not None or not self._caught_up:
            if message is None:
                if time.monotonic() > deadline:
                    raise UptakeError(f"cannot read {self._topic} to its end")
            elif not check(message):
                self._caught_up |= is_end(message)
            elif message.value() is not None and (key := message.key() or b"").removeprefix(b"-").isdigit():
                keys.append(int(key))
        return keys

    def close(self) -> None:
        self._consumer.close()
