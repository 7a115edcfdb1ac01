"""Compares a cluster with what a deployment needs. Every request only asks."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from confluent_kafka import KafkaError, KafkaException, TopicCollection
from confluent_kafka.admin import ConfigResource, NewTopic, ResourceType

from streams.kafka.advice import Finding, Keeping, Layout, judge_config, judge_layout, warning
from streams.kafka.clients import TIMEOUT
from streams.kafka.cluster import CLUSTER_DEFAULT, Cluster, Plan
from streams.kafka.needs import SOURCE, Need
from streams.wording import counted

_DENIED = (KafkaError.TOPIC_AUTHORIZATION_FAILED, KafkaError.GROUP_AUTHORIZATION_FAILED)
_NO_COORDINATOR_YET = (
    KafkaError.NOT_COORDINATOR,
    KafkaError.COORDINATOR_NOT_AVAILABLE,
    KafkaError.COORDINATOR_LOAD_IN_PROGRESS,
)


@dataclass
class Report:
    need: Need
    found: str = ""
    findings: list[Finding] = field(default_factory=list)


class Doctor:
    def __init__(self, cluster: Cluster) -> None:
        self._admin = cluster.admin
        self.brokers = len(self._admin.list_topics(timeout=TIMEOUT).brokers)

    def examine(self, need: Need) -> Report:
        try:
            return self._topic(need) if need.kind == "topic" else self._group(need)
        except KafkaException as error:
            if _code(error) == KafkaError.UNKNOWN_TOPIC_OR_PART:
                return Report(need, "missing", list(self._missing(need)))
            if _code(error) not in _DENIED:
                return Report(need, "no answer", [Finding(f"could not be checked: {error.args[0].str()}")])
            # Kafka does not tell an account with no permission whether the topic exists.
            making = f". If it does not exist, make it with {_recipe(need.plan)}" if need.kind == "topic" else ""
            return Report(need, "hidden", [Finding(_lacking(need.operations) + making)])

    def _topic(self, need: Need) -> Report:
        topic = self._admin.describe_topics(
            TopicCollection([need.name]), include_authorized_operations=True, request_timeout=TIMEOUT
        )[need.name].result()
        replicas, in_sync = (min(len(getattr(part, kind)) for part in topic.partitions) for kind in ("replicas", "isr"))
        layout = Layout(len(topic.partitions), replicas, in_sync, self.brokers)
        found = f"{counted(layout.partitions, 'partition')}, {counted(replicas, 'replica')}"
        findings = [*_permissions(need, topic.authorized_operations), *judge_layout(need, layout)]
        try:
            resource = ConfigResource(ResourceType.TOPIC, need.name)
            entries = self._admin.describe_configs([resource], request_timeout=TIMEOUT)[resource].result()
        except KafkaException as error:
            cause = _lacking(("DescribeConfigs",)) if _code(error) in _DENIED else error.args[0].str()
            return Report(need, found, [*findings, warning(f"retention was not checked: {cause}")])
        config = {name: entry.value for name, entry in entries.items() if entry.value is not None}
        return Report(need, f"{found}, {Keeping.of(config)}", [*findings, *judge_config(need, layout, config)])

    def _missing(self, need: Need) -> Iterator[Finding]:
        topic = NewTopic(need.name, need.plan.partitions, CLUSTER_DEFAULT, config=need.plan.config or {})
        try:
            self._admin.create_topics([topic], validate_only=True, request_timeout=TIMEOUT)[need.name].result()
        except KafkaException as error:
            cause = _lacking(("Create",)) if _code(error) in _DENIED else error.args[0].str()
            yield Finding(f"does not exist and cannot be made ({cause}). Make it with {_recipe(need.plan)}")
        else:
            if need.purpose == SOURCE:
                yield warning("does not exist, so `uptake run` will make it empty. Is --topics right?")
            else:
                yield warning(f"permissions cannot be checked until `uptake run` makes it, with {_recipe(need.plan)}")

    def _group(self, need: Need) -> Report:
        deadline = time.monotonic() + 3 * TIMEOUT
        while True:
            try:
                group = self._admin.describe_consumer_groups(
                    [need.name], include_authorized_operations=True, request_timeout=TIMEOUT
                )[need.name].result()
            except KafkaException as error:
                # A cluster starts its group coordinators when it is first asked about a group.
                if _code(error) not in _NO_COORDINATOR_YET or time.monotonic() > deadline:
                    raise
                time.sleep(0.2)
            else:
                found = counted(len(group.members), "member") if group.members else ""
                return Report(need, found, list(_permissions(need, group.authorized_operations)))


def _permissions(need: Need, allowed: list[Any] | None) -> Iterator[Finding]:
    if not allowed:  # describing it succeeded, so a broker that reports permissions lists at least that
        yield warning("permissions were not checked, because the broker does not report them")
    elif missing := tuple(name for name in need.operations if name.upper() not in {known.name for known in allowed}):
        yield Finding(_lacking(missing))


def _lacking(operations: tuple[str, ...]) -> str:
    return f"this account lacks {' and '.join(operations)}"


def _recipe(plan: Plan) -> str:
    partitions = (
        "the default partitions" if plan.partitions == CLUSTER_DEFAULT else counted(plan.partitions, "partition")
    )
    return ", ".join([partitions, *(f"{key}={value}" for key, value in (plan.config or {}).items())])


def _code(error: KafkaException) -> int:
    return error.args[0].code()
