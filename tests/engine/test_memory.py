"""Eviction, erasure and snapshots."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

from models.engine.engine import Engine
from models.engine.settings import EngineSettings
from models.engine.snapshots import snapshot
from models.engine.state import SEGMENT
from models.stream.hashing import keys_of
from streams.state import checkpoint
from streams.state.checkpoint import Progress
from tests.samples import adoptions, records

TIGHT = EngineSettings(memory_gb=0.002)


def churning(count):
    """Users and hashtags that come and go, in two camps that never mix, and one hashtag that stays."""
    random = np.random.default_rng(0)
    for at in range(count):
        camp = "ab"[at % 2]
        user = f"{camp}{at // 20 + random.integers(100)}"
        yield user, f"{camp}{at // 25 + random.integers(10)}", 60 * at
        if at % 50 == 0:
            yield f"a{random.integers(at // 20 + 1)}", "a-forever", 60 * at


def reopened(engine, folder, settings=None):
    with (folder / "checkpoint").open("wb") as file:
        checkpoint.write(Progress(engine), file)
    return checkpoint.read(folder / "checkpoint", settings).engine


def test_the_budget_holds_and_reused_rows_start_clean():
    rows, engine, budget = list(churning(120_000)), Engine(TIGHT), TIGHT.capacity
    results = engine.take(adoptions(rows))
    assert len({user for user, _, _ in rows}) > 5 * budget.users
    assert (
        len(engine.users.by_row) <= budget.users + SEGMENT and len(engine.hashtags.by_row) <= budget.cascades + SEGMENT
    )
    assert engine.state.pool.tally.used < 1.5 * budget.entries
    truth = {(user, hashtag) for user, hashtag, _ in rows}
    assert set(zip(*engine.history(), strict=True)) <= truth
    assert rows[-1][0] in engine.users.rows and rows[0][1] not in engine.hashtags.rows
    named = {(made.id, candidate.user) for made in results.predictions for candidate in made.candidates}
    assert results.outcomes and all((outcome.prediction_id, outcome.user) in named for outcome in results.outcomes)


def test_an_adopter_who_was_evicted_and_returns_is_no_candidate():
    rows = list(churning(60_000))
    first = defaultdict(lambda: np.inf)
    for user, hashtag, time in rows:
        if hashtag == "a-forever":
            first[user] = min(first[user], time)
    made = [each for each in Engine(TIGHT).take(adoptions(rows)).predictions if each.hashtag == "a-forever"]
    assert made[-1].adopter_count == sum(time <= made[-1].time.timestamp() for time in first.values())
    assert all(first[candidate.user] > each.time.timestamp() for each in made for candidate in each.candidates)


def test_one_cascade_may_outgrow_the_budget():
    engine = Engine(EngineSettings(memory_gb=0.001))
    made = engine.take(adoptions([(f"u{number}", "huge", number) for number in range(50_000)])).predictions
    assert made[-1].adopter_count == 50_000


@pytest.mark.parametrize("settings", [EngineSettings(), TIGHT])
@pytest.mark.parametrize("cut", [0, 1, 2 * SEGMENT, 12_345])
def test_a_restored_engine_goes_on_exactly(tmp_path, settings, cut):
    stream = adoptions(list(churning(25_000)))
    stream = stream._replace(posts=[str(at // 2) for at in range(len(stream.users))])
    engine = Engine(settings)
    engine.take(stream.part(0, cut))
    restored, rest = reopened(engine, tmp_path), stream.part(max(0, cut - 100), len(stream.users))
    assert restored.take(rest) == engine.take(rest)


def test_a_state_opens_under_a_smaller_budget_and_more_candidates(tmp_path):
    stream, engine = adoptions(list(churning(40_000))), Engine(EngineSettings())
    engine.take(stream.part(0, 30_000))
    restored = reopened(engine, tmp_path, replace(TIGHT, top=20, indexed_users=50))
    assert restored.history() == engine.history()
    assert len(restored.take(stream.part(30_000, 40_000)).predictions[-1].candidates) == 20
    assert len(restored.users) < TIGHT.capacity.users + SEGMENT < len(engine.users)


def test_erasing_a_stranger_changes_nothing():
    stream, engines = adoptions(records(12_000)), [Engine(EngineSettings()) for _ in "ab"]
    for engine in engines:
        engine.take(stream.part(0, 5000))
    engines[0].erase(keys_of(["stranger"]).tolist())
    assert not engines[0].purge()
    assert engines[0].take(stream.part(5000, 12_000)) == engines[1].take(stream.part(5000, 12_000))


def test_a_budget_larger_than_the_machine_costs_only_what_is_used():
    assert Engine(EngineSettings(memory_gb=128)).take(adoptions(records(100))).predictions


def test_an_erased_user_vanishes_at_once_and_leaves_no_trace(tmp_path):
    stream, engine = adoptions(records(20_000)), Engine(EngineSettings())
    stream = stream._replace(profiles=[(user.upper(), "twitter") for user in stream.users])
    user = engine.take(stream.part(0, 13_000)).predictions[-1].candidates[0].user
    (key,), row = keys_of([user]), engine.users.rows[user]
    engine.gives_walks = True
    engine.erase([int(key)])
    assert user not in engine.user_vectors()[0] and user not in engine.history()[0]
    results = engine.take(stream.part(13_000, 15_000))
    assert user not in repr(results)

    vector = engine.state.trainer.vectors[row, :4].tobytes()
    engine.purge()
    engine = reopened(engine, tmp_path)
    for trace in (user.encode(), user.upper().encode(), vector):
        assert trace not in (tmp_path / "checkpoint").read_bytes()
    assert not any(key.tobytes() in array.tobytes() for array in snapshot(engine)[1].values())
    assert user not in repr(engine.take(stream.part(15_000, 20_000))) and user not in engine.users.rows


def test_a_small_budget_bounds_the_ledger_and_a_state_keeps_its_own(tmp_path):
    engine = Engine(EngineSettings(memory_gb=0.1))
    engine.take(adoptions(records(2000)))
    ledger = reopened(engine, tmp_path, EngineSettings()).state.ledger
    assert len(ledger.open) == 25_000 and ledger.tally.opened == engine.state.ledger.tally.opened > 0
    assert len(reopened(engine, tmp_path, EngineSettings(open_predictions=99)).state.ledger.open) == 99


def test_a_purge_does_not_wait_for_the_index_and_reaches_the_build_under_way():
    stream, engine = adoptions(records(30_000)), Engine(EngineSettings())
    engine.take(stream.part(0, SEGMENT))
    generations, index = engine.generations, engine.state.index
    row, vector = generations.members[0], generations.snapshot[0].copy()
    engine.erase(keys_of(engine.users.of(generations.members[:1])).tolist())
    assert engine.purge() and index.tally.generation == 0
    assert not (generations.snapshot == vector).all(axis=1).any()
    generations.swap()
    assert index.places[row] == index.places[0] == 0 and row not in index.neighbours and index.neighbours[2].any()


def test_a_restart_keeps_an_index_that_was_built_but_not_yet_in_service(tmp_path, monkeypatch):
    engine = Engine(EngineSettings())
    engine.take(adoptions(records(SEGMENT)))
    engine.generations.finish()
    engine.erase(keys_of(engine.users.of(engine.generations.members[:1])).tolist())
    engine.purge()
    monkeypatch.setattr("models.vectors.index.nearest", lambda _: pytest.fail("built again"))
    restarted = reopened(engine, tmp_path, EngineSettings())
    assert not restarted.generations.found[0].any(), "an erased user's neighbours are not stored"
    for one in (engine, restarted):
        one.generations.swap()
    assert engine.state.index.neighbours.any()
    np.testing.assert_array_equal(restarted.state.index.neighbours, engine.state.index.neighbours)
