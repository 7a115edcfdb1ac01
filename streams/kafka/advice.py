"""Which settings of a topic would stop Uptake or lose it data."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from streams.kafka.needs import SOURCE, Need

HOUR = 3_600_000
LARGEST_BATCH = 1_000_000
"""librdkafka's producers fill a batch up to this many bytes, and cannot split one that a broker refuses."""
_UNITS = {"day": 24 * HOUR, "hour": HOUR, "minute": 60_000, "second": 1000}


class Finding(NamedTuple):
    text: str
    is_problem: bool = True
    """Otherwise it is a warning: Uptake runs, at some risk."""


def warning(text: str) -> Finding:
    return Finding(text, is_problem=False)


class Layout(NamedTuple):
    partitions: int
    replicas: int
    in_sync: int
    """Like `replicas`, in the partition that has fewest."""
    brokers: int
    """In the whole cluster."""


class Keeping(NamedTuple):
    """What a topic keeps. A limit of -1 is none."""

    compacts: bool
    milliseconds: int
    size: int

    @classmethod
    def of(cls, config: Mapping[str, str]) -> "Keeping":
        policy = config.get("cleanup.policy", "delete")
        limits = [int(config.get(f"retention.{unit}", -1)) if "delete" in policy else -1 for unit in ("ms", "bytes")]
        return cls("compact" in policy, *limits)

    def __str__(self) -> str:
        unit = next((unit for unit, length in _UNITS.items() if self.milliseconds >= length), "second")
        count = f"{self.milliseconds / _UNITS[unit]:.1f}".removesuffix(".0")
        limits = [f"{count} {unit}{'s' * (count != '1')}"] * (self.milliseconds >= 0)
        limits += [f"{self.size:,} bytes"] * (self.size >= 0)
        return ", ".join(["compacted"] * self.compacts + [f"kept for {' or '.join(limits) or 'ever'}"])


def judge_layout(need: Need, layout: Layout) -> Iterator[Finding]:
    if need.plan.partitions == 1 < layout.partitions:
        yield warning(f"has {layout.partitions} partitions, but only the first is used")
    if not layout.in_sync:
        yield Finding("has a partition with no replica in sync")
    if layout.replicas == 1 < layout.brokers:
        yield warning("has one replica, so it is lost with its broker")


def judge_config(need: Need, layout: Layout, config: Mapping[str, str]) -> Iterator[Finding]:
    keeping = Keeping.of(config)
    if need.purpose == "log":
        yield from _judge_log(keeping, Keeping.of(need.plan.config or {}))
        if config.get("unclean.leader.election.enable") == "true":
            yield warning("can lose acknowledged posts: set unclean.leader.election.enable=false")
    elif need.purpose == "suppressions":
        if max(keeping.milliseconds, keeping.size) >= 0:
            yield Finding(f"is {keeping}, after which erased users can come back: set cleanup.policy=compact")
    elif keeping.compacts and need.purpose != "dead-letters":
        key = "key" if need.purpose == SOURCE else "hashtag"
        yield warning(f"is compacted, so a reader that falls behind sees only the last record of each {key}")

    if "Write" not in need.operations:
        return
    if (largest := int(config.get("max.message.bytes", LARGEST_BATCH))) < LARGEST_BATCH:
        text = f"refuses batches over {largest:,} bytes: set max.message.bytes={LARGEST_BATCH} or more"
        yield Finding(text, is_problem=need.purpose == "log")  # the one topic whose single records grow that large
    if layout.in_sync < (least := int(config.get("min.insync.replicas", 1))):
        # Kafka 4 caps the setting at the number of replicas, where earlier brokers refuse every write.
        text = f"has {layout.in_sync} in sync of the {least} replicas that min.insync.replicas asks for"
        yield Finding(text, is_problem=layout.in_sync < layout.replicas)


def _judge_log(keeping: Keeping, planned: Keeping) -> Iterator[Finding]:
    if keeping.compacts:
        yield Finding("is compacted, so it refuses the log's records, which have no key: set cleanup.policy=delete")
    elif 0 <= keeping.milliseconds < planned.milliseconds or keeping.size >= 0:
        yield Finding(
            f"is {keeping}, and an engine that falls further behind loses posts: "
            f"set retention.ms={planned.milliseconds} and retention.bytes=-1",
            is_problem=0 <= keeping.milliseconds < HOUR,
        )
    elif keeping.milliseconds < 0:
        yield warning("never expires, so it keeps the adoptions of erased users: set retention.ms")
