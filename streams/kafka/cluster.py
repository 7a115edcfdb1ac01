"""What topics a cluster has, and making those that a deployment needs."""

import re
import time
from collections.abc import Iterable
from typing import NamedTuple

from confluent_kafka import KafkaError, KafkaException, TopicCollection
from confluent_kafka.admin import AdminClient, NewTopic

from streams.errors import UptakeError
from streams.kafka.clients import TIMEOUT, connect
from streams.kafka.settings import KafkaSettings

CLUSTER_DEFAULT = -1


class Plan(NamedTuple):
    """How a topic is made. Its replication is always the cluster's default."""

    partitions: int = CLUSTER_DEFAULT
    config: dict[str, str] | None = None


OWN_TOPICS = {
    "log": Plan(1, {"cleanup.policy": "delete", "retention.ms": str(7 * 86_400_000), "retention.bytes": "-1"}),
    "suppressions": Plan(1, {"cleanup.policy": "compact"}),
    "predictions": Plan(),
    "outcomes": Plan(),
    "dead-letters": Plan(),
    "walks": Plan(),
    "attributes": Plan(config={"cleanup.policy": "compact,delete"}),
}


class Topic(NamedTuple):
    name: str
    id: str
    """Differs between two topics that had the same name."""
    partitions: int


class Cluster:
    """Connects at once, and says in one line why if it cannot."""

    def __init__(self, settings: KafkaSettings) -> None:
        self.settings = settings
        errors: list[KafkaError] = []

        def note(error: KafkaError) -> None:
            if error.code() != KafkaError._ALL_BROKERS_DOWN:
                errors[:] = [error]

        self.admin = connect(AdminClient, settings, {"error_cb": note, "allow.auto.create.topics": False})
        try:
            self.admin.list_topics(timeout=TIMEOUT)
        except KafkaException:
            self.admin.poll(0)
            cause = (
                re.sub(r"^\S+://\S+: |^\S+/bootstrap: | \(after .*", "", errors[0].str())
                if errors
                else "no answer; does it need --tls or --sasl?"
            )
            raise UptakeError(f"cannot reach Kafka at {settings.broker}: {cause}") from None

    def describe(self, names: Iterable[str]) -> dict[str, Topic]:
        """Those of these topics that exist. Raises KafkaException if the cluster does not answer."""
        found = {}
        self.admin.poll(0)
        for name, answer in self.admin.describe_topics(TopicCollection(list(names)), request_timeout=TIMEOUT).items():
            try:
                topic = answer.result()
                found[name] = Topic(name, str(topic.topic_id), len(topic.partitions))
            except KafkaException as error:
                if error.args[0].code() == KafkaError.TOPIC_AUTHORIZATION_FAILED:
                    raise UptakeError(
                        f"no permission to describe {name}; `uptake doctor` lists what is needed"
                    ) from None
                if error.args[0].code() != KafkaError.UNKNOWN_TOPIC_OR_PART:
                    raise
        return found

    def ensure(self, own: Iterable[str] = (), sources: Iterable[str] = ()) -> dict[str, Topic]:
        """Make whichever of these topics are missing, and describe them all by name."""
        plans = {self.settings.own(what): OWN_TOPICS.get(what, Plan()) for what in own} | dict.fromkeys(sources, Plan())
        found = self.describe(plans)
        missing = [
            NewTopic(name, plan.partitions, CLUSTER_DEFAULT, config=plan.config or {})
            for name, plan in plans.items()
            if name not in found
        ]
        for name, made in (self.admin.create_topics(missing, request_timeout=TIMEOUT) if missing else {}).items():
            try:
                made.result()
            except KafkaException as error:
                if error.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:
                    raise UptakeError(
                        f"cannot create {name} ({error.args[0].str()}); "
                        "have an administrator make the topics that `uptake doctor` lists"
                    ) from None
        deadline = time.monotonic() + TIMEOUT
        while len(found) < len(plans):  # a new topic takes a moment to reach every broker
            if time.monotonic() > deadline:
                raise UptakeError(f"{', '.join(plans.keys() - found.keys())} did not appear after being created")
            time.sleep(0.05)
            found = self.describe(plans)
        return found
