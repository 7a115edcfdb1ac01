"""confluent-kafka's clients, set up once, with failures turned into messages."""

import contextlib
import time
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, Producer, TopicPartition

from streams.errors import UptakeError
from streams.kafka.settings import KafkaSettings

Client = TypeVar("Client")

TIMEOUT = 8.0
"""Seconds to wait for a broker's answer."""
OUTAGE = 120
"""Seconds without a broker after which a running service gives up."""


@contextlib.contextmanager
def kafka_failures(settings: KafkaSettings) -> Iterator[None]:
    """Turn any failure of Kafka's that nothing else has explained into one line."""
    try:
        yield
    except KafkaException as error:
        raise UptakeError(f"Kafka at {settings.broker}: {_cause(error.args[0])}") from None


def _cause(error: KafkaError) -> str:
    denied = "authorization failed" in error.str().lower()
    return f"{error.str()}; `uptake doctor` lists what is needed" if denied else error.str()


def connect(kind: type[Client], settings: KafkaSettings, properties: dict[str, Any]) -> Client:
    # librdkafka's own log is off: it would repeat each failure many times, outside the structured log.
    shared = {"log_level": 0, "reconnect.backoff.max.ms": 2000, "enable.metrics.push": False}
    try:
        return kind(shared | properties | settings.properties())  # type: ignore[call-arg]
    except KafkaException as error:
        raise UptakeError(f"the Kafka settings are wrong: {error.args[0].str()}") from None


def consumer(settings: KafkaSettings, group: str, properties: dict[str, Any] | None = None) -> Consumer:
    """A consumer in one of the deployment's groups. Unless told otherwise, it neither commits nor skips by itself."""
    defaults = {
        "group.id": settings.own(group),
        "enable.auto.commit": False,
        "auto.offset.reset": "error",
        "fetch.wait.max.ms": 100,
        "fetch.queue.backoff.ms": 5,
        "queued.max.messages.kbytes": 16_384,
    }
    return connect(Consumer, settings, defaults | (properties or {}))


def bounds(client: Consumer, topic: str, partition: int) -> tuple[int, int]:
    """The offsets of a partition's first record, and of the next that it will get."""
    deadline = time.monotonic() + 3 * TIMEOUT
    while True:
        try:
            return client.get_watermark_offsets(TopicPartition(topic, partition), timeout=TIMEOUT)
        except KafkaException:  # a partition has no leader for a moment after it is made, or its broker restarts
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)


def check(message: Message) -> bool:
    """Whether it is a record. An error that librdkafka does not mend by itself raises."""
    error = message.error()
    if error is None:
        return True
    if error.code() == KafkaError._AUTO_OFFSET_RESET:
        raise UptakeError(
            f"{message.topic()} no longer holds the next record: it expired or was deleted. "
            "Start again to see what can be done."
        )
    passing = (KafkaError._PARTITION_EOF, KafkaError._TRANSPORT, KafkaError._MAX_POLL_EXCEEDED)
    if error.code() in passing or error.retriable():
        return False
    raise UptakeError(f"cannot read {message.topic() or 'from Kafka'}: {_cause(error)}")


def is_end(message: Message) -> bool:
    """Whether it says that a partition has been read to its end, as `enable.partition.eof` asks for."""
    error = message.error()
    return error is not None and error.code() == KafkaError._PARTITION_EOF


class Sender:
    """An idempotent producer. `flush` returns only when Kafka has acknowledged all that was sent."""

    def __init__(self, settings: KafkaSettings, *, prompt: bool = False) -> None:
        """A `prompt` one is for few records, each flushed: it sends at once, and wakes at each acknowledgement."""
        self._failure: str | None = None
        self._producer = connect(
            Producer,
            settings,
            {
                "enable.idempotence": True,
                "enable.gapless.guarantee": True,
                "partitioner": "murmur2_random",  # as Java clients do, so that topics can be joined by key
                "linger.ms": 0 if prompt else 5,
                "message.timeout.ms": 1000 * OUTAGE,
                "queue.buffering.max.kbytes": 65_536,
                "delivery.report.only.error": not prompt,
                "on_delivery": self._note,
            },
        )

    def send(self, topic: str, records: Iterable[tuple[bytes | str | None, bytes]], partition: int = -1) -> None:
        """Queue (key, value) pairs, waiting while the queue is full."""
        produce = self._producer.produce
        for key, value in records:
            while True:
                try:
                    produce(topic, value, key, partition)
                    break
                except BufferError:
                    self._poll(0.02)
                except KafkaException as error:
                    raise UptakeError(f"cannot write to {topic}: {_cause(error.args[0])}") from None
        self._poll(0)

    def flush(self) -> None:
        while self._producer.flush(0.005):  # with no delivery report to wake it, a call takes all its time
            self._poll(0)
        self._poll(0)

    def _poll(self, seconds: float) -> None:
        self._producer.poll(seconds)
        if self._failure:
            raise UptakeError(self._failure)

    def _note(self, error: KafkaError | None, message: Message) -> None:
        if error and not self._failure:
            self._failure = f"cannot write to {message.topic()}: {_cause(error)}"
