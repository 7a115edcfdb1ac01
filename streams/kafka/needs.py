"""The topics and consumer groups that `uptake run` uses, and what it must be allowed to do to each."""

from typing import NamedTuple

from streams.kafka.cluster import OWN_TOPICS, Plan
from streams.kafka.settings import KafkaSettings

SOURCE = "source"


class Need(NamedTuple):
    kind: str
    """topic or group"""
    name: str
    purpose: str
    """`SOURCE`, or the name without the deployment's prefix."""
    operations: tuple[str, ...]

    @property
    def plan(self) -> Plan:
        return OWN_TOPICS.get(self.purpose, Plan())


def needs(kafka: KafkaSettings, role: str, share: tuple[int, int], *, publish_walks: bool) -> list[Need]:
    read: list[str] = []
    written: list[str] = []
    groups: list[str] = []
    if role != "engine":
        written += ["log", "suppressions", "dead-letters"]
        groups += ["intake"]
    if role != "intake":
        read += ["log", "suppressions"]
        written += ["predictions", "outcomes", *["walks"] * publish_walks]
        groups += ["engine-{}-of-{}".format(*share), "suppressions"]
    return [
        *(Need("topic", name, SOURCE, ("Read",)) for name in kafka.sources if role != "engine"),
        *(
            Need("topic", kafka.own(what), what, ("Read",) * (what in read) + ("Write",) * (what in written))
            for what in dict.fromkeys(read + written)
        ),
        *(Need("group", kafka.own(what), what, ("Read",)) for what in groups),
    ]
