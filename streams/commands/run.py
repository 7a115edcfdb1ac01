"""`uptake run`: the service."""

from pathlib import Path

from streams.kafka.settings import DEFAULT_KAFKA, KafkaSettings
from streams.reading.options import ReadOptions
from streams.service.settings import DEFAULT_SERVICE, ServiceSettings
from streams.settings import DEFAULT_ENGINE, DEFAULT_READING, NO_FILTERS, EngineOptions, Filters
from streams.web.settings import DEFAULT_WEB, WebSettings


def run(
    *,
    state: Path = Path("state"),
    kafka: KafkaSettings = DEFAULT_KAFKA,
    service: ServiceSettings = DEFAULT_SERVICE,
    engine: EngineOptions = DEFAULT_ENGINE,
    reading: ReadOptions = DEFAULT_READING,
    filters: Filters = NO_FILTERS,
    web: WebSettings = DEFAULT_WEB,
) -> None:
    """Run the service, from the tweet topic to the prediction topic.

    Parameters
    ----------
    state
        The folder for checkpoints. A restart resumes from it.
    """
    import asyncio

    from streams.kafka.clients import kafka_failures
    from streams.logs import start_logging
    from streams.service.service import Service

    start_logging()
    with kafka_failures(kafka):
        asyncio.run(Service(state, kafka, service, engine, reading, filters, web).run())
