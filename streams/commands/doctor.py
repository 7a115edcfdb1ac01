"""`uptake doctor`: is this cluster fit for `uptake run`?"""

from typing import TYPE_CHECKING, Literal

from models.engine.settings import EngineSettings
from streams.errors import UptakeError
from streams.kafka.settings import DEFAULT_KAFKA, KafkaSettings

if TYPE_CHECKING:
    from streams.kafka.doctor import Report


def doctor(
    *,
    role: Literal["all", "intake", "engine"] = "all",
    shard: str = "0/1",
    publish_walks: bool = False,
    kafka: KafkaSettings = DEFAULT_KAFKA,
) -> None:
    """Check the topics, retention and permissions that `uptake run` needs with the same settings.

    It changes nothing. It exits with 1 if it finds a problem, but not for a warning.

    Parameters
    ----------
    role
        Check only what this role needs.
    shard
        The engine's shard, i/N, which names its consumer group.
    publish_walks
        Check the topic of walks too.
    """
    from streams.kafka.clients import kafka_failures
    from streams.kafka.cluster import Cluster
    from streams.kafka.doctor import Doctor
    from streams.kafka.needs import needs
    from streams.wording import counted

    wanted = needs(kafka, role, EngineSettings(shard=shard).share, publish_walks=publish_walks)
    with kafka_failures(kafka):
        examiner = Doctor(Cluster(kafka))
        reports = list(map(examiner.examine, wanted))
    protocol = kafka.properties()["security.protocol"]
    print(f"Kafka at {kafka.broker}: {counted(examiner.brokers, 'broker')}, over {protocol}.\n")
    _show(reports)
    findings = [finding for report in reports for finding in report.findings]
    if problems := sum(finding.is_problem for finding in findings):
        raise UptakeError(f"found {counted(problems, 'problem')}")
    print(f"No problems, {counted(len(findings), 'warning')}.")


def _show(reports: list["Report"]) -> None:
    """Lines are never wrapped, so that they can be searched and passed on to an administrator."""
    rows, lines = [("", "Name", "Needs", "Found")], []
    for report in reports:
        need = report.need
        rows.append((need.kind, need.name, ", ".join(need.operations), report.found))
        for text, is_problem in report.findings:
            lines.append(f"{'problem' if is_problem else 'warning'}: {need.kind} {need.name}: {text}")
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    print(*table, "", *sorted(lines, key=lambda line: line.startswith("problem")), sep="\n", flush=True)
