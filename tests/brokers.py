"""Real Apache Kafka and real `uptake run` processes, for tests and benchmarks."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path

from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic
from prometheus_client.parser import text_string_to_metric_families

ROOT = Path(__file__).parents[1]


def need(*programs):
    """Skip without these programs, except in CI, where a missing one is a failure."""
    import pytest

    if missing := [program for program in programs if not shutil.which(program)]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {' and '.join(missing)} on PATH")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return found


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Kafka:
    """`scripts/local-kafka`, on a folder that outlives a restart."""

    def __init__(self, folder, *properties):
        self.port, self.controller_port = free_port(), free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.folder, self.properties = Path(folder), ["group.min.session.timeout.ms=1000", *properties]

    def start(self):
        environment = os.environ | {"KAFKA_DATA": str(self.folder), "KAFKA_CONTROLLER_PORT": str(self.controller_port)}
        command = [ROOT / "scripts/local-kafka", str(self.port), *self.properties]
        with (self.folder / "broker.log").open("ab") as log:
            self.process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
        wait_for(lambda: self.process.poll() is not None or listening(self.port), "Kafka to listen", 600)
        assert self.process.poll() is None, (self.folder / "broker.log").read_text()
        self.client = {"bootstrap.servers": self.address, "log_level": 0}
        self.admin, self._producers = AdminClient(self.client), {}
        wait_for(lambda: self.admin.list_topics(timeout=60).brokers, "Kafka to answer")
        return self

    def stop(self):
        self._producers = {}
        self.process.terminate()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def create(self, topic, partitions=1, **config):
        self.admin.create_topics([NewTopic(topic, partitions, config=config)])[topic].result()
        wait_for(lambda: self.partitions(topic) == partitions, f"{topic} to appear")

    def delete(self, topic):
        self._producers.pop(topic, None)
        self.admin.delete_topics([topic])[topic].result()
        wait_for(lambda: not self.partitions(topic), f"{topic} to go")

    def partitions(self, topic):
        found = self.admin.list_topics(timeout=30).topics.get(topic)
        return len(found.partitions) if found else 0

    def send(self, topic, records):
        """Dictionaries go as JSON keyed by user, and bytes as they are."""
        if topic not in self._producers:  # a new one takes about a second to start
            options = {"enable.idempotence": True, "queue.buffering.max.messages": 0}
            self._producers[topic] = Producer(self.client | options)
        producer = self._producers[topic]
        for record in records:
            if isinstance(record, dict):
                producer.produce(topic, json.dumps(record), record.get("user"))
            else:
                producer.produce(topic, record)
        assert producer.flush(60) == 0

    def read(self, topic):
        """Every record that the topic holds now."""
        consumer = Consumer(self.client | {"group.id": "tests", "enable.partition.eof": True, "fetch.wait.max.ms": 10})
        unfinished, messages = set(range(self.partitions(topic))), []
        consumer.assign([TopicPartition(topic, number, -2) for number in unfinished])
        while unfinished:
            message = consumer.poll(60)
            if message.error():
                unfinished.discard(message.partition())
            else:
                messages.append(message)
        consumer.close()
        return messages

    def read_json(self, topic):
        return [json.loads(message.value()) for message in self.read(topic)]


class Process:
    """An `uptake` command that serves HTTP. `script` is Python to run first, such as a planted fault."""

    def __init__(self, folder, *arguments, script="", environment=None):
        self.port = free_port()
        self.log = Path(folder) / f"uptake-{self.port}.log"
        command = [sys.executable, "-c", f"{script}\nfrom streams.cli import main; main()", *map(str, arguments)]
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [*command, "--port", str(self.port)],
                stdout=log,
                stderr=log,
                env=os.environ | (environment or {}),
                cwd=ROOT,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    @property
    def output(self):
        return self.log.read_text()

    def get(self, path):
        """The status and the text, or (None, "") if nothing listens."""
        try:
            with urllib.request.urlopen(f"http://127.0.0.1:{self.port}{path}", timeout=30) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()
        except OSError:
            return None, ""

    def metric(self, name):
        families = text_string_to_metric_families(self.get("/metrics")[1])
        return next((sample.value for family in families for sample in family.samples if sample.name == name), 0)

    def until(self, condition, what, seconds=180):
        def met():
            assert self.process.poll() is None, f"exited while waiting for {what}:\n{self.output}"
            return condition()

        return wait_for(met, what, seconds)

    def ready(self):
        self.until(lambda: self.get("/readyz")[0] == 200, "readiness")
        return self

    def reaches(self, name, value):
        self.until(lambda: self.metric(name) >= value, f"{name} to reach {value}")
        return self

    def exit_code(self, seconds=180):
        return self.process.wait(seconds)

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        assert self.exit_code(30) == 0, self.output

    def kill(self):
        self.process.kill()
        self.process.wait()
