"""Every fault either costs nothing, or stops the service with a message that says what to do."""

import json
import time

import pytest
from confluent_kafka import TopicPartition

from tests.brokers import Kafka, need
from tests.samples import precision, records, write_table
from tests.service.deployments import Deployment
from tests.service.kills import RANDOM, STEPS, survive

ROWS = records(6000)


def stops_saying(service, *phrases):
    assert service.exit_code() == 1, service.output
    assert "Traceback" not in service.output
    assert all(phrase in service.output.splitlines()[-1] for phrase in phrases), service.output


def expire(kafka, topic):
    deleting = kafka.admin.delete_records([TopicPartition(topic, 0, -1)], request_timeout=30)
    assert all(done.result(40).low_watermark for done in deleting.values())


@pytest.mark.timeout(600)
def test_kill_at_every_step(deployment):
    survive(deployment, [*STEPS, RANDOM])


def test_a_clean_restart_repeats_nothing_and_a_damaged_checkpoint_falls_back(deployment):
    for half in (ROWS[:2000], ROWS[2000:4000]):
        deployment.send(half)
        deployment.run().reaches("uptake_adoptions_total", 2000).stop()
    assert len(deployment.published()) == len(deployment.distinct_predictions())

    latest = max(deployment.state.glob("checkpoint-*"))
    content = bytearray(latest.read_bytes())
    content[len(content) // 2] ^= 1
    latest.write_bytes(content)
    deployment.send(ROWS[4000:])
    service = deployment.run()
    deployment.assert_lost_nothing(ROWS)
    assert "damaged checkpoint" in service.output
    stops_saying(deployment.run(), "another process is using")


def test_a_full_disk_stops_it_and_loses_nothing(deployment):
    deployment.send(ROWS[:1000])
    deployment.run().reaches("uptake_adoptions_total", 1000).stop()
    deployment.send(ROWS[1000:])
    full = "from streams.state import folder; folder.StateFolder._create_partial = lambda self: open('/dev/full', 'wb')"
    stops_saying(deployment.run("--checkpoint-every", "1s", script=full), "No space left", "last checkpoint is intact")
    deployment.run()
    deployment.assert_lost_nothing(ROWS)


def test_it_rides_out_a_broker_restart(tmp_path):
    need("java", "mvn")
    with Kafka(tmp_path) as kafka, Deployment(kafka, tmp_path) as deployment:
        deployment.send(ROWS[:3000])
        service = deployment.run().reaches("uptake_adoptions_total", 1)
        kafka.stop()
        service.until(lambda: service.get("/readyz")[0] == 503, "readiness to fail")
        kafka.start()
        deployment.send(ROWS[3000:])
        service.reaches("uptake_adoptions_total", len(ROWS)).ready()
        deployment.assert_lost_nothing(ROWS)


def test_a_replaced_source_topic_is_read_from_its_beginning(deployment):
    deployment.send(ROWS[:1000])
    service = deployment.run().reaches("uptake_adoptions_total", 1000)
    deployment.kafka.delete(deployment.tweets)
    deployment.kafka.create(deployment.tweets, 4)
    deployment.send(ROWS[1000:])
    stops_saying(service, deployment.tweets, "Start again")
    deployment.run()
    deployment.assert_lost_nothing(ROWS)


def test_lost_records_and_foreign_state_are_refused_until_accepted(kafka, tmp_path):
    with Deployment(kafka, tmp_path, partitions=1) as deployment, Deployment(kafka, tmp_path) as other:
        deployment.send(ROWS[:1000])
        deployment.run().reaches("uptake_adoptions_total", 1000).stop()
        stops_saying(other.run(), "belongs to another log")
        stops_saying(deployment.run("--dimensions", 50), "--dimensions 100")

        deployment.send(ROWS[1000:2000])
        deployment.run("--role", "intake").reaches("uptake_records_total", 1000).stop()
        expire(kafka, f"{deployment.name}-log")
        stops_saying(deployment.run("--role", "engine"), "checkpoint needs", "--accept-gap")

        deployment.send(ROWS[2000:3000])
        expire(kafka, deployment.tweets)
        stops_saying(deployment.run("--role", "intake"), "posts were lost", "--accept-gap")

        deployment.send(ROWS[3000:4000])
        service = deployment.run("--accept-gap").reaches("uptake_adoptions_total", 1000)
        assert service.metric("uptake_gaps_total") == 2 and "posts are missing" in service.output


def test_two_intake_workers_and_two_shards_lose_one_of_each(deployment, tmp_path, uptake):
    rows = records(24_000)

    def shard(index):
        options = ("--role", "engine", "--shard", f"{index}/2", "--checkpoint-every", "1s")
        return deployment.run(*options, state=tmp_path / f"shard{index}")

    workers, shards = [deployment.run("--role", "intake") for _ in "ab"], [shard(0), shard(1)]
    for worker in workers:
        worker.until(lambda worker=worker: worker.metric("uptake_intake_partitions") == 2, "the group to settle")
    for start in range(0, len(rows), 200):
        if start == 18_000:
            shards[1].reaches("uptake_predictions_total", 1).kill()
            workers[0].reaches("uptake_records_total", 1).kill()
        deployment.send(rows[start : start + 200])
        time.sleep(1 if 18_000 <= start < 20_000 else 0.15)  # a live stream: posts during a rebalance come late
    shard(1)
    live = deployment.assert_lost_nothing(rows, shards=2)

    uptake("replay", write_table(tmp_path / "posts.tsv", rows), "--out", tmp_path / "replayed.jsonl")
    replayed = [json.loads(line) for line in (tmp_path / "replayed.jsonl").read_text().splitlines()]
    scored = [{(made["hashtag"], made["adopter_count"]) for made in run} for run in (live, replayed)]
    assert scored[0] >= scored[1]
    assert precision(rows, live) == pytest.approx(precision(rows, replayed), abs=0.02)
