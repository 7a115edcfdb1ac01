"""`uptake publish`: from files to the tweet topic."""

import sys
import time
from pathlib import Path

from streams.errors import UptakeError
from streams.kafka.settings import DEFAULT_KAFKA, KafkaSettings
from streams.reading.options import ReadOptions
from streams.settings import DEFAULT_READING


def publish(
    *files: Path,
    rate: float | None = None,
    kafka: KafkaSettings = DEFAULT_KAFKA,
    reading: ReadOptions = DEFAULT_READING,
) -> None:
    """Send files to the tweet topic in time order, a post per record, keyed by its first hashtag.

    Parameters
    ----------
    files
        Posts as JSON, CSV, TSV or Parquet, compressed or not; - is standard input.
    rate
        Posts a second, if not as fast as Kafka takes them.
    """
    from streams.console import reading_progress
    from streams.kafka.clients import Sender, kafka_failures
    from streams.kafka.cluster import Cluster
    from streams.reading.files import read_records

    if len(kafka.sources) > 1:
        raise UptakeError("publish writes to one topic: choose it with --topic")
    if rate is not None and not 0 < rate < 1e9:
        raise UptakeError("--rate must be between 0 and a billion")
    with kafka_failures(kafka), reading_progress("Publishing") as summary:
        (topic,) = Cluster(kafka).ensure(sources=kafka.sources)
        sender, sent, began = Sender(kafka), 0, 0.0
        for batch in read_records(files, reading, summary):
            began, step = began or time.monotonic(), max(1, int(rate / 100) if rate else len(batch))
            for start in range(0, len(batch), step):
                if rate:
                    time.sleep(max(0, began + sent / rate - time.monotonic()))
                sender.send(topic, records := batch[start : start + step])
                sent += len(records)
        sender.flush()
    print(f"{summary}\nPublished {sent:,} records to {topic}.", file=sys.stderr)
