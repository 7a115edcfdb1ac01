import contextlib
import json
import subprocess
import sys

import pytest

from models.attributes.context import Context
from models.attributes.model import Model
from models.attributes.targets import Categories
from models.stream.hashing import keys_of
from streams.attributes.guessing import Guesser
from streams.attributes.preparation import Preparation
from streams.attributes.store import Saved, save_model
from streams.attributes.tracker import Tracker
from streams.reading.options import ReadOptions
from streams.reading.records import Parser
from tests.brokers import ROOT, wait_for

NOW = 1_700_000_000_000


@pytest.fixture
def saved(crowd):
    return Saved("pet", Preparation(), Model(Categories()).learn(*crowd(signal=0.5)))


@pytest.fixture
def people(crowd):
    authors, _ = crowd(6, signal=0.5, seed=1)
    return [[{"user": author.user, "text": post} for post in author.posts] for author in authors]


def tracking(saved, min_posts=2, held_posts=1000):
    tracker = Tracker([Guesser(saved, Context(), {}, 0.0)], min_posts, held_posts)

    def take(records):
        posts = Parser(ReadOptions()).parse_posts([json.dumps(record).encode() for record in records], NOW).contents
        return list(tracker.take(posts, NOW).values())

    return tracker, take


def test_guesses_come_at_widening_steps_and_ignore_repeats_and_reposts(saved, people):
    _, take = tracking(saved)
    noise = [people[0][0], {"user": "u0", "text": "RT @other: not mine"}]
    made = [guess for record in people[0] for guess in take([record, *noise])]
    assert [guess.posts for guess in made] == [2, 3, 5, 8]
    assert made[-1].attributes["pet"].value == "cat"


def test_the_least_recently_active_user_is_dropped_first(saved, people):
    tracker, take = tracking(saved, min_posts=4, held_posts=7)
    take([*people[0][:2], *people[1][:3], people[0][2], *people[2][:3]])
    assert tracker.held == 6
    assert [guess.user for guess in take([people[0][3], people[1][3]])] == ["u0"]


def test_a_forgotten_user_is_dropped_for_good(saved, people):
    tracker, take = tracking(saved)
    take(people[0][:4])
    tracker.forget(keys_of(["u0"]).tolist())
    assert (take(people[0]), tracker.held) == ([], 0)


def test_publishes_and_forgets_on_a_real_broker_across_a_restart(kafka, uptake, saved, people, tmp_path):
    save_model(saved, tmp_path)
    flags = "--broker", kafka.address, "--name", "traits"
    kafka.create("traits-posts", 2)

    @contextlib.contextmanager
    def running():
        command = [sys.executable, "-m", "streams", "attributes", "run", "--model", tmp_path, "--min-posts", "4"]
        with subprocess.Popen([*command, *flags, "--topic", "traits-posts"], cwd=ROOT) as process:
            try:
                yield
            finally:
                process.terminate()
        assert process.returncode == 0

    def published():
        """What a reader of the topic ends up with."""
        messages = kafka.read("traits-attributes") if kafka.partitions("traits-attributes") else []
        records = map(json.loads, filter(None, {message.key(): message.value() for message in messages}.values()))
        return {record["user"]: record["attributes"]["pet"]["value"] for record in records}

    with running():
        kafka.send("traits-posts", [b"not JSON", *people[0], *people[1], *people[2], *people[3]])
        wait_for(lambda: published() == {"u0": "cat", "u1": "dog", "u2": "cat", "u3": "dog"}, "guesses")
        assert uptake("forget", "u0", *flags).code == 0
        kafka.send("traits-posts", [{"user_delete": {"id_str": "u1"}}])
        wait_for(lambda: published().keys() == {"u2", "u3"}, "two erasures")

    assert uptake("forget", "u2", *flags).code == 0
    kafka.send("traits-posts", [record for person in (0, 1, 2, 4) for record in people[person]])
    with running():
        wait_for(lambda: "u4" in published(), "a new user")
    assert published() == {"u3": "dog", "u4": "cat"}
