"""The mathematics, against slow and obvious ways to get the same numbers."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.sparse import csr_array

from models.evaluation import baselines, recipe
from models.evaluation.calibration import VACANT, Forecasts, calibrate
from models.evaluation.embedding import Embedding
from models.evaluation.history import History
from models.evaluation.measures import Marks, estimate
from models.evaluation.neighbourhoods import compare
from models.evaluation.questions import Question, ask_refitted, held_out_questions, live_questions, next_questions

seeds = st.integers(0, 2**32)


def random_history(seed, rows=900, users=60, hashtags=25):
    random = np.random.default_rng(seed)
    times = np.sort(random.integers(0, 200, rows)) * 600_000
    return History(random.integers(users, size=rows), random.integers(hashtags, size=rows), times, users, hashtags)


def cascades(history):
    """For each hashtag, the row of each user's first adoption."""
    found = {}
    for row, (user, hashtag) in enumerate(zip(history.users.tolist(), history.hashtags.tolist(), strict=True)):
        found.setdefault(hashtag, {}).setdefault(user, row)
    return found


def plainly(questions):
    return [(one.row, one.hashtag, one.seen.tolist(), one.right.tolist()) for one in questions]


@given(seeds, st.sampled_from([10, 20]))
def test_live_questions_are_the_last_three_tenths_of_those_with_ten_more_adopters(seed, seen):
    history = random_history(seed)
    expected = sorted(
        (list(rows.values())[seen - 1], hashtag, list(rows)[:seen], list(rows)[seen:])
        for hashtag, rows in cascades(history).items()
        if len(rows) >= seen + 10
    )
    assert plainly(live_questions(history, seen)) == expected[int(0.7 * len(expected)) :]


@given(seeds)
def test_next_questions_stop_just_short_of_their_targets_post(seed):
    history = random_history(seed, users=12)

    def before_post(row):
        post = history.users[row], history.times[row]
        while (history.users[row], history.times[row]) == post:
            row -= 1
        return row

    expected = sorted(
        (before_post(list(rows.values())[step]), hashtag, list(rows)[:step], [list(rows)[step]])
        for hashtag, rows in list(cascades(history).items())[22:]
        for step in range(1, len(rows))
    )
    assert sorted(plainly(next_questions(history, 10_000, 0))) == expected
    sample = plainly(next_questions(history, 5, 0))
    assert len(sample) == 5
    assert all(question in expected for question in sample)


def test_a_fifth_of_the_hashtags_are_held_out_and_only_they_are_asked_about():
    history = random_history(0)
    held_out, questions = held_out_questions(history, 27, seed=0)
    assert held_out.sum() == 5
    assert {one.hashtag for one in questions} == set(np.flatnonzero(held_out & (history.sizes >= 27))) != set()


@given(seeds)
def test_counting_baselines_rank_the_past_alone(seed):
    history = random_history(seed, rows=2500, users=700)
    follows = np.random.default_rng(seed).random((700, 700)) < 0.01
    frequency, recency = baselines.frequency(history), baselines.recency(history)
    exposure = baselines.exposure(history, csr_array(follows))
    for question in live_questions(history, 50):
        past = history.where(slice(question.row + 1))
        counts = Counter(user for rows in cascades(past).values() for user in rows)
        eligible = sorted(set(counts) - set(question.seen.tolist()), key=lambda user: (-counts[user], user))
        assert frequency(question).tolist() == eligible[:10]
        latest = [user for user in dict.fromkeys(past.users[::-1].tolist()) if user not in question.seen]
        assert recency(question).tolist() == latest[:10]
        exposures = follows[question.seen].sum(axis=0)
        assert exposure(question).tolist() == sorted(eligible, key=lambda user: -exposures[user])[:10]


@given(seeds)
def test_a_refitted_method_never_sees_past_its_question(seed):
    history = random_history(seed, rows=2000, hashtags=50)
    questions = live_questions(history, 10) + next_questions(history, 20, seed)
    answers = ask_refitted(lambda past: {"rows": lambda _: np.array([len(past)])}, history, questions)["rows"]
    assert all(answers[question][0] <= question.row + 1 for question in questions)
    assert len({answer[0] for answer in answers.values()}) in (4, 5)


@given(seeds)
def test_walks_go_forward_within_tau_and_end_only_when_they_must(seed):
    posts = random_history(seed, rows=300, hashtags=4)
    history = History(np.arange(300), posts.hashtags, posts.times, 300, 4)  # a user stands for one row
    walks = recipe.forward_walks(history, np.random.default_rng(seed))
    gaps = history.times[None, :] - history.times[:, None]
    edges = np.triu((history.hashtags[:, None] == history.hashtags) & (gaps <= recipe.TAU_MS), 1)
    assert sorted(walks[:, 0]) == list(range(300))
    for walk in (walk[walk != recipe.END] for walk in walks):
        assert all(edges[step] for step in pairwise(walk))
        assert len(walk) == recipe.WALK_LENGTH or not edges[walk[-1]].any()


def test_the_recipe_gives_no_answer_when_nobody_posts_enough():
    embedding = recipe.train(random_history(0, rows=4), 100, seed=0)
    assert embedding.nearest(np.arange(10), 10).tolist() == []


@given(seeds, st.sampled_from([np.min, np.mean]))
def test_vectors_rank_by_euclidean_distance_at_unit_length(seed, combine):
    vectors = np.random.default_rng(seed).normal(size=(30, 5))
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    distances = combine(np.linalg.norm(units[3:, None] - units[:3], axis=2), axis=1)
    nearest = Embedding.of(2 * np.arange(30), vectors).nearest(np.array([0, 2, 4, 7, 99]), 50, combine)
    assert nearest.tolist() == (2 * (3 + distances.argsort())).tolist()


@given(seeds)
def test_the_interval_is_students_and_repeating_a_hashtag_does_not_narrow_it(seed):
    values = np.random.default_rng(seed).uniform(0.3, 0.7, 12)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    for copies in (1, 5):
        found = estimate(np.repeat(values, copies), np.repeat(np.arange(12), copies))
        assert (found.low, found.high) == pytest.approx(expected)


def test_hits_and_map_count_an_unanswered_question_as_a_miss():
    questions = [
        Question(hashtag, 0, np.array([500]), np.array([user]), 100) for hashtag, user in enumerate([1, 19, 7])
    ]
    (score,) = Marks(questions, {"counting": dict.fromkeys(questions[:2], np.arange(100))}).next_adopters()
    assert [score.hits_at[k].mean for k in (10, 50)] == pytest.approx([1 / 3, 2 / 3])
    assert [score.map_at[k].mean for k in (10, 50)] == pytest.approx([1 / 2 / 3, (1 / 2 + 1 / 20) / 3])


def test_calibration_keeps_dead_cascades_and_drops_unfinished_predictions():
    users, hashtags = np.array([0, 1, 2, 0, 1, 2, 3, 4, 0]), np.array([0, 0, 0, 1, 1, 1, 0, 0, 2])
    history = History(users, hashtags, np.array([0, 0, 0, 0, 0, 0, 10, 11, 20]), 5, 3)
    candidates, probabilities = np.full((3, 10), VACANT), np.zeros((3, 10))
    candidates[:, :2], probabilities[:, :2] = [3, 4], 0.5
    made = Forecasts(np.array([0, 1, 0]), np.array([3, 3, 5]), np.array([0, 0, 11]), candidates, probabilities)
    found = calibrate(history, made, horizon_ms=10)
    whole = found.overall
    assert (found.unfinished, whole.predictions, whole.died) == (1, 2, 0.5)
    assert (whole.precision_at_10.mean, whole.eventual_precision_at_10) == pytest.approx((0.05, 0.1))
    assert (whole.expected_precision_at_10, whole.calibration_error, whole.brier_score) == (0.1, 0.25, 0.25)
    assert [band.adopters for band in found.by_final_size] == ["3–4", "5–9"]
    assert calibrate(history, made, horizon_ms=21) is None


def test_co_adoption_follows_the_papers_equation():
    embedding = Embedding.of(np.arange(4), np.array([[1, 0], [1, 0.1], [1, 0.2], [-1, 0]]))
    followers = csr_array(([True, True], ([0, 0], [2, 3])), shape=(4, 4))
    adopted = csr_array([[1, 1, 0], [1, 1, 1], [1, 0, 0], [0, 0, 1]])
    found = compare(embedding, followers, adopted, seed=0)
    assert found.jaccard[:2, 0] == pytest.approx([1, 1 / 3])
    assert found.co_adoption[:2, 0] == pytest.approx([1 / 4, 3 / 4])
