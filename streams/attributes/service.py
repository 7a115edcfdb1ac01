"""`uptake attributes run`: from the tweet topic to the attribute topic, in a consumer group of its own."""

import contextlib
import signal
import threading
import time

import msgspec
import structlog
from confluent_kafka import Consumer, KafkaException, Message

from models.stream.hashing import keys_of
from streams.attributes.tracker import Tracker
from streams.kafka.clients import Sender, check, consumer, kafka_failures
from streams.kafka.cluster import Cluster
from streams.kafka.settings import KafkaSettings
from streams.kafka.suppression import Suppressions, suppress
from streams.reading.options import ReadOptions
from streams.reading.records import Parser

log = structlog.get_logger()

MOST_RECORDS = 5000
WAIT = 0.2


def serve(tracker: Tracker, kafka: KafkaSettings, reading: ReadOptions, start: str) -> None:
    """Until SIGINT or SIGTERM, which let the round in hand finish."""
    stopping, parser = threading.Event(), Parser(reading)
    with kafka_failures(kafka), contextlib.ExitStack() as stack:
        cluster = Cluster(kafka)
        cluster.ensure(["attributes"], kafka.sources)
        suppressions = stack.enter_context(contextlib.closing(Suppressions(cluster)))
        properties = {
            "auto.offset.reset": start,
            "enable.auto.commit": True,  # of what `_acknowledge` stored, and nothing else
            "enable.auto.offset.store": False,
            "session.timeout.ms": 10_000,
        }
        source = stack.enter_context(contextlib.closing(consumer(kafka, "attributes", properties)))
        source.subscribe(kafka.sources)
        publisher = _Publisher(tracker, parser, kafka)
        for stop in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, stop, signal.signal(stop, lambda *_: stopping.set()))
        log.info("guessing attributes", source=kafka.sources, topic=kafka.own("attributes"))
        while not stopping.is_set():
            messages = list(filter(check, source.consume(MOST_RECORDS, WAIT)))
            # Read last, so that an erasure which arrives during the wait already covers these posts.
            publisher.publish(messages, suppressions.poll())
            _acknowledge(source, messages)


class _Publisher:
    """Records are keyed by the hash of the user's id. An erasure carries only that, and must find them to delete."""

    def __init__(self, tracker: Tracker, parser: Parser, kafka: KafkaSettings) -> None:
        self._tracker, self._parser, self._kafka = tracker, parser, kafka
        self._sender = Sender(kafka)

    def publish(self, messages: list[Message], erased: list[int]) -> None:
        """Returns once Kafka has acknowledged everything."""
        now_ms, topic = int(time.time() * 1000), self._kafka.own("attributes")
        parsed = self._parser.parse_posts([message.value() for message in messages], now_ms)
        for index, cause in parsed.rejected[:1]:
            place = f"{messages[index].topic()}/{messages[index].partition()} at offset {messages[index].offset()}"
            log.warning("skipped records", count=len(parsed.rejected), first=place, cause=cause)
        if deleted := [user for _, user in parsed.deleted]:
            suppress(self._sender, self._kafka, deleted)
            erased = [*erased, *keys_of(deleted).tolist()]
        self._tracker.forget(erased)
        self._sender.send(topic, [(str(key), None) for key in erased])  # type: ignore[misc]
        if len(parsed.contents):
            guesses = self._tracker.take(parsed.contents, now_ms)
            self._sender.send(topic, [(str(key), msgspec.json.encode(made)) for key, made in guesses.items()])
        self._sender.flush()


def _acknowledge(source: Consumer, messages: list[Message]) -> None:
    for last in {(message.topic(), message.partition()): message for message in messages}.values():
        # A partition that has moved on is read again by its new owner.
        with contextlib.suppress(KafkaException):
            source.store_offsets(last)
