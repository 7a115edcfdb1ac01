"""One deployment on a real broker, and what it should have published."""

import uuid

import msgspec

from models.engine.adoptions import Adoptions
from models.engine.engine import Engine
from models.engine.settings import EngineSettings
from streams.kafka import log
from streams.state.merge import Merge
from tests.brokers import Process, wait_for

QUICK_REBALANCE = ("--kafka-property", "session.timeout.ms=2000", "--kafka-property", "heartbeat.interval.ms=500")
"""So that a killed worker's partitions move on sooner than in production."""


class Deployment:
    def __init__(self, kafka, folder, partitions=4):
        self.kafka, self.folder, self.name = kafka, folder, f"t{uuid.uuid4().hex[:8]}"
        self.tweets, self.state, self._processes = f"{self.name}-tweets", folder / "state", []
        self.options = ("--broker", kafka.address, "--name", self.name, "--topic", self.tweets)
        if partitions:
            kafka.create(self.tweets, partitions)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._processes:
            process.kill()

    def run(self, *options, state=None, script=""):
        arguments = ("run", *self.options, "--state", state or self.state, *QUICK_REBALANCE, *options)
        self._processes.append(Process(self.folder, *arguments, script=script))
        return self._processes[-1]

    def send(self, rows):
        self.kafka.send(self.tweets, rows)

    def published(self, what="predictions"):
        return self.kafka.read_json(f"{self.name}-{what}")

    def distinct_predictions(self):
        """By id. A repeat must have the same content."""
        found = {}
        for made in self.published():
            assert found.setdefault(made["id"], made) == made
        return found

    def logged(self):
        """The adoptions that the log gives."""
        merge = Merge()
        for message in self.kafka.read(f"{self.name}-log"):
            assert not merge.add(log.decode(message.value(), "the log"))
        return Adoptions.joined(merge.ready)

    def assert_lost_nothing(self, rows, shards=1):
        """The log holds every row once, and the output is that of engines which took the log without a stop."""
        wait_for(lambda: len(self.logged().users) >= len(rows), "the log to fill")
        logged = self.logged()
        in_log = zip(logged.users, logged.hashtags, (logged.times // 1000).tolist(), strict=True)
        assert sorted(in_log) == sorted(tuple(row.values()) for row in rows)
        engines = (Engine(EngineSettings(shard=f"{index}/{shards}")) for index in range(shards))
        made = [prediction for engine in engines for prediction in engine.take(logged).predictions]
        expected = {each["id"]: each for each in msgspec.to_builtins(made)}
        wait_for(lambda: len(self.distinct_predictions()) >= len(expected), "every prediction")
        assert self.distinct_predictions() == expected
        return list(expected.values())
