"""The contract of predictions, walks and determinism."""

from collections import defaultdict
from datetime import timedelta
from itertools import pairwise

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.engine import queries
from models.engine.adoptions import Adoptions
from models.engine.engine import Engine
from models.engine.settings import RANKINGS, EngineSettings
from models.vectors.index import nearest
from tests.samples import START, adoptions, precision, records

ROWS = records(40_000)
STREAM = adoptions(ROWS)


def run(rows, **options):
    engine = Engine(EngineSettings(**options))
    engine.gives_walks = True
    return engine.take(adoptions(rows))


@pytest.fixture(scope="module")
def trained():
    engine = Engine(EngineSettings())
    return engine, engine.take(STREAM)


def messy(seed, count):
    """Late and equal times, repeat posts, posts delivered twice, and handles that change."""
    random = np.random.default_rng(seed)
    users, tags = random.zipf(1.2, count) % 3000, (random.zipf(1.3, count) + np.arange(count) // 40) % 900
    times = 1000 * (
        START + np.arange(count) // 3 * 200 - random.integers(0, 5000, count) * (random.random(count) < 0.1)
    )
    posts = [str(post) if post % 2 else None for post in random.integers(0, 6, count)]
    profiles = [(f"handle{number}", "twitter") for number in random.integers(0, 9, count)]
    return Adoptions([f"u{user}" for user in users], [f"t{tag}" for tag in tags], times, posts, profiles)


@settings(max_examples=12)
@given(
    st.integers(0, 99),
    st.lists(st.integers(0, 9000), max_size=30),
    st.sampled_from(RANKINGS),
    st.sampled_from([0.001, 1]),
)
def test_output_depends_on_order_alone(seed, cuts, ranking, memory_gb):
    stream, engines = messy(seed, 9000), [Engine(EngineSettings(ranking=ranking, memory_gb=memory_gb)) for _ in "ab"]
    for engine in engines:
        engine.gives_walks = True
    whole = engines[0].take(stream)
    parts = [engines[1].take(stream.part(*span)) for span in pairwise([0, *sorted(cuts), 9000])]
    assert whole.predictions and whole.outcomes and whole.grades
    for kind in ("predictions", "outcomes", "walks", "grades"):
        assert [item for part in parts for item in getattr(part, kind)] == getattr(whole, kind)


def test_no_prediction_reads_ahead(trained):
    for cut in (777, 20_001):
        early = Engine(EngineSettings()).take(STREAM.part(0, cut)).predictions
        assert early and early == trained[1].predictions[: len(early)]


@pytest.mark.parametrize("ranking", RANKINGS)
def test_candidates_are_known_users_who_have_not_adopted_best_first(ranking):
    engine, seen, adopters = Engine(EngineSettings(ranking=ranking)), set(), defaultdict(set)
    for at, row in enumerate(ROWS[:3000]):
        seen.add(row["user"])
        adopters[row["hashtag"]].add(row["user"])
        for made in engine.take(STREAM.part(at, at + 1)).predictions:
            eligible, users = seen - adopters[row["hashtag"]], [candidate.user for candidate in made.candidates]
            assert (made.hashtag, made.time.timestamp()) == (row["hashtag"], row["timestamp"])
            assert made.adopter_count == len(adopters[made.hashtag])
            assert len(set(users)) == len(users) == min(10, len(eligible)) and set(users) <= eligible
            assert all(a.score >= b.score for a, b in pairwise(made.candidates))


@pytest.mark.parametrize("ranking", RANKINGS)
def test_every_ranking_finds_the_planted_communities(ranking):
    assert precision(ROWS, msgspec.to_builtins(run(ROWS, ranking=ranking).predictions)) > 0.3  # chance is 0.02


def test_vector_rankings_follow_the_papers_formulas():
    for ranking, combine in (("min", np.min), ("average", np.mean)):
        engine = Engine(EngineSettings(ranking=ranking))
        engine.take(STREAM.part(0, 10_000))
        users, vectors = engine.user_vectors()
        distances = combine(np.linalg.norm(vectors[5:, None] - vectors[:5], axis=2), axis=1)
        found = queries.for_adopters(engine, users[:5])
        assert [candidate.user for candidate in found] == [users[5 + at] for at in np.argsort(distances)[:10]]
        np.testing.assert_allclose([candidate.score for candidate in found], 1 - np.sort(distances)[:10] / 2, atol=1e-4)


@pytest.mark.parametrize("ranking", ["min", "average"])
def test_vector_rankings_put_quiet_users_last(ranking):
    year = 365 * 86_400
    rows = [(user, f"old{n}", n) for n in range(30) for user in ("ann", "bob", "cy", "gone")]
    rows += [(user, f"other{n}", year + n) for n in range(30) for user in ("dee", "eli")]
    rows += [(user, "new", year + 100) for user in ("ann", "bob", "cy")]
    candidates = run(rows, ranking=ranking).predictions[-1].candidates
    assert [candidate.user for candidate in candidates][2:] == ["gone"]


def test_vector_rankings_use_the_index_when_users_are_many():
    random = np.random.default_rng(0)
    groups = np.repeat(random.integers(0, 400, 30_000), 10)
    members = random.integers(0, 50, len(groups))
    rows = [
        (f"{group}-{member}", f"t{at // 10}", at)
        for at, (group, member) in enumerate(zip(groups, members, strict=True))
    ]
    engine = Engine(EngineSettings(ranking="average", shard="0/1000", dimensions=32))
    engine.take(adoptions(rows))
    engine.generations.swap()
    assert engine.state.index.tally.users > 16_384
    for group in range(20):
        found = queries.for_adopters(engine, [f"{group}-{member}" for member in range(3)])
        assert sum(candidate.user.startswith(f"{group}-") for candidate in found) >= 9


def test_cascades_are_scored_at_milestones_and_when_their_prediction_is_old():
    rows = [(f"u{number}", "tag", number) for number in range(1600)]
    rows += [("u0", "tag", 90_000), ("u1", "tag", 200_000), ("late", "tag", 200_001), ("later", "tag", 200_002)]
    sizes = [made.adopter_count for made in run(rows).predictions]
    assert sizes == [3, 5, 10, 20, 30, 40, 50, 75, 100, 150, 200, 300, 400, 500, 750, 1000, 1500, 1600, 1601]


@pytest.mark.parametrize("ranking", RANKINGS)
def test_adopters_without_vectors_get_the_most_active_users(ranking):
    rows = [(user, f"{user}{n}", 0) for n in range(300) for user in ("busy", f"once{n}")]
    rows += [(user, "new", 100 * at) for at, user in enumerate("abc", 1)]
    (made,) = run(rows, ranking=ranking, tau=timedelta(seconds=1)).predictions
    assert len(made.candidates) == 10 and made.candidates[0].user == "busy"


@given(st.lists(st.tuples(st.sampled_from("xy"), st.integers(0, 400)), min_size=1, max_size=60))
def test_each_post_walks_back_over_gaps_of_at_most_tau(posts):
    rows = [(str(at), hashtag, time) for at, (hashtag, time) in enumerate(posts)]
    walks = run(rows, tau=timedelta(seconds=60), walk_length=4, memory_gb=0.01).walks
    assert [int(walk.users[0]) for walk in walks] == list(range(len(rows)))
    for at, walk in enumerate(walks):
        steps = [(rows[int(user)][2], int(user)) for user in walk.users]
        assert len(steps) <= 4 and all(rows[number][1] == walk.hashtag and number <= at for _, number in steps)
        assert all(earlier < later and later[0] - earlier[0] <= 60 for later, earlier in pairwise(steps))
        known = [(time, int(user)) for user, hashtag, time in rows[: at + 1] if hashtag == walk.hashtag]
        assert len(steps) == 4 or not any(post < steps[-1] and steps[-1][0] - post[0] <= 60 for post in known)


def test_a_million_posts_in_one_window():
    users = [f"u{number % 200_000}" for number in range(1_000_000)]
    engine = Engine(EngineSettings(dimensions=16, indexed_users=1000))
    engine.take(adoptions([("other", "calm", 0)]))
    made = engine.take(Adoptions(users, ["storm"] * len(users), np.arange(len(users)))).predictions
    assert made[-1].adopter_count == 200_000 and [candidate.user for candidate in made[-1].candidates] == ["other"]
    assert engine.state.windows.posts["room"].max() <= 1024


def test_a_user_who_shared_no_window_has_no_vector_to_export():
    engine = Engine(EngineSettings())
    engine.take(adoptions([("loner", "private", START), *ROWS[:3000]]))
    assert "loner" in engine.users.rows and "loner" not in engine.user_vectors()[0]


def test_tau_follows_the_pace_of_the_data():
    for gap in (10, 1_000_000):
        engine = Engine(EngineSettings())
        engine.take(adoptions([(f"u{n % 97}", f"t{n // 20}", n * gap) for n in range(4000)]))
        assert gap / 2 < engine.state.windows.pace.tau < 2 * gap


def test_a_post_from_the_future_neither_closes_nor_blocks_predictions(trained):
    rows = [*ROWS[:5000], {"user": "liar", "hashtag": ROWS[5000]["hashtag"], "timestamp": 4_000_000_000}, *ROWS[5000:]]
    honest, results = trained[1], run(rows)
    assert len(results.grades) == pytest.approx(len(honest.grades), abs=5)
    assert len(results.outcomes) == pytest.approx(len(honest.outcomes), rel=0.03)


def test_outcomes_and_grades_are_what_happened_within_the_horizon():
    results = run(ROWS[:15_000], horizon=timedelta(minutes=20))
    adopted = {(row["user"], row["hashtag"]): row["timestamp"] for row in ROWS[:15_000]}
    expected = [
        [
            (made.id, candidate.user, rank)
            for rank, candidate in enumerate(made.candidates, 1)
            if adopted.get((candidate.user, made.hashtag), np.inf) <= made.time.timestamp() + 1200
        ]
        for made in results.predictions
        if made.candidates
    ]
    published = [(outcome.prediction_id, outcome.user, outcome.rank) for outcome in results.outcomes]
    assert sorted(published) == sorted(hit for hits in expected for hit in hits)
    ours, baseline = np.array(results.grades).T
    assert ours.tolist() == [len(hits) for hits in expected[: len(ours)]] and len(ours) > 0.95 * len(expected)
    assert ours.mean() > 2 * baseline.mean() > 0


def test_probabilities_are_calibrated():
    results = run(ROWS, horizon=timedelta(hours=1))
    true = {(outcome.prediction_id, outcome.user) for outcome in results.outcomes}
    late = results.predictions[len(results.predictions) // 2 :]
    pairs = np.array(
        sorted((each.probability, (made.id, each.user) in true) for made in late for each in made.candidates)
    )
    for quarter in np.array_split(pairs, 4):
        assert quarter[:, 0].mean() == pytest.approx(quarter[:, 1].mean(), abs=0.04)


def test_a_full_ledger_tracks_a_sample_and_predicts_the_same_cascades(trained):
    engine = Engine(EngineSettings(open_predictions=100))
    results = engine.take(STREAM)
    assert [made.id for made in results.predictions] == [made.id for made in trained[1].predictions]
    assert engine.state.ledger.tally.untracked > 1000 and results.grades


def test_filters_change_the_output_but_not_what_is_learned(trained):
    favourite = trained[1].predictions[-1].candidates[0].user
    engine = Engine(EngineSettings())
    engine.watchlist = {made.hashtag for made in trained[1].predictions[-50:]}
    engine.exclude({favourite})
    made = engine.take(STREAM).predictions
    assert {each.hashtag for each in made} == engine.watchlist
    assert favourite not in {candidate.user for each in made for candidate in each.candidates}
    np.testing.assert_array_equal(engine.user_vectors()[1], trained[0].user_vectors()[1])


def test_shards_split_the_predictions(trained):
    shards = [[made.id for made in run(ROWS, shard=f"{index}/2").predictions] for index in range(2)]
    assert sorted(shards[0] + shards[1]) == sorted(made.id for made in trained[1].predictions)
    assert min(map(len, shards)) > 0.4 * len(trained[1].predictions)


def test_the_index_grows_and_recalls_the_nearest_after_long_training(trained):
    engine, (_, vectors) = trained[0], trained[0].user_vectors()
    assert engine.state.index.tally.generation >= 2 and engine.state.index.tally.users > 0.9 * len(vectors)
    exact = np.argsort(-vectors @ vectors.T, axis=1)[:, 1:11]
    found = nearest(vectors)[:, :10]
    assert np.mean([len(set(a) & set(b)) for a, b in zip(exact, found, strict=True)]) >= 9.5
