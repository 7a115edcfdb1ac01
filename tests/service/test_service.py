"""`uptake run` and the commands around it, on real Kafka."""

import base64
import json
import time
from datetime import UTC, datetime

import pytest

from tests.brokers import Process, free_port, wait_for
from tests.samples import precision, records, write_table
from tests.service.deployments import Deployment

ROWS = records(20_000)


def test_a_backlog_on_eight_partitions_scores_as_well_as_a_replay(kafka, tmp_path, uptake, check_schema):
    table = write_table(tmp_path / "posts.tsv", ROWS)
    with Deployment(kafka, tmp_path, partitions=8) as deployment:
        assert "Published 20,000 records" in uptake("publish", table, *deployment.options).err
        # A small allowance makes intake pause and resume the partitions that run ahead.
        squeeze = "from streams.service import intake, source; intake.MOST_AHEAD = 1000; source.MOST_RECORDS = 300"
        service = deployment.run("--publish-walks", script=squeeze).reaches("uptake_adoptions_total", len(ROWS))
        live = deployment.assert_lost_nothing(ROWS)
        assert (deployment.logged().times[1:] >= deployment.logged().times[:-1]).all()
        assert service.get("/healthz")[0] == service.get("/readyz")[0] == 200
        assert service.metric("uptake_users") == len({row["user"] for row in ROWS})
        assert service.metric("uptake_cascades") == len({row["hashtag"] for row in ROWS})
        assert service.metric("uptake_predictions_total") == len(live)
        assert service.metric("uptake_latency_seconds_count") and service.metric("uptake_index_age_seconds")
        service.stop()
        assert all(json.loads(line)["event"] for line in service.output.splitlines())

        assert all(
            json.loads(record.value())["hashtag"] == record.key().decode()
            for record in kafka.read(f"{deployment.name}-predictions")
        )
        assert len(deployment.published("walks")) == len(ROWS)
        assert {outcome["prediction_id"] for outcome in deployment.published("outcomes")} <= {
            made["id"] for made in live
        }
        for topic, schema in (("predictions", "prediction"), ("outcomes", "outcome"), ("walks", "walk")):
            check_schema(schema, deployment.published(topic)[-50:])
        shown = uptake(
            "watch",
            *deployment.options,
            "--from-beginning",
            "--count",
            1,
            "--hashtag",
            f"#{live[-1]['hashtag'].upper()}",
        )
        assert f"#{live[-1]['hashtag']} after 3 adopters" in shown.out

    uptake("replay", table, "--out", tmp_path / "replayed.jsonl")
    replayed = [json.loads(line) for line in (tmp_path / "replayed.jsonl").read_text().splitlines()]
    assert precision(ROWS, live) == pytest.approx(precision(ROWS, replayed), abs=0.02)


def test_it_makes_its_topics_reads_several_and_sets_bad_records_aside(kafka, tmp_path, check_schema):
    with Deployment(kafka, tmp_path, partitions=0) as deployment:
        service = deployment.run("--topic", f"{deployment.name}-more").ready()
        future = {"user": "1", "hashtag": "x", "timestamp": 4_070_908_800}
        deployment.send([ROWS[0], b"\xff not json", future, ROWS[1]])
        kafka.send(f"{deployment.name}-more", ROWS[2:10])
        service.reaches("uptake_adoptions_total", 10)
        broken, early = deployment.published("dead-letters")
        assert (broken["topic"], broken["partition"], broken["offset"]) == (deployment.tweets, 0, 1)
        assert base64.b64decode(broken["value_base64"]) == b"\xff not json" and "future" in early["reason"]
        check_schema("dead-letter", [broken, early])
        assert service.metric("uptake_dead_letters_total") == 2 and service.get("/readyz")[0] == 200

        tags = {"hashtags": [{"tag": f"t{number}"} for number in range(100)]}
        tweet = {"author_id": "1" * 18, "text": "", "created_at": "2022-01-01T00:00:00Z", "entities": tags}
        deployment.send([{"data": [tweet | {"id": str(10**17 + number)} for number in range(200)]}])
        deployment.send([{"user": user, "handle": "h" * 400_000, "hashtag": "big", "timestamp": 1} for user in "abc"])
        deployment.send([{"user": user, "hashtag": "next", "timestamp": 2} for user in "xyz"])
        service.reaches("uptake_adoptions_total", 16).reaches("uptake_dead_letters_total", 3)
        assert "too many adoptions" in deployment.published("dead-letters")[-1]["reason"]

        deployment.send([b"nonsense"] * 500)
        service.until(lambda: "nearly every record is rejected" in service.get("/readyz")[1], "readiness to fail")
        deployment.send(ROWS[10:500])
        service.ready()


def test_a_replayed_archive_warms_the_service_and_the_overlap_counts_once(deployment, uptake, tmp_path):
    uptake("replay", write_table(tmp_path / "archive.tsv", ROWS[:8000]), "--state", deployment.state)
    deployment.send(ROWS[5000:10_000])
    service = deployment.run().reaches("uptake_adoptions_total", 2000).reaches("uptake_skipped_adoptions_total", 3000)
    assert service.metric("uptake_adoptions_total") == 2000
    service.stop()
    assert (
        min(datetime.fromisoformat(made["time"]).timestamp() for made in deployment.published())
        >= ROWS[7999]["timestamp"]
    )
    assert "belongs to a service" in uptake("replay", tmp_path / "archive.tsv", "--state", deployment.state).err


@pytest.mark.parametrize("start", ["latest", "a time"])
def test_it_starts_where_told_and_catches_up_quietly(deployment, start):
    deployment.send(ROWS[:100])
    time.sleep(0.05)
    start = start if start == "latest" else datetime.now(UTC).isoformat()
    service = deployment.run("--start", start, "--max-age", "1h").reaches("uptake_intake_partitions", 4)
    fresh = [{"user": user, "hashtag": "fresh", "timestamp": int(time.time())} for user in "abc"]
    deployment.send(ROWS[100:1000] + fresh)
    service.reaches("uptake_adoptions_total", 903)
    assert service.metric("uptake_records_total") == 903
    service.stop()
    assert [made["hashtag"] for made in deployment.published()] == ["fresh"]


def test_forgotten_and_deleted_users_leave_every_checkpoint_and_never_return(deployment, uptake, tmp_path):
    deployment.send(ROWS[:5000])
    service = deployment.run("--checkpoint-every", "1s").reaches("uptake_adoptions_total", 5000)
    forgotten, deleted = (
        candidate["user"] for candidate in deployment.assert_lost_nothing(ROWS[:5000])[-1]["candidates"][:2]
    )

    def on_disk(user):
        try:
            return any(user.encode() in path.read_bytes() for path in deployment.state.iterdir())
        except FileNotFoundError:
            return True

    wait_for(lambda: len(list(deployment.state.glob("checkpoint-*"))) == 2 and on_disk(forgotten), "checkpoints")
    assert "give its --broker" in uptake("forget", forgotten, "--state", deployment.state).err
    assert uptake("forget", forgotten, *deployment.options).code == 0
    deployment.send([{"user_delete": {"id_str": deleted}}])
    service.until(lambda: not on_disk(forgotten) and not on_disk(deleted), "the purge")
    before = {
        (record.partition(), record.offset()) for record in deployment.kafka.read(f"{deployment.name}-predictions")
    }
    service.stop()

    deployment.send(ROWS[5000:8000])
    learned = sum(row["user"] not in (forgotten, deleted) for row in ROWS[:8000])
    deployment.run(state=tmp_path / "fresh").reaches("uptake_adoptions_total", learned).stop()
    after = [
        r.value()
        for r in deployment.kafka.read(f"{deployment.name}-predictions")
        if (r.partition(), r.offset()) not in before
    ]
    assert after and not any(f'"{user}"'.encode() in value for value in after for user in (forgotten, deleted))


def test_an_unreachable_broker_is_one_line(tmp_path):
    address = f"127.0.0.1:{free_port()}"
    with Process(tmp_path, "run", "--broker", address, "--state", tmp_path / "state") as service:
        assert service.exit_code() == 1
        (line,) = service.output.splitlines()
    assert line.startswith(f"uptake: cannot reach Kafka at {address}") and "refused" in line


def test_the_demo_shows_predictions_coming_true(tmp_path):
    with Process(tmp_path, "demo") as demo:
        demo.until(lambda: "✓" in demo.output.replace("(✓", ""), "a prediction to come true")
        assert demo.metric("uptake_outcomes_total") > 0
        demo.stop()
    assert "synthetic" in demo.output and "came true" in demo.output
