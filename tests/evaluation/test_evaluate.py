import base64
import itertools
import json
import re
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

from models.engine.settings import EngineSettings
from models.evaluation import neighbourhoods
from models.evaluation.questions import next_questions
from streams.demo.generator import posts
from streams.evaluation.dataset import Dataset
from streams.evaluation.rehearsal import new_engine, rehearse


@pytest.fixture(scope="module")
def events():
    made = pl.DataFrame(list(itertools.islice(posts(1.7e9), 3000)))
    return made.select("user", "hashtag", timestamp=pl.col("time").cast(pl.Int64))


@pytest.fixture
def file(events, tmp_path):
    events.write_csv(tmp_path / "posts.csv")
    return tmp_path / "posts.csv"


def figures_in(folder):
    return json.loads((folder / "report.json").read_text())


def test_the_figures_are_those_of_replays_output(uptake, events, file, tmp_path):
    out, outcomes, horizon = tmp_path / "theirs.jsonl", tmp_path / "outcomes.jsonl", ("--horizon", "10s")
    uptake("replay", file, "--out", out, "--outcomes", outcomes, *horizon)
    result = uptake("evaluate", file, "--rival", out, "--report", tmp_path, *horizon)
    assert result.code == 0, result.err

    adopters = dict(events.group_by("hashtag").agg("user").rows())
    made = [json.loads(line) for line in out.read_text().splitlines()]
    asked = [one for one in made if one["adopter_count"] == 10 and len(adopters[one["hashtag"]]) >= 20]
    hits = [
        sum(candidate["user"] in adopters[one["hashtag"]][10:] for candidate in one["candidates"])
        for one in asked[int(0.7 * len(asked)) :]
    ]
    figures = figures_in(tmp_path)
    live = {one["method"]: one["precision_at_10"]["mean"] for one in figures["live"] if one["first_adopters"] == 10}
    assert live["uptake"] == live["rival theirs.jsonl"] == pytest.approx(np.mean(hits) / 10)
    assert live["uptake"] > max(live["frequency"], live["recency"])
    assert pl.read_csv(tmp_path / "live.csv").filter(first_adopters=10)["uptake"].to_list() == hits
    assert f"{live['uptake']:.3f}"[1:] in result.out

    whole = figures["all_predictions"]["overall"]
    finished = {one["id"] for one in made[: whole["predictions"]]}
    came_true = sum(json.loads(line)["prediction_id"] in finished for line in outcomes.read_text().splitlines())
    assert whole["predictions"] + figures["all_predictions"]["unfinished"] == len(made)
    assert whole["precision_at_10"]["mean"] == pytest.approx(came_true / 10 / len(finished))


def test_nothing_of_the_target_reaches_a_next_adopter_answer(events):
    adoptions = events.select("user", "hashtag", time=pl.col("timestamp") * 1000)
    data = Dataset.of(adoptions)
    questions = next_questions(data.history, 30, seed=0)
    answers = rehearse(new_engine(EngineSettings()), data, [], questions).answers
    for question in questions[::10]:
        past = Dataset.of(adoptions.head(question.row + 1))
        alone = rehearse(new_engine(EngineSettings()), past, [], [question]).answers[question]
        assert alone.tolist() == answers[question].tolist() != []


def test_repeated_posts_change_nothing(uptake, events, tmp_path):
    numbered = events.with_row_index("id")
    numbered.write_csv(tmp_path / "once.csv")
    pl.concat([numbered, numbered]).write_csv(tmp_path / "twice.csv")
    assert uptake("evaluate", tmp_path / "twice.csv").out == uptake("evaluate", tmp_path / "once.csv").out != ""


def test_the_whole_report_stands_alone_and_keeps_names_as_text(uptake, events, tmp_path, monkeypatch):
    monkeypatch.setattr(neighbourhoods, "DRAWN_USERS", 40)
    events = events.head(1500).with_columns(hashtag="=<b>$" + pl.col("hashtag"))
    users = events["user"].unique(maintain_order=True)
    events.write_ndjson(tmp_path / "posts.jsonl")
    pl.DataFrame({"follower": users, "followee": users.reverse()}).write_csv(tmp_path / "follows.csv")
    users.to_frame().with_columns(location=pl.lit("_<i>$\\x$")).write_csv(tmp_path / "places.csv")
    result = uptake(
        *("evaluate", tmp_path / "posts.jsonl", "--report", tmp_path, "--horizon", "5s", "--gensim", "--paper"),
        *("--least-adopters", 20, "--follows", tmp_path / "follows.csv", "--places", tmp_path / "places.csv"),
    )
    assert result.code == 0, result.err

    figures, page = figures_in(tmp_path), (tmp_path / "report.html").read_text()
    assert {one["method"] for one in figures["live"]} >= {"exposure", "paper, min", "paper, average"}
    assert {one["method"] for one in figures["held_out"]} >= {"paper d=100, min", "paper d=300, average", "exposure"}
    assert [one["kind"] for one in figures["neighbourhoods"]] == list(neighbourhoods.KINDS)
    assert "=&lt;b&gt;$" in page
    assert "=<b>" not in page
    assert pl.read_csv(tmp_path / "live.csv")["hashtag"].str.starts_with("'=").all()
    sources = re.findall(r'(?:src|href)="([^"]*)"', page)
    plots = [
        ElementTree.fromstring(base64.b64decode(one.removeprefix("data:image/svg+xml;base64,"))) for one in sources
    ]
    assert len(plots) == 11
    assert "_<i>$\\x$" in "".join(plots[-1].itertext())


def test_a_small_file_says_what_each_section_needs(uptake, tmp_path):
    path = tmp_path / "small.csv"
    path.write_text("user,hashtag,timestamp\n" + "".join(f"u{n},tea,{1_700_000_000 + n}\n" for n in range(4)))
    result = uptake("evaluate", path, "--paper", "--gensim", "--report", tmp_path)
    assert result.code == 0, result.err
    for advice in ("needs a hashtag with 20 adopters, and the largest has 4", "--horizon", "--least-adopters"):
        assert advice in result.err
        assert advice in (tmp_path / "report.html").read_text()

    assert uptake("evaluate", path, "--next-steps", 0, "--report", tmp_path).code == 0
    assert not (tmp_path / "next-adopter.csv").exists()

    path.write_text("user,hashtag,timestamp\nann,tea,1700000000\n")
    assert "too little data" in uptake("evaluate", path).err


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda one: [one | {"time": "2030-01-01T00:00:00Z"}], "but was asked at"),
        (lambda one: [one, one | {"candidates": one["candidates"][::-1]}], "two different answers"),
        (lambda one: [one | {"hashtag": "other"}], "answers none of the questions"),
        (lambda one: [{"hashtag": "tea"}], "line 1: Object missing required field"),
    ],
)
def test_a_faulty_rival_is_refused(uptake, file, tmp_path, spoil, message):
    out = tmp_path / "theirs.jsonl"
    uptake("replay", file, "--out", out)
    made = map(json.loads, out.read_text().splitlines())
    out.write_text("".join(json.dumps(spoilt) + "\n" for one in made for spoilt in spoil(one)))
    result = uptake("evaluate", file, "--rival", out)
    assert result.code == 1
    assert message in result.err


def test_bad_options_are_explained(uptake, file, tmp_path):
    (tmp_path / "follows.csv").write_text("follower,followee\n1,2\n")
    assert "joins two users" in uptake("evaluate", file, "--follows", tmp_path / "follows.csv").err
    assert "already an input" in uptake("evaluate", tmp_path / "live.csv", "--report", tmp_path).err
    assert "cannot make the folder" in uptake("evaluate", file, "--report", file).err
    assert "at least 20" in uptake("evaluate", file, "--least-adopters", 5).err
    assert "name the files" in uptake("evaluate").err
