import json
from types import SimpleNamespace

import numpy as np
import pytest

from streams.attributes import store


@pytest.fixture
def pets(uptake, crowd, tables, tmp_path):
    """Training files, and shorthands for the commands over them."""
    authors, labels = crowd()
    posts, model, out = tables.posts("posts.csv", authors), tmp_path / "model", tmp_path / "out.csv"
    labelled = tables.write("labels.csv", "user,pet", labels.items())

    def run(command, *flags, posts=posts, labels=labelled, attribute="pet"):
        given = ["--labels", labels] if labels else []
        return uptake("attributes", command, "--posts", posts, *given, "--attribute", attribute, *flags)

    def train(*flags, **files):
        return run("train", "--model", model, *flags, **files)

    def predict(*flags, posts=posts):
        return uptake("attributes", "predict", "--posts", posts, "--model", model, "--out", out, *flags)

    return SimpleNamespace(run=run, train=train, predict=predict, model=model, out=out, labels=labels)


def evaluated(pets, tmp_path, *flags, **files):
    result = pets.run("evaluate", "--report", tmp_path / "report", *flags, **files)
    assert result.code == 0, result.err
    return json.loads((tmp_path / "report" / "summary.json").read_text())


@pytest.mark.parametrize("recipe", ["ridge", "slides"])
def test_train_then_predict(pets, crowd, tables, recipe):
    authors, labels = crowd(seed=1, prefix="00")
    assert pets.train("--recipe", recipe).code == 0
    assert pets.predict(posts=tables.posts("new.csv", authors)).code == 0
    rows = tables.read(pets.out)
    assert list(rows[0]) == ["user", "attribute", "value", "confidence"]
    assert [row["user"] for row in rows] == list(labels)
    assert np.mean([row["value"] == labels[row["user"]] for row in rows]) > 0.9


def test_abstains_below_the_threshold(pets, crowd, tables):
    pets.train()
    pets.predict("--min-confidence", 0.8, posts=tables.posts("vague.csv", crowd(signal=0.08, seed=1)[0]))
    answered = {(bool(row["value"]), float(row["confidence"]) >= 0.8) for row in tables.read(pets.out)}
    assert answered == {(True, True), (False, False)}


def test_a_folder_holds_several_attributes_and_text_stays_text(pets, tables):
    odd = tables.write("odd.csv", "user,../$x^$", [(user, f"={label}") for user, label in pets.labels.items()])
    pets.train()
    assert pets.train(labels=odd, attribute="../$x^$").code == 0
    pets.predict()
    assert {row["value"] for row in tables.read(pets.out)} == {"cat", "dog", "'=cat", "'=dog"}
    assert pets.run("evaluate", "--report", pets.model, labels=odd, attribute="../$x^$").code == 0


def test_numbers_as_values_and_in_bands(pets, tables):
    ages = [(user, 20 + 30 * (label == "cat") + number % 9) for number, (user, label) in enumerate(pets.labels.items())]
    files = {"labels": tables.write("ages.csv", "user,age", ages), "attribute": "age"}
    pets.train(**files)
    pets.predict()
    assert np.allclose([float(row["value"]) for row in tables.read(pets.out)], [age for _, age in ages], atol=8)
    pets.train("--bands", 40, **files)
    pets.predict()
    assert [row["value"] for row in tables.read(pets.out)] == ["40+", "<40"] * 30


def test_update_goes_on_from_the_saved_model(pets, crowd, tables):
    pets.train()
    authors, labels = crowd(classes=("Cat", "Dog", "owl"), seed=1, prefix="new")
    files = {"posts": tables.posts("new.csv", authors), "labels": tables.write("more.csv", "user,pet", labels.items())}
    assert pets.train("--update", **files).code == 0
    (saved,) = store.load_models(pets.model)
    assert (saved.model.target.names, len(saved.model.taught)) == (("cat", "dog", "owl"), 120)
    assert "keeps the settings" in pets.train("--update", "--recipe", "slides").err


def test_evaluate_reports_and_plots(pets, tables, tmp_path):
    summary = evaluated(pets, tmp_path, "--repeats", 2)
    assert summary["accuracy"] > 0.9 > summary["baseline_accuracy"]
    assert len(tables.read(tmp_path / "report" / "guesses.csv")) == 120
    assert float(tables.read(tmp_path / "report" / "coverage.csv")[-1]["coverage"]) == 1
    assert (tmp_path / "report" / "coverage.png").read_bytes().startswith(b"\x89PNG")


def test_a_saved_model_is_never_tested_on_its_own_users(pets, crowd, tables, tmp_path):
    noise = tables.posts("noise.csv", crowd(signal=0)[0])
    pets.train(posts=noise, labels=tables.write("half.csv", "user,pet", list(pets.labels.items())[:40]))
    assert evaluated(pets, tmp_path, "--model", pets.model, posts=noise)["users"] == 20
    pets.train(posts=noise)
    assert evaluated(pets, tmp_path, "--model", pets.model, posts=noise)["accuracy"] < 0.75


def test_a_stated_field_labels_users_and_is_hidden(pets, crowd, tables, tmp_path):
    profiles = tables.write("profiles.csv", "user,Favourite Pet", pets.labels.items())
    flags = "--profiles", profiles, "--field", "favourite_pet"
    assert evaluated(pets, tmp_path, *flags, labels=None)["accuracy"] > 0.9
    noise = tables.posts("noise.csv", crowd(signal=0)[0])
    assert evaluated(pets, tmp_path, *flags, labels=None, posts=noise)["accuracy"] < 0.75


def test_names_label_users_and_stay_hidden_through_a_labels_file(pets, crowd, tables, tmp_path):
    names = {user: {"cat": "Felix", "dog": "Rexford"}[label] for user, label in pets.labels.items()}
    rows = [
        (author.user, f"{post} #by{names[author.user]}", names[author.user], f"real{names[author.user]}")
        for author in crowd(signal=0)[0]
        for post in author.posts
    ]
    posts, compiled = tables.write("signed.csv", "user,text,name,handle", rows), tmp_path / "compiled.csv"
    assert evaluated(pets, tmp_path, posts=posts)["accuracy"] == 1
    dictionary = tables.write("names.csv", "name,pet", [("felix", "cat"), ("rexford", "dog")])
    assert evaluated(pets, tmp_path, "--names", dictionary, posts=posts, labels=None)["accuracy"] < 0.75
    pets.run("labels", "--names", dictionary, "--out", compiled, posts=posts, labels=None)
    assert {row["user"]: row["value"] for row in tables.read(compiled)} == pets.labels
    assert evaluated(pets, tmp_path, posts=posts, labels=compiled)["accuracy"] < 0.75


def test_a_linked_profile_gives_an_age(pets, tables):
    linked = tables.write("linked.csv", "id,birth_date", [("x", "1990-05-01"), ("y", "1980-05-01")])
    matches = tables.write("matches.csv", "a,b,score", [("u0", "x", 0.9), ("u1", "y", 0.1)])
    flags = "--linked-profiles", linked, "--matches", matches, "--as-of", 2020, "--out", pets.out
    pets.run("labels", *flags, labels=None, attribute="age")
    assert [list(row.values()) for row in tables.read(pets.out)] == [["u0", "age", "30", "linked birthdate"]]


def test_communities_and_neighbours_are_needed_again_to_predict(pets, crowd, tables, tmp_path):
    users, noise = list(pets.labels), tables.posts("noise.csv", crowd(signal=0)[0])
    edges = tables.write("edges.csv", "source,target", zip(users, users[2:], strict=False))
    cover = tables.write("cover.csv", "node,community", pets.labels.items())
    context, known = ("--edges", edges, "--communities", cover), tmp_path / "labels.csv"
    assert evaluated(pets, tmp_path, *context, posts=noise)["accuracy"] > 0.9
    pets.train(*context)
    assert "trained with --communities and --edges" in pets.predict().err
    assert "pass --labels" in pets.predict(*context).err
    assert pets.predict(*context, "--labels", known).code == 0


def test_deleted_accounts_get_no_guess(pets, tables, tmp_path):
    records = [{"user": "1", "text": "hello"}, {"user": "2", "text": "hello"}, {"user_delete": {"id_str": "2"}}]
    (tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, records)))
    pets.train()
    pets.predict(posts=tmp_path / "posts.jsonl")
    assert [row["user"] for row in tables.read(pets.out)] == ["1"]


@pytest.mark.parametrize(
    ("header", "rows", "message"),
    [
        ("user,colour", [("u0", "red")], "no column"),
        ("user,pet", [("u0", "")], "no value for pet"),
        ("user,pet", [("u0", "cat"), ("u0", "dog")], "both cat and dog"),
        ("user,pet", [("x", "cat"), ("y", "dog")], "name users alike"),
        ("user,pet", [("u0", "cat"), ("u1", "dog")], "4 are needed"),
        ("user,pet", [(f"u{number}", "cat") for number in range(9)], "two different values"),
    ],
)
def test_bad_labels_are_explained_and_leave_the_saved_model(pets, tables, header, rows, message):
    pets.train()
    result = pets.train(labels=tables.write("bad.csv", header, rows))
    assert result.code == 1
    assert message in result.err
    assert pets.predict().code == 0


def test_missing_damaged_and_newer_models_are_explained(pets, monkeypatch):
    assert "holds no model" in pets.predict().err
    pets.train()
    (path,) = pets.model.iterdir()
    sound = path.read_bytes()
    for damaged in (sound[:100], sound[:-1] + bytes([sound[-1] ^ 1])):
        path.write_bytes(damaged)
        assert "damaged" in pets.predict().err
    path.write_bytes(sound)
    monkeypatch.setattr(store, "VERSION", "0")
    assert "has format" in pets.predict().err
