"""librdkafka's embedded Kafka cluster, and the thread that feeds it."""

import threading
import time
from collections.abc import Iterable

import msgspec
from confluent_kafka import Producer

from streams.demo.generator import posts
from streams.kafka.clients import TIMEOUT, Sender
from streams.kafka.cluster import OWN_TOPICS, Cluster, Topic
from streams.kafka.settings import KafkaSettings

BACKLOG = 600
"""Seconds of earlier posts that come first, so that there is something to have learned from."""


class EmbeddedBroker:
    """It listens on loopback, on a port of its own choosing, for as long as this object lives."""

    def __init__(self) -> None:
        self._owner = Producer({"test.mock.num.brokers": 1, "log_level": 0})
        (broker,) = self._owner.list_topics(timeout=TIMEOUT).brokers.values()
        self.settings = KafkaSettings(broker=f"{broker.host}:{broker.port}")
        for topic in (*self.settings.sources, *map(self.settings.own, OWN_TOPICS)):
            self._owner.list_topics(topic, timeout=TIMEOUT)  # asking for a topic makes it


class EmbeddedCluster(Cluster):
    def describe(self, names: Iterable[str]) -> dict[str, Topic]:
        """The embedded cluster has no controller to ask for ids, and never replaces a topic, so names will do."""
        topics = self.admin.list_topics(timeout=TIMEOUT).topics
        return {name: Topic(name, name, len(topics[name].partitions)) for name in names}


def feed(settings: KafkaSettings, seed: int, stopping: threading.Event) -> None:
    sender = Sender(settings)
    for post in posts(time.time() - BACKLOG, seed):
        if stopping.wait(max(0, post.time - time.time())):
            break
        record = {"user": post.user, "hashtag": post.hashtag, "timestamp": round(post.time, 3)}
        sender.send(settings.sources[0], [(post.user, msgspec.json.encode(record))])
    sender.flush()
