import json
import time

import pytest

from streams.kafka.advice import Layout, judge_config, judge_layout
from streams.kafka.cluster import OWN_TOPICS
from streams.kafka.needs import Need
from tests.brokers import Process
from tests.operations.documents import table
from tests.operations.secured import LIMITED, PASSWORD

ROLES = ("intake", "engine")


def documented(*roles):
    rows = table("kafka.md", "Permissions")
    cells = {(kind, name, needed[ROLES.index(role)]) for kind, name, *needed in rows for role in roles}
    return {(kind, name, operation) for kind, name, operation in cells if operation}


def lines(result, level):
    return [line.removeprefix(f"{level}: ") for line in result.out.splitlines() if line.startswith(level)]


@pytest.fixture(scope="module")
def prepared(secured):
    """The broker, once an administrator has made the topics."""
    secured.create("tweets")
    for what, plan in OWN_TOPICS.items():
        secured.create(f"adopter-{what}", **(plan.config or {}))
    return secured


@pytest.fixture
def doctor(prepared, uptake):
    return lambda *options: uptake("doctor", *prepared.login(LIMITED), "--publish-walks", *options)


def test_the_documented_permissions_are_enough_for_each_role(prepared, doctor, tmp_path):
    def start(role):
        prepared.grant(documented(role))
        assert doctor("--role", role).code == 0
        options = ["--role", role, "--state", tmp_path / "state", "--publish-walks", "--checkpoint-every", "1s"]
        return Process(tmp_path, "run", *prepared.login(LIMITED), *options)

    began = int(time.time()) - 3600
    posts = [{"user": f"u{n % 12}", "hashtag": f"tag{n // 12}", "timestamp": began + n} for n in range(120)]
    prepared.send("tweets", [*posts, b"not a post", {"user_delete": {"id": 7}}])
    with start("intake") as intake:
        intake.reaches("uptake_records_total", len(posts) + 2).ready().stop()
    with start("engine") as engine:
        engine.reaches("uptake_outcomes_total", 1).until(lambda: "checkpoint written" in engine.output, "a checkpoint")
        engine.stop()

    for what in ("dead-letters", "suppressions", "predictions", "outcomes", "walks"):
        assert prepared.read(f"adopter-{what}"), what
    assert prepared.committed("adopter-intake") == len(posts) + 2
    assert prepared.committed("adopter-engine-0-of-1") > 0
    logs = intake.output + engine.output
    assert {json.loads(line)["level"] for line in logs.splitlines()} == {"info"}
    assert PASSWORD not in logs


@pytest.mark.parametrize("role", ROLES)
def test_it_asks_for_exactly_the_documented_permissions(role, prepared, doctor):
    prepared.grant(set())
    expected = [f"{kind} {name}: this account lacks {operation}" for kind, name, operation in documented(role)]
    assert sorted(line.split(". ")[0] for line in lines(doctor("--role", role), "problem")) == sorted(expected)


@pytest.mark.parametrize(
    "missing", [("topic", "tweets", "Read"), ("topic", "adopter-log", "Write"), ("group", "adopter-intake", "Read")]
)
def test_it_names_the_one_missing_permission(missing, prepared, doctor):
    kind, name, operation = missing
    prepared.grant(documented(*ROLES) - {missing} | {(kind, name, "Describe")})
    result = doctor()
    assert result.code == 1
    assert lines(result, "problem") == [f"{kind} {name}: this account lacks {operation}"]


def test_retention_is_checked_only_with_describe_configs(prepared, doctor):
    prepared.grant(documented(*ROLES))
    assert "topic adopter-log: retention was not checked: this account lacks DescribeConfigs" in lines(
        doctor(), "warning"
    )
    prepared.grant(documented(*ROLES) | {("topic", name, "describe_configs") for name in ("tweets", "adopter-*")})
    result = doctor()
    assert "1 partition, 1 replica, kept for 7 days" in result.out
    assert "No problems, 0 warnings." in result.out


def test_missing_topics_are_a_problem_only_without_create_and_are_never_made(prepared, doctor):
    granted = {("topic", "tweets", "Read"), ("topic", "new-*", "Write"), ("group", "new-*", "Read")}
    prepared.grant(granted)
    recipe = "Make it with 1 partition, cleanup.policy=compact"
    problem = f"topic new-suppressions: does not exist and cannot be made (this account lacks Create). {recipe}"
    assert problem in lines(doctor("--name", "new"), "problem")
    prepared.grant(granted | {("topic", "new-*", "Create")})
    assert doctor("--name", "new", "--shard", "1/2").code == 0
    groups = [group.group_id for group in prepared.admin.list_consumer_groups().result().valid]
    assert not [name for name in [*prepared.admin.list_topics(timeout=30).topics, *groups] if name.startswith("new-")]


def test_it_reads_harmful_settings_from_the_broker(prepared, uptake):
    prepared.create("bad-log", 2, **{"retention.ms": "600000"})
    prepared.create("bad-suppressions")
    result = uptake("doctor", *prepared.login(), "--name", "bad")
    log, suppressions = lines(result, "problem")
    assert log.startswith("topic bad-log: is kept for 10 minutes")
    assert "erased users can come back" in suppressions
    assert "topic bad-log: has 2 partitions, but only the first is used" in lines(result, "warning")
    assert (result.code, result.err) == (1, "uptake: found 2 problems")


SOUND = Layout(partitions=1, replicas=3, in_sync=3, brokers=3)


@pytest.mark.parametrize(
    ("purpose", "layout", "config", "text", "is_problem"),
    [
        ("log", SOUND, {"cleanup.policy": "compact,delete"}, "have no key", True),
        ("log", SOUND, {"retention.ms": "86400000"}, "kept for 1 day,", False),
        ("log", SOUND, {"retention.bytes": "1000"}, "7 days or 1,000 bytes", False),
        ("log", SOUND, {"retention.ms": "-1"}, "never expires", False),
        ("log", SOUND, {"max.message.bytes": "500000"}, "over 500,000 bytes", True),
        ("log", SOUND, {"unclean.leader.election.enable": "true"}, "acknowledged posts", False),
        ("log", SOUND._replace(in_sync=1), {"min.insync.replicas": "2"}, "1 in sync of the 2", True),
        ("log", SOUND, {"min.insync.replicas": "4"}, "3 in sync of the 4", False),
        ("log", SOUND._replace(replicas=1, in_sync=1), {}, "one replica", False),
        ("suppressions", SOUND, {"cleanup.policy": "compact,delete", "retention.ms": "1000"}, "come back", True),
        ("predictions", SOUND, {"cleanup.policy": "compact"}, "each hashtag", False),
        ("predictions", SOUND, {"max.message.bytes": "500000"}, "over 500,000 bytes", False),
        ("source", SOUND._replace(in_sync=0), {}, "no replica in sync", True),
    ],
)
def test_each_fault_gives_one_finding(purpose, layout, config, text, is_problem):
    need = Need("topic", "any", purpose, ("Read",) if purpose == "source" else ("Write",))
    (finding,) = [*judge_layout(need, layout), *judge_config(need, layout, (need.plan.config or {}) | config)]
    assert text in finding.text
    assert finding.is_problem == is_problem
