import numpy as np
import pytest
from scipy.sparse import csr_array

from models.attributes.location import UNKNOWN, compare, describe, friends, locate, majority

REGIONS = ("north", "south", "east")


@pytest.mark.parametrize("count", [2, 5])
def test_labels_spread_with_honest_confidence(count):
    random = np.random.default_rng(0)
    truth = random.integers(count, size=3000)
    vectors = (2 * np.eye(16)[truth] + random.normal(size=(3000, 16))).astype(np.float32)
    found, confidences = locate(describe(vectors), np.where(np.arange(3000) < 400, truth, UNKNOWN))
    assert (found[:400] == truth[:400]).all() and (confidences[:400] == 1).all()
    accuracy = np.mean(found[400:] == truth[400:])
    assert accuracy > 0.7
    assert confidences[400:].mean() == pytest.approx(accuracy, abs=0.06)


def test_hashtags_place_users_whose_vectors_say_nothing():
    truth = np.arange(300) % 3
    vectors = np.random.default_rng(0).normal(size=(300, 8)).astype(np.float32)
    features = describe(vectors, csr_array(np.eye(3, dtype=np.float32)[truth]))
    assert np.mean(locate(features, np.where(np.arange(300) < 60, truth, UNKNOWN))[0] == truth) > 0.95


def test_friends_vote_and_otherwise_follow_the_majority():
    places = np.array([0, 0, 1, 1, 1, UNKNOWN, UNKNOWN, UNKNOWN])
    follows = np.zeros((8, 8))
    follows[5, [0, 1, 2]] = follows[6, [0, 2]] = follows[7, 5] = 1
    assert friends(csr_array(follows), places, np.array([5, 6, 7])).tolist() == [0, 1, 1]


def test_a_comparison_never_shows_a_tested_label():
    def peeking(known, rows):
        assert (known != UNKNOWN).sum() == 10
        return known[rows]

    places = np.append(np.arange(100) % 10 // 9, [UNKNOWN] * 50)
    accuracies = compare({"peeking": peeking, "majority": majority}, places, [0.1], repeats=3)
    assert not accuracies["peeking"].any()
    assert accuracies["majority"].min() > 0.85


def test_locate_from_a_replayed_stream(uptake, tables, tmp_path):
    random, state, out = np.random.default_rng(0), tmp_path / "state", tmp_path / "out.csv"
    rows = [
        (3 * user + hashtag % 3, f"h{hashtag}", 1_400_000_000 + 600 * hashtag + step)
        for hashtag in range(450)
        for step, user in enumerate(random.choice(40, 10, replace=False))
    ]
    assert uptake("replay", tables.write("stream.csv", "user,hashtag,timestamp", rows), "--state", state).code == 0
    labels = tables.write("labels.csv", "user,region", [(user, REGIONS[user % 3]) for user in range(30)])
    follows = tables.write("follows.csv", "follower,followee", [(user, user + 3) for user in range(100)])

    assert uptake("locate", "--state", state, "--labels", labels, "--out", out, "--no-hashtags").code == 0
    written = tables.read(out)
    assert len(written) == 120
    assert np.mean([row["value"] == REGIONS[int(row["user"]) % 3] for row in written]) > 0.9

    table = uptake("locate", "--state", state, "--labels", labels, "--follows", follows, "--shares", 50).out
    accuracy = {line.split()[0]: float(line.split()[-1]) for line in table.splitlines() if "." in line}
    assert accuracy["vectors"] > accuracy["friends"] > accuracy["majority"]

    posts = tables.write("posts.csv", "user,text", [(user, "the same words") for user in range(120)])
    flags = "--posts", posts, "--labels", labels, "--attribute", "region", "--vectors", state
    assert "accuracy" in uptake("attributes", "evaluate", *flags, "--report", tmp_path).out
    assert np.mean([row["value"] == row["label"] for row in tables.read(tmp_path / "guesses.csv")]) > 0.9

    strangers = tables.write("strangers.csv", "user,region", [("x", "north"), ("y", "south")])
    assert "name users as the posts do" in uptake("locate", "--state", state, "--labels", strangers).err
    assert "already an input" in uptake("locate", "--state", state, "--labels", labels, "--out", labels).err
