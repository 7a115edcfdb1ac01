"""`replay`, `export` and `forget` on files, and how settings reach them."""

import json
import zipfile

import numpy as np
import polars as pl
import pytest
from gensim.models import KeyedVectors

from streams.state import checkpoint
from streams.state.folder import open_state
from tests.samples import records, write_table

ROWS = records(5000)


@pytest.fixture
def posts(tmp_path):
    return write_table(tmp_path / "posts.tsv", ROWS)


@pytest.fixture
def replay(uptake):
    def predictions(*arguments):
        result = uptake("replay", *arguments, "--out", out := arguments[0].with_name("out.jsonl"))
        assert result.code == 0, result.err
        return [json.loads(line) for line in out.read_text().splitlines()]

    return predictions


def test_replay_writes_the_contracts_records(replay, posts, check_schema, tmp_path):
    made = replay(posts, "--outcomes", tmp_path / "outcomes.jsonl")
    check_schema("prediction", made[:50])
    check_schema("outcome", map(json.loads, (tmp_path / "outcomes.jsonl").read_text().splitlines()[:50]))
    assert made[-1]["time"].endswith("Z") and len(made[-1]["candidates"]) == 10
    assert len({each["id"] for each in made}) == len(made)


def test_candidates_carry_their_handle_and_platform(replay, tmp_path):
    def tweet(number, row):
        user, tags = {"id_str": str(number % 50), "screen_name": f"name{number % 50}"}, [{"text": row["hashtag"]}]
        created = "Fri Mar 28 09:46:40 +0000 2014"
        return {"id_str": str(number), "created_at": created, "user": user, "text": "", "entities": {"hashtags": tags}}

    lines = [json.dumps(tweet(number, row)) for number, row in enumerate(ROWS[:500], 1)]
    (tmp_path / "once.jsonl").write_text("\n".join(lines))
    (tmp_path / "twice.jsonl").write_text("\n".join(lines + lines))
    made = replay(tmp_path / "once.jsonl")
    candidate = made[-1]["candidates"][0]
    assert (candidate["handle"], candidate["platform"]) == (f"name{candidate['user']}", "twitter")
    assert replay(tmp_path / "twice.jsonl") == made


@pytest.mark.parametrize("overlap", [0, 10, 2500])
def test_replay_goes_on_from_a_state_as_if_it_had_never_stopped(replay, posts, tmp_path, overlap):
    first = replay(write_table(tmp_path / "a.tsv", ROWS[:3000]), "--state", tmp_path / "state")
    second = replay(write_table(tmp_path / "b.tsv", ROWS[3000 - overlap :]), "--state", tmp_path / "state")
    assert first + second == replay(posts)


def test_a_late_addition_does_not_let_an_archive_in_twice(replay, posts, tmp_path):
    late = write_table(tmp_path / "late.tsv", [ROWS[-900] | {"user": "late"}])
    for table in (posts, late, posts, late):
        replay(table, "--state", tmp_path / "state")
    assert open_state(tmp_path / "state").position == len(ROWS) + 1


def test_flags_win_over_variables_which_win_over_the_file(replay, posts, tmp_path, monkeypatch):
    (config := tmp_path / "uptake.toml").write_text('top = 3\nbroker = "for another command"\n')
    assert len(replay(posts, "--config", config)[-1]["candidates"]) == 3
    monkeypatch.setenv("UPTAKE_TOP", "4")
    assert len(replay(posts, "--config", config)[-1]["candidates"]) == 4
    assert len(replay(posts, "--config", config, "--top", 5)[-1]["candidates"]) == 5


def test_watchlist_and_exclusions(replay, posts, tmp_path):
    last = replay(posts)[-1]
    (tmp_path / "tags.txt").write_text(f"#{last['hashtag'].upper()}\n")
    (tmp_path / "users.txt").write_text(f"{last['candidates'][0]['user']}\n")
    made = replay(posts, "--watchlist", tmp_path / "tags.txt", "--exclude", tmp_path / "users.txt")
    assert {each["hashtag"] for each in made} == {last["hashtag"]}
    assert last["candidates"][0]["user"] not in json.dumps(made)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("replay posts.tsv", "give --out"),
        ("replay posts.tsv --out posts.tsv", "already an input"),
        ("replay missing.tsv --out kept.jsonl", "missing.tsv"),
        ("replay posts.tsv --out kept.jsonl --top 0", "--top must be between"),
        ("replay posts.tsv --out kept.jsonl --shard 2/2", "--shard must be"),
        ("replay posts.tsv --out kept.jsonl --config typo.toml", "dimentions"),
        ("export kept.jsonl --state nowhere", "holds no checkpoint"),
        ("replay posts.tsv --out kept.jsonl --config kept.jsonl", "kept.jsonl"),
        ("forget", "name at least one user"),
        ("run --start yesterday", "--start takes"),
    ],
)
def test_mistakes_get_a_message_and_spoil_nothing(uptake, posts, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kept.jsonl").write_text("kept")
    (tmp_path / "typo.toml").write_text("dimentions = 5")
    result = uptake(*arguments.split())
    assert result.code == 1 and message in result.err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["kept.jsonl", "posts.tsv", "typo.toml"]
    assert (tmp_path / "kept.jsonl").read_text() == "kept"


def test_exports_open_in_gensim_and_polars(uptake, tmp_path):
    rows = [row | {"user": row["user"].replace("ada_", "ada 100% ")} for row in ROWS]
    uptake("replay", write_table(tmp_path / "posts.tsv", rows), "--state", state := tmp_path / "state")
    users, vectors = open_state(state).user_vectors()
    for name in ("vectors.txt", "vectors.bin", "vectors.parquet"):
        assert uptake("export", "--out", tmp_path / name, "--state", state).code == 0
    for name in ("vectors.txt", "vectors.bin"):
        opened = KeyedVectors.load_word2vec_format(tmp_path / name, binary=name.endswith("bin"))
        assert opened.index_to_key == [user.replace("%", "%25").replace(" ", "%20") for user in users]
        np.testing.assert_array_equal(opened.vectors, vectors)
    table = pl.read_parquet(tmp_path / "vectors.parquet")
    assert table["user"].to_list() == users and vectors.shape[1] == 100
    np.testing.assert_array_equal(table["vector"].to_numpy(), vectors)


def test_forget_clears_a_state_folder_for_good(uptake, replay, tmp_path):
    state, users = tmp_path / "state", [ROWS[0]["user"], ROWS[1]["user"]]
    for part in (ROWS[:1000], ROWS[1000:2000]):
        replay(write_table(tmp_path / "part.tsv", part), "--state", state)
    (tmp_path / "users.csv").write_text(f"user\n{users[1]}\nunknown\n")
    assert "knew 2 of them" in uptake("forget", users[0], "--file", tmp_path / "users.csv", "--state", state).err
    later = json.dumps(replay(write_table(tmp_path / "part.tsv", ROWS[2000:]), "--state", state)).encode()
    for content in (later, *(path.read_bytes() for path in state.iterdir())):
        assert not any(user.encode() in content for user in users)


def test_unreadable_states_are_refused_and_left_alone(uptake, posts, tmp_path, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(checkpoint, "FORMAT", 99)
        uptake("replay", posts, "--state", state := tmp_path / "state")
    assert "state format 99" in uptake("replay", posts, "--state", state).err
    (path,) = state.glob("checkpoint-*")
    assert zipfile.is_zipfile(path)
    path.write_bytes(path.read_bytes()[:1000])
    assert "every checkpoint" in uptake("replay", posts, "--state", state).err
    assert path.stat().st_size == 1000
