"""The engine's consumer of the adoption log."""

import structlog
from confluent_kafka import KafkaError, Message, TopicPartition

from streams.kafka.clients import bounds, check, consumer
from streams.kafka.settings import KafkaSettings

log = structlog.get_logger()


class LogReader:
    """A consumer takes one call at a time, and `read` waits in one. So other threads only leave notes for it."""

    def __init__(self, kafka: KafkaSettings, share: tuple[int, int]) -> None:
        self.topic = kafka.own("log")
        self._consumer = consumer(kafka, "engine-{}-of-{}".format(*share), {"on_commit": _note_commit})
        self.first, self.end = bounds(self._consumer, self.topic, 0)
        self._done: int | None = None
        self._committed: int | None = None

    def start_at(self, offset: int) -> None:
        self._consumer.assign([TopicPartition(self.topic, 0, offset)])

    def read(self) -> Message | None:
        self._commit()
        message = self._consumer.poll(0.25)
        self.end = max(self.end, self._consumer.get_watermark_offsets(TopicPartition(self.topic, 0), cached=True)[1])
        return message if message is not None and check(message) else None

    def acknowledge(self, offset: int) -> None:
        """From any thread: let this offset be committed."""
        self._done = offset

    def close(self) -> None:
        self._commit()
        self._consumer.close()

    def _commit(self) -> None:
        if (offset := self._done) is not None and offset != self._committed:
            self._consumer.commit(offsets=[TopicPartition(self.topic, 0, offset)], asynchronous=True)
            self._committed = offset


def _note_commit(error: KafkaError | None, _: object) -> None:
    if error:
        log.warning("the offset was not committed, so lag tools will not see it", cause=error.str())
