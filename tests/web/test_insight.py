from collections import Counter

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.engine import queries, snapshots
from models.engine.adoptions import Adoptions
from models.insight import atlas, growth, portrait, reasons, surveys
from models.insight.answers import NotFound
from models.insight.cascade import describe, latest_grades
from models.insight.search import matches
from models.scoring.votes import CLOSE
from models.stream.hashing import keys_of
from tests.web.helpers import adopt, learned, new_engine, stream

POSTS = stream()


def rising(engine, limit=20):
    return growth.rising(engine, surveys.busy_hashtags(engine), limit)


def everything(engine, hashtag, user):
    """The answer to every question about a hashtag and a user."""
    return [
        rising(engine),
        describe(engine, hashtag, 100, 500),
        reasons.explain(engine, hashtag, user),
        reasons.explain(engine, hashtag, user, after=3),
        reasons.forecast(engine, [user, "a stranger"], 100, why=user),
        portrait.portray(engine, user, 100),
        atlas.draw(atlas.sample(engine, hashtag)),
        atlas.draw(atlas.sample(engine, hashtag, after=3)),
        matches(engine, surveys.hashtags_with(engine, "a", 2000), surveys.users_with(engine, "", 2000), 2000),
    ]


def adopters_of(hashtag):
    return [(user, time) for user, tag, time in zip(*POSTS[:3], strict=True) if tag == hashtag]


@settings(max_examples=8)
@given(st.sets(st.integers(1, 2999), min_size=1, max_size=6), st.sampled_from(["learned", "min", "average"]))
def test_questions_never_change_later_predictions_or_the_state(pauses, ranking):
    quiet, asked, made, start = new_engine(ranking=ranking), new_engine(ranking=ranking), [], 0
    for stop in [*sorted(pauses), 3000]:
        made += asked.take(POSTS.part(start, stop)).predictions
        everything(asked, POSTS.hashtags[stop - 1], POSTS.users[stop // 2])
        start = stop
    assert made == quiet.take(POSTS.part(0, 3000)).predictions
    for engine in (asked, quiet):
        engine.generations.finish()  # or one build might have ended and the other not
    ours, theirs = (snapshots.snapshot(engine)[1] for engine in (asked, quiet))
    # A network keeps its working space beside its weights.
    for name in ours:
        if ".network." not in name or name.endswith((".weights", ".average", ".tally")):
            assert np.array_equal(ours[name], theirs[name]), name


def test_rising_counts_the_adopters_within_the_window(engine):
    found = rising(engine)
    since = found.time.timestamp() - found.window_seconds
    gains = {tag: sum(time // 1000 > since for _, time in adopters_of(tag)) for tag in set(POSTS.hashtags[-2000:])}
    assert [trend.gained for trend in found.cascades] == sorted(gains.values(), reverse=True)[:20]
    assert all(trend.gained == gains[trend.hashtag] for trend in found.cascades)


def test_a_long_window_reaches_cascades_that_are_over(engine):
    found = growth.rising(engine, surveys.busy_hashtags(engine, 10**9), 10, 10**9)
    assert [trend.gained for trend in found.cascades] == [size for _, size in Counter(POSTS.hashtags).most_common(10)]


def test_one_false_date_does_not_empty_the_list():
    engine = learned()
    before = rising(engine)
    engine.take(Adoptions(["a time traveller"], ["tomorrow"], POSTS.times[-1:] + 10**10))
    assert rising(engine) == before


@given(st.sampled_from(sorted(set(POSTS.hashtags))), st.integers(1, 9))
def test_a_cascade_gives_its_curve_and_pages_through_its_adopters(engine, hashtag, limit):
    real, curve = adopters_of(hashtag), describe(engine, hashtag).curve
    times = np.linspace(curve.start.timestamp(), curve.end.timestamp(), len(curve.counts))
    assert curve.counts == [sum(time // 1000 <= then for _, time in real) for then in times]
    listed, before = [], None
    while page := describe(engine, hashtag, limit=limit, before=before).adopters:
        listed += page
        before = page[-1].place
    assert [(one.place, one.user) for one in reversed(listed)] == list(enumerate((user for user, _ in real), 1))


@pytest.mark.parametrize("room", [100_000, 300])
def test_published_predictions_are_those_given_out_and_ticked_as_their_outcomes_say(room):
    engine = new_engine(open_predictions=room)
    results = engine.take(POSTS)
    given_out = {made.id: [one.user for one in made.candidates] for made in results.predictions}
    outcomes = {(outcome.prediction_id, outcome.user, outcome.rank) for outcome in results.outcomes}
    shown = [made for hashtag in set(POSTS.hashtags) for made in describe(engine, hashtag).published]
    ticked = {(made.id, one.user, one.rank) for made in shown for one in made.candidates if one.came_true}
    assert all([one.user for one in made.candidates] == given_out[made.id] for made in shown)
    assert ticked and ticked == {outcome for outcome in outcomes if outcome[0] in {made.id for made in shown}}
    assert {made.open for made in shown} == {True, False}
    assert latest_grades(engine, 50) == results.grades[-50:]


def test_the_reasons_add_up_to_the_vote_that_the_ranker_saw():
    engine, crowd = learned(), sorted(set(POSTS.users))
    adopt(engine, "longer than a vote reaches", *crowd[:300])
    adopt(engine, "new", *crowd[100:110])
    desk, checked = engine.scratch.desk, 0
    for user in crowd[:100] + crowd[110:300]:
        found = reasons.explain(engine, "new", user)
        slot = desk.users[: desk.tally.users].tolist().index(engine.row_of(user))
        assert sum(one.shared**2 / one.adopter_count for one in found.hashtags) == pytest.approx(
            desk.votes[slot, CLOSE], rel=1e-4
        )
        if found.hashtags:
            assert sum(one.weight for one in found.adopters) == pytest.approx(1, abs=0.01)
            checked += 1
    assert checked > 50


def test_the_reasons_name_the_friend_and_the_hashtags_that_link_them():
    engine = new_engine()
    for hashtag in ("tea", "cake"):
        adopt(engine, hashtag, "ann", "dan")
    adopt(engine, "rugby", "bob", "eve")
    adopt(engine, "jazz", "ann", "bob", "cy")
    before = reasons.explain(engine, "jazz", "dan")
    adopt(engine, "jazz", "dan")
    for found in (before, reasons.explain(engine, "jazz", "dan", after=3)):
        assert {(one.hashtag, one.weight) for one in found.hashtags} == {("tea", 0.5), ("cake", 0.5)}
        assert (found.adopters[0].user, found.adopters[0].weight, found.adopters[0].shared) == ("ann", 1, 2)
    assert before.probability > 0 and reasons.explain(engine, "jazz", "dan").probability is None


@pytest.mark.parametrize(("exact", "least"), [(portrait.EXACT, 0.999), (0, 0.9)])
def test_neighbours_agree_with_exact_search(monkeypatch, exact, least):
    monkeypatch.setattr(portrait, "EXACT", exact)
    engine = learned(16_000)
    users, vectors = engine.user_vectors()
    recalls = []
    for place in range(0, len(users), 20):
        nearest = {users[other] for other in np.argsort(-(vectors @ vectors[place]))[1:11]}
        recalls.append(len(nearest & {one.user for one in portrait.portray(engine, users[place]).neighbours}) / 10)
    assert np.mean(recalls) >= least


def test_a_users_likely_hashtags_are_live_new_to_them_and_scored_as_the_cascade_scores_them(engine):
    hashtag = rising(engine).cascades[0].hashtag
    best = queries.for_hashtag(engine, hashtag)[0]
    likely = {one.hashtag: one.probability for one in portrait.portray(engine, best.user, 100).likely}
    assert likely[hashtag] == best.probability
    assert list(likely.values()) == sorted(likely.values(), reverse=True)
    for other in likely:
        users, times = zip(*adopters_of(other), strict=True)
        assert best.user not in users and times[-1] > POSTS.times[-1] - 32_000


def test_the_map_puts_adopters_and_candidates_apart_from_the_rest(engine):
    points = atlas.draw(atlas.sample(engine, rising(engine).cascades[0].hashtag)).points
    x = {role: np.mean([one.x for one in points if one.role == role]) for role in ("adopter", "candidate", "other")}
    assert min(x["adopter"], x["candidate"]) > x["other"] + 0.1
    assert all(one.x**2 + one.y**2 <= 1.001 for one in points)


@pytest.mark.parametrize("purged", [False, True])
def test_erased_users_vanish_from_every_answer(purged):
    engine = learned()
    cascade = describe(engine, rising(engine).cascades[0].hashtag)
    witness = cascade.candidates[1].user
    erased = {cascade.adopters[0].user, cascade.candidates[0].user, cascade.published[0].candidates[-1].user}
    erased = (erased | {portrait.portray(engine, witness).neighbours[0].user}) - {witness}

    def named():
        text = msgspec.json.encode(everything(engine, cascade.hashtag, witness)).decode()
        return {user for user in [*erased, ""] if f'"user":"{user}"' in text}

    assert named() == erased
    engine.erase(keys_of(list(erased)).tolist())
    if purged:
        engine.purge()
    assert not named()
    for user in erased:
        with pytest.raises(NotFound):
            portrait.portray(engine, user)
        assert reasons.forecast(engine, [user]).unknown == [user]


def test_excluded_users_are_never_suggested():
    engine = learned()
    hashtag = rising(engine).cascades[0].hashtag
    cascade = describe(engine, hashtag)
    excluded = {one.user for made in (cascade, *cascade.published) for one in made.candidates}
    engine.exclude(excluded)
    cascade, user = describe(engine, hashtag), cascade.candidates[0].user
    found = portrait.portray(engine, user, 100)
    assert not excluded & {one.user for made in (cascade, *cascade.published) for one in made.candidates}
    assert not excluded & {one.user for one in found.neighbours}
    assert not found.likely and reasons.explain(engine, hashtag, user).probability is None


@given(st.lists(st.tuples(st.sampled_from("abcde"), st.sampled_from("xy"), st.integers(0, 4 * 10**12)), min_size=1))
def test_every_question_has_an_answer_on_any_small_stream(posts):
    users, hashtags, times = zip(*posts, strict=True)
    engine = new_engine(memory_gb=0.001, open_predictions=4)
    engine.take(Adoptions(list(users), list(hashtags), np.array(times)))
    _, cascade, *_, drawn, _, _ = everything(engine, hashtags[0], users[-1])
    assert {one.user for one in cascade.adopters} == {user for user, tag, _ in posts if tag == hashtags[0]}
    assert cascade.curve.counts[-1] == cascade.adopter_count
    assert np.isfinite([(point.x, point.y) for point in drawn.points]).all()
